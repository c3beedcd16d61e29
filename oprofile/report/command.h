/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What OProfile's report tools share: options, the profile specification, and
 * loading. Calls print their own errors, and return 0 or the status to exit
 * with, which for these tools is always 1.
 */
#ifndef TICKPROF_OPROFILE_COMMAND_H
#define TICKPROF_OPROFILE_COMMAND_H

#include "host/query/results/sheet.h"
#include "oprofile/files/old_path.h"
#include "oprofile/files/spec.h"
#include "utils/common/verb.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/views/output.h"

#define OP_MERGE_CPU 0x1
#define OP_MERGE_TID 0x2
#define OP_MERGE_TGID 0x4
#define OP_MERGE_UNIT_MASK 0x8
#define OP_MERGE_LIB 0x10

/* What a command wants its sheet to hold. */
struct op_selection {
	const struct tp_spec *spec;
	unsigned int merge;
	bool exclude_dependent;
	bool symbols; /* false: a row for each application and image */
	bool details;
	bool calls;
	struct tp_names include_symbols;
	struct tp_names exclude_symbols;
};

enum demangling {
	DEMANGLE_NORMAL,
	DEMANGLE_NONE,
	DEMANGLE_SMART
};

/* The samples of one specification. */
struct op_side {
	const struct tp_spec *spec;
	const char *archive; /* "" for none */
	char session_dir[PATH_MAX];
	struct tp_names sessions; /* their folders */
	struct input input;
	struct tp_sheet sheet;
};

struct op_command {
	const char *name;
	const struct tp_arguments *arguments;
	/* The options: */
	const char *session_dir;
	const char *root;
	const char *threshold_text;
	const char *demangle;
	const char *verbose;
	tp_option_list image_paths;
	tp_option_list merge;
	tp_option_list include;
	tp_option_list exclude;
	bool exclude_dependent;
	/* Worked out from those: */
	double threshold;
	enum demangling demangling;
	struct tp_names trees;
	struct tp_specs specs;
	struct op_selection request;
	struct op_side current;
	struct op_side old;
	struct tp_buffer scratch;
};

extern const struct verb opannotate_verb, oparchive_verb, opgprof_verb,
	opimport_verb, opreport_verb;

/* The fields of a struct verb that all of these tools have alike. */
#define OP_TOOL(name_)                                                     \
	.command.name = name_,                                             \
	.command.version =                                                 \
		name_ ": oprofile 0.9.9 compatible, from " PACKAGE_STRING, \
	.command.operands = TP_ANY_OPERANDS,                               \
	.command.takes_empty_values = true, .misuse_status = EXIT_FAILURE

/* Both fill a struct op_command. */
extern const struct tp_option_group op_session_group, op_symbol_group;

/* Works out what the options and the profile specification ask for. */
int op_command_init(struct op_command *command,
		    const struct tp_arguments *arguments);
/* Loads `current`, and `old` for a comparison, and builds their sheets. */
int op_command_load(struct op_command *command);
/* Fails if the columns differ in more ways than a table can show. */
int op_check_axes(const struct tp_sheet *sheet);
/* After any result. */
void op_command_uninit(struct op_command *command);

/* Appends the parts of repeated options that each hold a list. */
int op_split_options(const tp_option_list *lists, struct tp_names *names);

/* session.c: finds the sessions that `spec` names, old or new, and loads them. */
int op_side_load(struct op_side *side, struct op_command *command,
		 const struct tp_spec *spec);
/* After any result, or none. */
void op_side_uninit(struct op_side *side);

/* layout.c: returns 0 or a negative errno, as tp_sheet_build() does. */
int op_build_sheet(struct tp_sheet *sheet, struct tp_profile *profile,
		   const struct op_selection *request);

/* paths.c: files that are written under an output folder. */

/*
 * Fills `result`, of PATH_MAX bytes, with `path` under `folder`, and makes the
 * folders above it. No ".." in `path` leads outside `folder`.
 */
int op_place_under(char *result, const char *folder, const char *path);
/* Keeps the time stamp, by which old sessions know a binary. */
int op_copy_file(const char *from, const char *to, unsigned int replaceable);

/* text.c: the pieces of text that more than one command prints. */

/* Seven characters, or more. Fills `text` and returns it. */
const char *op_format_percent(char text[NUMBER_SIZE], double percent,
			      bool with_sign);

bool op_is_timer(const struct tp_sheet_column *column);
const char *op_cpu_name(const struct tp_sheet *sheet);
double op_cpu_mhz(const struct tp_sheet *sheet); /* 0 when not known */
/* The CPU, the events and the columns, with `prefix` before each line. */
void op_print_preamble(const struct output *output,
		       const struct tp_sheet *sheet, const char *prefix);

/* A symbol's name as --demangle asks; it lasts until the next call. */
const char *op_symbol_name(struct op_command *command,
			   const struct tp_sheet_row *row);

#endif
