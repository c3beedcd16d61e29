/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the two views of `tickprof annotate` share. */
#ifndef TICKPROF_ANNOTATE_H
#define TICKPROF_ANNOTATE_H

#include "lib/base/intern.h"
#include "lib/symbols/source.h"
#include "utils/tickprof/output.h"

struct hit {
	uint64_t address;
	uint64_t weight;
};

/* The samples of one function. */
struct annotation {
	struct tp_binary *binary;
	uint64_t start; /* link addresses */
	uint64_t end;
	bool thumb;
	uint64_t weight;
	TP_VEC(struct hit) hits; /* by address */
};

struct annotator {
	struct output output;
	uint32_t around; /* lines without samples to show beside each with */
	struct tp_intern warned_of; /* source files */
};

/* Both return 0 or a negative errno: -ENODATA if there is nothing to show. */
int annotate_source(struct annotator *annotator,
		    const struct annotation *function);
int annotate_assembly(struct annotator *annotator,
		      const struct annotation *function);

/* A column of SHARE_WIDTH, blank for no weight. */
#define SHARE_WIDTH 8
void print_share(const struct annotator *annotator, uint64_t weight,
		 uint64_t whole);
/* Text that may hold tabs, and anything else. */
void print_code(const struct annotator *annotator, const char *text);
/* Like tp_binary_source(), but warns once of a missing or edited file. */
const struct tp_source *find_source(struct annotator *annotator,
				    struct tp_binary *binary, const char *file);

#endif
