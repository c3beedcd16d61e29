/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * tickctl's verbs. Each gets its own name as argv[0], and returns the status to
 * exit with. To add one, declare it here and give it a row in main.c.
 */
#ifndef TICKCTL_VERBS_H
#define TICKCTL_VERBS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/control/status.h"

#define EXIT_USAGE 2
/* From an argument parser: nothing is wrong, and nothing is done yet. */
#define KEEP_GOING (-1)

int verb_counters(int argc, char **argv);
int verb_doctor(int argc, char **argv);
int verb_dump(int argc, char **argv);
int verb_events(int argc, char **argv);
int verb_opcontrol(int argc, char **argv);
int verb_ophelp(int argc, char **argv);
int verb_record(int argc, char **argv);
int verb_remote(int argc, char **argv);
int verb_reset(int argc, char **argv);
int verb_save(int argc, char **argv);
int verb_send(int argc, char **argv);
int verb_shutdown(int argc, char **argv);
int verb_snapshot(int argc, char **argv);
int verb_start(int argc, char **argv);
int verb_stat(int argc, char **argv);
int verb_status(int argc, char **argv);
int verb_stop(int argc, char **argv);
int verb_summary(int argc, char **argv);

bool is_help_option(const char *word);
/* Says that `verb` doesn't take `word`, and returns EXIT_USAGE. */
int refuse_argument(const char *verb, const char *word);
/*
 * If argv[*index] is `option`, as "--name VALUE" or "--name=VALUE", steps to its
 * last word and sets *value, to NULL if it is missing.
 */
bool take_option(char **argv, int *index, const char *option,
		 const char **value);
/* Prints the error, if there is one, and gives the status to exit with. */
int exit_status(int err, const struct tp_error *error);

/* The arguments of a verb that acts on the session. */
struct session_arguments {
	const char *session_dir; /* NULL unless given */
	const char *name;
	struct tp_settings settings;
};

/* Returns KEEP_GOING, or the status to exit with. */
int parse_session_arguments(int argc, char **argv, bool takes_name,
			    const char *help,
			    struct session_arguments *arguments);

/* The same for settings. A "%s" in `help` stands for their list. */
int parse_settings_arguments(int argc, char **argv, const char *help,
			     struct tp_settings *settings);

/* "512 bytes", "12K" or "3.4M". */
const char *spell_size(uint64_t bytes, char text[24]);
uint32_t status_hz(const struct tp_status *status);
/* Warns of lost samples, if there are any. */
void warn_of_losses(const struct tp_status *status);

#endif
