/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What nobody who reads a profile may miss: that it is partial, what a time
 * range covered, and that a total is an estimate. A header shows these among
 * its facts; for every other output they go to standard error.
 */
#ifndef TICKPROF_CAVEATS_H
#define TICKPROF_CAVEATS_H

#include "host/query/missing.h"
#include "lib/base/buffer.h"

/* One warning for each thing that is missing. `name` is their subject. */
void warn_if_partial(const struct tp_profile *profile, const char *name,
		     const struct tp_log *log);
/* "covers 120 s to 140 s, ...", or why the filter's range covers nothing. */
void put_coverage(struct tp_buffer *text, const struct tp_profile *profile,
		  const struct tp_filter *filter);
/* Appends why the filter's range can hold no sample, or else gives false. */
bool put_why_range_is_empty(struct tp_buffer *text,
			    const struct tp_profile *profile,
			    const struct tp_filter *filter);

/* All of them, on standard error, for figures in `measure`. */
void print_caveats(const struct tp_profile *profile, const char *name,
		   const struct tp_filter *filter, uint32_t measure);

#endif
