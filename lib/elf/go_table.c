// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The table has no section of its own once a C linker has made a PIE of it, and
 * from Go 1.26 it does not say where the code starts. The runtime's description
 * of the module gives both in every release, so the search is for that.
 */
#include "lib/elf/go_table.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/macros.h"
#include "lib/elf/private.h"

#define MAGIC_1_16 0xfffffffaU
#define MAGIC_1_18 0xfffffff0U
#define MAGIC_1_20 0xfffffff1U
#define DATA_MARK "\377 Go"
#define HEADER_QUANTUM 6U
#define HEADER_WORDS 8U /* where the fields of a word's size begin */

/* Words of the module's description. */
enum {
	MODULE_TABLE,
	MODULE_NAMES,
	MODULE_NAMES_LENGTH, /* its capacity follows, and is equal */
	MODULE_INDEX_LENGTH = 17, /* likewise */
	MODULE_CODE_END = 21,
	MODULE_TEXT,
};

static uint64_t number_at(struct tp_elf *elf, uint64_t offset, size_t size)
{
	uint64_t value = 0;

	tp_elf_read_uint(elf, offset, size, &value);
	return value;
}

uint32_t tp_go_u32(const struct tp_go_table *table, uint32_t offset)
{
	return (uint32_t)number_at(table->elf, offset, 4);
}

static uint64_t word_at(const struct tp_go_table *table, uint32_t offset)
{
	return number_at(table->elf, offset, table->word_size);
}

/* 0 if the file has no bytes at the address. */
static uint32_t offset_of(const struct tp_go_table *table, uint64_t address)
{
	uint64_t offset = 0;

	tp_elf_address_to_offset(table->elf, address, &offset);
	return (uint32_t)offset;
}

/* Linkers put the relative relocations first, in order of address. */
static uint64_t addend_for(const struct tp_go_table *table, uint32_t offset)
{
	const uint32_t word = table->word_size, size = 3 * word;
	uint64_t address, count;
	uint32_t list, at;

	if (tp_elf_dynamic(table->elf, DT_RELA, &address) ||
	    tp_elf_dynamic(table->elf, DT_RELACOUNT, &count))
		return 0;
	list = offset_of(table, address);
	at = (uint32_t)tp_bisect(
		i, (uint32_t)count,
		offset_of(table, word_at(table, list + (uint32_t)i * size)) <
			offset);
	at = list + at * size;
	if (offset_of(table, word_at(table, at)) != offset)
		return 0;
	return word_at(table, at + 2 * word);
}

uint64_t tp_go_pointer(const struct tp_go_table *table, uint32_t offset)
{
	return word_at(table, offset) ?: addend_for(table, offset);
}

static uint32_t module_length(const struct tp_go_table *table, uint32_t word)
{
	return (uint32_t)word_at(table,
				 table->module + word * table->word_size);
}

static uint64_t module_pointer(const struct tp_go_table *table, uint32_t word)
{
	return tp_go_pointer(table, table->module + word * table->word_size);
}

/* The index has two of these for each function: its start, and its record. */
static uint32_t index_field_size(const struct tp_go_table *table)
{
	return table->layout == TP_GO_1_16 ? table->word_size : 4;
}

/* The index ends with one more start, which is the end of the code. */
static uint64_t start_of(const struct tp_go_table *table, uint32_t index)
{
	uint32_t at = table->functions + 2 * index * index_field_size(table);

	if (table->layout == TP_GO_1_16)
		return tp_go_pointer(table, at);
	return table->text + tp_go_u32(table, at);
}

static bool read_layout(struct tp_go_table *table, uint32_t header)
{
	uint32_t magic = tp_go_u32(table, header);

	table->layout = magic == MAGIC_1_16 ? TP_GO_1_16 :
			magic == MAGIC_1_18 ? TP_GO_1_18 :
					      TP_GO_1_20;
	return table->layout != TP_GO_1_20 || magic == MAGIC_1_20;
}

/* Whether table->module is the description of a module with a sound table. */
static bool read_header(struct tp_go_table *table)
{
	uint32_t *const parts[] = { &table->names, &table->units, &table->files,
				    &table->values, &table->functions };
	uint32_t length = module_length(table, MODULE_INDEX_LENGTH);
	uint32_t header, at;

	/* Lengths first: a pointer may take a search of the relocations. */
	if (!length || length >= module_length(table, MODULE_NAMES_LENGTH) ||
	    length != module_length(table, MODULE_INDEX_LENGTH + 1))
		return false;
	header = offset_of(table, module_pointer(table, MODULE_TABLE));
	if (!read_layout(table, header))
		return false;
	table->quantum =
		(uint8_t)number_at(table->elf, header + HEADER_QUANTUM, 1);
	table->nr_functions = length - 1;
	/* Two counts come first, and from Go 1.18 one more word. */
	at = header + HEADER_WORDS +
	     (table->layout == TP_GO_1_16 ? 2U : 3U) * table->word_size;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++, at += table->word_size)
		*parts[i] = header + (uint32_t)word_at(table, at);
	table->text = module_pointer(table, MODULE_TEXT);
	/* The ends differ if a C linker put stubs amid the code, and moved it. */
	return table->nr_functions < table->elf->header.file_size / 8 &&
	       offset_of(table, module_pointer(table, MODULE_NAMES)) ==
		       table->names &&
	       start_of(table, table->nr_functions) ==
		       module_pointer(table, MODULE_CODE_END);
}

/* Looks for a length that is followed by the same capacity. */
static bool search_data(struct tp_go_table *table, uint32_t at, uint32_t end)
{
	const uint32_t word = table->word_size;
	uint32_t chunk[64], before[2] = { 0 };

	for (at &= ~(word - 1); at < end; at += sizeof(chunk)) {
		uint32_t size = TP_MIN(end - at, (uint32_t)sizeof(chunk));

		if (tp_elf_read(table->elf, at, chunk, size))
			break;
		for (uint32_t i = 0; i < size / 4; i++) {
			/* The same half of the word before this one. */
			uint32_t *previous = &before[i & (word / 8)];
			bool repeats = chunk[i] && chunk[i] == *previous;

			*previous = chunk[i];
			if (!repeats)
				continue;
			table->module = ((at + 4 * i) & ~(word - 1)) -
					(MODULE_NAMES_LENGTH + 1) * word;
			if (read_header(table))
				return true;
		}
	}
	return false;
}

/* llvm-strip garbles the names of sections from Go's linker, but leaves this. */
static bool starts_as_go_data(struct tp_elf *elf, uint64_t offset)
{
	char start[sizeof(DATA_MARK) - 1];

	return !tp_elf_read(elf, offset, start, sizeof(start)) &&
	       !memcmp(start, DATA_MARK, sizeof(start));
}

static bool find_table(struct tp_go_table *table)
{
	struct tp_elf *elf = table->elf;
	const struct tp_elf_segment *constant =
		tp_elf_find_segment(elf, PT_GNU_RELRO);
	struct tp_elf_section section;
	/* Without sections only the search can tell, but C has little data. */
	bool may_be_go = !elf->nr_sections ||
			 !tp_elf_find_section(elf, ".go.buildinfo", &section);
	uint32_t first = 0;

	if (elf->header.file_size > INT32_MAX)
		return false;
	if (constant)
		first = offset_of(table,
				  constant->address + constant->file_size - 1);
	for (size_t i = 0; i < elf->nr_segments; i++) {
		const struct tp_elf_segment *data = &elf->segments[i];

		if (data->type == PT_LOAD && (data->flags & PF_W) &&
		    (may_be_go || starts_as_go_data(elf, data->offset)) &&
		    search_data(table, TP_MAX((uint32_t)data->offset, first),
				(uint32_t)(data->offset + data->file_size)))
			return true;
	}
	return false;
}

const struct tp_go_table *tp_go_table(struct tp_elf *elf)
{
	struct tp_go_table table = {
		.elf = elf,
		.word_size = elf->header.is_64 ? 8 : 4,
	};

	if (!elf->go_table_sought && find_table(&table)) {
		elf->go_table = malloc(sizeof(table));
		if (elf->go_table)
			*elf->go_table = table;
	}
	elf->go_table_sought = true;
	return elf->go_table;
}

bool tp_go_function_by_index(const struct tp_go_table *table, uint32_t index,
			     struct tp_go_function *function)
{
	uint32_t size = index_field_size(table), at;

	if (index >= table->nr_functions)
		return false;
	function->start = start_of(table, index);
	function->end = start_of(table, index + 1);
	at = (uint32_t)number_at(
		table->elf, table->functions + (2 * index + 1) * size, size);
	/* A record begins with the function's start once more. */
	function->fields = table->functions + at + size;
	/* Go 1.20 added the first line. The last field is four single bytes. */
	at = function->fields +
	     4 * (TP_GO_UNIT + (table->layout == TP_GO_1_20 ? 2U : 1U));
	function->flags = (uint8_t)number_at(table->elf, at + 1, 1);
	function->trailer = at + 4;
	return true;
}

bool tp_go_function_at(const struct tp_go_table *table, uint64_t address,
		       struct tp_go_function *function)
{
	size_t next = tp_bisect(i, table->nr_functions,
				start_of(table, (uint32_t)i) <= address);

	return tp_go_function_by_index(table, (uint32_t)next - 1, function) &&
	       address < function->end;
}

uint32_t tp_go_field(const struct tp_go_table *table,
		     const struct tp_go_function *function,
		     enum tp_go_field field)
{
	return tp_go_u32(table, function->fields + 4 * field);
}

void tp_go_function_name(const struct tp_go_table *table,
			 const struct tp_go_function *function, char *name,
			 size_t size)
{
	uint32_t at = table->names + tp_go_field(table, function, TP_GO_NAME);

	if (tp_elf_read_string(table->elf, at, table->units, name, size))
		name[0] = '\0';
}

void tp_go_series_init(struct tp_go_series *series,
		       const struct tp_go_table *table,
		       const struct tp_go_function *function, uint32_t which)
{
	*series = (struct tp_go_series){
		.end = function->start,
		.value = -1,
		.table = table,
		.limit = which ? function->end : 0,
		.next = table->values + which,
	};
}

static uint32_t next_number(struct tp_go_series *series)
{
	uint32_t value = 0, byte = 0x80;

	for (uint32_t shift = 0; shift < 32 && (byte & 0x80); shift += 7) {
		byte = (uint32_t)number_at(series->table->elf, series->next++,
					   1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

bool tp_go_series_step(struct tp_go_series *series)
{
	bool first = !series->start;
	uint32_t change;

	if (series->end >= series->limit)
		return false;
	change = next_number(series);
	if (!change && !first)
		return false;
	/* The change has its sign in the lowest bit. */
	series->value = (int32_t)((uint32_t)series->value +
				  (change & 1 ? ~(change >> 1) : change >> 1));
	series->start = series->end;
	series->end += (uint64_t)next_number(series) * series->table->quantum;
	series->end = TP_MIN(series->end, series->limit);
	return series->end > series->start;
}
