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
	if (status->cost_ppm)
		printf("cost:    %" PRIu32 ".%02" PRIu32 "%% of one CPU\n",
		       status->cost_ppm / 10000,
		       status->cost_ppm % 10000 / 100);
	if (status->rotated_out)
		printf("rotated: %" PRIu64 "\n", status->rotated_out);
}

static int run(void *options, const struct tp_arguments *arguments)
{
	struct tp_status status;
	struct tp_error error;
	int result = client_status(session_dir_of(options), &status, &error);

	if (result && result != -ESRCH)
		return exit_status(result, &error);
	printf("state:   %s\n", tp_state_name(status.state));
	if (result)
		return exit_status(status.died, &error);
	print_status(&status);
	warn_of_losses(&status);
	return exit_status(status.state == TP_STATE_FAILED, &status.failure);
}

const struct verb status_verb = {
	.command.name = "tickctl status",
	.command.description =
		"Shows the daemon's state (sampling, stopped, failed or not running), and its\n"
		"counts since the last start, save or reset. Exits with 1 if it has failed or\n"
		"died. Warns of what is missing from the session.\n",
	.command.examples =
		"  tickctl status | grep -q '^state: *sampling' || tickctl start\n",
	.command.options = only_session_dir,
	.summary = "show what the daemon is doing",
	.options_size = sizeof(struct session_options),
	.run = run,
};
