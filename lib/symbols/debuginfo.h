/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The DWARF of one file. Each unit is read when an address first needs it. */
#ifndef TP_SYMBOLS_DEBUGINFO_H
#define TP_SYMBOLS_DEBUGINFO_H

#include "lib/base/error.h"
#include "lib/symbols/binary.h"
#include "lib/symbols/file.h"

struct tp_debuginfo;

/*
 * Borrows its arguments. `alt` is the file that .gnu_debugaltlink names, if
 * any. The caller frees *result. -EBADMSG: the data is damaged.
 */
int tp_debuginfo_open(struct tp_file *file, struct tp_file *alt,
		      const struct tp_log *log, struct tp_debuginfo **result);
void tp_debuginfo_close(struct tp_debuginfo *info); /* NULL is harmless */

/* As tp_binary_line() and tp_binary_inlines(). */
bool tp_debuginfo_line(struct tp_debuginfo *info, uint64_t address,
		       struct tp_line *line);
size_t tp_debuginfo_inlines(struct tp_debuginfo *info, uint64_t address,
			    struct tp_line chain[TP_MAX_INLINES]);

#endif
