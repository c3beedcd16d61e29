/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tables that are read from files: of symbols, of lines and of inlined
 * calls. Private to host/symbols.
 */
#ifndef TP_SYMBOLS_FILE_TABLES_H
#define TP_SYMBOLS_FILE_TABLES_H

#include "host/symbols/file/file.h"
#include "host/symbols/file/names.h"
#include "lib/base/error.h"

/* ranges.c. Address ranges that may nest or overlap; all zeroes is none. */

struct tp_address_range {
	uint64_t start;
	uint64_t end; /* exclusive */
	uint32_t value;
	uint32_t back; /* to the last earlier range that overlaps, or 0 */
};

struct tp_ranges {
	TP_VEC(struct tp_address_range) list;
};

/* Leaves out an empty range. False: out of memory. */
bool tp_ranges_add(struct tp_ranges *ranges, uint64_t start, uint64_t end,
		   size_t value);
/* Needed between adding and finding. */
void tp_ranges_sort(struct tp_ranges *ranges);

/* The innermost range that holds the address, then each further one. */
const struct tp_address_range *tp_ranges_find(const struct tp_ranges *ranges,
					      uint64_t address);
const struct tp_address_range *
tp_ranges_next(const struct tp_address_range *range, uint64_t address);

/*
 * symtab.c. The functions of one binary, gathered from any number of its files.
 * All zeroes is an empty table. It borrows names, so the files must outlive it.
 */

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
	const char
		*folded_names; /* raw; NULL unless functions share the code */
	uint8_t extent;
	uint8_t type;
	uint8_t binding;
	bool thumb;
	bool from_go; /* Go's own table describes the function */
	bool fold_checked;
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
/* Adds one entry. The table is not ready for queries until it is indexed. */
int tp_symtab_add_entry(struct tp_symtab *table, struct tp_symtab_entry entry);
void tp_symtab_index(struct tp_symtab *table);
/* For a table that holds variables in place of functions. */
int tp_symtab_add_variables(struct tp_symtab *table, struct tp_file *file);
bool tp_section_holds_stubs(const struct tp_file_section *section);

/* `range` is one of table->functions. */
void tp_symtab_describe(struct tp_symtab *table,
			const struct tp_address_range *range,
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

/*
 * ifunc.c. Visits the stub of each indirect function, in order. A stub that only
 * ends the one before it has a `resolver` of 0.
 */
int tp_file_for_each_ifunc_stub(const struct tp_file *file,
				int (*visit)(void *data, uint64_t resolver,
					     uint64_t address),
				void *data);

/* go.c. What a Go program keeps for its own runtime, stripped or not. */

struct tp_go_info;

/* Borrows `file`. The caller frees the result. NULL: it has no such table. */
struct tp_go_info *tp_go_info_open(const struct tp_file *file);
void tp_go_info_close(struct tp_go_info *info); /* NULL is harmless */

/* As tp_symtab_add_file(). */
int tp_symtab_add_go(struct tp_symtab *table, const struct tp_go_info *info);
/* As tp_binary_line() and tp_binary_inlines(). They know nothing of cgo's C. */
bool tp_go_info_line(const struct tp_go_info *info, uint64_t address,
		     struct tp_line *line);
size_t tp_go_info_inlines(const struct tp_go_info *info, uint64_t address,
			  struct tp_line chain[TP_MAX_INLINES]);

/* linetable.c. The line table of one compilation unit, in DWARF 2 to 5. */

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

/* debuginfo.c. One file's DWARF. A unit is read when an address needs it. */

struct tp_debuginfo;

/* Asks for the file that holds a unit of split DWARF. */
struct tp_split_request {
	const char *folder; /* where the compiler ran */
	const char *name;
	/* False: this file lacks the unit. Otherwise it must stay open. */
	bool (*take)(void *data, struct tp_file *file);
	void *data;
};

struct tp_split_finder {
	void (*find)(void *data, const struct tp_split_request *request);
	void *data;
};

/*
 * Borrows its pointers. `alt` is the file that .gnu_debugaltlink names, if
 * any. The caller frees *result. -EBADMSG: the data is damaged.
 */
int tp_debuginfo_open(struct tp_file *file, struct tp_file *alt,
		      struct tp_split_finder finder, const struct tp_log *log,
		      struct tp_debuginfo **result);
void tp_debuginfo_close(struct tp_debuginfo *info); /* NULL is harmless */

/* Asks the finder for every unit, and not just when an address needs it. */
void tp_debuginfo_open_split_units(struct tp_debuginfo *info);

/* As tp_binary_line() and tp_binary_inlines(). */
bool tp_debuginfo_line(struct tp_debuginfo *info, uint64_t address,
		       struct tp_line *line);
size_t tp_debuginfo_inlines(struct tp_debuginfo *info, uint64_t address,
			    struct tp_line chain[TP_MAX_INLINES]);

/*
 * Visits the raw name of each function whose code starts at the address, and
 * returns how many there are. `visit` may be NULL.
 */
size_t tp_debuginfo_for_each_function_at(
	struct tp_debuginfo *info, uint64_t address,
	void (*visit)(void *data, const char *raw_name), void *data);
/*
 * Whether the source defines a function of this name, with or without code, in
 * the unit that holds the address or, if asked, in any unit.
 */
bool tp_debuginfo_defines(struct tp_debuginfo *info, uint64_t address,
			  bool any_unit, const char *raw_name);

#endif
