/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The code of the kernel and its modules, as images. */
#ifndef TP_IMAGES_TEXT_H
#define TP_IMAGES_TEXT_H

#include <linux/compiler.h>
#include <linux/percpu.h>
#include <linux/types.h>

#include "kernel/images/registry.h"

struct tp_modules;

/* vmlinux.c */

/* The kernel's own text; on some architectures, with its read-only data. */
extern unsigned long tp_text_start;
extern unsigned long tp_text_size;

void tp_text_init(void);
/* Posts the kernel's image note. */
int tp_text_post(struct tp_registry *registry);
/* TICKPROF_IOC_NAME, on a copy of its argument. */
int tp_text_name(struct tp_modules *modules, struct tickprof_name_query *query);

/*
 * modules.c. Each text region of each load is an image of its own, so a module
 * that reuses an address never gets another's samples. Each sampler has its own
 * table of them, with its own image ids.
 */

/* Returns NULL for no memory. */
struct tp_modules *tp_modules_create(struct tp_registry *registry);
/* Once sampling has stopped. It takes NULL. */
void tp_modules_destroy(struct tp_modules *modules);
/* Posts the notes for all regions that have been hit. */
void tp_modules_sync(struct tp_modules *modules);
int tp_modules_name(struct tp_modules *modules,
		    struct tickprof_name_query *query);

/* The rest is for building a sample, with interrupts off. */

DECLARE_PER_CPU(struct tp_modules *, tp_selected_modules);

/*
 * Chooses the table for the calls below, until interrupts are on again. So no
 * architecture's walk has to carry it.
 */
static inline void tp_modules_select(struct tp_modules *modules)
{
	__this_cpu_write(tp_selected_modules, modules);
}

bool tp_module_has_text(unsigned long address);
/* Also marks the address as hit, so that its region gets a note. */
u64 tp_module_frame(unsigned long address);

static inline bool tp_kernel_text(unsigned long address)
{
	return likely(address - tp_text_start < tp_text_size) ||
	       tp_module_has_text(address);
}

/* Takes any address: one outside known text counts as generated code. */
u64 tp_kernel_frame(unsigned long address);

#endif
