// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/control/status.h"

#include <stdio.h>
#include <string.h>

static const char *const state_names[] = {
	[TP_STATE_ABSENT] = "not running",
	[TP_STATE_STOPPED] = "stopped",
	[TP_STATE_SAMPLING] = "sampling",
	[TP_STATE_FAILED] = "failed",
};

const char *tp_state_name(enum tp_state state)
{
	return state_names[state];
}

void tp_message_add_status(struct tp_message *message,
			   const struct tp_status *status)
{
	tp_message_add(message, "state", tp_state_name(status->state));
	tp_message_add_number(message, "pid", status->pid);
	tp_message_add(message, "source", status->source);
	tp_message_add_number(message, "period-ns", status->period_ns);
	tp_message_add_number(message, "taken", status->taken);
	tp_message_add_number(message, "stored", status->stored);
	tp_message_add_number(message, "lost", status->lost);
	tp_message_add_number(message, "cost-ppm", status->cost_ppm);
	tp_message_add(message, "session-dir", status->session_dir);
	tp_message_add_number(message, "in-ram", status->in_ram);
	tp_message_add_number(message, "size", status->size);
	tp_message_add_number(message, "cap", status->cap);
	tp_message_add_number(message, "rotated-out", status->rotated_out);
	tp_message_add_number(message, "kept", status->kept);
	tp_message_add_number(message, "retained", status->retained);
	tp_message_add_number(message, "overrun", status->overrun);
	tp_message_add(message, "gaps", status->gaps);
	tp_message_add(message, "failure", status->failure.text);
}

void tp_message_get_status(const struct tp_message *message,
			   struct tp_status *status)
{
	const char *state = tp_message_get(message, "state");

	status->state = TP_STATE_STOPPED;
	for (size_t i = 0; i < ARRAY_SIZE(state_names); i++)
		if (!strcmp(state, state_names[i]))
			status->state = (enum tp_state)i;
	status->pid = (uint32_t)tp_message_get_number(message, "pid");
	snprintf(status->source, sizeof(status->source), "%s",
		 tp_message_get(message, "source"));
	status->period_ns =
		(uint32_t)tp_message_get_number(message, "period-ns");
	status->taken = tp_message_get_number(message, "taken");
	status->stored = tp_message_get_number(message, "stored");
	status->lost = tp_message_get_number(message, "lost");
	status->cost_ppm = (uint32_t)tp_message_get_number(message, "cost-ppm");
	snprintf(status->session_dir, sizeof(status->session_dir), "%s",
		 tp_message_get(message, "session-dir"));
	status->in_ram = tp_message_get_number(message, "in-ram");
	status->size = tp_message_get_number(message, "size");
	status->cap = tp_message_get_number(message, "cap");
	status->rotated_out = tp_message_get_number(message, "rotated-out");
	status->kept = tp_message_get_number(message, "kept");
	status->retained = tp_message_get_number(message, "retained");
	status->overrun = tp_message_get_number(message, "overrun");
	snprintf(status->gaps, sizeof(status->gaps), "%s",
		 tp_message_get(message, "gaps"));
	snprintf(status->failure.text, sizeof(status->failure.text), "%s",
		 tp_message_get(message, "failure"));
}
