/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The code of the kernel and its modules, as images. */
#ifndef TP_IMAGES_TEXT_H
#define TP_IMAGES_TEXT_H

#include <linux/compiler.h>
#include <linux/types.h>

#include "kernel/images/registry.h"

/* vmlinux.c */

/* The kernel's own text; on some architectures, with its read-only data. */
extern unsigned long tp_text_start;
extern unsigned long tp_text_size;

void tp_text_init(void);
/* Posts the kernel's image note, and calls tp_modules_watch(). */
int tp_text_watch(struct tp_registry *registry);
/* TICKPROF_IOC_NAME, on a copy of its argument. */
int tp_text_name(struct tickprof_name_query *query);

/*
 * modules.c. Each text region of each load is an image of its own, so a module
 * that reuses an address never gets another's samples.
 */

int tp_modules_watch(struct tp_registry *registry);
/* Once sampling has stopped. */
void tp_modules_unwatch(void);
/* Posts the notes for all regions that have been hit. */
void tp_modules_sync(void);
int tp_modules_name(struct tickprof_name_query *query);

/* The rest is for the timer interrupt. */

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
