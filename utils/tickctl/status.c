// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: tickctl status\n"
	"\n"
	"Shows the daemon's state (sampling, stopped, failed or not running), and its\n"
	"counts since the last start, save or reset. Exits with 1 if it has failed.\n"
	"\n"
	"Example:\n"
	"  tickctl status | grep -q '^state: *sampling' || tickctl start\n";

static void print_status(struct tp_status *status)
{
	char size[24], cap[24];

	printf("pid:     %" PRIu32 "\n", status->pid);
	if (status->in_ram)
		puts("session: in memory");
	else
		printf("session: %s/samples/current\n",
		       tp_make_printable(status->session_dir));
	if (!status->period_ns)
		return;
	printf("size:    %s of %s\n", spell_size(status->size, size),
	       spell_size(status->cap, cap));
	printf("source:  %s\n", tp_make_printable(status->source));
	printf("rate:    %" PRIu32 " Hz\n", status_hz(status));
	printf("taken:   %" PRIu64 "\n", status->taken);
	printf("stored:  %" PRIu64 "\n", status->stored);
	printf("lost:    %" PRIu64 "\n", status->lost);
}

int verb_status(int argc, char **argv)
{
	struct session_arguments arguments;
	struct tp_status status;
	struct tp_error error;
	int result =
		parse_session_arguments(argc, argv, false, help, &arguments);

	if (result != KEEP_GOING)
		return result;
	result = client_status(arguments.session_dir, &status, &error);
	if (result && result != -ESRCH)
		return exit_status(result, &error);
	printf("state:   %s\n", tp_state_name(status.state));
	if (!result)
		print_status(&status);
	else if (status.died)
		print_warning("%s", error.text);
	return exit_status(status.state == TP_STATE_FAILED, &status.failure);
}
