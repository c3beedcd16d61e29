// SPDX-License-Identifier: GPL-2.0-or-later
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/cmdline.h"
#include "utils/tickprof/verbs.h"

struct verb {
	const char *name;
	int (*main)(int argc, const char **argv);
	/* NULL for a name that the program is called by, through a link. */
	const char *summary;
};

static const struct verb verbs[] = {
	{ "report", report_main, "show where the time went" },
	{ "annotate", annotate_main, "show the hot lines or instructions" },
	{ "archive", archive_main, "bundle a profile with its binaries" },
	{ "diff", diff_main, "compare two profiles, or two periods of one" },
	{ "export", export_main,
	  "write a flame graph, or a file for another tool" },
	{ "info", info_main, "describe a profile and what it lacks" },
	{ "prepare", prepare_main, "make exact unwind rules for the board" },
	{ "record", record_main, "record on a board, into a file here" },
	{ "top", top_main, "watch a board's hottest functions" },
	{ "opreport", opreport_main, NULL },
	{ "opannotate", opannotate_main, NULL },
	{ "oparchive", oparchive_main, NULL },
	{ "opgprof", opgprof_main, NULL },
	{ "opimport", opimport_main, NULL },
};

static const struct verb *find_verb(const char *name, bool link)
{
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!strcmp(name, verbs[i].name) && link == !verbs[i].summary)
			return &verbs[i];
	return NULL;
}

static void print_help(FILE *file)
{
	fputs("Usage: tickprof COMMAND [OPTION...] [INPUT...]\n"
	      "Read the profiles that tickctl records on a board.\n\n"
	      "Commands:\n",
	      file);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (verbs[i].summary)
			fprintf(file, "  %-10s %s\n", verbs[i].name,
				verbs[i].summary);
	fputs("\nINPUT is a sample file, a session folder or an archive. The default is\n"
	      "./profile.tprof, or else this machine's current session.\n"
	      "'tickprof COMMAND --help' describes one command.\n\n"
	      "Examples:\n"
	      "  tickprof report --sysroot output/staging profile.tprof\n"
	      "  tickprof export --format html -o flame.html profile.tprof\n",
	      file);
}

static bool is_either(const char *word, const char *one, const char *other)
{
	return !strcmp(word, one) || !strcmp(word, other);
}

static int run_verb(int argc, const char **argv)
{
	const struct verb *verb = find_verb(argv[0], false);

	if (verb)
		return verb->main(argc, argv);
	print_error("'%s' is not a command; 'tickprof --help' lists them",
		    argv[0]);
	return EXIT_USAGE;
}

int main(int argc, const char **argv)
{
	const struct verb *link =
		argc ? find_verb(tp_basename(argv[0]), true) : NULL;

	/* For the width of text. Numbers look the same everywhere. */
	setlocale(LC_CTYPE, "");
	if (link)
		return link->main(argc, argv);
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (argc > 2 && !strcmp(argv[1], "help"))
		return run_verb(2, (const char *[]){ argv[2], "--help", NULL });
	if (is_either(argv[1], "--help", "-h") || !strcmp(argv[1], "help")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (is_either(argv[1], "--version", "-V")) {
		puts(PACKAGE_STRING);
		return EXIT_SUCCESS;
	}
	return run_verb(argc - 1, argv + 1);
}
