/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds ELF files with no section headers, of any class and byte order. */
#ifndef TP_TESTS_ELF_IMAGE_H
#define TP_TESTS_ELF_IMAGE_H

#include "lib/base/buffer.h"
#include "lib/elf/elf.h"

/* One executable segment maps the whole file, and the body starts here. */
#define IMAGE_BASE 0x10000U
#define IMAGE_BODY 0x100U

struct elf_image {
	uint16_t machine;
	bool is_64;
	bool big_endian;
	uint32_t entry; /* an offset, or 0 */
	/* A second segment, if its type is not zero. */
	uint32_t extra_type, extra_offset, extra_size;
	struct tp_buffer bytes;
};

void image_begin(struct elf_image *image);
void image_put(struct elf_image *image, uint64_t value, size_t width);
/* Writes the headers. The result lasts while image->bytes does. */
struct tp_elf *image_open(struct elf_image *image);

#endif
