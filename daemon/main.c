// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "daemon/server.h"
#include "lib/base/parse.h"
#include "utils/common/message.h"

#define EXIT_USAGE 2
#define NICENESS (-10)

static const char usage[] =
	"Usage: tickprofd [--idle] [SETTINGS]\n"
	"\n"
	"Samples the whole system into a session, in the foreground, until SIGTERM.\n"
	"This is for init systems: `tickctl start` runs it in the background.\n"
	"\n"
	"  --idle                  wait for `tickctl start` before sampling\n"
	"\n"
	"%s\n"
	"Example:\n"
	"  tickprofd --config /etc/tickprof.conf\n";

static bool take_descriptor(char *const *argv, const char *option, int *fd)
{
	uint32_t number;

	if (strcmp(argv[0], option) != 0 || !argv[1] ||
	    tp_parse_u32(argv[1], INT_MAX, &number) ||
	    fcntl((int)number, F_SETFD, FD_CLOEXEC))
		return false;
	*fd = (int)number;
	return true;
}

/* Returns the number of words that it took, or 0. */
static int take_own_option(char *const *argv, struct server_options *options)
{
	if (take_descriptor(argv, "--control-fd", &options->control_fd) ||
	    take_descriptor(argv, "--output-fd", &options->output_fd))
		return 2;
	if (strcmp(argv[0], "--idle") != 0)
		return 0;
	options->idle = true;
	return 1;
}

int main(int argc, char **argv)
{
	static struct tp_settings settings;
	struct server_options options = {
		.control_fd = -1,
		.output_fd = -1,
		.settings = &settings,
	};
	struct tp_error error;
	int words = 0;

	tp_settings_init(&settings);
	for (int i = 1; i < argc && words >= 0; i += words) {
		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))
			return printf(usage, tp_settings_help) < 0;
		if (!strcmp(argv[i], "--version"))
			return puts("tickprofd " PACKAGE_VERSION) < 0;
		words = take_own_option(argv + i, &options);
		if (!words)
			words = tp_settings_take_option(&settings, argv + i,
							&error);
		if (!words)
			words = tp_fail(
				&error, -1,
				"unknown option '%s'; see `tickprofd --help`",
				argv[i]);
	}
	if (words >= 0 && options.output_fd >= 0 && options.control_fd < 0)
		words = tp_fail(&error, -1, "--output-fd needs --control-fd");
	if (words < 0 || tp_settings_finish(&settings, &error)) {
		print_error("%s", error.text);
		return EXIT_USAGE;
	}
	/* Stack copies run out if we wait behind the busy tasks that we sample. */
	setpriority(PRIO_PROCESS, 0, NICENESS);
	/* Keep no mount busy. */
	if (chdir("/"))
		return EXIT_FAILURE;
	return server_run(&options);
}
