// SPDX-License-Identifier: GPL-2.0-or-later
/* `tickctl stat`: its arguments, and running the command. */
#include "utils/tickctl/stat/stat.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "utils/common/message.h"
#include "utils/tickctl/verbs.h"

/* In place of a status: the command still waits to be let run. */
#define NOT_RELEASED (-1)

/* On 32-bit ARM, a plain cast would link a kilobyte of libgcc. */
static double to_double(uint64_t number)
{
	return 0x1p32 * (uint32_t)(number >> 32) + (uint32_t)number;
}

double stat_ratio(uint64_t part, uint64_t whole, double scale)
{
	return whole ? scale * to_double(part) / to_double(whole) : 0;
}

const char *spell_grouped(uint64_t number, char text[GROUPED_SIZE])
{
	char *at = text + GROUPED_SIZE - 1;

	*at = '\0';
	for (unsigned int digits = 0; number || !digits; digits++) {
		if (digits && digits % 3 == 0)
			*--at = ',';
		*--at = (char)('0' + number % 10);
		number /= 10;
	}
	return at;
}

const char *stat_subject(const struct stat_run *run)
{
	if (run->command)
		return "command";
	return run->pid ? "process" : NULL;
}

ssize_t stat_measure(struct stat_run *run, int fd, void *result, size_t size,
		     struct tp_error *error)
{
	uint64_t deadline_ns = NO_DEADLINE;
	ssize_t length = 0;

	usage_begin(run);
	if (run->duration_ns)
		deadline_ns = tp_clock_ns(CLOCK_MONOTONIC) + run->duration_ns;
	else if (!run->command)
		print_note("measuring; Ctrl-C ends it");
	run->status = run->command ? child_release(&run->child) : EXIT_SUCCESS;
	if (!run->status) {
		if (run->pid) {
			usage_await_process(run, deadline_ns);
			usage_end(run);
		} else {
			child_wait_for(&run->child, NULL, 0, deadline_ns);
		}
		length = read(fd, result, size);
	}
	if (length < 0)
		length = tp_fail_errno(error, -errno, "cannot read the totals");
	close(fd);
	if (!run->command || run->status)
		return length;
	if (run->child.ended)
		run->status = run->child.status;
	else
		child_terminate(&run->child);
	usage_end(run);
	return length;
}

static bool arguments_agree(const struct stat_run *run,
			    const struct tp_arguments *arguments)
{
	if (run->spans && run->events.nr_specs)
		print_error(
			"--spans and --event take a run each; give one of them");
	else if (run->pid && arguments->count)
		print_error(
			"--pid and a command take a run each; give one of them");
	else if (run->sort && !run->spans)
		print_error("--sort goes with --spans");
	else if (arguments->has_separator && !arguments->count)
		print_error("there is no command after --");
	else
		return true;
	return false;
}

static int run_and_print(struct stat_run *run)
{
	struct tp_error error;
	int status = 0;

	if (run->command)
		status = child_spawn(&run->child, run->command,
				     run->json && run->out == stdout);
	else
		child_catch_signals();
	if (status)
		return status;
	run->status = NOT_RELEASED;
	if (!(run->pid && usage_hold_process(run, &error)) &&
	    !(run->spans ? stat_spans : stat_events)(run, &error))
		return run->status;
	if (run->command && run->status == NOT_RELEASED)
		child_abandon(&run->child);
	print_error("%s", error.text);
	return EXIT_OWN_FAILURE;
}

/* Totals may replace text, as a shell's > would, but no program or profile. */
static bool holds_more_than_text(const char *path)
{
	char start[512];
	struct stat status;
	ssize_t size;
	int fd;

	if (lstat(path, &status))
		return false;
	if (!S_ISREG(status.st_mode))
		return S_ISBLK(status.st_mode);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	size = tp_read_all(fd, start, sizeof(start));
	close(fd);
	return size >= 2 &&
	       (memchr(start, '\0', (size_t)size) || !memcmp(start, "#!", 2));
}

/* The file is opened first, to fail early, but emptied only by a result. */
static int run_into_file(struct stat_run *run, const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
	int status = EXIT_OWN_FAILURE;
	bool written = false;

	run->out = fd < 0 ? NULL : fdopen(fd, "w");
	if (run->out) {
		off_t size;

		status = run_and_print(run);
		written = !fflush(run->out) && !ferror(run->out);
		size = ftello(run->out);
		if (written && size > 0 && ftruncate(fd, size))
			written = errno == EINVAL; /* not a regular file */
		written = !fclose(run->out) && written;
	}
	if (written)
		return status;
	print_error("cannot write %s: %s", path, strerror(errno));
	return EXIT_OWN_FAILURE;
}

static int run_verb(void *values, const struct tp_arguments *arguments)
{
	struct stat_run *run = values;

	if (!arguments_agree(run, arguments))
		return EXIT_OWN_FAILURE;
	if (arguments->count)
		run->command = (char *const *)arguments->operands;
	run->out = stdout;
	if (!run->output || !strcmp(run->output, "-"))
		return run_and_print(run);
	if (!holds_more_than_text(run->output))
		return run_into_file(run, run->output);
	print_error(
		"%s holds a program or data, which would be lost; choose another file with -o",
		run->output);
	return EXIT_OWN_FAILURE;
}

static const struct tp_option table[] = {
	{ TP_GROUP(event_group, offsetof(struct stat_run, events)) },
	{ "pid", 'p', TP_NUMBER(stat_run, pid), "PID",
	  "measure this process until it exits, in place of COMMAND",
	  TP_LIMITS(1, INT32_MAX, "a process id") },
	{ "spans", 0, TP_TEXT(stat_run, spans), SPAN_KINDS,
	  "count and time each interrupt, softirq, system call or KVM exit" },
	{ "sort", 0, TP_TEXT(stat_run, sort), SPAN_SORT_KEYS,
	  "order the spans by this (time)" },
	{ "all", 'a', TP_FLAG(stat_run, all_tasks),
	  .help = "every task's system calls or exits, not just COMMAND's" },
	{ "duration", 0, TP_SECONDS(stat_run, duration_ns), "SECONDS",
	  "end after this long, and end the command",
	  .limits = &duration_limits },
	{ "json", 0, TP_FLAG(stat_run, json),
	  .help = "print JSON; COMMAND's output goes to standard error" },
	{ "output", 'o', TP_TEXT(stat_run, output), "FILE", "print to FILE" },
	{ 0 }
};

const struct verb stat_verb = {
	.command.name = "tickctl stat",
	.command.synopsis =
		"[--event SPEC]... [OPTION]... [-- COMMAND...]\n"
		"       tickctl stat --spans KIND [--sort KEY] [-a] [OPTION]... [-- COMMAND...]",
	.command.description =
		"Prints totals for as long as COMMAND runs, or until --duration or Ctrl-C:\n"
		"events or spans, and its CPU time, context switches and page faults.\n",
	.command.examples =
		"  tickctl stat --event instructions --event L1D_CACHE_REFILL -- gzip big.log\n"
		"  tickctl stat --spans irq --sort max --duration 10\n",
	.command.options = table,
	.command.operands = TP_COMMAND_OPERANDS,
	.summary = "total a command's events, system calls or interrupts",
	.options_size = sizeof(struct stat_run),
	.run = run_verb,
	.misuse_status = EXIT_OWN_FAILURE,
};
