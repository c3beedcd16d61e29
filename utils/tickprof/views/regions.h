/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Regions in words. */
#ifndef TICKPROF_VIEWS_REGIONS_H
#define TICKPROF_VIEWS_REGIONS_H

#include "host/query/regions.h"
#include "lib/base/buffer.h"

/* How many regions hold the samples that the filter keeps. */
size_t count_chosen_regions(struct tp_profile *profile,
			    const struct tp_filter *filter);
/* "6 of 300 regions 'frame', those over 20.0 ms" */
void put_chosen_regions(struct tp_buffer *text, struct tp_profile *profile,
			const struct tp_filter *filter);

#endif
