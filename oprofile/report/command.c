// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/oprofile/command.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "lib/base/parse.h"
#include "utils/common/message.h"
#include "utils/tickprof/oprofile/session.h"
#include "utils/tickprof/output.h"

#define PERCENT_SCALE 1000000

int op_refuse(const char *format, ...)
{
	char text[TP_MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	print_error("%s", text);
	return EXIT_FAILURE;
}

int op_print_version(const char *name)
{
	printf("%s: oprofile 0.9.9 compatible, from %s\n", name,
	       PACKAGE_STRING);
	return 0;
}

void op_command_init(struct op_command *command, const char *name)
{
	const struct poptOption shared[ARRAY_SIZE(command->shared_table)] = {
		{ "session-dir", 0, POPT_ARG_STRING, &command->session_dir, 0,
		  "where samples/ is (./oprofile_data, else /var/lib/oprofile)",
		  "DIR" },
		{ "image-path", 'p', POPT_ARG_ARGV, &command->image_paths, 0,
		  "folders to search for binaries and modules", "LIST" },
		{ "root", 'R', POPT_ARG_STRING, &command->root, 0,
		  "the board's root file system", "DIR" },
		{ "verbose", 'V', POPT_ARG_ARGV, &command->verbose, 0,
		  "accepted, and has no effect", "LIST" },
		{ "version", 'v', POPT_ARG_NONE, &command->version, 0,
		  "print the version", NULL },
	};
	const struct poptOption symbols[ARRAY_SIZE(command->symbol_table)] = {
		{ "threshold", 't', POPT_ARG_STRING, &command->threshold_text,
		  0, "hide what has a smaller share", "PERCENT" },
		{ "include-symbols", 'i', POPT_ARG_ARGV, &command->include, 0,
		  "only these symbols", "LIST" },
		{ "exclude-symbols", 'e', POPT_ARG_ARGV, &command->exclude, 0,
		  "not these symbols", "LIST" },
		{ "exclude-dependent", 'x', POPT_ARG_NONE,
		  &command->exclude_dependent, 0,
		  "not the libraries and kernel under an application", NULL },
		{ "merge", 'm', POPT_ARG_ARGV, &command->merge, 0,
		  "sum over cpu, tid, tgid, unitmask, lib or all", "LIST" },
		{ "demangle", 'D', POPT_ARG_STRING, &command->demangle, 0,
		  "none, normal or smart", "MODE" },
	};

	*command = (struct op_command){ .name = name };
	memcpy(command->shared_table, shared, sizeof(shared));
	memcpy(command->symbol_table, symbols, sizeof(symbols));
}

int op_split_options(const char *const *lists, struct tp_names *names)
{
	for (; lists && *lists; lists++)
		if (tp_split_list(*lists, names))
			return fail_errno(-ENOMEM);
	return 0;
}

static int add_merge(const char *word, unsigned int *merge)
{
	static const struct {
		const char *word;
		unsigned int flags;
	} kinds[] = {
		{ "cpu", TP_MERGE_CPU },
		{ "tid", TP_MERGE_TID },
		{ "tgid", TP_MERGE_TGID },
		{ "unitmask", TP_MERGE_UNIT_MASK },
		{ "lib", TP_MERGE_LIB },
		{ "library", TP_MERGE_LIB },
		{ "all", ~0U },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(word, kinds[i].word)) {
			*merge |= kinds[i].flags;
			return 0;
		}
	}
	return op_refuse(
		"cannot merge by '%s'; choose from cpu, tid, tgid, unitmask, lib and all",
		word);
}

static int read_merge(struct op_command *command)
{
	struct tp_names words = { 0 };
	int status = op_split_options(command->merge, &words);

	tp_vec_for_each(word, &words.list)
		if (!status)
			status = add_merge(*word, &command->request.merge);
	tp_names_free(&words);
	if (!status && command->exclude_dependent &&
	    command->request.merge & TP_MERGE_LIB)
		return op_refuse(
			"--exclude-dependent drops what --merge=lib sums; give only one");
	return status;
}

static int read_threshold(struct op_command *command)
{
	char *text = command->threshold_text;
	uint64_t scaled;

	if (!text)
		return 0;
	text[strcspn(text, "%")] = 0;
	if (tp_parse_scaled(text, PERCENT_SCALE, &scaled) ||
	    scaled > 100ULL * PERCENT_SCALE)
		return op_refuse("--threshold takes 0 to 100, not '%s'", text);
	command->threshold = (double)scaled / PERCENT_SCALE;
	return 0;
}

static int read_demangling(struct op_command *command)
{
	const char *mode = command->demangle;

	if (!mode || !strcmp(mode, "normal"))
		command->demangling = DEMANGLE_NORMAL;
	else if (!strcmp(mode, "none"))
		command->demangling = DEMANGLE_NONE;
	else if (!strcmp(mode, "smart"))
		command->demangling = DEMANGLE_SMART;
	else
		return op_refuse(
			"--demangle takes none, normal or smart, not '%s'",
			mode);
	return 0;
}

static int read_options(struct op_command *command)
{
	struct tp_view_request *request = &command->request;
	struct tp_error error;

	request->exclude_dependent = command->exclude_dependent;
	if (read_merge(command) || read_threshold(command) ||
	    read_demangling(command) ||
	    op_split_options(command->image_paths, &command->trees) ||
	    op_split_options(command->include, &request->include_symbols) ||
	    op_split_options(command->exclude, &request->exclude_symbols))
		return EXIT_FAILURE;
	if (tp_specs_parse(&command->specs, command->cmdline.args, &error))
		return op_refuse("%s", error.text);
	return 0;
}

bool op_command_parse(struct op_command *command, const struct usage *usage,
		      const struct poptOption *options, int argc,
		      const char **argv, int *status)
{
	const char *help[] = { command->name, "--help", NULL };

	command->argc = argc;
	command->argv = argv;
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "-?") != 0 &&
		    strcmp(argv[i], "--usage") != 0)
			continue;
		argc = 2;
		argv = help;
	}
	if (!cmdline_parse(&command->cmdline, usage, options, argc, argv)) {
		*status = command->cmdline.status ? EXIT_FAILURE : 0;
		return false;
	}
	if (command->version) {
		*status = op_print_version(command->name);
		return false;
	}
	*status = read_options(command);
	return !*status;
}

int op_command_load(struct op_command *command)
{
	int status = op_side_load(&command->current, command,
				  &command->specs.current);

	if (!status && command->specs.differential)
		status = op_side_load(&command->old, command,
				      &command->specs.old);
	return status;
}

int op_check_axes(const struct tp_view *view)
{
	unsigned int axes = view->axes;
	bool threads_are_processes = true;

	tp_vec_for_each(column, &view->columns)
		threads_are_processes &= column->tid == column->tgid;
	if (threads_are_processes && axes & TP_AXIS_TID)
		axes &= ~(unsigned int)TP_AXIS_TGID;
	if (!(axes & (axes - 1)))
		return 0;
	return op_refuse(
		"the samples differ in%s%s%s%s, and columns can show only one of those; choose with a tag such as event:NAME or tgid:N, or sum with --merge",
		axes & TP_AXIS_EVENT ? " event" : "",
		axes & TP_AXIS_TGID ? " tgid" : "",
		axes & TP_AXIS_TID ? " tid" : "",
		axes & TP_AXIS_CPU ? " cpu" : "");
}

void op_command_uninit(struct op_command *command)
{
	op_side_uninit(&command->current);
	op_side_uninit(&command->old);
	tp_names_free(&command->trees);
	tp_names_free(&command->request.include_symbols);
	tp_names_free(&command->request.exclude_symbols);
	tp_specs_uninit(&command->specs);
	tp_buffer_free(&command->scratch);
	cmdline_uninit(&command->cmdline);
}
