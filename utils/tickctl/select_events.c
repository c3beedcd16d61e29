// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Puts a recording's events on counters, for tickprofd. The daemon runs tickctl
 * for this, so that only one of the two carries the code that reads event tables.
 */
#include <stdio.h>
#include <string.h>

#include "lib/control/events.h"
#include "lib/control/socket.h"
#include "utils/tickctl/event_options.h"

/* Collects up to `most` values of the fields of that name. Returns how many. */
static size_t get_list(const struct tp_message *request, const char *name,
		       const char **values, size_t most)
{
	struct tp_field field = { 0 };
	size_t count = 0;

	while (count < most && tp_message_next(request, &field))
		if (!strcmp(field.name, name))
			values[count++] = field.value;
	return count;
}

static int choose(struct tp_selection *selection,
		  const struct tp_message *request, struct tp_error *error)
{
	const char *dirs[TP_SETTINGS_MAX_EVENTS_DIRS];
	const char *specs[TICKPROF_MAX_EVENTS];
	size_t nr_dirs =
		get_list(request, "events-dir", dirs, ARRAY_SIZE(dirs));
	size_t nr_specs = get_list(request, "event", specs, ARRAY_SIZE(specs));
	int driver_fd = (int)tp_message_get_number(request, "driver-fd");
	int err = tp_selection_open(selection, driver_fd, dirs, nr_dirs, error);

	for (size_t i = 0; !err && i < nr_specs; i++)
		err = tp_selection_add(selection, specs[i], error);
	if (err)
		return err;
	selection->request.period_ns =
		(uint32_t)tp_message_get_number(request, "period-ns");
	selection->request.window_ns =
		(uint32_t)tp_message_get_number(request, "window-ns");
	return tp_selection_submit(selection, TICKPROF_IOC_COUNTER_SELECT,
				   error);
}

static void describe(struct tp_message *reply,
		     const struct tp_selection *selection, uint32_t index)
{
	const struct tp_choice *choice = &selection->choices[index];
	struct tp_event event = {
		.index = index,
		.name = choice->kind.name,
		.alias = choice->kind.alias,
		.description = choice->kind.description,
		.cpu_type = selection->catalog.cpu_type,
		.unit_mask_description = choice->unit_mask_description,
		.code = choice->kind.code,
		.unit_mask = choice->unit_mask,
		.count = choice->count,
	};
	char warning[TP_MESSAGE_SIZE];

	if (choice->modes & TICKPROF_COUNTER_NO_KERNEL)
		event.flags |= TP_EVENT_NO_KERNEL;
	if (choice->modes & TICKPROF_COUNTER_NO_USER)
		event.flags |= TP_EVENT_NO_USER;
	tp_message_add_event(reply, &event);
	if (!(selection->request.counters[index].result_flags &
	      TICKPROF_COUNTER_FILTERED_BY_SAMPLE))
		return;
	snprintf(
		warning, sizeof(warning),
		"the counter of %s cannot tell kernel from user mode, so each sample's mode decides",
		event.name);
	tp_message_add(reply, "warning", warning);
}

int select_events_for_daemon(int control_fd, struct tp_error *error)
{
	struct tp_message request, reply;
	struct tp_selection selection;
	int err = tp_control_receive(control_fd, &request);

	if (err)
		return tp_fail_errno(error, err,
				     "cannot read tickprofd's request");
	err = choose(&selection, &request, error);
	tp_message_init_reply(&reply, err, error);
	tp_message_add_number(&reply, "window-ns", selection.request.window_ns);
	for (uint32_t i = 0; !err && i < selection.count; i++)
		describe(&reply, &selection, i);
	tp_selection_close(&selection);
	err = tp_control_send(control_fd, &reply);
	return err ? tp_fail_errno(error, err, "cannot write to tickprofd") : 0;
}
