// SPDX-License-Identifier: GPL-2.0-or-later
/* Starts tickprofd, cut loose from our terminal, descriptors and family. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/control/socket.h"
#include "lib/device/trust.h"
#include "utils/tickctl/client.h"

#define DAEMON_NAME "tickprofd"
#define CONTROL_FD 3
#define OUTPUT_FD 4
#define FIRST_SPARE_FD 5
#define MAX_INHERITED_FD 1024

static void close_from(int first)
{
#ifdef SYS_close_range
	if (!syscall(SYS_close_range, first, ~0U, 0))
		return;
#endif
	for (int fd = first; fd < MAX_INHERITED_FD; fd++)
		close(fd);
}

static void arrange_descriptors(int control_fd, int output_fd)
{
	int control = fcntl(control_fd, F_DUPFD, FIRST_SPARE_FD);
	int output = fcntl(output_fd, F_DUPFD, FIRST_SPARE_FD);
	int null = open("/dev/null", O_RDWR);

	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	/* One that outlives us must not hold our caller's pipe open. */
	if (output_fd < 0)
		dup2(null, STDERR_FILENO);
	dup2(control, CONTROL_FD);
	dup2(output, OUTPUT_FD);
	close_from(output_fd < 0 ? OUTPUT_FD : FIRST_SPARE_FD);
}

static int fail_to_run(int err, struct tp_error *error)
{
	return tp_fail(error, err,
		       "cannot run " DAEMON_NAME
		       ": %s; it belongs in the same folder as tickctl",
		       strerror(-err));
}

static void tell_failure(int fd, int err)
{
	struct tp_message message;
	struct tp_error error;

	fail_to_run(err, &error);
	tp_control_receive(fd, &message);
	tp_message_init_reply(&message, err, &error);
	tp_control_send(fd, &message);
}

static _Noreturn void become_daemon(const char *path, int control_fd,
				    int output_fd)
{
	/* Without an output, the list ends early. */
	const char *output_option = output_fd < 0 ? NULL : "--output-fd";
	pid_t pid;

	setsid();
	pid = fork();
	if (pid > 0)
		_exit(0);
	if (!pid) {
		arrange_descriptors(control_fd, output_fd);
		execl(path, DAEMON_NAME, "--control-fd", "3", output_option,
		      "4", (char *)NULL);
		tell_failure(CONTROL_FD, -errno);
	}
	_exit(1);
}

int launch_daemon(int output_fd, struct tp_error *error)
{
	char path[PATH_MAX];
	int err, fds[2];
	pid_t pid;

	err = tp_find_program(path, DAEMON_NAME, error);
	if (err)
		return err == -ENOENT ? fail_to_run(err, error) : err;
	err = tp_control_pair(fds, error);
	if (err)
		return err;
	pid = fork();
	if (!pid)
		become_daemon(path, fds[1], output_fd);
	if (pid < 0) {
		err = tp_fail_errno(error, -errno, "cannot start " DAEMON_NAME);
		close(fds[0]);
	} else {
		waitpid(pid, NULL, 0);
	}
	close(fds[1]);
	return err ? err : fds[0];
}
