/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the layouts of opreport share. Each returns 0 or a negative errno. */
#ifndef TICKPROF_OPROFILE_OPREPORT_H
#define TICKPROF_OPROFILE_OPREPORT_H

#include "oprofile/report/command.h"

enum sort_key {
	SORT_SAMPLE,
	SORT_IMAGE,
	SORT_APPLICATION,
	SORT_SYMBOL,
	SORT_DEBUG,
	SORT_ADDRESS,
	NR_SORT_KEYS
};

struct opreport {
	struct op_command command;
	struct output output;
	bool symbols;
	bool details;
	bool callgraph;
	bool debug_info;
	bool show_address;
	bool accumulated;
	bool global_percent;
	bool reverse;
	bool long_filenames;
	bool no_header;
	bool xml;
	tp_option_list sort;
	const char *output_file;
	enum sort_key order[NR_SORT_KEYS];
};

enum op_change {
	OP_UNCOMPARED,
	OP_IN_BOTH,
	OP_APPEARED,
	OP_VANISHED
};

/* One row of a symbol report. */
struct op_entry {
	const struct tp_sheet_row *row;
	const uint64_t *counts;
	const uint64_t *old_counts;
	enum op_change change;
	bool is_self;
	struct tp_line line; /* of its first address, if -g or -s needs that */
};

struct op_entries {
	TP_VEC(struct op_entry) list;
};

int op_add_entry(const struct opreport *report, struct op_entries *entries,
		 const struct tp_sheet_row *row, const uint64_t *counts);
/* The rows that pass the threshold, paired with the old ones if comparing. */
int op_list_entries(const struct opreport *report, struct op_entries *entries);
void op_sort_entries(struct op_entries *entries, const enum sort_key *order,
		     bool reverse);
/* The relative change of one column's share, in percent. */
double op_entry_change(const struct opreport *report,
		       const struct op_entry *entry, size_t column);
/* A row's callers, least first, or its callees and itself, most first. */
int op_list_calls(const struct opreport *report, const struct tp_sheet_row *row,
		  bool callees, struct op_entries *entries);

/* The whole path or its last part, as --long-filenames asks. */
const char *op_file_name(const struct opreport *report, const char *path);

int op_print_images(struct opreport *report);
int op_print_symbols(struct opreport *report);
int op_print_xml(struct opreport *report);

#endif
