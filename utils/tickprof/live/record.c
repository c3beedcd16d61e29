// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "utils/common/message.h"
#include "utils/common/output_file.h"
#include "utils/tickprof/live/via.h"
#include "utils/tickprof/verbs.h"

struct options {
	struct request request;
	const char *path;
	const char *duration; /* which the board checks */
	bool all;
	bool quiet;
};

struct remote_recording {
	struct via via;
	struct output_file output;
	bool started;
	bool whole;
	int command_output;
};

/* The board sends a header even for a command that it cannot run. */
static int start(struct remote_recording *recording)
{
	int err =
		output_file_install(&recording->output, &recording->via.error);

	if (err)
		return err;
	output_file_confirm(&recording->output);
	recording->started = true;
	return 0;
}

static int take(struct via *via, enum tp_link_type type, const void *bytes,
		size_t size)
{
	struct remote_recording *recording =
		container_of(via, struct remote_recording, via);
	int err;

	if (type == TP_LINK_STDOUT)
		tp_write_all(recording->command_output, bytes, size);
	else if (type == TP_LINK_STDERR)
		tp_write_all(STDERR_FILENO, bytes, size);
	else if (type == TP_LINK_WHOLE)
		recording->whole = true;
	if (type == TP_LINK_STARTED || type == TP_LINK_WHOLE)
		return start(recording);
	if (type != TP_LINK_SAMPLES)
		return 0;
	err = tp_write_all(recording->output.fd, bytes, size);
	if (err)
		return tp_fail_errno(&via->error, err, "cannot write %s",
				     recording->output.name);
	return 0;
}

static int finish(struct remote_recording *recording, int err, bool quiet)
{
	struct output_file *output = &recording->output;
	struct via *via = &recording->via;
	struct tp_error error;

	if (!recording->started) {
		output_file_discard(output);
		if (err)
			print_error("%s", via->error.text);
		return err ? EXIT_OWN_FAILURE : via->status;
	}
	if (!err && recording->whole && via->status)
		output_file_note_failure(output);
	if (output_file_finish(output, &error)) {
		print_error("%s", error.text);
		return EXIT_OWN_FAILURE;
	}
	if (err || !recording->whole) {
		print_error("%s; the samples so far are in %s",
			    err ? via->error.text : "the recording failed",
			    output->name);
		return EXIT_OWN_FAILURE;
	}
	if (!quiet)
		print_note("wrote %s", output->name);
	return via->status;
}

static int record(struct request *request, const char *path, bool quiet)
{
	struct remote_recording recording = {
		.via = { .take = take, .request = request },
		.command_output =
			strcmp(path, "-") ? STDOUT_FILENO : STDERR_FILENO,
	};
	struct via *via = &recording.via;
	int err = output_file_open(&recording.output, path, &via->error);

	if (err) {
		print_error("%s", via->error.text);
		return EXIT_OWN_FAILURE;
	}
	/* A dropped link loses what has not been flushed, and this is no flash. */
	if (!tp_settings_given(&request->settings, "flush"))
		request_add(request, "--flush", "1s");
	for (err = via_open(via); !err && !via->ended;)
		err = via_wait(via, -1);
	via_close(via);
	return finish(&recording, err, quiet);
}

static int run(void *values, const struct tp_arguments *arguments)
{
	struct options *options = values;
	struct request *request = &options->request;

	request->command = arguments->operands;
	if (options->all)
		request_add(request, "--all", NULL);
	if (options->quiet)
		request_add(request, "--quiet", NULL);
	if (options->duration)
		request_add(request, "--duration", options->duration);
	return record(request, options->path, options->quiet);
}

static const struct tp_option table[] = {
	{ "all", 'a', TP_FLAG(options, all),
	  .help = "sample the whole system" },
	{ "output", 'o', TP_TEXT(options, path), "FILE",
	  "the file, or - for standard output", "profile.tprof" },
	{ "duration", 0, TP_TEXT(options, duration), "SECONDS",
	  "end after this long, and end the command" },
	{ "quiet", 'q', TP_FLAG(options, quiet),
	  .help = "print only warnings and errors" },
	{ TP_GROUP(link_group, offsetof(struct options, request)) },
	{ TP_GROUP(remote_settings_group, offsetof(struct options, request)) },
	{ 0 }
};

const struct verb record_verb = {
	.command.name = "tickprof record",
	.command.synopsis =
		"[--via PREFIX] [SETTINGS] [-a] [-o FILE|-]\n"
		"                       [--duration SECONDS] [-- COMMAND...]",
	.command.description =
		"Runs `tickctl record` on a board, and streams the samples into a file here.\n"
		"Nothing is written on the board. The command's words arrive as they are, and its\n"
		"standard input is empty. It keeps FILE.old, and exits, as `tickctl record` does.\n",
	.command.examples =
		"  tickprof record --via 'ssh root@board' -a --duration 10\n"
		"  tickprof record --via 'ssh root@board' --tickctl /tmp/kit/tickctl -- gzip -k big.log\n",
	.command.options = table,
	.command.operands = TP_COMMAND_OPERANDS,
	.summary = "record on a board, into a file here",
	.options_size = sizeof(struct options),
	.run = run,
	.misuse_status = EXIT_OWN_FAILURE,
};
