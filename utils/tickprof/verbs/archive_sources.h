/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of `tickprof archive` that packs source files. */
#ifndef TICKPROF_ARCHIVE_SOURCES_H
#define TICKPROF_ARCHIVE_SOURCES_H

#include "host/input/bundle.h"
#include "utils/tickprof/input.h"

/*
 * Adds each file that `annotate` would show for the hottest function and for all
 * that reach `threshold`, which is of SHARE_SCALE. Idle time does not count.
 * Returns how many files it added, or a negative errno.
 */
int add_hot_sources(struct tp_bundle_writer *writer, const struct input *input,
		    uint64_t threshold);

#endif
