/* SPDX-License-Identifier: GPL-2.0-or-later */
/* opreport -X. The odd spacing is OProfile's, for scripts that depend on it. */
#ifndef TICKPROF_OPROFILE_XML_H
#define TICKPROF_OPROFILE_XML_H

#include "oprofile/report/opreport.h"

struct xml {
	struct opreport *report;
	const struct tp_sheet *sheet;
	FILE *file;
	struct op_entries symbols; /* in the order of their ids */
	struct op_entries calls;
	uint32_t *ids; /* by row: an id plus one */
	/*
	 * The process and thread being printed. TP_OLD_ALL matches any column.
	 */
	uint32_t tgid;
	uint32_t tid;
	uint32_t *class_of; /* by column */
	uint32_t nr_classes;
	uint64_t *sums; /* by class */
	int error;
};

void xml_attribute(const struct xml *xml, const char *name, const char *value);

/* Everything before the binaries, and everything after them. */
void xml_print_head(const struct xml *xml);
void xml_print_tail(struct xml *xml);

void xml_add_counts(const struct xml *xml, const uint64_t *counts);
/*
 * Prints and clears the sums. `always_class` gives even a lone class its
 * attribute, as OProfile does in the details.
 */
void xml_print_sums(const struct xml *xml, bool always_class);

#endif
