/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What OProfile's report tools share: options, the profile specification, and
 * loading. Calls print their own errors, and return 0 or the status to exit
 * with, which for these tools is always 1.
 */
#ifndef TICKPROF_OPROFILE_COMMAND_H
#define TICKPROF_OPROFILE_COMMAND_H

#include "lib/oprofile/view.h"
#include "utils/tickprof/input.h"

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
	struct tp_view view;
};

struct op_command {
	struct cmdline cmdline;
	const char *name;
	int argc;
	const char **argv;
	/* Set by popt: */
	char *session_dir;
	char *root;
	char *threshold_text;
	char *demangle;
	const char **image_paths;
	const char **verbose;
	const char **merge;
	const char **include;
	const char **exclude;
	int exclude_dependent;
	int version;
	struct poptOption shared_table[6];
	struct poptOption symbol_table[7];
	/* Worked out from those: */
	double threshold;
	enum demangling demangling;
	struct tp_names trees;
	struct tp_specs specs;
	struct tp_view_request request;
	struct op_side current;
	struct op_side old;
	struct tp_buffer scratch;
};

/* Call it before making a popt table that holds these two rows. */
void op_command_init(struct op_command *command, const char *name);

#define OP_SHARED_OPTIONS(command)                                          \
	{                                                                   \
		NULL, 0, POPT_ARG_INCLUDE_TABLE, (command).shared_table, 0, \
			"Sessions and binaries:", NULL                      \
	}
#define OP_SYMBOL_OPTIONS(command)                                          \
	{                                                                   \
		NULL, 0, POPT_ARG_INCLUDE_TABLE, (command).symbol_table, 0, \
			"Choosing samples:", NULL                           \
	}

/* False when there is no more to do; `status` is then the one to exit with. */
bool op_command_parse(struct op_command *command, const struct usage *usage,
		      const struct poptOption *options, int argc,
		      const char **argv, int *status);
/* Loads `current`, and `old` for a comparison, and builds their views. */
int op_command_load(struct op_command *command);
/* Fails if the columns differ in more ways than a table can show. */
int op_check_axes(const struct tp_view *view);
/* After any result. */
void op_command_uninit(struct op_command *command);

/* Appends the parts of repeated options that each hold a list. */
int op_split_options(const char *const *lists, struct tp_names *names);
int op_print_version(const char *name);
/* Prints the message and returns 1. */
int op_refuse(const char *format, ...) TP_PRINTF(1, 2);

/* A symbol's name as --demangle asks; it lasts until the next call. */
const char *op_symbol_name(struct op_command *command,
			   const struct tp_view_row *row);

#endif
