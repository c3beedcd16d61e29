/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process's ring of regions: making it, and offering it to the daemons. */
#ifndef LIBTICKPROF_RING_H
#define LIBTICKPROF_RING_H

#include "include/tickprof_regions.h"

#define TP_HIDDEN __attribute__((visibility("hidden")))

/* Points at a word that is 0 while there is nothing to do for a region. */
extern TP_HIDDEN uint32_t *tickprof_region_switch;
/* NULL until it has been made, and again in the child of a fork. */
extern TP_HIDDEN struct tp_region_ring *tickprof_region_ring;

/*
 * Makes the ring, unless another thread has. `after_fork` is called in a child.
 * Returns NULL if there can be none. It leaves errno alone.
 */
TP_HIDDEN struct tp_region_ring *tickprof_make_ring(void (*after_fork)(void));

#endif
