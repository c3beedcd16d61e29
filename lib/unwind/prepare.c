// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a file of rules from the frame tables of an unstripped file. */
#include <errno.h>
#include <zlib.h>
#include <zstd.h>

#include "lib/base/bytes.h"
#include "lib/base/vec.h"
#include "lib/unwind/cfi.h"
#include "lib/unwind/prepared.h"
#include "lib/unwind/step.h"

#define MAX_TABLE_SIZE (1U << 30)
#define MAX_RANGES (1U << 24)
#define COMPRESSED_BY_ZSTD 2

struct rows {
	TP_VEC(struct tickprof_rule_range) ranges;
	int err;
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

static int put_ranges(struct rows *rows, struct tp_buffer *file)
{
	uint32_t floor = 0;
	int count = 0;

	tp_vec_sort(&rows->ranges, compare_ranges);
	tp_prepared_put_header(file);
	tp_vec_for_each(range, &rows->ranges) {
		if (range->start < floor)
			continue;
		tp_prepared_put_range(file, range);
		floor = range->end;
		count++;
	}
	return file->failed ? -ENOMEM : count;
}

int tp_prepare(struct tp_elf *elf, struct tp_buffer *file)
{
	struct tp_elf_section section;
	struct tp_cfi_table table;
	struct rows rows = { 0 };
	int result;

	if (tp_elf_find_section(elf, ".debug_frame", &section))
		return -ENODATA;
	if (tp_cfi_debug_frame(elf, &table))
		add_table(&rows, &table);
	else
		add_compressed_table(&rows, elf, &section);
	result = rows.err ? rows.err : put_ranges(&rows, file);
	tp_vec_free(&rows.ranges);
	return result ? result : -EBADMSG;
}
