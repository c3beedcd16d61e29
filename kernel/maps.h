/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Snapshots of a task's executable mappings, for what the interrupt could not
 * resolve. The address space is pinned until a worker has read it, so even a
 * process that exits first is named.
 */
#ifndef TP_MAPS_H
#define TP_MAPS_H

#include <linux/types.h>

struct tp_maps;
struct tp_session;

struct tp_maps *tp_maps_create(struct tp_session *session);
void tp_maps_destroy(struct tp_maps *maps);

/*
 * In the interrupt, for the current task. Returns the id of the coming note, or
 * 0 if too many are waiting. With `sp`, also learns where that stack is.
 */
u32 tp_maps_request(struct tp_maps *maps, unsigned long sp);

/* Waits, killably, for the snapshots requested so far. */
int tp_maps_sync(struct tp_maps *maps);

#endif
