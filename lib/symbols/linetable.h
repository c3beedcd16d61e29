/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The line table of one compilation unit, in DWARF 2 to 5. */
#ifndef TP_SYMBOLS_LINETABLE_H
#define TP_SYMBOLS_LINETABLE_H

#include "lib/symbols/binary.h"
#include "lib/symbols/file.h"

struct tp_line_sections {
	const struct tp_file *file;
	struct tp_blob line;
	struct tp_blob line_str;
	struct tp_blob str;
	struct tp_blob alt_str; /* of the file that dwz shares */
};

struct tp_line_table;

/*
 * Borrows the sections' bytes and `build_dir`, which may be NULL. The caller
 * frees *table. -EBADMSG: the table is damaged.
 */
int tp_line_table_read(const struct tp_line_sections *sections, uint64_t offset,
		       const char *build_dir, struct tp_line_table **table);
void tp_line_table_free(struct tp_line_table *table); /* NULL is harmless */

/* Sets the file and the line. The table owns the path. */
bool tp_line_table_find(struct tp_line_table *table, uint64_t address,
			struct tp_line *line);
/* The path of a file that a DW_AT_call_file refers to, or NULL. */
const char *tp_line_table_path(struct tp_line_table *table, uint64_t index);

#endif
