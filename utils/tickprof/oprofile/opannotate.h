/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the two listings of opannotate share. */
#ifndef TICKPROF_OPROFILE_OPANNOTATE_H
#define TICKPROF_OPROFILE_OPANNOTATE_H

#include "utils/tickprof/oprofile/command.h"
#include "utils/tickprof/oprofile/text.h"

struct opannotate {
	struct op_command command;
	struct output output;
	int source;
	int assembly;
	char *output_dir;
	const char **search_dirs;
	const char **base_dirs;
	const char **include_files;
	const char **exclude_files;
	const char **objdump_params;
	struct tp_names included;
	struct tp_names excluded;
};

/* The comment that opens a listing. */
void op_print_heading(const struct opannotate *annotate,
		      const struct output *output);
/* A count and a share for each column, with no space after the last. */
void op_print_counts(const struct opannotate *annotate, FILE *file,
		     const uint64_t *counts);
/* What precedes a line, up to its colon. `counts` may be NULL. */
void op_print_margin(const struct opannotate *annotate, FILE *file,
		     const uint64_t *counts);
/* The comment that follows a function's first line. */
void op_print_total(struct opannotate *annotate, const struct output *output,
		    const char *name, const uint64_t *counts);
/* Keeps tabs, and replaces whatever else could steer a terminal. */
void op_print_code(const struct output *output, const char *text);
bool op_passes_threshold(const struct opannotate *annotate,
			 const uint64_t *counts);

/* These two return the status to exit with. */
int op_annotate_source(struct opannotate *annotate);
int op_annotate_assembly(struct opannotate *annotate);

#endif
