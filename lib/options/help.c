// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A command's --help. scripts/dev/update-manual and bash's completion read this
 * layout: an option's line starts "  -", and two spaces come before its help.
 */
#include <string.h>

#include "lib/options/command.h"

#define HELP_COLUMN 26
#define LINE_WIDTH 80

/* Puts each word after a space, and goes on under the help when a line is full. */
static void put_wrapped(struct tp_buffer *text, const char *words,
			size_t column)
{
	while (*words) {
		size_t length = strcspn(words, " ");

		if (column + 1 + length > LINE_WIDTH) {
			column = HELP_COLUMN - 1;
			tp_put_format(text, "\n%*s", (int)column, "");
		}
		tp_put_format(text, " %.*s", (int)length, words);
		column += 1 + length;
		words += length + (words[length] == ' ');
	}
}

static void put_option(struct tp_buffer *text, const struct tp_command *command,
		       const struct tp_option *option)
{
	struct tp_buffer help = { 0 };
	struct tp_option_walk owner;
	size_t start = text->size;

	tp_put_text(text, "  ");
	/* A command's own -h hides that of --help. */
	if (option->letter &&
	    tp_option_find_letter(command, option->letter, &owner) &&
	    owner.option == option)
		tp_put_format(text, "-%c, ", option->letter);
	tp_put_format(text, option->argument ? "--%s %s" : "--%s", option->name,
		      option->argument);
	if (text->size - start > HELP_COLUMN - 2) {
		tp_put_text(text, "\n");
		start = text->size;
	}
	tp_put_format(text, "%*s", HELP_COLUMN - 1 - (int)(text->size - start),
		      "");
	tp_put_format(&help, option->fallback ? "%s (%s)" : "%s", option->help,
		      option->fallback);
	put_wrapped(text, tp_buffer_string(&help), HELP_COLUMN - 1);
	tp_put_text(text, "\n");
	tp_buffer_free(&help);
}

static void put_options(struct tp_buffer *text,
			const struct tp_command *command, bool titled)
{
	struct tp_option_walk walk = { 0 };

	while (tp_option_next(command, &walk)) {
		if (titled != (walk.group && walk.group->title))
			continue;
		if (titled && walk.option == walk.group->options)
			tp_put_format(text, "\n%s:\n", walk.group->title);
		if (walk.option->help)
			put_option(text, command, walk.option);
	}
}

void tp_put_help(struct tp_buffer *text, const struct tp_command *command)
{
	const char *examples = command->examples;

	tp_put_format(text, "Usage: %s%s%s\n\n%s\n", command->name,
		      command->synopsis ? " " : "",
		      command->synopsis ? command->synopsis : "",
		      command->description);
	put_options(text, command, false);
	put_options(text, command, true);
	tp_put_format(text, "\nExample%s:\n%s",
		      strchr(examples, '\n')[1] ? "s" : "", examples);
}
