/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The command line of a verb that records. popt would take the words apart, and
 * these must reach the board as they were given.
 */
#ifndef TICKPROF_LIVE_REQUEST_H
#define TICKPROF_LIVE_REQUEST_H

#include "lib/base/io.h"
#include "lib/settings/settings.h"

#define REQUEST_HELP                                                                               \
	"  --via PREFIX            reach the board with this command, such as 'ssh root@board',\n" \
	"                          'adb shell -T' or 'docker exec -i NAME'; else run here\n"       \
	"  --tickctl PATH          where tickctl is there, if not on its PATH\n"                   \
	"  --link-timeout TIME     both ends give up after this much silence (30s)\n"

/* An option of the verb's own. A flag's value is set to its name. */
struct request_option {
	const char *name;
	const char *alias; /* or NULL */
	bool is_flag;
	const char **value;
	struct tp_names *values; /* optional: collects them all */
};

struct request {
	const char *via;
	const char *tickctl;
	int timeout_ms;
	bool wants_help;
	struct tp_settings settings; /* as given, and checked for form */
	struct tp_buffer words; /* for `tickctl record`; each ends in NUL */
	const char *const *command; /* or NULL */
};

/* `options` ends in a NULL name. Free request->words after any result. */
int request_parse(struct request *request, const struct request_option *options,
		  const char *const *argv, struct tp_error *error);
/* `value` may be NULL. */
void request_add(struct request *request, const char *option,
		 const char *value);

#endif
