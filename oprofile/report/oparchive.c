// SPDX-License-Identifier: GPL-2.0-or-later
/* Copies samples and their binaries into a tree that archive: can read. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "lib/oprofile/old_session.h"
#include "utils/tickprof/oprofile/command.h"
#include "utils/tickprof/oprofile/paths.h"
#include "utils/tickprof/output.h"
#include "utils/tickprof/verbs.h"

static const struct usage usage = {
	.command = "oparchive",
	.arguments = "-o DIR [OPTION...] [PROFILE SPECIFICATION]",
	.description =
		"Copies sessions, binaries and debug files into one tree, which the other\n"
		"tools read as archive:DIR.\n",
	.examples = "oparchive -o release-1.2 --root=rootfs\n"
		    "opreport -l archive:release-1.2\n",
};

struct oparchive {
	struct op_command command;
	char *folder;
	int list_only;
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
	       op_copy_file(from, to);
}

static int add_binary(struct oparchive *archive, const struct tp_view_row *row)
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

static int run(struct oparchive *archive)
{
	struct op_command *command = &archive->command;

	if (!archive->list_only && (!archive->folder || !*archive->folder))
		return op_refuse("give --output-directory (-o)");
	if (command->specs.differential)
		return op_refuse("only opreport compares two profiles");
	command->request.symbols = true;
	if (op_command_load(command))
		return EXIT_FAILURE;
	tp_vec_for_each(row, &command->current.view.rows)
		if (row->binary && add_binary(archive, row))
			return EXIT_FAILURE;
	tp_vec_for_each(session, &command->current.sessions.list)
		if (add_session(archive, *session))
			return EXIT_FAILURE;
	return add_if_present(archive, "abi") ||
	       add_if_present(archive, "samples/oprofiled.log");
}

int oparchive_main(int argc, const char **argv)
{
	struct oparchive archive = { 0 };
	const struct poptOption options[] = {
		{ "output-directory", 'o', POPT_ARG_STRING, &archive.folder, 0,
		  "where to make the archive", "DIR" },
		{ "list-files", 'l', POPT_ARG_NONE, &archive.list_only, 0,
		  "only list what would be copied", NULL },
		{ "exclude-dependent", 'x', POPT_ARG_NONE,
		  &archive.command.exclude_dependent, 0,
		  "not the libraries and kernel under an application", NULL },
		OP_SHARED_OPTIONS(archive.command),
		POPT_TABLEEND
	};
	int status;

	op_command_init(&archive.command, usage.command);
	if (op_command_parse(&archive.command, &usage, options, argc, argv,
			     &status))
		status = run(&archive);
	tp_names_free(&archive.done);
	op_command_uninit(&archive.command);
	return status;
}
