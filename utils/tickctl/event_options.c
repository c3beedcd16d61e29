// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/event_options.h"

#include <unistd.h>

#include "lib/device/device.h"
#include "utils/common/message.h"

static const struct tp_option table[] = {
	{ "event", 'e', TP_COPY(event_options, specs[0]), "SPEC,...",
	  "count these, in place of cycles and instructions",
	  TP_LIMITS(1, TP_SETTINGS_MAX_EVENT, "an event, such as cycles",
		    TICKPROF_MAX_EVENTS,
		    offsetof(struct event_options, nr_specs), true) },
	{ "events-dir", 0, TP_LIST(event_options, dirs), "DIR",
	  "look for event tables in DIR first; repeatable",
	  TP_LIMITS(0, 0, "a folder", TP_SETTINGS_MAX_EVENTS_DIRS) },
	{ 0 }
};

const struct tp_option_group event_group = { .options = table };
const struct tp_option_group events_dir_group = { .options = table + 1 };

int open_selection(struct tp_selection *selection,
		   const struct event_options *options, struct tp_error *error)
{
	struct tickprof_info info;
	int fd = tp_device_open(&info, error);
	int result;

	if (fd < 0) {
		*selection = (struct tp_selection){ .driver_fd = -1 };
		return fd;
	}
	result = tp_selection_open(selection, fd, options->dirs.items,
				   options->dirs.count, error);
	if (!result && !options->nr_specs)
		return tp_selection_add_usual(selection, error);
	for (size_t i = 0; !result && i < options->nr_specs; i++)
		result = tp_selection_add(selection, options->specs[i], error);
	return result;
}

int open_listing(struct tp_selection *selection,
		 const struct event_options *options, const char *cpu_type,
		 struct tp_error *error)
{
	struct tickprof_info info;
	int fd, result;

	if (cpu_type) {
		*selection = (struct tp_selection){ .driver_fd = -1 };
		result = tp_catalog_open(&selection->catalog,
					 options->dirs.items,
					 options->dirs.count, error);
		return result ? result :
				tp_catalog_load_cpu(&selection->catalog,
						    cpu_type, error);
	}
	fd = tp_device_open(&info, error);
	if (fd < 0)
		print_warning(
			"going by /proc/cpuinfo alone, without the driver: %s",
			error->text);
	return tp_selection_open(selection, fd, options->dirs.items,
				 options->dirs.count, error);
}

void close_selection(struct tp_selection *selection)
{
	if (selection->driver_fd >= 0)
		close(selection->driver_fd);
	tp_selection_close(selection);
}
