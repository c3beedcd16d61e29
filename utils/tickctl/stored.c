// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/stored.h"

#include <errno.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/samplefile/reader.h"
#include "utils/tickctl/client.h"

#define DEFAULT_FILE "profile.tprof"

int find_stored(const char *input, char *path, struct tp_error *error)
{
	const char *session_dir = TP_DEFAULT_SESSION_DIR;
	struct tp_status status;

	if (!input && !access(DEFAULT_FILE, F_OK))
		input = DEFAULT_FILE;
	if (input && tp_session_within(input, path) == path)
		return 0;
	if (input)
		return tp_format_path(path, "%s", input) ?
			       tp_fail_errno(error, -ENAMETOOLONG, "%.64s...",
					     input) :
			       0;
	if (!client_status(NULL, &status, error)) {
		if (status.in_ram)
			return tp_fail(
				error, -ENODATA,
				"the session is in memory; save it with `tickctl snapshot NAME`, and name that folder");
		session_dir = status.session_dir;
		/* If this fails, what was written earlier is still worth having. */
		client_dump(NULL, NULL, error);
	}
	tp_format_path(path, "%s/samples/current", session_dir);
	if (!access(path, F_OK) || errno != ENOENT)
		return 0;
	return tp_fail(error, -ENOENT,
		       "there is no " DEFAULT_FILE
		       " here and no session in %s; record one, or name it",
		       session_dir);
}
