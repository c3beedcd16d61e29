/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where results go, and how they look on a terminal. */
#ifndef TICKPROF_OUTPUT_H
#define TICKPROF_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "utils/tickprof/files/precious.h"
#include "utils/tickprof/files/result_file.h"

struct output {
	FILE *file;
	const char *path; /* NULL for standard output */
	struct result_file result; /* if there is a path */
	bool colour;
	unsigned int width; /* of the terminal; 0 when it is none */
	unsigned int height;
	bool whole_names; /* tables cut nothing to fit the terminal */
};

/*
 * NULL or "-" is standard output. A regular file is replaced only when
 * output_close() is given a status of 0, and never if it is precious. All of
 * these print their own errors, and return 0 or the status to exit with.
 */
int output_open(struct output *output, const char *path);
/*
 * The same. A `private` file is its owner's alone, as sample files are, even
 * if it was there before or the shell opened it as standard output.
 * `replaceable` is the set of enum precious that may be lost.
 */
int output_open_for(struct output *output, const char *path, bool private,
		    unsigned int replaceable);
/* The same, but "-" is a file's name. */
int output_open_file(struct output *output, const char *path, bool private,
		     unsigned int replaceable);
int output_close(struct output *output, int status);

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_RED,
	STYLE_GREEN,
	STYLE_YELLOW,
	STYLE_CYAN,
};

/* Does nothing unless the output takes colour. */
void output_style(const struct output *output, enum style style);

/* Writes a name with '_' for whatever could steer a terminal. */
void output_text(const struct output *output, const char *text);
/*
 * The same in `width` columns: cut in the middle, or padded if asked. A name's
 * scopes are cut before the function's own name is.
 */
void output_field(const struct output *output, const char *text,
		  unsigned int width, bool pad);
unsigned int text_width(const char *text);

/* These fill `text` and return it. */
#define NUMBER_SIZE 32
const char *format_count(char text[NUMBER_SIZE], uint64_t count); /* 1,234 */
const char *format_duration(char text[NUMBER_SIZE], double ns); /* 1.23 s */
/* A point in the profile's time, to the millisecond: "0 s", "120.45 s". */
const char *format_moment(char text[NUMBER_SIZE], uint64_t ns);

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* These say what `err`, a negative errno, means. */
void print_errno(int err);

static inline int fail_errno(int err)
{
	print_errno(err);
	return EXIT_FAILURE;
}

#endif
