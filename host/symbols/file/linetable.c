// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libdw can read line tables, but sorts all of a unit's rows together. The
 * rows of code that --gc-sections dropped start at address zero, and would then
 * mix with those of real code in a small position-independent file. Here each
 * sequence stays whole, which also saves the sort.
 */
#include "host/symbols/file/tables.h"

#include <dwarf.h>
#include <errno.h>
#include <stdio.h>

#include "lib/base/bytes.h"

struct row {
	uint64_t address;
	uint32_t file;
	uint32_t line;
};

struct sequence {
	size_t first_row;
	size_t end_row;
};

struct listed_path {
	const char *name;
	uint64_t folder;
	char *path; /* once it has been asked for */
};

struct listed_paths {
	TP_VEC(struct listed_path) list;
};

struct tp_line_table {
	struct listed_paths folders; /* the first is where the compiler ran */
	struct listed_paths files;
	TP_VEC(struct row) rows;
	TP_VEC(struct sequence) sequences;
	struct tp_ranges ranges; /* of the sequences */
};

struct parser {
	struct tp_line_table *table;
	const struct tp_line_sections *sections;
	struct tp_cursor in;
	bool out_of_memory;
	size_t offset_size;
	uint16_t version;
	uint8_t address_step;
	int8_t line_base;
	uint8_t line_range;
	uint8_t opcode_base;
	const uint8_t *nr_operands;
	struct row state;
	size_t first_row;
};

static void check_memory(struct parser *parser, bool enough)
{
	if (!enough)
		parser->out_of_memory = parser->in.failed = true;
}

static void add_source(struct parser *parser, struct listed_paths *sources,
		       const char *name, uint64_t folder)
{
	check_memory(parser,
		     tp_vec_push(&sources->list,
				 (struct listed_path){ name, folder, NULL }));
}

static const char *get_pooled(struct parser *parser, struct tp_blob pool)
{
	struct tp_cursor strings = tp_cursor_over(pool.data, pool.size, false);

	tp_cursor_seek(&strings, tp_get_uint(&parser->in, parser->offset_size));
	return tp_get_string(&strings);
}

static void get_form(struct parser *parser, uint64_t form, const char **text,
		     uint64_t *number)
{
	struct tp_cursor *in = &parser->in;

	switch (form) {
	case DW_FORM_string:
		*text = tp_get_string(in);
		break;
	case DW_FORM_line_strp:
		*text = get_pooled(parser, parser->sections->line_str);
		break;
	case DW_FORM_strp:
		*text = get_pooled(parser, parser->sections->str);
		break;
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		*text = get_pooled(parser, parser->sections->alt_str);
		break;
	case DW_FORM_udata:
		*number = tp_get_uleb(in);
		break;
	case DW_FORM_data1:
		*number = tp_get_u8(in);
		break;
	case DW_FORM_data2:
		*number = tp_get_u16(in);
		break;
	case DW_FORM_data4:
		*number = tp_get_u32(in);
		break;
	case DW_FORM_data8:
		*number = tp_get_u64(in);
		break;
	case DW_FORM_data16:
		tp_get_bytes(in, 16);
		break;
	case DW_FORM_block:
		tp_get_bytes(in, tp_get_uleb(in));
		break;
	default:
		in->failed = true;
	}
}

/* From DWARF 5, a list says which fields its entries have. */
static void read_described_list(struct parser *parser,
				struct listed_paths *sources)
{
	struct tp_cursor *in = &parser->in;
	uint8_t nr_fields = tp_get_u8(in);
	struct tp_cursor layout = *in;
	uint64_t count;

	for (unsigned int i = 0; i < 2U * nr_fields; i++)
		tp_get_uleb(in);
	count = tp_get_uleb(in);
	while (count-- && nr_fields && tp_cursor_left(in)) {
		struct tp_cursor fields = layout;
		const char *name = "";
		uint64_t folder = 0;

		for (uint8_t i = 0; i < nr_fields; i++) {
			uint64_t meaning = tp_get_uleb(&fields), number = 0;
			const char *text = "";

			get_form(parser, tp_get_uleb(&fields), &text, &number);
			if (meaning == DW_LNCT_path)
				name = text;
			else if (meaning == DW_LNCT_directory_index)
				folder = number;
		}
		add_source(parser, sources, name, folder);
	}
}

/* Before DWARF 5, both lists count from one. */
static void read_plain_lists(struct parser *parser, const char *build_dir)
{
	struct tp_line_table *table = parser->table;
	struct tp_cursor *in = &parser->in;
	const char *name;

	add_source(parser, &table->folders, build_dir ? build_dir : "", 0);
	while (*(name = tp_get_string(in)))
		add_source(parser, &table->folders, name, 0);
	add_source(parser, &table->files, "", 0);
	while (*(name = tp_get_string(in))) {
		add_source(parser, &table->files, name, tp_get_uleb(in));
		tp_get_uleb(in); /* time */
		tp_get_uleb(in); /* size */
	}
}

static void read_header(struct parser *parser, const char *build_dir)
{
	struct tp_cursor *in = &parser->in;
	uint64_t size = tp_get_u32(in), program;

	parser->offset_size = size == UINT32_MAX ? 8 : 4;
	if (size == UINT32_MAX)
		size = tp_get_u64(in);
	*in = tp_get_cursor(in, size);
	parser->version = tp_get_u16(in);
	if (parser->version >= 5)
		tp_get_bytes(in, 2); /* sizes of an address and a selector */
	program = tp_get_uint(in, parser->offset_size);
	program += in->position;
	parser->address_step = tp_get_u8(in);
	if (parser->version >= 4)
		tp_get_u8(in); /* operations in an instruction */
	tp_get_u8(in); /* whether a row starts as a statement */
	parser->line_base = (int8_t)tp_get_u8(in);
	parser->line_range = tp_get_u8(in);
	parser->opcode_base = tp_get_u8(in);
	if (parser->version < 2 || parser->version > 5 || !parser->line_range ||
	    !parser->opcode_base) {
		in->failed = true;
		return;
	}
	parser->nr_operands = tp_get_bytes(in, parser->opcode_base - 1U);
	if (parser->version >= 5) {
		read_described_list(parser, &parser->table->folders);
		read_described_list(parser, &parser->table->files);
	} else {
		read_plain_lists(parser, build_dir);
	}
	tp_cursor_seek(in, program);
}

/* Of the rows at one address, only the last describes any code. */
static void emit_row(struct parser *parser)
{
	struct tp_line_table *table = parser->table;
	size_t count = table->rows.count;

	if (count > parser->first_row &&
	    table->rows.items[count - 1].address == parser->state.address)
		table->rows.count--;
	check_memory(parser, tp_vec_push(&table->rows, parser->state));
}

static void start_sequence(struct parser *parser)
{
	parser->state = (struct row){ .file = 1, .line = 1 };
	parser->first_row = parser->table->rows.count;
}

static void end_sequence(struct parser *parser)
{
	struct tp_line_table *table = parser->table;
	struct sequence sequence = { parser->first_row, table->rows.count };
	uint64_t start;

	if (sequence.first_row == sequence.end_row)
		return;
	start = table->rows.items[sequence.first_row].address;
	if (!tp_file_code_section(parser->sections->file, start)) {
		table->rows.count = sequence.first_row;
		return;
	}
	check_memory(parser,
		     tp_ranges_add(&table->ranges, start, parser->state.address,
				   table->sequences.count) &&
			     tp_vec_push(&table->sequences, sequence));
}

static void run_extended(struct parser *parser)
{
	uint64_t size = tp_get_uleb(&parser->in);
	struct tp_cursor operands = tp_get_cursor(&parser->in, size);
	uint8_t opcode = tp_get_u8(&operands);

	size = tp_cursor_left(&operands);
	if (opcode == DW_LNE_end_sequence) {
		end_sequence(parser);
		start_sequence(parser);
	} else if (opcode == DW_LNE_set_address && (size == 4 || size == 8)) {
		parser->state.address = tp_get_uint(&operands, (size_t)size);
	}
}

static void advance(struct parser *parser, uint64_t steps)
{
	parser->state.address += steps * parser->address_step;
}

static void run_standard(struct parser *parser, uint8_t opcode)
{
	struct tp_cursor *in = &parser->in;

	switch (opcode) {
	case DW_LNS_copy:
		emit_row(parser);
		break;
	case DW_LNS_advance_pc:
		advance(parser, tp_get_uleb(in));
		break;
	case DW_LNS_advance_line:
		parser->state.line += (uint32_t)tp_get_sleb(in);
		break;
	case DW_LNS_set_file:
		parser->state.file = (uint32_t)tp_get_uleb(in);
		break;
	case DW_LNS_const_add_pc:
		advance(parser,
			(255U - parser->opcode_base) / parser->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		parser->state.address += tp_get_u16(in);
		break;
	default:
		for (uint8_t i = 0; i < parser->nr_operands[opcode - 1]; i++)
			tp_get_uleb(in);
	}
}

static void run_program(struct parser *parser)
{
	start_sequence(parser);
	while (tp_cursor_left(&parser->in)) {
		uint8_t opcode = tp_get_u8(&parser->in);
		int special = opcode - parser->opcode_base;

		if (special >= 0) {
			advance(parser,
				(uint64_t)(special / parser->line_range));
			parser->state.line +=
				(uint32_t)(parser->line_base +
					   special % parser->line_range);
			emit_row(parser);
		} else if (opcode) {
			run_standard(parser, opcode);
		} else {
			run_extended(parser);
		}
	}
}

int tp_line_table_read(const struct tp_line_sections *sections, uint64_t offset,
		       const char *build_dir, struct tp_line_table **table)
{
	struct parser parser = {
		.table = calloc(1, sizeof(*parser.table)),
		.sections = sections,
		.in = tp_cursor_over(sections->line.data, sections->line.size,
				     sections->file->big_endian),
	};

	if (!parser.table)
		return -ENOMEM;
	tp_cursor_seek(&parser.in, offset);
	read_header(&parser, build_dir);
	if (!parser.in.failed)
		run_program(&parser);
	if (parser.in.failed) {
		tp_line_table_free(parser.table);
		return parser.out_of_memory ? -ENOMEM : -EBADMSG;
	}
	tp_ranges_sort(&parser.table->ranges);
	*table = parser.table;
	return 0;
}

void tp_line_table_free(struct tp_line_table *table)
{
	if (!table)
		return;
	tp_vec_for_each(file, &table->files.list)
		free(file->path);
	tp_vec_free(&table->files.list);
	tp_vec_free(&table->folders.list);
	tp_vec_free(&table->rows);
	tp_vec_free(&table->sequences);
	tp_vec_free(&table->ranges.list);
	free(table);
}

static const char *folder_name(const struct tp_line_table *table,
			       uint64_t index)
{
	return index < table->folders.list.count ?
		       table->folders.list.items[index].name :
		       "";
}

const char *tp_line_table_path(struct tp_line_table *table, uint64_t index)
{
	const char *top = "", *folder = "";
	struct listed_path *file;

	if (index >= table->files.list.count)
		return NULL;
	file = &table->files.list.items[index];
	if (file->path || !file->name[0])
		return file->path;
	if (file->name[0] != '/') {
		folder = folder_name(table, file->folder);
		if (file->folder && folder[0] != '/')
			top = folder_name(table, 0);
	}
	if (asprintf(&file->path, "%s%s%s%s%s", top, top[0] ? "/" : "", folder,
		     folder[0] ? "/" : "", file->name) < 0)
		file->path = NULL;
	return file->path;
}

bool tp_line_table_find(struct tp_line_table *table, uint64_t address,
			struct tp_line *line)
{
	const struct tp_address_range *range =
		tp_ranges_find(&table->ranges, address);
	size_t row, end;

	if (!range)
		return false;
	row = table->sequences.items[range->value].first_row;
	end = table->sequences.items[range->value].end_row;
	if (end > row)
		row += tp_bisect(i, end - row - 1,
				 table->rows.items[row + 1 + i].address <=
					 address);
	line->file = tp_line_table_path(table, table->rows.items[row].file);
	line->line = table->rows.items[row].line;
	return line->file != NULL;
}
