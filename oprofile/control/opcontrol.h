/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * opcontrol, as a translation onto tickctl's own calls. Everything here returns
 * 0 or a negative errno, and leaves its message in `error`.
 */
#ifndef TICKCTL_OPROFILE_OPCONTROL_H
#define TICKCTL_OPROFILE_OPCONTROL_H

#include "lib/control/status.h"
#include "oprofile/files/daemonrc.h"
#include "utils/common/verb.h"

extern const struct verb opcontrol_verb, ophelp_verb;
/* Both, for a tickctl that is called by their names. */
extern const struct extension oprofile_control;

enum op_action {
	OP_NO_ACTION,
	OP_INIT,
	OP_START_DAEMON,
	OP_START,
	OP_DUMP,
	OP_STOP,
	OP_SHUTDOWN,
	OP_RESET,
	OP_SAVE,
	OP_DEINIT,
};

struct op_request {
	enum op_action action;
	const char *save_name;
	const char *session_dir;
	bool list_events;
	bool status;
	bool setup;
	bool verbose;
	bool has_events;
	bool has_settings; /* other than the session folder */
};

struct opcontrol {
	struct op_request request;
	struct tp_error error;
	struct tp_status daemon;
	struct tp_daemonrc
		rc; /* last, so that its size costs no code elsewhere */
};

extern const struct tp_option opcontrol_options[];

/*
 * Applies the settings to `rc`, and returns as tp_command_parse() does. Obsolete
 * options are warned of if `warn`.
 */
int op_parse_arguments(char **argv, struct op_request *request,
		       struct tp_daemonrc *rc, bool warn,
		       struct tp_error *error);

/* `pending`: those that wait for the running daemon to end, if there are any. */
int op_load_settings(struct opcontrol *control, bool pending);
int op_save_settings(struct opcontrol *control);
/* Checks the events on this CPU, and spells out all five fields of each. */
int op_complete_events(struct opcontrol *control);
int op_translate_settings(struct opcontrol *control,
			  struct tp_settings *settings);

int op_perform(struct opcontrol *control);

static inline bool op_daemon_lives(const struct opcontrol *control)
{
	return control->daemon.state != TP_STATE_ABSENT;
}

#endif
