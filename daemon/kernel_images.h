/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What only the board can tell about the kernel, its modules and the vDSO. */
#ifndef TICKPROFD_KERNEL_IMAGES_H
#define TICKPROFD_KERNEL_IMAGES_H

#include "lib/base/buffer.h"
#include "lib/elf/elf.h"
#include "lib/samplefile/writer.h"

/* Packed, as there may be many modules and each has dozens of sections. */
struct image_extras {
	struct tp_buffer sections;
	struct tp_buffer symbols;
};

void image_extras_add_symbol(struct image_extras *extras,
			     const struct tp_symbol *symbol);
int image_extras_write(const struct image_extras *extras, uint32_t image,
		       struct tp_writer *writer);

/* Adds what it can find. The image's build id then points into `id`. */
void kernel_image_inspect(struct tp_image *image,
			  uint8_t id[TP_ELF_MAX_BUILD_ID],
			  struct image_extras *extras);
/* Our own vDSO, if `image` is the same one. */
const void *kernel_image_vdso(const struct tp_image *image, size_t *size);

uint32_t kernel_word_size(void);

#endif
