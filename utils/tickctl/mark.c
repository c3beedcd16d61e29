// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>

#include "include/tickprof_regions.h"
#include "lib/base/io.h"
#include "utils/common/message.h"
#include "utils/tickctl/verbs.h"

static int run(void *options, const struct tp_arguments *arguments)
{
	struct tp_recorder_message mark = {
		.time_ns = tp_clock_ns(CLOCK_MONOTONIC),
	};
	const char *text = arguments->count ? arguments->operands[0] : "";

	if (!*text || strlen(text) >= sizeof(mark.text))
		return print_misuse(
			"mark needs a text of 1 to %d bytes, as in `tickctl mark 'network up'`",
			TP_MARK_TEXT_SIZE - 1);
	stpcpy(mark.text, text);
	tp_tell_recorders(&mark, -1);
	return EXIT_SUCCESS;
}

static const struct tp_option no_options[] = { { 0 } };

const struct verb mark_verb = {
	.command.name = "tickctl mark",
	.command.synopsis = "TEXT",
	.command.description =
		"Names this instant in every recording that is going on. Any user may. With no\n"
		"recording, it does nothing and succeeds.\n",
	.command.examples = "  tickctl mark 'network up'\n",
	.command.options = no_options,
	.command.operands = TP_ONE_OPERAND,
	.summary = "name this instant in the recording",
	.run = run,
};
