// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickctl/verbs.h"

struct verb {
	const char *name;
	int (*run)(int argc, char **argv);
	/* NULL: not a verb, but a name that a link to this program may have. */
	const char *summary;
};

static const struct verb verbs[] = {
	{ "record", verb_record,
	  "profile a command, or everything, into one file" },
	{ "summary", verb_summary,
	  "show a profile's top threads and functions" },
	{ "send", verb_send, "print a profile as text, for a serial console" },
	{ "doctor", verb_doctor,
	  "check what this board can do, and what it lacks" },
	{ "remote", verb_remote,
	  "serve `tickprof record --via` and `top --via`" },
	{ "start", verb_start,
	  "sample the whole system into the current session" },
	{ "stop", verb_stop, "stop sampling" },
	{ "dump", verb_dump, "write out all samples so far" },
	{ "status", verb_status, "show what the daemon is doing" },
	{ "save", verb_save,
	  "rename the current session, and begin a new one" },
	{ "snapshot", verb_snapshot,
	  "copy the recent past, out of rotation's reach" },
	{ "reset", verb_reset, "delete the current session's samples" },
	{ "shutdown", verb_shutdown, "stop sampling and end the daemon" },
	{ "stat", verb_stat,
	  "total a command's events, system calls or interrupts" },
	{ "events", verb_events, "list what this CPU can count" },
	{ "counters", verb_counters,
	  "let programs read counters, or stop that" },
	{ "opcontrol", verb_opcontrol, NULL },
	{ "ophelp", verb_ophelp, NULL },
};

static void print_usage(FILE *out)
{
	fputs("Usage: tickctl VERB [OPTION]...\n\n"
	      "Records where this board spends its time. Read the result with `tickprof`.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (verbs[i].summary)
			fprintf(out, "  %-10s%s\n", verbs[i].name,
				verbs[i].summary);
	fputs("\n`tickctl VERB --help` tells more.\n\n"
	      "Example:\n"
	      "  tickctl record -- gzip -k big.log\n",
	      out);
}

static const struct verb *find_verb(const char *name, bool as_link)
{
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!strcmp(verbs[i].name, name) &&
		    !verbs[i].summary == as_link)
			return &verbs[i];
	return NULL;
}

static int dispatch(int argc, char **argv)
{
	const struct verb *verb = find_verb(tp_basename(argv[0]), true);
	static char help_option[] = "--help";

	if (verb)
		return verb->run(argc, argv);
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version"))
		return puts("tickctl " PACKAGE_VERSION) < 0;
	if (argc == 3 && !strcmp(argv[1], "help")) {
		argv[1] = argv[2];
		argv[2] = help_option;
	}
	if (is_help_option(argv[1]) || !strcmp(argv[1], "help")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	verb = find_verb(argv[1], false);
	if (verb)
		return verb->run(argc - 1, argv + 1);
	print_error("there is no verb '%s'; see `tickctl --help`", argv[1]);
	return EXIT_USAGE;
}

/* Else a file that we open could become standard output, and get a message. */
static void fill_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 1)
		return EXIT_USAGE;
	fill_standard_descriptors();
	status = dispatch(argc, argv);
	if (!fflush(stdout) && !ferror(stdout))
		return status;
	print_error("cannot write to standard output: %s", strerror(errno));
	return status ? status : EXIT_FAILURE;
}
