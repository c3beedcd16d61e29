// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/report/command.h"

#include <errno.h>
#include <string.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "utils/common/message.h"

#define PERCENT_SCALE 1000000

static const struct tp_option session_table[] = {
	{ "session-dir", 0, TP_TEXT(op_command, session_dir), "DIR",
	  "where samples/ is (./oprofile_data, else /var/lib/oprofile)" },
	{ "image-path", 'p', TP_LIST(op_command, image_paths), "LIST",
	  "folders to search for binaries and modules" },
	{ "root", 'R', TP_TEXT(op_command, root), "DIR",
	  "the board's root file system" },
	{ "verbose", 'V', TP_TEXT(op_command, verbose), "LIST",
	  "accepted, and has no effect" },
	{ 0 }
};

static const struct tp_option symbol_table[] = {
	{ "threshold", 't', TP_TEXT(op_command, threshold_text), "PERCENT",
	  "hide what has a smaller share" },
	{ "include-symbols", 'i', TP_LIST(op_command, include), "LIST",
	  "only these symbols" },
	{ "exclude-symbols", 'e', TP_LIST(op_command, exclude), "LIST",
	  "not these symbols" },
	{ "exclude-dependent", 'x', TP_FLAG(op_command, exclude_dependent),
	  .help = "not the libraries and kernel under an application" },
	{ "merge", 'm', TP_LIST(op_command, merge), "LIST",
	  "sum over cpu, tid, tgid, unitmask, lib or all" },
	{ "demangle", 'D', TP_TEXT(op_command, demangle), "MODE",
	  "none, normal or smart" },
	{ 0 }
};

const struct tp_option_group op_session_group = {
	.options = session_table, .title = "Sessions and binaries"
};
const struct tp_option_group op_symbol_group = { .options = symbol_table,
						 .title = "Choosing samples" };

int op_split_options(const tp_option_list *lists, struct tp_names *names)
{
	tp_vec_for_each(list, lists)
		if (tp_split_list(*list, names))
			return fail_errno(-ENOMEM);
	return 0;
}

static int add_merge(const char *word, unsigned int *merge)
{
	static const struct {
		const char *word;
		unsigned int flags;
	} kinds[] = {
		{ "cpu", OP_MERGE_CPU },
		{ "tid", OP_MERGE_TID },
		{ "tgid", OP_MERGE_TGID },
		{ "unitmask", OP_MERGE_UNIT_MASK },
		{ "lib", OP_MERGE_LIB },
		{ "library", OP_MERGE_LIB },
		{ "all", ~0U },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(word, kinds[i].word)) {
			*merge |= kinds[i].flags;
			return 0;
		}
	}
	return print_failure(
		"cannot merge by '%s'; choose from cpu, tid, tgid, unitmask, lib and all",
		word);
}

static int read_merge(struct op_command *command)
{
	struct tp_names words = { 0 };
	int status = op_split_options(&command->merge, &words);

	tp_vec_for_each(word, &words.list)
		if (!status)
			status = add_merge(*word, &command->request.merge);
	tp_names_free(&words);
	if (!status && command->exclude_dependent &&
	    command->request.merge & OP_MERGE_LIB)
		return print_failure(
			"--exclude-dependent drops what --merge=lib sums; give only one");
	return status;
}

static int read_threshold(struct op_command *command)
{
	const char *given = command->threshold_text;
	char text[64];
	uint64_t scaled;

	if (!given)
		return 0;
	snprintf(text, sizeof(text), "%.*s", (int)strcspn(given, "%"), given);
	if (tp_parse_scaled(text, PERCENT_SCALE, &scaled) ||
	    scaled > 100ULL * PERCENT_SCALE)
		return print_failure("--threshold takes 0 to 100, not '%s'",
				     text);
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
		return print_failure(
			"--demangle takes none, normal or smart, not '%s'",
			mode);
	return 0;
}

int op_command_init(struct op_command *command,
		    const struct tp_arguments *arguments)
{
	struct op_selection *request = &command->request;
	struct tp_error error;

	command->name = tp_basename(arguments->argv[0]);
	command->arguments = arguments;
	request->exclude_dependent = command->exclude_dependent;
	if (read_merge(command) || read_threshold(command) ||
	    read_demangling(command) ||
	    op_split_options(&command->image_paths, &command->trees) ||
	    op_split_options(&command->include, &request->include_symbols) ||
	    op_split_options(&command->exclude, &request->exclude_symbols))
		return EXIT_FAILURE;
	if (tp_specs_parse(&command->specs, arguments->operands, &error))
		return print_failure("%s", error.text);
	return 0;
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

int op_check_axes(const struct tp_sheet *sheet)
{
	unsigned int axes = sheet->axes;
	bool threads_are_processes = true;

	tp_vec_for_each(column, &sheet->columns)
		threads_are_processes &= column->tid == column->tgid;
	if (threads_are_processes && axes & TP_AXIS_TID)
		axes &= ~(unsigned int)TP_AXIS_TGID;
	if (!(axes & (axes - 1)))
		return 0;
	return print_failure(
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
}
