/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tree of processes. Children of one name share a branch, and a child that is
 * named like its parent, such as a subshell, counts as part of it. Only processes
 * that have samples are known: one whose parent has none hangs from the nearest
 * forebear that has.
 */
#ifndef TP_QUERY_FAMILIES_H
#define TP_QUERY_FAMILIES_H

#include "host/query/filter.h"

struct tp_branch {
	const char *name; /* or the command line, where that was stored */
	uint32_t parent; /* a lower index, or TP_NONE */
	uint32_t pid; /* of its first process */
	uint32_t nr_processes;
	uint32_t nr_descendants;
	uint64_t wall_ns; /* the lives of its processes, added up */
	uint64_t cpu_ns;
	uint64_t family_cpu_ns; /* with all descendants */
};

struct tp_families {
	TP_VEC(struct tp_branch) branches;
};

/* After any result, free `branches`. */
int tp_families_build(struct tp_families *families, struct tp_profile *profile,
		      const struct tp_filter *filter);

#endif
