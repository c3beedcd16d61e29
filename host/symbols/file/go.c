// SPDX-License-Identifier: GPL-2.0-or-later
/* Names, lines and inlined calls, on top of lib/elf's reader of Go's table. */
#include "host/symbols/file/tables.h"

#include "lib/base/bytes.h"
#include "lib/elf/go_table.h"

/* Places in the two lists of a function's trailer. */
#define SERIES_OF_INLINED_CALLS 2U
#define DATA_OF_INLINED_CALLS 3U

#define NO_DATA UINT32_MAX
#define MAX_INLINE_DEPTH 1024U

/* Words of the module's description. */
enum {
	MODULE_DATA_1_18 = 38,
	MODULE_TYPES_1_20 = 37,
	MODULE_CONSTANTS_1_20 = 39,
	MODULE_DATA_1_20,
	MODULE_DATA_1_27 = 43,
};

/* An entry in a function's list of inlined calls, and its fields' offsets. */
struct call_layout {
	uint32_t size;
	uint32_t name;
	uint32_t site; /* an instruction that has the line of the call */
};

struct tp_go_info {
	const struct tp_file *file;
	struct tp_elf *elf;
	const struct tp_go_table *table;
	uint64_t data; /* from Go 1.18, where functions' further data starts */
	struct call_layout call;
};

static uint64_t module_word(const struct tp_go_table *table, uint32_t word)
{
	return tp_go_pointer(table, table->module + word * table->word_size);
}

/*
 * Go 1.27 added three words, and kept the table's magic. The word that gave the
 * start of the constants, which precede the types, now gives the types' end.
 */
static uint64_t find_data(const struct tp_go_table *table)
{
	if (table->layout != TP_GO_1_20)
		return module_word(table, MODULE_DATA_1_18);
	if (module_word(table, MODULE_CONSTANTS_1_20) >
	    module_word(table, MODULE_TYPES_1_20))
		return module_word(table, MODULE_DATA_1_27);
	return module_word(table, MODULE_DATA_1_20);
}

struct tp_go_info *tp_go_info_open(const struct tp_file *file)
{
	static const struct call_layout old_call = { 20, 12, 16 };
	static const struct call_layout new_call = { 16, 4, 8 };
	struct tp_go_info *info = calloc(1, sizeof(*info));

	if (info &&
	    !tp_elf_open_memory(file->bytes.data, file->bytes.size, &info->elf))
		info->table = tp_go_table(info->elf);
	if (!info || !info->table) {
		tp_go_info_close(info);
		return NULL;
	}
	info->file = file;
	info->data = find_data(info->table);
	info->call = info->table->layout == TP_GO_1_20 ? new_call : old_call;
	return info;
}

void tp_go_info_close(struct tp_go_info *info)
{
	if (info)
		tp_elf_close(info->elf);
	free(info);
}

/* NULL unless a whole string starts there, in the pool from `start` to `end`. */
static const char *pooled_string(const struct tp_go_info *info, uint32_t start,
				 uint32_t end, uint32_t offset)
{
	struct tp_blob bytes = info->file->bytes;
	struct tp_cursor in =
		tp_cursor_over(bytes.data, TP_MIN(end, bytes.size), false);
	const char *text;

	tp_cursor_seek(&in, (uint64_t)start + offset);
	text = tp_get_string(&in);
	return text[0] && (!offset || !text[-1]) ? text : NULL;
}

static const char *name_at(const struct tp_go_info *info, uint32_t offset)
{
	return pooled_string(info, info->table->names, info->table->units,
			     offset);
}

static const char *name_of(const struct tp_go_info *info,
			   const struct tp_go_function *function)
{
	return name_at(info, tp_go_field(info->table, function, TP_GO_NAME));
}

/* Where the code ends and the padding begins. Its start, if that is not known. */
static uint64_t code_end(const struct tp_go_table *table,
			 const struct tp_go_function *function)
{
	struct tp_go_series series;

	tp_go_series_init(&series, table, function,
			  tp_go_field(table, function, TP_GO_FRAME_SIZES));
	while (tp_go_series_step(&series))
		continue;
	return series.end;
}

int tp_symtab_add_go(struct tp_symtab *table, const struct tp_go_info *info)
{
	struct tp_go_function function;
	int err = 0;

	for (uint32_t i = 0;
	     !err && tp_go_function_by_index(info->table, i, &function); i++) {
		struct tp_symtab_entry entry = {
			.start = function.start,
			.end = code_end(info->table, &function),
			.raw_name = name_of(info, &function),
			.type = STT_FUNC,
			.binding = STB_LOCAL,
		};

		/* Go's own linker also lists C functions, with only a name. */
		entry.from_go = entry.end > entry.start;
		if (!entry.from_go)
			entry.end = function.end;
		if (entry.raw_name)
			err = tp_symtab_add_entry(table, entry);
	}
	tp_symtab_index(table);
	return err;
}

/* Negative where the series has no value. */
static int32_t value_at(const struct tp_go_table *table,
			const struct tp_go_function *function, uint32_t which,
			uint64_t address)
{
	struct tp_go_series series;

	tp_go_series_init(&series, table, function, which);
	while (tp_go_series_step(&series))
		if (address < series.end)
			return series.value;
	return -1;
}

static bool find_line(const struct tp_go_info *info,
		      const struct tp_go_function *function, uint64_t address,
		      struct tp_line *line)
{
	const struct tp_go_table *table = info->table;
	int32_t file =
		value_at(table, function,
			 tp_go_field(table, function, TP_GO_FILES), address);
	int32_t number =
		value_at(table, function,
			 tp_go_field(table, function, TP_GO_LINES), address);
	uint32_t index =
		tp_go_field(table, function, TP_GO_UNIT) + (uint32_t)file;

	*line = (struct tp_line){ 0 };
	if (file < 0 || number < 0)
		return false;
	line->file = pooled_string(info, table->files, table->values,
				   tp_go_u32(table, table->units + 4 * index));
	if (line->file)
		line->line = (uint32_t)number;
	return line->file != NULL;
}

bool tp_go_info_line(const struct tp_go_info *info, uint64_t address,
		     struct tp_line *line)
{
	struct tp_go_function function;

	return tp_go_function_at(info->table, address, &function) &&
	       find_line(info, &function, address, line);
}

/* The file offset of the function's list of inlined calls, or 0. */
static uint32_t find_calls(const struct tp_go_info *info,
			   const struct tp_go_function *function)
{
	const struct tp_go_table *table = info->table;
	uint32_t list = function->trailer +
			4 * tp_go_field(table, function, TP_GO_NR_SERIES);
	uint32_t word = table->word_size, relative;
	uint64_t nr_data = 0, address, offset = 0;

	tp_elf_read_uint(info->elf, function->trailer - 1, 1, &nr_data);
	if (nr_data <= DATA_OF_INLINED_CALLS)
		return 0;
	if (table->layout == TP_GO_1_16) {
		list = DIV_ROUND_UP(list, word) * word;
		address = tp_go_pointer(table,
					list + DATA_OF_INLINED_CALLS * word);
	} else {
		relative = tp_go_u32(table, list + DATA_OF_INLINED_CALLS * 4);
		address = relative == NO_DATA ? 0 : info->data + relative;
	}
	if (address)
		tp_elf_address_to_offset(info->elf, address, &offset);
	return (uint32_t)offset;
}

/* The index of the innermost inlined call at the address. Negative: none. */
static int32_t call_at(const struct tp_go_table *table,
		       const struct tp_go_function *function, uint64_t address)
{
	uint32_t place = function->trailer + 4 * SERIES_OF_INLINED_CALLS;

	if (tp_go_field(table, function, TP_GO_NR_SERIES) <=
	    SERIES_OF_INLINED_CALLS)
		return -1;
	return value_at(table, function, tp_go_u32(table, place), address);
}

/* Returns the index of the outermost entry, whose function it leaves unset. */
static size_t follow_calls(const struct tp_go_info *info,
			   const struct tp_go_function *function,
			   uint64_t address,
			   struct tp_line chain[TP_MAX_INLINES])
{
	const struct tp_go_table *table = info->table;
	uint32_t calls = find_calls(info, function);
	const struct tp_line innermost = chain[0];
	size_t last = 0;

	for (uint32_t depth = 0; calls && depth < MAX_INLINE_DEPTH; depth++) {
		int32_t index = call_at(table, function, address);
		uint32_t call = calls + (uint32_t)index * info->call.size;
		const char *name;

		if (index < 0)
			return last;
		name = name_at(info, tp_go_u32(table, call + info->call.name));
		chain[last].function = chain[last].raw_function = name;
		address = function->start +
			  tp_go_u32(table, call + info->call.site);
		/* A chain that is too long loses its middle. */
		if (last + 1 < TP_MAX_INLINES)
			last++;
		if (!name || !find_line(info, function, address, &chain[last]))
			break;
	}
	/* A list that makes no sense gives no inlined calls at all. */
	chain[0] = innermost;
	return 0;
}

size_t tp_go_info_inlines(const struct tp_go_info *info, uint64_t address,
			  struct tp_line chain[TP_MAX_INLINES])
{
	struct tp_go_function function;
	size_t last;

	if (!tp_go_function_at(info->table, address, &function) ||
	    !find_line(info, &function, address, &chain[0]))
		return 0;
	last = follow_calls(info, &function, address, chain);
	chain[last].function = chain[last].raw_function =
		name_of(info, &function);
	return last + 1;
}
