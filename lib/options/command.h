/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one parser of command lines. It takes --name=VALUE and --name VALUE, any
 * prefix of a name that fits one option alone, -xVALUE, -x=VALUE and -x VALUE,
 * and several letters after one dash. Options and operands may come in any
 * order, and "--" ends the options. Every command has --help.
 */
#ifndef TP_OPTIONS_COMMAND_H
#define TP_OPTIONS_COMMAND_H

#include "lib/base/buffer.h"
#include "lib/options/option.h"

enum tp_operands {
	TP_NO_OPERAND,
	TP_ONE_OPERAND, /* at most */
	TP_ANY_OPERANDS,
	TP_COMMAND_OPERANDS, /* a command to run, whose options are its own */
};

struct tp_command {
	const char *name; /* "tickctl record" */
	const char *synopsis; /* what follows the name in the usage line */
	const char *description; /* lines that end in newlines */
	const char *examples; /* the same */
	const char *version; /* if set, there is a --version */
	const struct tp_option *options; /* or NULL */
	uint8_t operands; /* enum tp_operands */
	bool takes_empty_values; /* as OProfile's report tools did */
};

struct tp_arguments {
	const char *const *argv; /* as given, from the command's own name on */
	const char **operands; /* ends in NULL */
	size_t count;
	bool has_separator; /* there was a "--" */
	const void *context; /* not the parser's: for its caller to fill in */
	const char *last_word; /* after an error, the word at fault */
};

enum {
	TP_WANTS_HELP = 1,
	TP_WANTS_VERSION
};

/*
 * Fills `values`, the structure that the table's rows name, which starts zeroed.
 * Returns 0, a TP_WANTS_ code, a negative errno (-ENOENT for an unknown option),
 * or any other non-zero result of a group's function.
 */
int tp_command_parse(const struct tp_command *command, char **argv,
		     void *values, struct tp_arguments *arguments,
		     struct tp_error *error);
/* After any result. */
void tp_command_release(const struct tp_command *command, void *values,
			struct tp_arguments *arguments);

void tp_put_help(struct tp_buffer *text, const struct tp_command *command);

/* A walk over a command's options and then the built-in ones. Start it zeroed. */
struct tp_option_walk {
	const struct tp_option *option;
	const struct tp_option_group *group; /* or NULL */
	const struct tp_option *row; /* `option`, or the row of its group */
	bool built_in;
};

bool tp_option_next(const struct tp_command *command,
		    struct tp_option_walk *walk);
/* Leaves `walk` at the first option that has this letter. */
bool tp_option_find_letter(const struct tp_command *command, char letter,
			   struct tp_option_walk *walk);

#endif
