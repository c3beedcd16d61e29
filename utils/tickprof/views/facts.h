/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile's summary in words: the header of every view that people read. */
#ifndef TICKPROF_FACTS_H
#define TICKPROF_FACTS_H

#include "host/profile/summary.h"
#include "host/query/tree.h"
#include "utils/tickprof/views/output.h"

struct fact {
	const char *label;
	struct tp_buffer text;
	bool warning;
};

struct facts {
	struct tp_summary summary;
	TP_VEC(struct fact) list;
	struct tp_buffer
		spare; /* takes the text of a fact that found no room */
};

/* After any result, release them with facts_uninit(). */
int facts_gather(struct facts *facts, const struct tp_profile *profile);
void facts_uninit(struct facts *facts);

/* Returns the buffer for the new fact's text, good until the next one. */
struct tp_buffer *facts_add(struct facts *facts, const char *label);
struct tp_buffer *facts_add_warning(struct facts *facts);
/* Says what the query's filter covered and kept, if it has one. */
void facts_add_filter(struct facts *facts, const struct tp_query *query,
		      const struct tp_tree *tree);

/*
 * Whether the facts may hold a recorded command's arguments. Those can be
 * passwords, so an output with such facts is private.
 */
bool holds_arguments(const struct tp_profile *profile);
/* Leaves only the command's first word. */
void facts_drop_arguments(struct facts *facts);

/* Returns the number of lines that it took. */
unsigned int facts_print(struct facts *facts, const struct output *output);

/* Why a profile has no samples, or why a filter leaves none. */
void put_why_empty(struct tp_buffer *text, const struct tp_profile *profile,
		   const struct tp_summary *summary,
		   const struct tp_filter *filter);

/* ", from DATE to DATE UTC", or nothing if the board knew no date. */
void put_wall_period(struct tp_buffer *text, const struct tp_summary *summary);
/* The date and the time to the second, in UTC. */
void put_wall_time(struct tp_buffer *text, uint64_t wall_ns);

#endif
