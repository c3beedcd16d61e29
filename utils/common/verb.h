/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Programs that are a table of verbs: tickctl and tickprof. */
#ifndef TP_COMMON_VERB_H
#define TP_COMMON_VERB_H

#include <stdio.h>

#include "lib/options/command.h"
#include "utils/common/message.h"

/* Of a verb that otherwise exits with the status of a command that it runs. */
#define EXIT_OWN_FAILURE 125

struct verb {
	struct tp_command command;
	const char *summary; /* not needed by an extension's links */
	size_t options_size; /* of the structure that its options fill */
	/* Both return the status to exit with. */
	int (*run)(void *options, const struct tp_arguments *arguments);
	int (*main)(char **argv); /* instead, to call the parser itself */
	int misuse_status; /* if not EXIT_USAGE */
};

/* What a layer above a program adds to it: names that links to it may have. */
struct extension {
	const struct verb *const *links; /* ends in NULL */
	const void *context; /* every verb finds it in its tp_arguments */
};

struct program {
	const char *name;
	const char *introduction; /* in --help, before the verbs... */
	const char *conclusion; /* ...and after them */
	const struct verb *const *verbs; /* ends in NULL */
	void (*refuse_verb)(const char *word); /* prints that it is none */
};

/* These return the status to exit with. */
int program_main(const struct program *program,
		 const struct extension *extension, char **argv);
/* Parses into `options`, and runs the verb. argv[0] is its own name. */
int verb_run(const struct verb *verb, char **argv, void *options);
/* For a result of tp_command_parse() that is not 0. */
int verb_answer(const struct verb *verb, int result,
		const struct tp_error *error);
int print_help(FILE *out, const struct tp_command *command);

#endif
