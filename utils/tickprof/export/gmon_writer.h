/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes gprof's gmon.out. It describes one binary, in that binary's byte order
 * and word size: histograms of its link addresses, and the calls within it.
 */
#ifndef TICKPROF_GMON_H
#define TICKPROF_GMON_H

#include <stdio.h>

#include "host/symbols/binary.h"
#include "lib/base/vec.h"

#define GMON_DIMENSION_SIZE 15

struct gmon_hit {
	uint64_t address;
	uint64_t count;
};

struct gmon_arc {
	uint64_t from;
	uint64_t to;
	uint64_t count;
};

struct gmon {
	struct tp_binary_info target;
	uint32_t rate; /* counts to one of `dimension` */
	char dimension[GMON_DIMENSION_SIZE]; /* "seconds"; padded with NULs */
	TP_VEC(struct gmon_hit) hits;
	TP_VEC(struct gmon_arc) arcs;
};

/* Sorts the hits. Returns 0 or -ENOMEM. */
int gmon_write(struct gmon *gmon, FILE *file);
void gmon_uninit(struct gmon *gmon);

#endif
