// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the sessions that a specification names, old or new, and loads them. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "oprofile/files/old_session.h"
#include "oprofile/report/command.h"
#include "utils/common/message.h"
#include "utils/tickprof/views/caveats.h"

#define LOCAL_SESSION_DIR "oprofile_data"

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static int choose_session_dir(struct op_side *side,
			      const struct op_command *command)
{
	const char *chosen = command->session_dir;
	bool needs_slash;

	if (!chosen)
		chosen = !*side->archive && is_folder(LOCAL_SESSION_DIR) ?
				 LOCAL_SESSION_DIR :
				 TP_OLD_SESSION_DIR;
	needs_slash = *side->archive && chosen[0] != '/';
	if (tp_format_path(side->session_dir, "%s%s%s", side->archive,
			   needs_slash ? "/" : "", chosen))
		return fail_errno(-ENAMETOOLONG);
	if (!command->session_dir && side == &command->current)
		print_note("using %s/samples/ as the samples directory",
			   side->session_dir);
	return 0;
}

static int add_session(struct op_side *side, const char *name)
{
	char path[PATH_MAX];
	int err;

	tp_vec_for_each(pattern,
			&side->spec->values[TP_SPEC_SESSION_EXCLUDE].list)
		if (!fnmatch(*pattern, name, 0))
			return 0;
	if (name[0] == '/' || name[0] == '.')
		err = tp_format_path(path, "%s%s%s", side->archive,
				     *side->archive ? "/" : "", name);
	else
		err = tp_format_path(path, "%s/samples/%s", side->session_dir,
				     name);
	if (!err && !is_folder(path))
		return print_failure(
			"there is no session at %s; run `opcontrol --dump` on the board, or point --session-dir or archive: at a copy",
			path);
	if (!err && !tp_names_hold(&side->sessions, path))
		err = tp_names_add(&side->sessions, path);
	return err ? fail_errno(err) : 0;
}

static int list_sessions(struct op_side *side)
{
	const struct tp_names *names = &side->spec->values[TP_SPEC_SESSION];

	tp_vec_for_each(name, &names->list)
		if (add_session(side, *name))
			return EXIT_FAILURE;
	return names->list.count ? 0 : add_session(side, "current");
}

static int add_sysroots(struct op_side *side, const struct tp_names *folders)
{
	struct tp_error error;

	tp_vec_for_each(folder, &folders->list)
		if (**folder &&
		    tp_finder_add_sysroot(side->input.finder, *folder, &error))
			return print_failure("%s", error.text);
	return 0;
}

static bool holds_new_files(const char *folder)
{
	struct tp_names names;
	bool any = !tp_list_dir(folder, TP_FILE_SUFFIX, &names) &&
		   names.list.count;

	tp_names_free(&names);
	return any;
}

/* A board that ran both profilers has both kinds of file in one folder. */
static int load_session(struct op_side *side, const char *folder,
			const struct tp_old_search *search)
{
	struct tp_profile *profile = side->input.profile;
	struct tp_error error;

	if (tp_old_session_recognise(folder) &&
	    tp_old_session_load(profile, folder, search, &error))
		return print_failure("%s", error.text);
	if (holds_new_files(folder) &&
	    tp_reader_read_path(tp_loader_reader(side->input.loader), folder,
				&error))
		return print_failure("%s", error.text);
	return 0;
}

static int load_sessions(struct op_side *side, const struct op_command *command)
{
	struct tp_names roots = { 0 };
	const struct tp_old_search search = { &roots, &command->trees };
	int status = 0;

	if ((command->root && tp_names_add(&roots, command->root)) ||
	    ((*side->archive || !command->root) &&
	     tp_names_add(&roots, side->archive)))
		status = fail_errno(-ENOMEM);
	if (!status)
		status = add_sysroots(side, &roots);
	if (!status)
		status = add_sysroots(side, &command->trees);
	tp_vec_for_each(folder, &side->sessions.list)
		if (!status)
			status = load_session(side, *folder, &search);
	tp_names_free(&roots);
	return status;
}

/*
 * Caveats go to standard error, since OProfile's layouts have no room for them.
 */
static int warn_of_caveats(const struct op_side *side)
{
	struct tp_profile *profile = side->input.profile;
	/* An old session's counts are true samples, not events divided up. */
	bool shows_events = profile->events.count && !profile->lacks_stacks;

	if (tp_loader_balance(side->input.loader))
		return fail_errno(-ENOMEM);
	print_caveats(profile,
		      side->sessions.list.count == 1 ?
			      side->sessions.list.items[0] :
			      "the merged profile",
		      &side->input.filter,
		      shows_events ? TP_MEASURE_EVENT : TP_MEASURE_TIME);
	return 0;
}

int op_side_load(struct op_side *side, struct op_command *command,
		 const struct tp_spec *spec)
{
	const struct tp_names *archives = &spec->values[TP_SPEC_ARCHIVE];
	const struct input_options options = { 0 };
	int err;

	side->spec = spec;
	side->archive = archives->list.count ?
				archives->list.items[archives->list.count - 1] :
				"";
	if (choose_session_dir(side, command) || list_sessions(side) ||
	    input_init(&side->input, &options) ||
	    load_sessions(side, command) || warn_of_caveats(side))
		return EXIT_FAILURE;
	command->request.spec = spec;
	err = op_build_sheet(&side->sheet, side->input.profile,
			     &command->request);
	if (err)
		return fail_errno(err);
	if (!side->sheet.columns.count)
		return print_failure(
			"no samples in %s match the profile specification; run `opcontrol --dump`, or widen the specification (an image is '*/NAME', not 'NAME')",
			side->sessions.list.count ?
				side->sessions.list.items[0] :
				side->session_dir);
	return 0;
}

void op_side_uninit(struct op_side *side)
{
	tp_sheet_uninit(&side->sheet);
	if (side->input.finder)
		input_close(&side->input);
	tp_names_free(&side->sessions);
}
