/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records the workloads with tickctl, as a user would, and judges the profiles. */
#ifndef TICKCHECK_CHECKS_H
#define TICKCHECK_CHECKS_H

#include <signal.h>

#include "lib/settings/settings.h"
#include "utils/tickcheck/folder.h"

struct checks {
	struct folder folder;
	char tickctl[PATH_MAX];
	char self[PATH_MAX];
	const struct tp_settings *settings;
	uint64_t duration_ns; /* of the main recording */
	const volatile sig_atomic_t *interrupted;
	unsigned int nr_failed;
};

/*
 * Prints each result as it comes. Gives a negative errno if no recording could
 * be made, or if `interrupted` was set.
 */
int checks_run(struct checks *checks, struct tp_error *error);

#endif
