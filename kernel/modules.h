/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Modules that come and go. Each text region of each load is an image of its
 * own, so one that reuses an address never gets another's samples.
 */
#ifndef TP_MODULES_H
#define TP_MODULES_H

#include <linux/types.h>

#include "kernel/uapi/tickprof.h"

struct tp_session;

int tp_modules_watch(struct tp_session *session);
/* Once sampling has stopped. */
void tp_modules_unwatch(void);
/* Posts the notes for all regions that have been hit. */
void tp_modules_sync(void);
int tp_modules_name(struct tickprof_name_query *query);

/* In the timer interrupt. Taking a frame counts as a hit. */
bool tp_module_has_text(unsigned long address);
u64 tp_module_frame(unsigned long address);

#endif
