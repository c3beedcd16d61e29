// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/command_line.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "daemon/server.h"
#include "lib/device/memory.h"
#include "lib/options/command.h"

#define EXIT_USAGE 2
#define NICENESS (-10)
#define NO_DESCRIPTOR UINT32_MAX

struct options {
	struct tp_settings settings;
	bool idle;
	uint32_t control_fd;
	uint32_t output_fd;
};

static const struct tp_option table[] = {
	{ "idle", 0, TP_FLAG(options, idle),
	  .help = "wait for `tickctl start` before sampling" },
	{ "control-fd", 0, TP_NUMBER(options, control_fd), "N" },
	{ "output-fd", 0, TP_NUMBER(options, output_fd), "N" },
	{ TP_GROUP(tp_settings_group, offsetof(struct options, settings)) },
	{ 0 }
};

static const struct tp_command command = {
	.name = "tickprofd",
	.synopsis = "[--idle] [SETTINGS]",
	.description =
		"Samples the whole system into a session, in the foreground, until SIGTERM.\n"
		"This is for init systems: `tickctl start` runs it in the background.\n",
	.examples = "  tickprofd --config /etc/tickprof.conf\n",
	.version = "tickprofd " PACKAGE_VERSION,
	.options = table,
};

static int adopt_descriptor(uint32_t number, int *fd, struct tp_error *error)
{
	*fd = number == NO_DESCRIPTOR ? -1 : (int)number;
	if (number == NO_DESCRIPTOR || !fcntl(*fd, F_SETFD, FD_CLOEXEC))
		return 0;
	return tp_fail(error, -EBADF, "descriptor %u is not open", number);
}

/* Returns as tp_command_parse() does. */
static int parse(char **argv, struct server_options *server,
		 struct tp_error *error)
{
	static struct options options;
	struct tp_arguments arguments;
	int result;

	options.control_fd = options.output_fd = NO_DESCRIPTOR;
	result = tp_command_parse(&command, argv, &options, &arguments, error);
	tp_command_release(&command, &options, &arguments);
	if (result)
		return result;
	server->settings = &options.settings;
	server->idle = options.idle;
	if (adopt_descriptor(options.control_fd, &server->control_fd, error) ||
	    adopt_descriptor(options.output_fd, &server->output_fd, error))
		return -EBADF;
	if (server->output_fd >= 0 && server->control_fd < 0)
		return tp_fail(error, -EINVAL,
			       "--output-fd needs --control-fd");
	return 0;
}

static int print_help(void)
{
	struct tp_buffer text = { 0 };
	int written;

	tp_put_help(&text, &command);
	written = fputs(tp_buffer_string(&text), stdout);
	tp_buffer_free(&text);
	return written < 0;
}

int tickprofd_main(int argc, char **argv)
{
	struct server_options options = { 0 };
	struct tp_error error;
	int result;

	if (argc < 1)
		return EXIT_USAGE;
	result = parse(argv, &options, &error);
	if (result == TP_WANTS_HELP)
		return print_help();
	if (result == TP_WANTS_VERSION)
		return fprintf(stdout, "%s\n", command.version) < 0;
	if (result) {
		server_print(error.text);
		return EXIT_USAGE;
	}
	/* Stack copies run out if we wait behind the busy tasks that we sample. */
	setpriority(PRIO_PROCESS, 0, NICENESS);
	tp_memory_volunteer();
	/* Keep no mount busy. */
	if (chdir("/"))
		return EXIT_FAILURE;
	return server_run(&options);
}
