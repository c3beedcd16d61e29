// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/common/verb.h"

#include <errno.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/common/message.h"

int print_help(FILE *out, const struct tp_command *command)
{
	struct tp_buffer text = { 0 };
	int written;

	tp_put_help(&text, command);
	written = fputs(tp_buffer_string(&text), out);
	tp_buffer_free(&text);
	return written < 0;
}

int verb_answer(const struct verb *verb, int result,
		const struct tp_error *error)
{
	if (result == TP_WANTS_HELP)
		return print_help(stdout, &verb->command);
	if (result == TP_WANTS_VERSION)
		return puts(verb->command.version) < 0;
	print_error("%s", error->text);
	return verb->misuse_status ? verb->misuse_status : EXIT_USAGE;
}

static int run_in_context(const struct verb *verb, char **argv, void *options,
			  const void *context)
{
	struct tp_arguments arguments;
	struct tp_error error;
	int result = tp_command_parse(&verb->command, argv, options, &arguments,
				      &error);

	arguments.context = context;
	result = result ? verb_answer(verb, result, &error) :
			  verb->run(options, &arguments);
	tp_command_release(&verb->command, options, &arguments);
	return result;
}

int verb_run(const struct verb *verb, char **argv, void *options)
{
	return run_in_context(verb, argv, options, NULL);
}

static int verb_main(const struct verb *verb, char **argv, const void *context)
{
	void *options;
	int status;

	if (verb->main)
		return verb->main(argv);
	options = calloc(1, TP_MAX(verb->options_size, 1));
	if (!options)
		return print_failure("%s", strerror(ENOMEM));
	status = run_in_context(verb, argv, options, context);
	free(options);
	return status;
}

/* "record", of "tickctl record". */
static const char *name_of(const struct verb *verb)
{
	const char *space = strchr(verb->command.name, ' ');

	return space ? space + 1 : verb->command.name;
}

static const struct verb *find_verb(const struct verb *const *verbs,
				    const char *name)
{
	while (*verbs && strcmp(name_of(*verbs), name) != 0)
		verbs++;
	return *verbs;
}

static void print_verbs(FILE *out, const struct program *program)
{
	fputs(program->introduction, out);
	for (const struct verb *const *verb = program->verbs; *verb; verb++)
		fprintf(out, "  %-10s%s\n", name_of(*verb), (*verb)->summary);
	fputs(program->conclusion, out);
}

static bool is_either(const char *word, const char *one, const char *other)
{
	return !strcmp(word, one) || !strcmp(word, other);
}

int program_main(const struct program *program,
		 const struct extension *extension, char **argv)
{
	const struct verb *verb;
	bool asks_help;

	if (!argv[0])
		return EXIT_USAGE;
	name_messages_after(argv[0]);
	verb = find_verb(extension->links, tp_basename(argv[0]));
	if (verb)
		return verb_main(verb, argv, extension->context);
	if (!*++argv) {
		print_verbs(stderr, program);
		return EXIT_USAGE;
	}
	if (is_either(*argv, "--version", "-V"))
		return printf("%s " PACKAGE_VERSION "\n", program->name) < 0;
	asks_help = !strcmp(*argv, "help");
	argv += asks_help;
	if (!*argv || !strcmp(*argv, "help") ||
	    is_either(*argv, "--help", "-h")) {
		print_verbs(stdout, program);
		return EXIT_SUCCESS;
	}
	verb = find_verb(program->verbs, *argv);
	if (!verb) {
		program->refuse_verb(*argv);
		return EXIT_USAGE;
	}
	return asks_help ? print_help(stdout, &verb->command) :
			   verb_main(verb, argv, extension->context);
}
