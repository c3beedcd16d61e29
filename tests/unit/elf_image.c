// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/elf_image.h"

#include <check.h>

void image_put(struct elf_image *image, uint64_t value, size_t width)
{
	tp_put_uint(&image->bytes, value, width, image->big_endian);
}

void image_begin(struct elf_image *image)
{
	while (image->bytes.size < IMAGE_BODY)
		image_put(image, 0, 1);
}

static void put_segment(struct elf_image *image, uint32_t type, uint64_t offset,
			uint64_t size)
{
	size_t word = image->is_64 ? 8 : 4;

	image_put(image, type, 4);
	if (image->is_64)
		image_put(image, PF_R | PF_X, 4);
	image_put(image, offset, word);
	image_put(image, IMAGE_BASE + offset, word);
	image_put(image, 0, word);
	image_put(image, size, word);
	image_put(image, size, word);
	if (!image->is_64)
		image_put(image, PF_R | PF_X, 4);
	image_put(image, 4, word);
}

struct tp_elf *image_open(struct elf_image *image)
{
	size_t size = image->bytes.size, word = image->is_64 ? 8 : 4;
	size_t header = image->is_64 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
	struct tp_elf *elf;

	image->bytes.size = 0;
	tp_put_text(&image->bytes, ELFMAG);
	image_put(image, image->is_64 ? ELFCLASS64 : ELFCLASS32, 1);
	image_put(image, image->big_endian ? ELFDATA2MSB : ELFDATA2LSB, 1);
	image->bytes.size = EI_NIDENT;
	image_put(image, ET_EXEC, 2);
	image_put(image, image->machine, 2);
	image_put(image, EV_CURRENT, 4);
	image_put(image, image->entry ? IMAGE_BASE + image->entry : 0, word);
	image_put(image, header, word);
	image_put(image, 0, word);
	image_put(image, 0, 4);
	image_put(image, header, 2);
	image_put(image, image->is_64 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr),
		  2);
	image_put(image, image->extra_type ? 2 : 1, 2);
	image->bytes.size = header;
	put_segment(image, PT_LOAD, 0, size);
	if (image->extra_type)
		put_segment(image, image->extra_type, image->extra_offset,
			    image->extra_size);
	image->bytes.size = size;
	ck_assert_int_eq(tp_elf_open_memory(image->bytes.data, size, &elf), 0);
	return elf;
}
