/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files written under an output folder. Calls print their own errors. */
#ifndef TICKPROF_OPROFILE_PATHS_H
#define TICKPROF_OPROFILE_PATHS_H

#include <stdbool.h>

/*
 * Fills `result`, of PATH_MAX bytes, with `path` under `folder`, and makes the
 * folders above it. No ".." in `path` leads outside `folder`.
 */
int op_place_under(char *result, const char *folder, const char *path);
bool op_same_file(const char *a, const char *b);
/* Keeps the time stamp, by which old sessions know a binary. */
int op_copy_file(const char *from, const char *to);

#endif
