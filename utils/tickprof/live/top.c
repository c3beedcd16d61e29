// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/live/top.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/verbs.h"
#include "utils/tickprof/views/output.h"

#define MAX_NOTES 8192

struct top_options {
	struct request request;
	struct input_options input;
	uint64_t interval_ns;
	uint64_t span_ns;
	const char *process;
	const char *count_text;
	const char *duration; /* which the board checks */
	bool batch;
	uint32_t count;
	uint32_t limit;
};

void top_note(struct top *top, const void *bytes, size_t size)
{
	const char *end = (const char *)bytes + size, *line;

	if (top->batch) {
		tp_write_all(STDERR_FILENO, bytes, size);
		return;
	}
	tp_put_bytes(&top->notes, bytes, size);
	if (top->notes.size > MAX_NOTES)
		tp_buffer_consume(&top->notes, top->notes.size - MAX_NOTES);
	end -= size && end[-1] == '\n';
	for (line = end; line > (const char *)bytes && line[-1] != '\n';)
		line--;
	snprintf(top->message, sizeof(top->message), "%.*s", (int)(end - line),
		 line);
	tp_make_printable(top->message);
}

static int take(struct via *via, enum tp_link_type type, const void *bytes,
		size_t size)
{
	struct top *top = container_of(via, struct top, via);
	struct tp_profile *profile = top->input.profile;
	uint64_t nr_flushes = profile->nr_flushes;
	int err;

	if (type == TP_LINK_STDERR || type == TP_LINK_STDOUT)
		top_note(top, bytes, size);
	if (type != TP_LINK_SAMPLES)
		return 0;
	err = tp_reader_feed(tp_loader_reader(top->input.loader), bytes, size,
			     &via->error);
	top->has_news |=
		profile->nr_flushes != nr_flushes && profile->rows.count;
	return err;
}

static int print_table(struct top *top, uint32_t limit)
{
	struct tp_buffer text = { 0 };
	int err = top_refresh(top);

	if (err)
		return err;
	tp_put_format(&text, "%s\n%s\n", top->header[0], top->header[1]);
	if (*top->header[2])
		tp_put_format(&text, "%s\n", top->header[2]);
	top_put_titles(top, &text);
	for (size_t i = 0; i < top->rows.count && (!limit || i < limit); i++) {
		tp_put_u8(&text, '\n');
		top_put_row(&top->rows.items[i], &text);
	}
	tp_put_text(&text, "\n\n");
	err = tp_write_all(STDOUT_FILENO, text.data, text.size);
	tp_buffer_free(&text);
	return err ? tp_fail_errno(&top->via.error, err,
				   "cannot write to standard output") :
		     0;
}

static int run_batch(struct top *top, const struct top_options *options)
{
	uint32_t nr_printed = 0;
	bool done = false;
	int err = 0;

	while (!err && !top->via.ended) {
		err = via_wait(&top->via, -1);
		if (err || !top->has_news || done)
			continue;
		err = print_table(top, options->limit);
		/* A reader such as head has seen enough. */
		done = ++nr_printed == options->count || err == -EPIPE;
		if (done) {
			via_interrupt();
			err = 0;
		}
	}
	return err;
}

static int watch(struct top *top, const struct top_options *options)
{
	struct via *via = &top->via;
	int err = via_open(via);

	tp_reader_begin(tp_loader_reader(top->input.loader), "the board");
	if (!err)
		err = top->batch ? run_batch(top, options) :
				   top_run_screen(top);
	via_close(via);
	tp_write_all(STDERR_FILENO, top->notes.data, top->notes.size);
	if (err)
		return print_failure("%s", via->error.text);
	/* Quitting interrupts the command, which is no failure. */
	return via->status == 128 + SIGINT ? 0 : via->status;
}

static bool read_options(struct top *top, struct top_options *options)
{
	const char *no_colour = getenv("NO_COLOR");

	top->span_ns = options->span_ns;
	if (options->process)
		snprintf(top->process, sizeof(top->process), "%s",
			 options->process);
	top->batch = options->batch || options->count_text ||
		     !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO);
	top->colour = !no_colour || !*no_colour;
	return parse_count_option("--count", options->count_text,
				  &options->count);
}

static void complete_request(struct request *request,
			     const struct top_options *options)
{
	char text[NUMBER_SIZE];

	snprintf(text, sizeof(text), "%" PRIu64 "ms",
		 (uint64_t)(options->interval_ns / TP_NS_PER_MS));
	request_add(request, "--flush", text);
	request_add(request, "--quiet", NULL);
	if (options->duration)
		request_add(request, "--duration", options->duration);
	if (!*request->command && !request->settings.pids.count)
		request_add(request, "--all", NULL);
}

static int run(void *values, const struct tp_arguments *arguments)
{
	struct top_options *options = values;
	struct request *request = &options->request;
	struct top top = { .via = { .take = take, .request = request } };
	int status;

	if (!read_options(&top, options))
		return EXIT_USAGE;
	request->command = arguments->operands;
	complete_request(request, options);
	status = input_init(&top.input, &options->input);
	if (!status)
		status = watch(&top, options);
	input_close(&top.input);
	tp_vec_free(&top.rows);
	tp_buffer_free(&top.notes);
	return status;
}

static const struct tp_option table[] = {
	{ "sysroot", 0, TP_LIST(top_options, input.sysroots), "DIR",
	  "where the board's binaries are; repeatable" },
	{ "vmlinux", 0, TP_LIST(top_options, input.vmlinuxes), "FILE",
	  "its kernel, which is needed only without kallsyms" },
	{ "interval", 0, TP_SECONDS(top_options, interval_ns), "TIME",
	  "refresh this often", "1s",
	  TP_LIMITS(100 * TP_NS_PER_MS, UINT64_MAX, "100ms or more") },
	{ "span", 0, TP_SECONDS(top_options, span_ns), "TIME",
	  "show this much of the past", "5s",
	  TP_LIMITS(1, UINT64_MAX, "a time, such as 10s") },
	{ "process", 0, TP_TEXT(top_options, process), "NAME",
	  "only this process: a name, a glob or a pid" },
	{ "whole-names", 0, TP_FLAG(top_options, input.whole_names),
	  .help = "do not shorten C++ and Rust names" },
	{ "batch", 'b', TP_FLAG(top_options, batch),
	  .help = "print plain text, as it does when not on a terminal" },
	{ "count", 'n', TP_TEXT(top_options, count_text), "N",
	  "with --batch, end after N tables" },
	{ "limit", 0, TP_NUMBER(top_options, limit), "N",
	  "with --batch, rows in each", "20" },
	{ "duration", 0, TP_TEXT(top_options, duration), "SECONDS",
	  "end after this long" },
	{ TP_GROUP(link_group, offsetof(struct top_options, request)) },
	{ TP_GROUP(remote_settings_group,
		   offsetof(struct top_options, request)) },
	{ 0 }
};

const struct verb top_verb = {
	.command.name = "tickprof top",
	.command.synopsis =
		"[--via PREFIX] [OPTION...] [SETTINGS] [-- COMMAND...]",
	.command.description =
		"Shows the hottest functions of the last few seconds, as they change. It samples\n"
		"the whole system, or else COMMAND or --pid. Idle time is left out of the table.\n"
		"\n"
		"Keys: arrows or j and k choose a function, Enter opens its callers and Esc goes\n"
		"back; s sorts, p filters by process, i shows idle time, Space pauses, q quits.\n",
	.command.examples =
		"  tickprof top --via 'ssh root@board' --sysroot output/staging\n"
		"  tickprof top --batch --count 3\n",
	.command.options = table,
	.command.operands = TP_COMMAND_OPERANDS,
	.summary = "watch a board's hottest functions",
	.options_size = sizeof(struct top_options),
	.run = run,
};
