/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One verb's command line, parsed by popt. */
#ifndef TICKPROF_CMDLINE_H
#define TICKPROF_CMDLINE_H

#include <popt.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define EXIT_USAGE 2

/* Shares are held in millionths. */
#define SHARE_SCALE 1000000U

struct usage {
	const char *command; /* "tickprof report" */
	const char *arguments; /* "[OPTION...] [INPUT...]" */
	const char *description; /* lines that end in newlines */
	const char *examples; /* the same */
};

struct cmdline {
	const char **args; /* what is not an option; ends in NULL */
	int nr_args;
	int status; /* to exit with, when parsing gives false */
	poptContext context;
	struct poptOption table[3];
};

/*
 * False when the verb should not run: --help was answered or a mistake was
 * reported. Either way, call cmdline_uninit(), which frees what popt stored for
 * the POPT_ARG_STRING and POPT_ARG_ARGV options; those must start as NULL.
 */
bool cmdline_parse(struct cmdline *cmdline, const struct usage *usage,
		   const struct poptOption *options, int argc,
		   const char **argv);
void cmdline_uninit(struct cmdline *cmdline);

/* These two print an error and give false. A NULL `text` changes nothing. */
bool parse_percent_option(const char *option, const char *text,
			  uint64_t *share);
bool parse_count_option(const char *option, const char *text, uint32_t *count);

#endif
