// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/options/command.h"

#include <errno.h>
#include <string.h>

struct parser {
	const struct tp_command *command;
	void *values;
	char **next; /* the words that are left */
	struct tp_arguments *arguments;
	struct tp_error *error;
};

/* A command that has no version starts at the second row. */
static const struct tp_option built_in[] = {
	{ "version", 'v', .help = "print the version",
	  .code = TP_WANTS_VERSION },
	{ "help", 'h', .help = "show this help", .code = TP_WANTS_HELP },
	{ "usage", '?', .code = TP_WANTS_HELP },
	{ 0 }
};

static bool is_end(const struct tp_option *row)
{
	return !row || (!row->name && row->kind != TP_OPTION_GROUP);
}

bool tp_option_next(const struct tp_command *command,
		    struct tp_option_walk *walk)
{
	if (walk->group && (++walk->option)->name)
		return true;
	walk->row = walk->row ? walk->row + 1 : command->options;
	if (is_end(walk->row) && !walk->built_in) {
		walk->row = &built_in[!command->version];
		walk->built_in = true;
	}
	walk->group =
		walk->row->kind == TP_OPTION_GROUP ? walk->row->group : NULL;
	walk->option = walk->group ? walk->group->options : walk->row;
	return walk->option->name;
}

bool tp_option_find_letter(const struct tp_command *command, char letter,
			   struct tp_option_walk *walk)
{
	*walk = (struct tp_option_walk){ 0 };
	while (tp_option_next(command, walk))
		if (walk->option->letter == letter)
			return true;
	return false;
}

/* `name` ends at '=' or NUL. Returns how many options it fits. */
static unsigned int find_name(const struct tp_command *command,
			      const char *name, struct tp_option_walk *found)
{
	size_t length = strcspn(name, "=");
	struct tp_option_walk walk = { 0 };
	unsigned int count = 0;

	while (length && tp_option_next(command, &walk)) {
		if (strncmp(walk.option->name, name, length) != 0)
			continue;
		if (!walk.option->name[length]) {
			*found = walk;
			return 1;
		}
		if (walk.option->help) {
			*found = walk;
			count++;
		}
	}
	return count;
}

/* The structure that the walk's option fills. */
static void *values_at(void *values, const struct tp_option_walk *walk)
{
	return (char *)values + (walk->group ? walk->row->offset : 0);
}

static int refuse(const struct parser *parser, int code, const char *why)
{
	const char *name = parser->command->name, *verb = strchr(name, ' ');

	return tp_fail(parser->error, code, "%s %s '%s'; see `%s --help`",
		       verb ? verb + 1 : name, why,
		       parser->arguments->last_word, name);
}

/*
 * A value may start with a dash, as in "--time -3s". But where the next word is
 * one of this command's options, the user has forgotten the value.
 */
static bool next_is_value(const struct parser *parser,
			  const struct tp_option *option)
{
	const char *word = *parser->next;
	struct tp_option_walk walk;

	if (!word || word[0] != '-')
		return word;
	if (option->argument[0] == '[')
		return false;
	if (word[1] == '-')
		return word[2] && !find_name(parser->command, word + 2, &walk);
	return strlen(word) != 2 ||
	       !tp_option_find_letter(parser->command, word[1], &walk);
}

/* `value` is the one that was joined to the option, or NULL. */
static int take_option(struct parser *parser, const struct tp_option_walk *walk,
		       const char *value)
{
	const struct tp_option *option = walk->option;
	void *values = values_at(parser->values, walk);

	if (walk->built_in)
		return option->code;
	if (option->argument) {
		if (!value && next_is_value(parser, option))
			value = *parser->next++;
		if (value && !*value && !parser->command->takes_empty_values)
			value = NULL;
	}
	if (walk->group && walk->group->set)
		return walk->group->set(values, option, value, parser->error);
	return tp_option_set(values, option, value, parser->error);
}

static int take_name(struct parser *parser, const char *name)
{
	const char *equals = strchr(name, '=');
	struct tp_option_walk walk;
	unsigned int count = find_name(parser->command, name, &walk);

	if (!count)
		return refuse(parser, -ENOENT, "takes no option");
	if (count > 1)
		return refuse(parser, -EINVAL,
			      "has several options that start with");
	return take_option(parser, &walk, equals ? equals + 1 : NULL);
}

static int take_letters(struct parser *parser, const char *rest)
{
	struct tp_option_walk walk;
	int result = 0;

	while (*rest && !result) {
		if (!tp_option_find_letter(parser->command, *rest++, &walk))
			return refuse(parser, -ENOENT, "takes no option");
		if (*rest == '=')
			return take_option(parser, &walk, rest + 1);
		if (*rest && walk.option->argument)
			return take_option(parser, &walk, rest);
		result = take_option(parser, &walk, NULL);
	}
	return result;
}

static int take_word(struct parser *parser, const char *word)
{
	struct tp_arguments *arguments = parser->arguments;
	enum tp_operands operands = parser->command->operands;
	bool options_ended =
		arguments->has_separator ||
		(arguments->count && operands == TP_COMMAND_OPERANDS);

	arguments->last_word = word;
	if (options_ended || word[0] != '-' || !word[1]) {
		if (operands == TP_NO_OPERAND ||
		    (operands == TP_ONE_OPERAND && arguments->count))
			return refuse(parser, -EINVAL, "takes no argument");
		arguments->operands[arguments->count++] = word;
		return 0;
	}
	if (word[1] != '-')
		return take_letters(parser, word + 1);
	if (word[2])
		return take_name(parser, word + 2);
	arguments->has_separator = true;
	return 0;
}

static void set_defaults(const struct tp_command *command, void *values)
{
	for (const struct tp_option *row = command->options; !is_end(row);
	     row++) {
		void *member = (char *)values + row->offset;

		if (row->fallback)
			tp_option_set(values, row, row->fallback, NULL);
		else if (row->kind == TP_OPTION_GROUP && row->group->init)
			row->group->init(member);
		else if (row->kind == TP_OPTION_GROUP)
			tp_options_set_defaults(row->group->options, member);
	}
}

/* tickprofd takes none, and so cannot fail here before it is able to answer. */
static int make_room_for_operands(const struct tp_command *command, char **argv,
				  struct tp_arguments *arguments)
{
	static const char *none[] = { NULL };
	size_t nr_words = 1;

	arguments->operands = none;
	if (command->operands == TP_NO_OPERAND)
		return 0;
	while (argv[nr_words])
		nr_words++;
	arguments->operands = calloc(nr_words, sizeof(*argv));
	return arguments->operands ? 0 : -ENOMEM;
}

int tp_command_parse(const struct tp_command *command, char **argv,
		     void *values, struct tp_arguments *arguments,
		     struct tp_error *error)
{
	struct parser parser = { command, values, argv + 1, arguments, error };
	const struct tp_option *row = command->options;
	int result = 0;

	*arguments = (struct tp_arguments){ .argv = (const char *const *)argv };
	if (make_room_for_operands(command, argv, arguments))
		return tp_fail_errno(error, -ENOMEM, "%s", command->name);
	set_defaults(command, values);
	while (*parser.next && !result)
		result = take_word(&parser, *parser.next++);
	for (; !is_end(row) && !result; row++)
		if (row->kind == TP_OPTION_GROUP && row->group->finish)
			result = row->group->finish(
				(char *)values + row->offset, error);
	return result;
}

void tp_command_release(const struct tp_command *command, void *values,
			struct tp_arguments *arguments)
{
	struct tp_option_walk walk = { 0 };

	while (tp_option_next(command, &walk)) {
		char *owner = values_at(values, &walk);
		void *field = owner + walk.option->offset;

		if (walk.option->kind == TP_OPTION_LIST)
			tp_vec_free((tp_option_list *)field);
		if (walk.group && walk.group->uninit &&
		    walk.option == walk.group->options)
			walk.group->uninit(owner);
	}
	if (command->operands != TP_NO_OPERAND)
		free(arguments->operands);
}
