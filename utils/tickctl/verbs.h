/* SPDX-License-Identifier: GPL-2.0-or-later */
/* tickctl's verbs. To add one, declare it here and give it a row in main.c. */
#ifndef TICKCTL_VERBS_H
#define TICKCTL_VERBS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/control/status.h"
#include "utils/common/verb.h"

extern const struct verb counters_verb, doctor_verb, events_verb, mark_verb,
	record_verb, remote_verb, send_verb, sessions_verb, stat_verb,
	status_verb, summary_verb;

/* Called by main(), in oprofile/control/main.c. */
int tickctl_main(const struct extension *extension, char **argv);

/* The options of a verb that acts on the session. */
struct session_options {
	char folder[TP_SETTINGS_MAX_PATH]; /* "" unless given */
};

/* These tables fill a struct session_options and a struct tp_settings. */
extern const struct tp_option only_session_dir[], only_settings[];
extern const struct tp_option_limits duration_limits;

/* The --session-dir of a struct session_options, or NULL. */
const char *session_dir_of(const void *options);
/* Prints the error, if there is one, and gives the status to exit with. */
int exit_status(int err, const struct tp_error *error);

/* "512 bytes", "12K" or "3.4M". */
const char *spell_size(uint64_t bytes, char text[24]);
uint32_t status_hz(const struct tp_status *status);
/* Warns of lost samples, if there are any. */
void warn_of_losses(const struct tp_status *status);

#endif
