/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * With -gsplit-dwarf a binary keeps only a skeleton of each unit, and its line
 * table. The unit's entries lie in a .dwo file, or with the others in a .dwp.
 * Private to host/symbols/file.
 */
#ifndef TP_SYMBOLS_FILE_SPLIT_H
#define TP_SYMBOLS_FILE_SPLIT_H

#include <elfutils/libdw.h>

#include "host/symbols/file/tables.h"

/* What a split unit takes from its skeleton. */
struct tp_skeleton {
	uint64_t id;
	uint64_t base; /* the address from which its ranges count */
	struct tp_blob addresses; /* its part of .debug_addr */
	struct tp_blob ranges; /* before DWARF 5, its part of .debug_ranges */
};

struct tp_split_unit {
	struct tp_skeleton skeleton;
	Dwarf_Die top;
	struct tp_blob entries;
	struct tp_blob strings;
	struct tp_blob range_lists;
	bool big_endian;
	uint16_t version;
	uint8_t address_size;
	uint8_t offset_size;
	struct tp_buffer image;
	Elf *elf;
	Dwarf *dwarf;
};

/* Borrows `file`. The caller closes the result. NULL: it lacks that unit. */
struct tp_split_unit *tp_split_unit_open(struct tp_file *file,
					 const struct tp_skeleton *skeleton);
void tp_split_unit_close(struct tp_split_unit *unit); /* NULL is harmless */

/* Visits the addresses of one of its entries, until `visit` gives false. */
void tp_split_for_each_range(const struct tp_split_unit *unit, Dwarf_Die *die,
			     bool (*visit)(void *data, uint64_t start,
					   uint64_t end),
			     void *data);

#endif
