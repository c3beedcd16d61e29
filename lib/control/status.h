/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon's state, which every reply carries. */
#ifndef TP_CONTROL_STATUS_H
#define TP_CONTROL_STATUS_H

#include "lib/control/message.h"

enum tp_state {
	TP_STATE_ABSENT, /* no daemon */
	TP_STATE_STOPPED,
	TP_STATE_SAMPLING,
	TP_STATE_FAILED, /* stopped, as it could not write */
};

struct tp_status {
	enum tp_state state;
	bool died; /* there is none, and the last one did not shut down */
	uint32_t pid;
	char source[16]; /* "" before the first start */
	uint32_t period_ns;
	/* Since the last start, save or reset: */
	uint64_t taken;
	uint64_t stored;
	uint64_t lost;
	uint32_t cost_ppm; /* of one CPU; 0 if it is not known */
	char session_dir[TP_SETTINGS_MAX_PATH];
	bool in_ram;
	uint64_t size;
	uint64_t cap;
	/* Of the whole session or file, over all of its runs: */
	uint64_t rotated_out;
	uint64_t kept; /* stored, and not rotated out */
	uint64_t retained; /* the same, with the losses among them */
	uint64_t overrun; /* of those, lost to a full ring */
	char gaps[TP_MESSAGE_SIZE]; /* a line for each; "" if it is whole */
	struct tp_error failure;
};

const char *tp_state_name(enum tp_state state);
void tp_message_add_status(struct tp_message *message,
			   const struct tp_status *status);
void tp_message_get_status(const struct tp_message *message,
			   struct tp_status *status);

#endif
