// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/stored.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/samplefile/ledger.h"
#include "lib/session/session.h"
#include "utils/common/message.h"
#include "utils/tickctl/client.h"

#define DEFAULT_FILE "profile.tprof"

bool find_samples(const char *session_dir, char *path, struct tp_status *status)
{
	struct tp_error error;
	bool has_daemon = !client_status(session_dir, status, &error);

	if (!session_dir)
		session_dir = has_daemon ? status->session_dir :
					   TP_DEFAULT_SESSION_DIR;
	tp_format_path(path, "%s/samples", session_dir);
	return has_daemon;
}

static bool exists(const char *path)
{
	return !access(path, F_OK) || errno != ENOENT;
}

static int find_session(const char *input, const char *session_dir, char *path,
			struct tp_error *error)
{
	const char *name = input ? input : TP_SESSION_CURRENT;
	struct tp_status status;
	char samples[PATH_MAX];

	if (find_samples(session_dir, samples, &status) &&
	    !strcmp(name, TP_SESSION_CURRENT)) {
		if (status.in_ram)
			return tp_fail(
				error, -ENODATA,
				"the session is in memory; save it with `tickctl snapshot NAME`, and give that name");
		/* If this fails, what was written earlier is still worth having. */
		client_dump(NULL, NULL, error);
	}
	if (!tp_format_path(path, "%s/%s", samples, name) && exists(path))
		return 0;
	return tp_fail(
		error, -ENOENT,
		"there is no %s here and no session '%s' in %s; record one, or see `tickctl sessions`",
		input ? input : DEFAULT_FILE, name, samples);
}

int find_stored(const char *input, const char *session_dir, char *path,
		struct tp_error *error)
{
	if (!input && !session_dir && exists(DEFAULT_FILE))
		input = DEFAULT_FILE;
	if (!input || (!strchr(input, '/') && (session_dir || !exists(input))))
		return find_session(input, session_dir, path, error);
	if (tp_session_within(input, path) == path ||
	    !tp_format_path(path, "%s", input))
		return 0;
	return tp_fail_errno(error, -ENAMETOOLONG, "%.64s...", input);
}

void warn_of_stored_gaps(const char *path)
{
	static const struct tp_reader_ops no_ops;
	struct tp_reader *reader = tp_reader_new(&no_ops, NULL, NULL);

	if (!reader)
		return;
	tp_reader_ledger(reader)->trusts_totals = true;
	tp_reader_read_path(reader, path, NULL);
	tp_reader_warn_of_gaps(reader, path, &stderr_log);
	tp_reader_free(reader);
}
