// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/live/top.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/output.h"
#include "utils/tickprof/verbs.h"

#define MAX_NOTES 8192

static const char help[] =
	"Usage: tickprof top [--via PREFIX] [OPTION...] [SETTINGS] [-- COMMAND...]\n"
	"\n"
	"Shows the hottest functions of the last few seconds, as they change. It samples\n"
	"the whole system, or else COMMAND or --pid. Idle time is left out of the table.\n"
	"\n" REQUEST_HELP
	"  --sysroot DIR           where the board's binaries are; may be repeated\n"
	"  --vmlinux FILE          its kernel, which is needed only without kallsyms\n"
	"  --interval TIME         refresh this often (1s)\n"
	"  --span TIME             show this much of the past (5s)\n"
	"  --process NAME          only this process: a name, a glob or a pid\n"
	"  -b, --batch             print plain text, as it does when not on a terminal\n"
	"  -n, --count N           with --batch, end after N tables\n"
	"  --limit N               with --batch, rows in each (20)\n"
	"  --duration SECONDS      end after this long\n"
	"\n"
	"Keys: arrows or j and k choose a function, Enter opens its callers and Esc goes\n"
	"back; s sorts, p filters by process, i shows idle time, Space pauses, q quits.\n"
	"\n"
	"%s\n"
	"Examples:\n"
	"  tickprof top --via 'ssh root@board' --sysroot output/staging\n"
	"  tickprof top --batch --count 3\n";

struct top_options {
	struct tp_names sysroots;
	const char *vmlinux;
	const char *interval;
	const char *span;
	const char *process;
	const char *batch;
	const char *count_text;
	const char *limit_text;
	const char *duration;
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
	err = tp_reader_feed(tp_profile_reader(profile), bytes, size,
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
	top_put_titles(top, &text);
	for (size_t i = 0; i < top->rows.count && (!limit || i < limit); i++) {
		tp_put_u8(&text, '\n');
		top_put_row(top, &top->rows.items[i], &text);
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

	tp_reader_begin(tp_profile_reader(top->input.profile), "the board");
	if (!err)
		err = top->batch ? run_batch(top, options) :
				   top_run_screen(top);
	via_close(via);
	tp_write_all(STDERR_FILENO, top->notes.data, top->notes.size);
	if (err) {
		print_error("%s", via->error.text);
		return EXIT_FAILURE;
	}
	/* Quitting interrupts the command, which is no failure. */
	return via->status == 128 + SIGINT ? 0 : via->status;
}

static bool read_options(struct top *top, struct top_options *options)
{
	const char *no_colour = getenv("NO_COLOR");

	if (tp_parse_time(options->span, TP_NS_PER_S, &top->span_ns) ||
	    !top->span_ns) {
		print_error("--span cannot be '%s': give a time, such as 10s",
			    options->span);
		return false;
	}
	snprintf(top->process, sizeof(top->process), "%s", options->process);
	top->batch = options->batch || options->count_text ||
		     !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO);
	top->colour = !no_colour || !*no_colour;
	return parse_count_option("--count", options->count_text,
				  &options->count) &&
	       parse_count_option("--limit", options->limit_text,
				  &options->limit);
}

static bool complete_request(struct request *request,
			     const struct top_options *options)
{
	char text[NUMBER_SIZE];
	uint64_t interval_ns;

	if (tp_parse_time(options->interval, TP_NS_PER_S, &interval_ns) ||
	    interval_ns < 100 * TP_NS_PER_MS) {
		print_error("--interval cannot be '%s': give 100ms or more",
			    options->interval);
		return false;
	}
	snprintf(text, sizeof(text), "%" PRIu64 "ms",
		 (uint64_t)(interval_ns / TP_NS_PER_MS));
	request_add(request, "--flush", text);
	request_add(request, "--quiet", NULL);
	if (options->duration)
		request_add(request, "--duration", options->duration);
	if (!request->command && !request->settings.pid)
		request_add(request, "--all", NULL);
	return true;
}

static int run(struct request *request, struct top_options *options)
{
	struct top top = { .via = { .take = take, .request = request } };
	const char *vmlinuxes[] = { options->vmlinux, NULL };
	struct input_options input_options;
	int status;

	if (!read_options(&top, options) || !complete_request(request, options))
		return EXIT_USAGE;
	if (!tp_vec_push(&options->sysroots.list, NULL))
		return fail_errno(-ENOMEM);
	input_options_init(&input_options);
	input_options.sysroots = (const char **)options->sysroots.list.items;
	input_options.vmlinuxes = vmlinuxes;
	status = input_init(&top.input, &input_options);
	if (!status)
		status = watch(&top, options);
	input_close(&top.input);
	tp_vec_free(&top.rows);
	tp_buffer_free(&top.notes);
	return status;
}

int top_main(int argc, const char **argv)
{
	struct top_options options = {
		.interval = "1s", .span = "5s", .process = "", .limit = 20
	};
	const char *last_sysroot;
	const struct request_option table[] = {
		{ "--sysroot", NULL, false, &last_sysroot, &options.sysroots },
		{ "--vmlinux", NULL, false, &options.vmlinux, NULL },
		{ "--interval", NULL, false, &options.interval, NULL },
		{ "--span", NULL, false, &options.span, NULL },
		{ "--process", NULL, false, &options.process, NULL },
		{ "--batch", "-b", true, &options.batch, NULL },
		{ "--count", "-n", false, &options.count_text, NULL },
		{ "--limit", NULL, false, &options.limit_text, NULL },
		{ "--duration", NULL, false, &options.duration, NULL },
		{ NULL },
	};
	int status = EXIT_USAGE;
	struct request request;
	struct tp_error error;

	if (request_parse(&request, table, argv, &error))
		print_error("%s", error.text);
	else if (request.wants_help)
		status = printf(help, tp_settings_help) < 0;
	else
		status = run(&request, &options);
	tp_buffer_free(&request.words);
	tp_names_free(&options.sysroots);
	return status;
}
