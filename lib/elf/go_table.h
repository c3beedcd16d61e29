/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The table of functions that Go's runtime needs for itself, and that therefore
 * survives strip: .gopclntab, from Go 1.16 on. This is the part that unwinding
 * needs. The host reads files, lines and inlined calls on top of it.
 *
 * Fields that say where something is are offsets in the ELF file.
 */
#ifndef TP_ELF_GO_TABLE_H
#define TP_ELF_GO_TABLE_H

#include "lib/elf/elf.h"

/* Each layout goes by the first release that wrote it. */
enum tp_go_layout {
	TP_GO_1_16,
	TP_GO_1_18,
	TP_GO_1_20,
};

struct tp_go_table {
	struct tp_elf *elf;
	uint64_t text; /* the address from which functions' starts count */
	uint32_t nr_functions;
	uint32_t module; /* the runtime's description of this file */
	uint32_t names;
	uint32_t units; /* each package's list of files */
	uint32_t files;
	uint32_t values;
	uint32_t functions;
	uint8_t layout;
	uint8_t word_size;
	uint8_t quantum; /* the unit of a step in an address */
};

/* Go 1.16 sets none of these. */
#define TP_GO_TOP_FRAME 1U /* it has no caller */
#define TP_GO_WRITES_SP 2U /* in a way that frame_sizes does not describe */
#define TP_GO_ASSEMBLY 4U

struct tp_go_function {
	uint64_t start;
	uint64_t end; /* the next function's start, so padding is included */
	uint32_t fields; /* for tp_go_field() */
	uint32_t trailer; /* the lists that follow the fields */
	uint8_t flags;
};

/* In the order of a function's record. A series is 0 if the function lacks it. */
enum tp_go_field {
	TP_GO_NAME, /* from table->names */
	TP_GO_FRAME_SIZES = 3, /* a series: bytes that sp has gone down by */
	TP_GO_FILES, /* a series: indices in its unit's list */
	TP_GO_LINES, /* a series */
	TP_GO_NR_SERIES, /* further ones, in the trailer */
	TP_GO_UNIT,
};

/* A value that changes along a function's code. */
struct tp_go_series {
	uint64_t start, end; /* the addresses at which `value` holds */
	int32_t value;
	const struct tp_go_table *table;
	uint64_t limit;
	uint32_t next;
};

/*
 * NULL if the file has no table that can be trusted. The answer is kept, and
 * lasts until tp_elf_close().
 */
const struct tp_go_table *tp_go_table(struct tp_elf *elf);

/* Functions are numbered in order of address. False past the last. */
bool tp_go_function_by_index(const struct tp_go_table *table, uint32_t index,
			     struct tp_go_function *function);
bool tp_go_function_at(const struct tp_go_table *table, uint64_t address,
		       struct tp_go_function *function);

uint32_t tp_go_field(const struct tp_go_table *table,
		     const struct tp_go_function *function,
		     enum tp_go_field field);
/* Cuts the name to fit. It is empty if it cannot be read. */
void tp_go_function_name(const struct tp_go_table *table,
			 const struct tp_go_function *function, char *name,
			 size_t size);

/* `which` is the value of a field. Each step gives the next range, if any. */
void tp_go_series_init(struct tp_go_series *series,
		       const struct tp_go_table *table,
		       const struct tp_go_function *function, uint32_t which);
bool tp_go_series_step(struct tp_go_series *series);

/* These two give 0 for what lies outside the file. */
uint32_t tp_go_u32(const struct tp_go_table *table, uint32_t offset);
/* A link address, which in a position-independent file may be a relocation's. */
uint64_t tp_go_pointer(const struct tp_go_table *table, uint32_t offset);

#endif
