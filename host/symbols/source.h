/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Source files, which seldom lie where they did when the code was built. */
#ifndef TP_SYMBOLS_SOURCE_H
#define TP_SYMBOLS_SOURCE_H

#include "host/symbols/symbols.h"

struct tp_source {
	char *path; /* where it was found */
	char **lines; /* without their ends; line n is lines[n - 1] */
	size_t nr_lines;
	bool newer; /* than the binary, so perhaps edited since */
};

/* Paths under the folder `from` are first looked for under `to`. */
int tp_finder_remap_source(struct tp_finder *finder, const char *from,
			   const char *to);
/* A folder that may hold any tail of a path, the longest being tried first. */
int tp_finder_add_source_dir(struct tp_finder *finder, const char *folder);

/*
 * The file of one of this binary's tp_lines, or NULL. After those two it tries
 * the bundles, the sysroots, the path itself, the layouts of build trees and
 * debuginfod. The finder owns the result.
 */
const struct tp_source *tp_binary_source(struct tp_binary *binary,
					 const char *file);

#define TP_SOURCE_KEY_SIZE sizeof("source/01234567-01234567")

/* The key for tp_finder_add_packed() of that file. Bundles store it. */
void tp_binary_source_key(const struct tp_binary *binary, const char *file,
			  char key[TP_SOURCE_KEY_SIZE]);

#endif
