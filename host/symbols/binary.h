/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One build of a program, library, kernel or module, with its debug file. A
 * finder (symbols.h) opens it and owns it, and all strings that come from it.
 *
 * Addresses are link addresses, with no Thumb bit. A module has none, so its
 * sections are laid end to end from zero, code first.
 */
#ifndef TP_SYMBOLS_BINARY_H
#define TP_SYMBOLS_BINARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "host/symbols/file/names.h"

struct tp_binary;

struct tp_binary_info {
	const char *path;
	const char *debug_path; /* NULL while no separate file is in use */
	const char *format; /* libbfd's name for it, such as "elf64-x86-64" */
	/* From binutils 2.N on, libopcodes has its architecture; 0 for any. */
	uint8_t first_binutils;
	bool is_64;
	bool big_endian;
};

void tp_binary_info(const struct tp_binary *binary,
		    struct tp_binary_info *info);

bool tp_binary_offset_to_address(const struct tp_binary *binary,
				 uint64_t offset, uint64_t *address);
bool tp_binary_address_to_offset(const struct tp_binary *binary,
				 uint64_t address, uint64_t *offset);

/* The section of code that holds the address, or NULL. */
const char *tp_binary_section_name(const struct tp_binary *binary,
				   uint64_t address);

/* False when no symbol covers the address. */
bool tp_binary_function(struct tp_binary *binary, uint64_t address,
			struct tp_function *function);
/* Every function, in order of address, under the best of its names. */
size_t tp_binary_nr_functions(struct tp_binary *binary);
void tp_binary_function_at(struct tp_binary *binary, size_t index,
			   struct tp_function *function);
/* The value of any defined symbol, by its raw name. A linear search. */
bool tp_binary_symbol(struct tp_binary *binary, const char *name,
		      uint64_t *address);

/* Whether it has the table of a program that Go has compiled. */
bool tp_binary_is_go(struct tp_binary *binary);

/*
 * The innermost file and line, with no function. It reads only a line table,
 * so it is much cheaper than the whole chain. False when there is none.
 * Folded code has no lines and no chain: they might be another function's.
 */
bool tp_binary_line(struct tp_binary *binary, uint64_t address,
		    struct tp_line *line);
/*
 * The chain of inlined calls, innermost first, as `addr2line -fi` prints it:
 * all entries but the last are inlined functions, and each entry's line lies
 * in its own function. Returns the length, 0 without debug data.
 */
size_t tp_binary_inlines(struct tp_binary *binary, uint64_t address,
			 struct tp_line chain[TP_MAX_INLINES]);

struct tp_instruction {
	uint64_t address;
	const uint8_t *bytes;
	size_t size;
	const char *text; /* lasts for the callback; may hold tabs */
};

/*
 * Visits the instructions that start in [start, end). `thumb` decides on ARM
 * where the symbols don't. A callback's non-zero result ends the visit and is
 * returned. -ENODATA: only a debug file was found, or these addresses hold no
 * code. -ENOTSUP: libopcodes was built without this architecture.
 */
int tp_binary_disassemble(struct tp_binary *binary, uint64_t start,
			  uint64_t end, bool thumb,
			  int (*visit)(void *data,
				       const struct tp_instruction *insn),
			  void *data);

#endif
