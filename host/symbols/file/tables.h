/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The functions of one binary, gathered from any number of its files. All
 * zeroes is an empty table. It borrows names, so the files must outlive it.
 */
#ifndef TP_SYMBOLS_SYMTAB_H
#define TP_SYMBOLS_SYMTAB_H

#include "lib/base/io.h"
#include "lib/symbols/binary.h"
#include "lib/symbols/file.h"
#include "lib/symbols/ranges.h"

enum tp_extent {
	TP_EXTENT_STATED,
	TP_EXTENT_STUB, /* a PLT stub, which lasts until the next */
	TP_EXTENT_ASSUMED, /* a symbol with no size, likewise */
};

struct tp_symtab_entry {
	uint64_t start;
	uint64_t end; /* unless stated, the furthest that it could be */
	const char *raw_name; /* NULL: it only ends the entry before it */
	const char *name; /* once it has been asked for */
	uint8_t extent;
	uint8_t type;
	uint8_t binding;
	bool thumb;
};

/* ARM's $a, $t and $d: what lies from here on. */
struct tp_marker {
	uint64_t address;
	char kind;
};

struct tp_symtab {
	TP_VEC(struct tp_symtab_entry) entries; /* with all aliases */
	struct tp_ranges functions; /* each value is an entry's index */
	TP_VEC(struct tp_marker) markers;
	struct tp_names strings;
	bool has_locals; /* so a gap is not simply a stripped function */
};

void tp_symtab_uninit(struct tp_symtab *table);

/* These return 0 or -ENOMEM, and leave the table ready for queries. */
int tp_symtab_add_file(struct tp_symtab *table, struct tp_file *file);
int tp_symtab_add_stubs(struct tp_symtab *table, struct tp_file *file);
/* For a table that holds variables in place of functions. */
int tp_symtab_add_variables(struct tp_symtab *table, struct tp_file *file);
bool tp_section_holds_stubs(const struct tp_file_section *section);

/* `range` is one of table->functions. */
void tp_symtab_describe(struct tp_symtab *table, const struct tp_range *range,
			struct tp_function *function);
/* The last marker at or before the address, or NULL. */
const struct tp_marker *tp_symtab_marker(const struct tp_symtab *table,
					 uint64_t address);

/* The address of a defined symbol of any type. */
bool tp_file_find_symbol(const struct tp_file *file, const char *name,
			 uint64_t *address);

/* `raw_name` itself, or its demangled form, which `strings` then owns. */
const char *tp_display_name(struct tp_names *strings, const char *raw_name);
/* Hands `text` over to `strings`. NULL if `text` is, or out of memory. */
const char *tp_keep_string(struct tp_names *strings, char *text);

#endif
