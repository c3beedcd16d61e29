// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/event_options.h"

#include <unistd.h>

#include "lib/device/device.h"
#include "utils/common/message.h"
#include "utils/tickctl/verbs.h"

int take_value(char **argv, int *index, const char *option, const char **value)
{
	if (!take_option(argv, index, option, value))
		return 0;
	if (*value && **value)
		return 1;
	print_error("%s needs a value", option);
	return -1;
}

static int take_repeated(char **argv, int *index, const char *option,
			 const char **values, size_t *count, size_t limit)
{
	const char *value;
	int taken = take_value(argv, index, option, &value);

	if (taken <= 0)
		return taken;
	if (*count == limit) {
		print_error("too many %s options: at most %zu fit in one run",
			    option, limit);
		return -1;
	}
	values[(*count)++] = value;
	return 1;
}

int take_events_dir(struct event_options *options, char **argv, int *index)
{
	return take_repeated(argv, index, "--events-dir", options->dirs,
			     &options->nr_dirs, ARRAY_SIZE(options->dirs));
}

int take_event_option(struct event_options *options, char **argv, int *index)
{
	int taken = take_events_dir(options, argv, index);

	return taken ? taken :
		       take_repeated(argv, index, "--event", options->specs,
				     &options->nr_specs,
				     ARRAY_SIZE(options->specs));
}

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
	result = tp_selection_open(selection, fd, options->dirs,
				   options->nr_dirs, error);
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
		result = tp_catalog_open(&selection->catalog, options->dirs,
					 options->nr_dirs, error);
		return result ? result :
				tp_catalog_load_cpu(&selection->catalog,
						    cpu_type, error);
	}
	fd = tp_device_open(&info, error);
	if (fd < 0)
		print_warning(
			"going by /proc/cpuinfo alone, without the driver: %s",
			error->text);
	return tp_selection_open(selection, fd, options->dirs, options->nr_dirs,
				 error);
}

void close_selection(struct tp_selection *selection)
{
	if (selection->driver_fd >= 0)
		close(selection->driver_fd);
	tp_selection_close(selection);
}
