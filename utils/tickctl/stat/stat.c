// SPDX-License-Identifier: GPL-2.0-or-later
/* `tickctl stat`: its arguments, and running the command. */
#include "utils/tickctl/stat.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/parse.h"
#include "utils/common/message.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: tickctl stat [--event SPEC]... [OPTION]... [-- COMMAND...]\n"
	"       tickctl stat --spans KIND [--sort KEY] [-a] [OPTION]... [-- COMMAND...]\n\n"
	"Prints totals for as long as COMMAND runs, or until --duration or Ctrl-C.\n\n"
	"  --event SPEC      count this; by default, cycles and instructions\n"
	"  --spans KIND      count and time each irq, softirq, syscall or kvm exit\n"
	"  --sort KEY        by time (the default), count, mean, max or name\n"
	"  -a                every task's system calls or exits, not just COMMAND's\n"
	"  --duration TIME   stop after this many seconds, or 500ms, say\n"
	"  --json            print JSON; COMMAND's output goes to standard error\n"
	"  -o FILE           print to FILE\n" EVENTS_DIR_HELP "\n"
	"Examples:\n"
	"  tickctl stat --event instructions --event L1D_CACHE_REFILL -- gzip big.log\n"
	"  tickctl stat --spans irq --sort max --duration 10\n";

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

void print_json_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			fputc('\\', out);
		fputc(*text, out);
	}
	fputc('"', out);
}

ssize_t stat_measure(struct stat_run *run, int fd, void *result, size_t size,
		     struct tp_error *error)
{
	uint64_t deadline_ns = NO_DEADLINE;
	ssize_t length = 0;

	if (run->duration_ns)
		deadline_ns = tp_clock_ns(CLOCK_MONOTONIC) + run->duration_ns;
	else if (!run->command)
		print_note("measuring; Ctrl-C ends it");
	run->status = run->command ? child_release(&run->child) : EXIT_SUCCESS;
	if (!run->status) {
		child_wait_for(&run->child, NULL, 0, deadline_ns);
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
	return length;
}

static int take_duration(struct stat_run *run, char **argv, int *index)
{
	const char *text;
	int taken = take_value(argv, index, "--duration", &text);

	if (taken <= 0 ||
	    (!tp_parse_time(text, TP_NS_PER_S, &run->duration_ns) &&
	     run->duration_ns && run->duration_ns < INT64_MAX))
		return taken;
	print_error("--duration: '%s' is not a time such as 10 or 500ms", text);
	return -1;
}

static int take_any_option(struct stat_run *run, char **argv, int *index,
			   const char **output)
{
	int taken = take_event_option(&run->events, argv, index);

	if (!taken)
		taken = take_value(argv, index, "--spans", &run->spans);
	if (!taken)
		taken = take_value(argv, index, "--sort", &run->sort);
	if (!taken)
		taken = take_value(argv, index, "-o", output);
	if (!taken)
		taken = take_duration(run, argv, index);
	if (taken)
		return taken;
	if (!strcmp(argv[*index], "--json"))
		run->json = true;
	else if (!strcmp(argv[*index], "-a"))
		run->all_tasks = true;
	else
		return 0;
	return 1;
}

static int check_arguments(const struct stat_run *run)
{
	if (run->spans && run->events.nr_specs)
		print_error(
			"--spans and --event take a run each; give one of them");
	else if (run->sort && !run->spans)
		print_error("--sort goes with --spans");
	else if (run->command && !run->command[0])
		print_error("there is no command after --");
	else
		return KEEP_GOING;
	return EXIT_OWN_FAILURE;
}

static int parse_arguments(struct stat_run *run, int argc, char **argv,
			   const char **output)
{
	for (int i = 1; i < argc && !run->command; i++) {
		int taken = take_any_option(run, argv, &i, output);

		if (taken < 0)
			return EXIT_OWN_FAILURE;
		if (taken)
			continue;
		if (is_help_option(argv[i])) {
			fputs(help, stdout);
			return EXIT_SUCCESS;
		}
		if (!strcmp(argv[i], "--")) {
			run->command = &argv[i + 1];
		} else if (argv[i][0] != '-') {
			run->command = &argv[i];
		} else {
			refuse_argument(argv[0], argv[i]);
			return EXIT_OWN_FAILURE;
		}
	}
	return check_arguments(run);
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
	run->status = KEEP_GOING;
	if (!(run->spans ? stat_spans : stat_events)(run, &error))
		return run->status;
	if (run->command && run->status == KEEP_GOING)
		child_abandon(&run->child);
	print_error("%s", error.text);
	return EXIT_OWN_FAILURE;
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

int verb_stat(int argc, char **argv)
{
	struct stat_run run = { .out = stdout };
	const char *output = NULL;
	int status = parse_arguments(&run, argc, argv, &output);

	if (status != KEEP_GOING)
		return status;
	if (output && strcmp(output, "-") != 0)
		return run_into_file(&run, output);
	return run_and_print(&run);
}
