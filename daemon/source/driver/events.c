// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Only tickctl can read event tables. The daemon runs it with the driver's
 * descriptor, to put the events on counters and say what they are.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/source/driver/driver.h"
#include "include/uapi/tickprof_counter.h"
#include "lib/control/events.h"
#include "lib/control/socket.h"
#include "lib/device/trust.h"

struct events {
	struct tp_event records[TICKPROF_MAX_EVENTS];
	struct tp_message message; /* the reply holds the records' strings */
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

static void write_request(struct tp_message *request, int driver_fd,
			  const struct tp_settings *settings,
			  const struct tickprof_info *info)
{
	tp_message_init(request, "select");
	tp_message_add_number(request, "driver-fd", (uint64_t)driver_fd);
	tp_message_add_number(request, "period-ns",
			      period_to_come(settings, info));
	tp_message_add_number(request, "window-ns", window_to_ask(settings));
	for (uint32_t i = 0; i < settings->nr_events_dirs; i++)
		tp_message_add(request, "events-dir", settings->events_dirs[i]);
	for (uint32_t i = 0; i < settings->nr_events; i++)
		tp_message_add(request, "event", settings->events[i]);
}

static _Noreturn void become_tickctl(const char *path, int control_fd,
				     int driver_fd)
{
	char number[16];

	/* Unlike the original, a copy stays open across the exec. */
	snprintf(number, sizeof(number), "%d",
		 fcntl(control_fd, F_DUPFD, STDERR_FILENO + 1));
	fcntl(driver_fd, F_SETFD, 0);
	execl(path, "tickctl", "events", "--control-fd", number, (char *)NULL);
	_exit(EXIT_FAILURE);
}

/* Sends `message` to a new process of the program, and puts the reply there. */
static int exchange(const char *path, int driver_fd, const int fds[2],
		    struct tp_message *message)
{
	pid_t pid = fork();
	int err = pid < 0 ? -errno : 0;

	if (!pid)
		become_tickctl(path, fds[1], driver_fd);
	close(fds[1]);
	if (!err)
		err = tp_control_send(fds[0], message);
	if (!err)
		err = tp_control_receive(fds[0], message);
	close(fds[0]);
	while (pid > 0 && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	return err;
}

static int ask_tickctl(int driver_fd, struct tp_message *message,
		       struct tp_error *error)
{
	char path[PATH_MAX];
	int err = tp_find_program(path, "tickctl", error);
	int fds[2];

	if (err == -ENOENT)
		return tp_fail(
			error, err,
			"--event needs tickctl, which belongs in the same folder as tickprofd");
	if (!err)
		err = tp_control_pair(fds, error);
	if (err)
		return err;
	err = exchange(path, driver_fd, fds, message);
	if (err == -EPIPE || err == -EPROTONOSUPPORT)
		return tp_fail(
			error, -EPROTO,
			"%s did not set up the events; install it together with tickprofd, and run `tickctl shutdown`",
			path);
	return err ? tp_fail_errno(error, err, "cannot run %s", path) : 0;
}

int events_select(struct events **events, struct source *source, int driver_fd,
		  const struct tp_settings *settings, const struct tp_log *log,
		  struct tp_error *error)
{
	const struct driver_source *driver =
		container_of(source, struct driver_source, source);
	struct tp_message *message;
	int err;

	*events = NULL;
	if (!settings->nr_events)
		return 0;
	*events = malloc(sizeof(**events));
	if (!*events)
		return tp_fail_errno(error, -ENOMEM,
				     "cannot set up the events");
	message = &(*events)->message;
	write_request(message, driver_fd, settings, &driver->info);
	err = ask_tickctl(driver_fd, message, error);
	if (!err)
		err = tp_message_read_reply(message, log, error);
	if (err)
		return err;
	for (uint32_t i = 0; i < settings->nr_events; i++)
		tp_message_get_event(message, i, &(*events)->records[i]);
	source->events = (*events)->records;
	source->nr_events = settings->nr_events;
	source->window_ns = tp_message_get_number(message, "window-ns");
	return 0;
}

void events_free(struct events *events)
{
	free(events);
}
