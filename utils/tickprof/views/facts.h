/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile's summary in words: the header of every view that people read. */
#ifndef TICKPROF_FACTS_H
#define TICKPROF_FACTS_H

#include "lib/profile/summary.h"
#include "lib/profile/tree.h"
#include "utils/tickprof/output.h"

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
/* Says how much the query's filter kept, if it has one. */
void facts_add_filter(struct facts *facts, const struct tp_query *query,
		      const struct tp_tree *tree);

/* Returns the number of lines that it took. */
unsigned int facts_print(struct facts *facts, const struct output *output);

/* Why a profile has no samples, or why a filter leaves none. */
const char *why_empty(const struct tp_profile *profile,
		      const struct tp_summary *summary);

void put_wall_time(struct tp_buffer *text, uint64_t wall_ns);

#endif
