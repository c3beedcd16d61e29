/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The mark on a profile whose command failed at once, as with a mistyped option.
 * It is an empty last record, of a type that readers pass over.
 */
#ifndef TP_COMMON_FALSE_START_H
#define TP_COMMON_FALSE_START_H

#include <stdbool.h>

/* `fd` is a finished sample file, open for reading and writing. */
void false_start_mark(int fd);
bool false_start_is_marked(int fd);

#endif
