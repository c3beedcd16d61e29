// SPDX-License-Identifier: GPL-2.0-or-later
/* `tickctl counters`: whether programs may read counters, with libtickprof. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/parse.h"
#include "lib/device/device.h"
#include "utils/common/message.h"
#include "utils/tickctl/event_options.h"
#include "utils/tickctl/verbs.h"

#define NODE "/dev/" TICKPROF_SHARE_DEVICE_NAME
#define MISC_MAJOR 10

/* Without devtmpfs there is no node, and mdev makes it root's alone. */
static int publish_node(struct tp_error *error)
{
	char numbers[32];
	struct stat status;
	uint32_t minor;

	if (!tp_read_line("/sys/class/misc/" TICKPROF_SHARE_DEVICE_NAME "/dev",
			  numbers, sizeof(numbers)) &&
	    strchr(numbers, ':') &&
	    !tp_parse_u32(strchr(numbers, ':') + 1, UINT32_MAX, &minor) &&
	    (lstat(NODE, &status) ||
	     status.st_rdev != makedev(MISC_MAJOR, minor))) {
		unlink(NODE);
		mknod(NODE, S_IFCHR | 0444, makedev(MISC_MAJOR, minor));
	}
	if (chmod(NODE, 0444))
		return tp_fail_errno(error, -errno, "cannot set up " NODE);
	return 0;
}

static int turn_on(const struct event_options *options, struct tp_error *error)
{
	struct tp_selection selection;
	int result = open_selection(&selection, options, error);

	if (!result)
		result = publish_node(error);
	if (!result)
		result = tp_selection_submit(&selection,
					     TICKPROF_IOC_COUNTER_SHARE, error);
	for (size_t i = 0; !result && i < selection.count; i++) {
		const struct tickprof_counter *counter =
			&selection.request.counters[i];

		if (selection.choices[i].kind.source == TICKPROF_COUNTER_PMU)
			printf("%s is readable, on counter %u\n", counter->name,
			       counter->number);
		else
			printf("%s is readable\n", counter->name);
		if (counter->result_flags & TICKPROF_COUNTER_FILTERED_BY_SAMPLE)
			print_warning(
				"%s counts in both kernel and user mode; this hardware cannot tell them apart",
				counter->name);
	}
	close_selection(&selection);
	return result;
}

static int turn_off(struct tp_error *error)
{
	struct tickprof_counter_set none = { 0 };
	struct tickprof_info info;
	int fd = tp_device_open(&info, error);
	int result = 0;

	if (fd < 0)
		return fd;
	if (ioctl(fd, TICKPROF_IOC_COUNTER_SHARE, &none))
		result = tp_fail_errno(error, -errno, "cannot turn access off");
	close(fd);
	if (none.readers)
		print_warning(
			"no program can open a counter now, but access lasts until the handles in use (%u) are closed",
			none.readers);
	return result;
}

static int run(void *values, const struct tp_arguments *arguments)
{
	const struct event_options *options = values;
	const char *action = arguments->operands[0];
	struct tp_error error;

	if (action && !strcmp(action, "on"))
		return exit_status(turn_on(options, &error), &error);
	if (action && !strcmp(action, "off") && !options->nr_specs)
		return exit_status(turn_off(&error), &error);
	return print_misuse(
		"say `tickctl counters on [--event SPEC]...` or `tickctl counters off`");
}

static const struct tp_option table[] = { { TP_GROUP(event_group, 0) }, { 0 } };

const struct verb counters_verb = {
	.command.name = "tickctl counters",
	.command.synopsis = "on [--event SPEC]... [--events-dir DIR]\n"
			    "       tickctl counters off",
	.command.description =
		"Lets every program read these counters, through libtickprof, or stops that.\n"
		"Counters tell a program about the others on its CPU. On ARMv7, access also\n"
		"lets it reprogram them.\n",
	.command.examples =
		"  tickctl counters on && ./benchmark; tickctl counters off\n",
	.command.options = table,
	.command.operands = TP_ONE_OPERAND,
	.summary = "let programs read counters, or stop that",
	.options_size = sizeof(struct event_options),
	.run = run,
};
