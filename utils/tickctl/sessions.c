// SPDX-License-Identifier: GPL-2.0-or-later
/* tickctl sessions: what can be given to `send` and `summary` by name. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/samplefile/format.h"
#include "utils/common/message.h"
#include "utils/tickctl/stored.h"
#include "utils/tickctl/verbs.h"

/* Prints nothing, and gives false, for a folder that holds no sample file. */
static bool print_session(const char *samples, char *name)
{
	char folder[PATH_MAX], path[PATH_MAX], size[24], date[24];
	struct tp_names files = { 0 };
	struct stat status;
	uint64_t bytes = 0;
	time_t written = 0;

	if (!tp_format_path(folder, "%s/%s", samples, name))
		tp_list_dir(folder, TP_FILE_SUFFIX, &files);
	tp_vec_for_each(file, &files.list) {
		if (tp_format_path(path, "%s/%s", folder, *file) ||
		    stat(path, &status))
			continue;
		bytes += (uint64_t)status.st_size;
		written = status.st_mtime;
	}
	tp_names_free(&files);
	if (!bytes)
		return false;
	strftime(date, sizeof(date), "%F %T", localtime(&written));
	printf("%s  %10s  %s\n", date, spell_size(bytes, size),
	       tp_make_printable(name));
	return true;
}

static int run(void *options, const struct tp_arguments *arguments)
{
	struct tp_names names = { 0 };
	struct tp_status status;
	char samples[PATH_MAX];
	bool any = false;
	int err;

	find_samples(session_dir_of(options), samples, &status);
	err = tp_list_dir(samples, "", &names);
	tp_vec_for_each(name, &names.list)
		any |= print_session(samples, *name);
	tp_names_free(&names);
	if (err && err != -ENOENT)
		return print_failure("cannot list %s: %s", samples,
				     strerror(-err));
	if (!any)
		print_note("%s holds no sessions", samples);
	return 0;
}

const struct verb sessions_verb = {
	.command.name = "tickctl sessions",
	.command.description =
		"Lists sessions and snapshots: when each was last written, its size and name.\n",
	.command.examples = "  tickctl sessions\n",
	.command.options = only_session_dir,
	.summary = "list the sessions and snapshots",
	.options_size = sizeof(struct session_options),
	.run = run,
};
