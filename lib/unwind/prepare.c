// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a file of rules from the frame tables and the machine code of a build. */
#include <errno.h>
#include <zlib.h>
#include <zstd.h>

#include "lib/base/bytes.h"
#include "lib/base/vec.h"
#include "lib/elf/go_table.h"
#include "lib/unwind/analysis/function.h"
#include "lib/unwind/prepared.h"
#include "lib/unwind/tables/tables.h"
#include "portable/step/step.h"

#define MAX_TABLE_SIZE (1U << 30)
#define MAX_RANGES (1U << 24)
#define COMPRESSED_BY_ZSTD 2

struct rows {
	TP_VEC(struct tickprof_rule_range) ranges;
	int err;
};

/* What the copies of a build give, the most trusted first. */
struct sources {
	struct rows
		indexed; /* a board finds these quickly in the file itself */
	struct rows go; /* and these too, whatever has been prepared */
	struct rows tabled;
	struct rows analysed;
};

static void add_row(uint64_t start, uint64_t end,
		    const struct tickprof_rule *rule, void *context)
{
	struct tickprof_rule_range range = {
		.start = (uint32_t)start,
		.end = (uint32_t)end,
		.rule = *rule,
	};
	struct rows *rows = context;

	if (rule->kind == TICKPROF_RULE_NONE || range.start >= range.end ||
	    !tp_step_rule_is_valid(rule))
		return;
	if (rows->ranges.count == MAX_RANGES)
		rows->err = -EFBIG;
	else if (!tp_vec_push(&rows->ranges, range))
		rows->err = -ENOMEM;
}

static void add_table(struct rows *rows, const struct tp_cfi_table *table)
{
	struct tp_stream rest = table->all;
	uint32_t budget = MAX_RANGES;
	struct tp_fde fde = { 0 };

	while (!rows->err && tp_cfi_next(table, &rest, &budget, &fde))
		tp_cfi_run(&fde, add_row, rows);
}

static int inflate_section(const struct tp_elf_header *header,
			   const struct tp_buffer *packed,
			   struct tp_buffer *plain)
{
	struct tp_cursor cursor =
		tp_cursor_over(packed->data, packed->size, header->big_endian);
	size_t word = header->is_64 ? 8 : 4, packed_size;
	uint32_t method = tp_get_u32(&cursor);
	const uint8_t *bytes;
	uint64_t size;
	uLongf got;

	tp_get_bytes(&cursor, word - 4);
	size = tp_get_uint(&cursor, word);
	tp_get_bytes(&cursor, word);
	packed_size = tp_cursor_left(&cursor);
	bytes = tp_get_bytes(&cursor, packed_size);
	if (cursor.failed || !size || size > MAX_TABLE_SIZE)
		return -EBADMSG;
	if (!tp_buffer_reserve(plain, (size_t)size))
		return -ENOMEM;
	got = plain->size = (size_t)size;
	if (method == COMPRESSED_BY_ZSTD)
		got = ZSTD_decompress(plain->data, got, bytes, packed_size);
	else if (method != ELFCOMPRESS_ZLIB ||
		 uncompress(plain->data, &got, bytes, packed_size) != Z_OK)
		return -EBADMSG;
	return got == size ? 0 : -EBADMSG;
}

static void add_compressed_table(struct rows *rows, struct tp_elf *elf,
				 const struct tp_elf_section *section)
{
	struct tp_buffer packed = { 0 }, plain = { 0 };
	struct tp_cfi_table table = { .all.elf = elf, .is_debug = true };
	int err = -ENOMEM;

	if (tp_buffer_reserve(&packed, (size_t)section->size + 1)) {
		packed.size = (size_t)section->size;
		err = tp_elf_read(elf, section->offset, packed.data,
				  packed.size);
	}
	if (!err)
		err = inflate_section(tp_elf_header(elf), &packed, &plain);
	table.all.memory = plain.data;
	table.all.end = plain.size;
	if (err)
		rows->err = err;
	else
		add_table(rows, &table);
	tp_buffer_free(&packed);
	tp_buffer_free(&plain);
}

static int compare_ranges(const void *left, const void *right)
{
	const struct tickprof_rule_range *a = left, *b = right;

	return a->start != b->start ? TP_COMPARE(a->start, b->start) :
				      TP_COMPARE(a->end, b->end);
}

static void add_debug_frame(struct rows *rows, struct tp_elf *elf)
{
	size_t before = rows->ranges.count;
	struct tp_elf_section section;
	struct tp_cfi_table table;

	if (tp_elf_find_section(elf, ".debug_frame", &section))
		return;
	if (tp_cfi_debug_frame(elf, &table))
		add_table(rows, &table);
	else
		add_compressed_table(rows, elf, &section);
	if (!rows->err && rows->ranges.count == before)
		rows->err = -EBADMSG;
}

static void add_analysed(const struct tickprof_rule_range *range, void *context)
{
	add_row(range->start, range->end, &range->rule, context);
}

/* A debug file has the headers of its code, but not the bytes. */
static bool has_code(struct tp_elf *elf)
{
	struct tp_elf_section section;

	return !tp_elf_find_section(elf, ".text", &section) ||
	       tp_elf_find_section(elf, ".shstrtab", &section);
}

/* Only the extent matters, since the board makes these rules itself. */
static void add_go(struct rows *rows, struct tp_elf *elf)
{
	const struct tp_go_table *table = tp_go_table(elf);
	struct tp_go_function function;

	for (uint32_t i = 0; table && !rows->err &&
			     tp_go_function_by_index(table, i, &function);
	     i++)
		if (tp_go_field(table, &function, TP_GO_FRAME_SIZES))
			add_row(function.start, function.end,
				&tp_rule_frameless, rows);
}

static void add_code(struct sources *sources, struct tp_elf *elf)
{
	struct rows *rows = &sources->analysed;
	struct tp_function_index *index = NULL;
	struct tp_cfi_table table;

	add_go(&sources->go, elf);
	if (tp_cfi_eh_frame(elf, &table))
		add_table(tp_cfi_has_index(elf) ? &sources->indexed :
						  &sources->tabled,
			  &table);
	if (tp_function_index_new(elf, &index) ||
	    tp_function_for_each_rule(index, add_analysed, rows))
		rows->err = -ENOMEM;
	tp_function_index_free(index);
}

/* Sorts the ranges, and drops each that overlaps an earlier one. */
static void settle(struct rows *rows)
{
	uint32_t floor = 0;
	size_t kept = 0;

	tp_vec_sort(&rows->ranges, compare_ranges);
	tp_vec_for_each(range, &rows->ranges) {
		if (range->start < floor)
			continue;
		floor = range->end;
		rows->ranges.items[kept++] = *range;
	}
	rows->ranges.count = kept;
}

/* Takes out of the rows all that the settled others cover. */
static void subtract(struct rows *rows, const struct rows *others)
{
	struct rows rest = { .err = rows->err };

	tp_vec_for_each(range, &rows->ranges) {
		size_t next = tp_vec_bisect(other, &others->ranges,
					    other->end <= range->start);
		uint32_t at = range->start;

		for (; next < others->ranges.count &&
		       others->ranges.items[next].start < range->end;
		     next++) {
			add_row(at, others->ranges.items[next].start,
				&range->rule, &rest);
			at = others->ranges.items[next].end;
		}
		add_row(at, range->end, &range->rule, &rest);
	}
	tp_vec_free(&rows->ranges);
	*rows = rest;
}

static uint64_t size_of(const struct rows *rows)
{
	uint64_t size = 0;

	tp_vec_for_each(range, &rows->ranges)
		size += range->end - range->start;
	return size;
}

/* Leaves in `tabled` all that is to be written, and in `indexed` the rest. */
static void merge(struct sources *sources)
{
	settle(&sources->go);
	tp_vec_for_each(range, &sources->go.ranges)
		add_analysed(range, &sources->indexed);
	settle(&sources->indexed);
	settle(&sources->tabled);
	subtract(&sources->tabled, &sources->go);
	settle(&sources->analysed);
	subtract(&sources->analysed, &sources->indexed);
	subtract(&sources->analysed, &sources->tabled);
	subtract(&sources->indexed, &sources->tabled);
	tp_vec_for_each(range, &sources->analysed.ranges)
		add_analysed(range, &sources->tabled);
	settle(&sources->tabled);
}

static int write_rules(const struct sources *sources, struct tp_buffer *file)
{
	if (sources->tabled.err)
		return sources->tabled.err;
	if (sources->indexed.err)
		return sources->indexed.err;
	if (sources->go.err)
		return sources->go.err;
	if (sources->analysed.err)
		return sources->analysed.err;
	tp_prepared_put_header(file);
	tp_vec_for_each(range, &sources->tabled.ranges)
		tp_prepared_put_range(file, range);
	return file->failed ? -ENOMEM : 0;
}

int tp_prepare(struct tp_elf *const *copies, size_t nr_copies,
	       struct tp_buffer *file, struct tp_coverage *coverage)
{
	struct sources sources = { 0 };
	struct tp_elf *with_code = NULL;
	int err;

	for (size_t i = 0; i < nr_copies; i++) {
		add_debug_frame(&sources.tabled, copies[i]);
		if (!with_code && has_code(copies[i]))
			with_code = copies[i];
	}
	if (with_code)
		add_code(&sources, with_code);
	merge(&sources);
	coverage->code_size = tp_elf_code_size(copies[0]);
	coverage->covered =
		TP_MIN(size_of(&sources.indexed) + size_of(&sources.tabled),
		       coverage->code_size);
	coverage->nr_ranges = sources.tabled.ranges.count;
	err = write_rules(&sources, file);
	tp_vec_free(&sources.indexed.ranges);
	tp_vec_free(&sources.go.ranges);
	tp_vec_free(&sources.tabled.ranges);
	tp_vec_free(&sources.analysed.ranges);
	return err;
}
