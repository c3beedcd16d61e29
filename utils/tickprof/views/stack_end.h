/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a stack ended where it did, and what would let it go further. */
#ifndef TICKPROF_STACK_END_H
#define TICKPROF_STACK_END_H

#include "host/profile/summary.h"

struct stack_end {
	const char *key; /* for JSON */
	const char *cause;
	const char *remedy;
};

/* `reason` is an enum tickprof_stack_end, or TICKPROF_NR_ENDS for any other. */
struct stack_end describe_stack_end(uint32_t reason);
/* The same, with the remedy that suits the code and the source of the samples. */
struct stack_end describe_cut(const struct tp_profile *profile,
			      const struct tp_cut *cut);

#endif
