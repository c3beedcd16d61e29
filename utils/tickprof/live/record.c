// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "utils/common/message.h"
#include "utils/common/output_file.h"
#include "utils/tickprof/live/via.h"
#include "utils/tickprof/verbs.h"

static const char help[] =
	"Usage: tickprof record [--via PREFIX] [SETTINGS] [-a] [-o FILE|-]\n"
	"                       [--duration SECONDS] [-- COMMAND...]\n"
	"\n"
	"Runs `tickctl record` on a board, and streams the samples into a file here.\n"
	"Nothing is written on the board. The command's words arrive as they are, and its\n"
	"standard input is empty. Exits as `tickctl record` does.\n"
	"\n" REQUEST_HELP "  -a, --all               sample the whole system\n"
	"  -o, --output FILE       the file (profile.tprof), or - for standard output\n"
	"  --duration SECONDS      end after this long, and end the command\n"
	"  -q, --quiet             print only warnings and errors\n"
	"\n"
	"%s\n"
	"Examples:\n"
	"  tickprof record --via 'ssh root@board' -a --duration 10\n"
	"  tickprof record --via 'ssh root@board' --tickctl /tmp/kit/tickctl -- gzip -k big.log\n";

struct recording {
	struct via via;
	struct output_file output;
	uint64_t size;
	bool whole;
	int command_output;
};

static int take(struct via *via, enum tp_link_type type, const void *bytes,
		size_t size)
{
	struct recording *recording = container_of(via, struct recording, via);
	int err;

	if (type == TP_LINK_STDOUT)
		tp_write_all(recording->command_output, bytes, size);
	else if (type == TP_LINK_STDERR)
		tp_write_all(STDERR_FILENO, bytes, size);
	else if (type == TP_LINK_WHOLE)
		recording->whole = true;
	if (type != TP_LINK_SAMPLES)
		return 0;
	err = tp_write_all(recording->output.fd, bytes, size);
	if (err)
		return tp_fail_errno(&via->error, err, "cannot write %s",
				     recording->output.name);
	recording->size += size;
	return 0;
}

/* As on the board, an earlier file gives way only to a whole recording. */
static int finish(struct recording *recording, int err, bool quiet)
{
	struct output_file *output = &recording->output;
	struct via *via = &recording->via;

	/* The board sends a header even for a command that it cannot run. */
	if (!recording->size ||
	    (!err && !recording->whole && via->status != EXIT_OWN_FAILURE)) {
		output_file_discard(output);
		if (err)
			print_error("%s", via->error.text);
		return err ? EXIT_OWN_FAILURE : via->status;
	}
	if (err || !recording->whole) {
		output_file_keep(output);
		print_error("%s; the samples so far are in %s",
			    err ? via->error.text : "the recording failed",
			    *output->created ? output->created : output->name);
		return EXIT_OWN_FAILURE;
	}
	if (output_file_commit(output, &via->error)) {
		print_error("%s", via->error.text);
		return EXIT_OWN_FAILURE;
	}
	if (!quiet)
		print_note("wrote %s", output->name);
	return via->status;
}

static int record(struct request *request, const char *path, bool quiet)
{
	struct recording recording = {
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

int record_main(int argc, const char **argv)
{
	const char *path = "profile.tprof", *all = NULL, *duration = NULL;
	const char *quiet = NULL;
	const struct request_option options[] = {
		{ "--output", "-o", false, &path, NULL },
		{ "--all", "-a", true, &all, NULL },
		{ "--duration", NULL, false, &duration, NULL },
		{ "--quiet", "-q", true, &quiet, NULL },
		{ NULL },
	};
	int status = EXIT_OWN_FAILURE;
	struct request request;
	struct tp_error error;

	if (request_parse(&request, options, argv, &error)) {
		print_error("%s", error.text);
	} else if (request.wants_help) {
		status = printf(help, tp_settings_help) < 0;
	} else {
		if (all)
			request_add(&request, all, NULL);
		if (quiet)
			request_add(&request, quiet, NULL);
		if (duration)
			request_add(&request, "--duration", duration);
		status = record(&request, path, quiet);
	}
	tp_buffer_free(&request.words);
	return status;
}
