/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon's one loop. It sleeps until a ring, a request or a flush is due. */
#ifndef TICKPROFD_SERVER_H
#define TICKPROFD_SERVER_H

#include "lib/settings/settings.h"

struct server_options {
	/* The tickctl that started us, or -1; then we start sampling at once. */
	int control_fd;
	/* The file of `tickctl record`, or -1. Then we serve only control_fd. */
	int output_fd;
	bool idle;
	const struct tp_settings *settings;
};

/* One line on standard error, with nothing in it that could steer a terminal. */
void server_print(const char *text);
/* Returns the status to exit with. */
int server_run(const struct server_options *options);

#endif
