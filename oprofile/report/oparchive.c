// SPDX-License-Identifier: GPL-2.0-or-later
/* Copies samples and their binaries into a tree that archive: can read. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "oprofile/files/old_session.h"
#include "oprofile/report/command.h"

struct oparchive {
	struct op_command command;
	const char *folder;
	bool list_only;
	unsigned int replaceable; /* a set of enum precious */
	struct tp_names done;
};

/* Copies `from` to where `path` would lie in the archive. */
static int add_file(struct oparchive *archive, const char *from,
		    const char *path)
{
	const struct output output = { .file = stdout };
	char to[PATH_MAX];

	if (tp_names_hold(&archive->done, from))
		return 0;
	if (tp_names_add(&archive->done, from))
		return fail_errno(-ENOMEM);
	if (archive->list_only) {
		output_text(&output, from);
		putchar('\n');
		return 0;
	}
	return op_place_under(to, archive->folder, path) ||
	       op_copy_file(from, to, archive->replaceable);
}

static int add_binary(struct oparchive *archive, const struct tp_sheet_row *row)
{
	struct tp_binary_info info;
	char path[PATH_MAX];
	struct tp_line line;
	int folder_length;

	/* A debug file is only looked for once a line is asked of it. */
	tp_binary_line(row->binary, row->address, &line);
	tp_binary_info(row->binary, &info);
	folder_length = (int)(tp_basename(row->image) - row->image);
	if (strstr(tp_basename(info.path), ".ko"))
		tp_format_path(path, "/lib/modules/%s", tp_basename(info.path));
	else
		tp_format_path(path, "%s", row->image);
	if (add_file(archive, info.path, path))
		return EXIT_FAILURE;
	if (!info.debug_path)
		return 0;
	tp_format_path(path, "%.*s.debug/%s", folder_length, row->image,
		       tp_basename(info.debug_path));
	return add_file(archive, info.debug_path, path);
}

/* Wherever they came from, samples go where archive: looks for them. */
static int add_session(struct oparchive *archive, const char *session)
{
	struct tp_names files = { 0 };
	char path[PATH_MAX];
	int status = tp_list_tree(session, &files) ? fail_errno(-ENOMEM) : 0;

	tp_vec_for_each(file, &files.list) {
		if (status)
			break;
		if (tp_format_path(path, "%s/samples/%s%s", TP_OLD_SESSION_DIR,
				   tp_basename(session),
				   *file + strlen(session)))
			status = fail_errno(-ENAMETOOLONG);
		else
			status = add_file(archive, *file, path);
	}
	tp_names_free(&files);
	return status;
}

static int add_if_present(struct oparchive *archive, const char *name)
{
	char from[PATH_MAX], path[PATH_MAX];

	if (tp_format_path(from, "%s/%s", archive->command.current.session_dir,
			   name) ||
	    tp_format_path(path, "%s/%s", TP_OLD_SESSION_DIR, name) ||
	    access(from, R_OK))
		return 0;
	return add_file(archive, from, path);
}

/* Only an earlier archive may be overwritten; elsewhere files are originals. */
static bool is_earlier_archive(const struct oparchive *archive)
{
	const char *root = archive->command.root;
	char samples[PATH_MAX];

	return archive->folder && !tp_same_file(archive->folder, "/") &&
	       !(root && tp_same_file(archive->folder, root)) &&
	       !tp_format_path(samples, "%s%s/samples", archive->folder,
			       TP_OLD_SESSION_DIR) &&
	       !access(samples, F_OK);
}

static int run(struct oparchive *archive)
{
	struct op_command *command = &archive->command;

	if (!archive->list_only && (!archive->folder || !*archive->folder))
		return print_failure("give --output-directory (-o)");
	if (command->specs.differential)
		return print_failure("only opreport compares two profiles");
	if (is_earlier_archive(archive))
		archive->replaceable = PRECIOUS_SAMPLES | PRECIOUS_PROGRAM;
	command->request.symbols = true;
	if (op_command_load(command))
		return EXIT_FAILURE;
	tp_vec_for_each(row, &command->current.sheet.rows)
		if (row->binary && add_binary(archive, row))
			return EXIT_FAILURE;
	tp_vec_for_each(session, &command->current.sessions.list)
		if (add_session(archive, *session))
			return EXIT_FAILURE;
	return add_if_present(archive, "abi") ||
	       add_if_present(archive, "samples/oprofiled.log");
}

static int run_tool(void *values, const struct tp_arguments *arguments)
{
	struct oparchive *archive = values;
	int status = op_command_init(&archive->command, arguments);

	if (!status)
		status = run(archive);
	tp_names_free(&archive->done);
	op_command_uninit(&archive->command);
	return status;
}

static const struct tp_option table[] = {
	{ "output-directory", 'o', TP_TEXT(oparchive, folder), "DIR",
	  "where to make the archive" },
	{ "list-files", 'l', TP_FLAG(oparchive, list_only),
	  .help = "only list what would be copied" },
	{ "exclude-dependent", 'x',
	  TP_FLAG(oparchive, command.exclude_dependent),
	  .help = "not the libraries and kernel under an application" },
	{ TP_GROUP(op_session_group, offsetof(struct oparchive, command)) },
	{ 0 }
};

const struct verb oparchive_verb = {
	OP_TOOL("oparchive"),
	.command.synopsis = "-o DIR [OPTION...] [PROFILE SPECIFICATION]",
	.command.description =
		"Copies sessions, binaries and debug files into one tree, which the other\n"
		"tools read as archive:DIR.\n",
	.command.examples = "  oparchive -o release-1.2 --root=rootfs\n"
			    "  opreport -l archive:release-1.2\n",
	.command.options = table,
	.options_size = sizeof(struct oparchive),
	.run = run_tool,
};
