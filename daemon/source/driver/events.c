// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/events.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "lib/events/selection.h"

struct events {
	struct tp_selection selection;
	struct tp_event records[TICKPROF_MAX_EVENTS];
};

/* What TICKPROF_IOC_CONFIGURE is going to choose. */
static uint32_t period_to_come(const struct tp_settings *settings,
			       const struct tickprof_info *info)
{
	uint32_t hz =
		settings->hz && !settings->tick ? settings->hz : TP_DEFAULT_HZ;
	uint32_t tick_hz =
		(uint32_t)(TP_NS_PER_S + info->tick_ns / 2) / info->tick_ns;

	if (settings->tick || !(info->features & TICKPROF_FEATURE_HIGH_RES))
		return TP_MAX((tick_hz + hz / 2) / hz, 1) * info->tick_ns;
	return (uint32_t)(TP_NS_PER_S + hz / 2) / hz;
}

static uint32_t window_to_ask(const struct tp_settings *settings)
{
	if (settings->window_ns != TP_WINDOW_DEFAULT)
		return (uint32_t)TP_MIN(settings->window_ns, TP_NS_PER_S);
	/* A window takes an interrupt, and --tick promises to add none. */
	return settings->tick ? 0 : TICKPROF_WINDOW_AUTO;
}

static int choose(struct tp_selection *selection, int driver_fd,
		  const struct tp_settings *settings, struct tp_error *error)
{
	const char *dirs[TP_SETTINGS_MAX_EVENTS_DIRS];
	struct tickprof_info info;
	int result;

	if (ioctl(driver_fd, TICKPROF_IOC_INFO, &info))
		return tp_fail_errno(error, -errno, "cannot ask the driver");
	for (uint32_t i = 0; i < settings->nr_events_dirs; i++)
		dirs[i] = settings->events_dirs[i];
	result = tp_selection_open(selection, driver_fd, dirs,
				   settings->nr_events_dirs, error);
	for (uint32_t i = 0; !result && i < settings->nr_events; i++)
		result =
			tp_selection_add(selection, settings->events[i], error);
	if (result)
		return result;
	selection->request.period_ns = period_to_come(settings, &info);
	selection->request.window_ns = window_to_ask(settings);
	return tp_selection_submit(selection, TICKPROF_IOC_COUNTER_SELECT,
				   error);
}

static struct tp_event record_of(const struct tp_selection *selection,
				 uint32_t index)
{
	const struct tp_choice *choice = &selection->choices[index];
	struct tp_event record = {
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

	if (choice->modes & TICKPROF_COUNTER_NO_KERNEL)
		record.flags |= TP_EVENT_NO_KERNEL;
	if (choice->modes & TICKPROF_COUNTER_NO_USER)
		record.flags |= TP_EVENT_NO_USER;
	return record;
}

int events_select(struct events **events, struct source *source, int driver_fd,
		  const struct tp_settings *settings, const struct tp_log *log,
		  struct tp_error *error)
{
	struct tp_selection *selection;
	int result;

	*events = NULL;
	if (!settings->nr_events)
		return 0;
	*events = calloc(1, sizeof(**events));
	if (!*events)
		return tp_fail_errno(error, -ENOMEM,
				     "cannot set up the events");
	selection = &(*events)->selection;
	result = choose(selection, driver_fd, settings, error);
	if (result)
		return result;
	for (uint32_t i = 0; i < settings->nr_events; i++) {
		(*events)->records[i] = record_of(selection, i);
		if (selection->request.counters[i].result_flags &
		    TICKPROF_COUNTER_FILTERED_BY_SAMPLE)
			tp_warn(log,
				"the counter of %s cannot tell kernel from user mode, so each sample's mode decides",
				selection->choices[i].kind.name);
	}
	source->events = (*events)->records;
	source->nr_events = settings->nr_events;
	source->window_ns = selection->request.window_ns;
	return 0;
}

void events_free(struct events *events)
{
	if (events)
		tp_selection_close(&events->selection);
	free(events);
}
