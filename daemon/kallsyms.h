/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's and modules' functions, from /proc, for when there is no driver. */
#ifndef TICKPROFD_KALLSYMS_H
#define TICKPROFD_KALLSYMS_H

#include "daemon/images.h"
#include "lib/base/buffer.h"
#include "lib/base/vec.h"

struct kallsyms_symbol {
	uint64_t address;
	uint32_t name; /* an offset into `names` */
};

/* The kernel, or a module. It becomes an image when it is first hit. */
struct kallsyms_region {
	uint64_t base;
	uint64_t size;
	uint32_t name;
	uint32_t kind;
	uint32_t image;
};

/* Set `images`, and zero the rest. */
struct kallsyms {
	struct images *images;
	TP_VEC(struct kallsyms_symbol) symbols;
	TP_VEC(struct kallsyms_region) regions;
	struct tp_buffer names;
	uint64_t anchor_address;
};

/* Fails if they are missing or hidden; frames then go without names. */
int kallsyms_load(struct kallsyms *kallsyms);
void kallsyms_free(struct kallsyms *kallsyms);

uint64_t kallsyms_frame(struct kallsyms *kallsyms, uint64_t address,
			uint64_t flags);
bool kallsyms_name(const struct kallsyms *kallsyms, uint64_t frame,
		   struct tp_symbol *symbol);

#endif
