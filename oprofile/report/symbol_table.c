// SPDX-License-Identifier: GPL-2.0-or-later
/* opreport -l, with its details, call graphs and comparisons. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "lib/base/text.h"
#include "oprofile/report/opreport.h"

#define ADDRESS_WIDTH 9
#define COUNT_WIDTH 9
#define RUNNING_COUNT_WIDTH 14
#define PERCENT_WIDTH 9
#define RUNNING_PERCENT_WIDTH 11
#define CHANGE_WIDTH 10
#define LINE_WIDTH 28
#define NAME_WIDTH 25
#define RULE_WIDTH 79

/* For each column: what is a hundred percent, and the sum so far. */
struct scale {
	uint64_t *totals;
	uint64_t *running;
};

struct table {
	struct opreport *report;
	const struct tp_sheet *sheet;
	FILE *file;
	size_t width; /* in columns of counts */
	int address_digits;
	bool show_images;
	bool show_applications;
	int padding; /* spaces to print if another field follows */
	struct scale outer;
	struct scale inner;
	struct op_entries calls;
};

static void field(struct table *table, const char *text, int width)
{
	fprintf(table->file, "%*s", table->padding, "");
	output_text(&table->report->output, text);
	table->padding = TP_MAX(width - (int)strlen(text), 1);
}

static void end_line(struct table *table)
{
	fputc('\n', table->file);
	table->padding = 0;
}

static void count_field(struct table *table, uint64_t count, int width)
{
	char text[NUMBER_SIZE];

	snprintf(text, sizeof(text), "%" PRIu64, count);
	field(table, text, width);
}

static void percent_field(struct table *table, uint64_t count, uint64_t total,
			  int width)
{
	char text[NUMBER_SIZE];

	field(table, op_format_percent(text, percent_of(count, total), false),
	      width);
}

static void address_field(struct table *table, uint64_t address)
{
	char text[NUMBER_SIZE];

	if (!table->report->show_address)
		return;
	snprintf(text, sizeof(text), "%0*" PRIx64, table->address_digits,
		 address);
	field(table, text, ADDRESS_WIDTH);
}

static void line_field(struct table *table, const struct tp_line *line)
{
	char text[PATH_MAX] = "(no location information)";

	if (!table->report->debug_info)
		return;
	if (line->file)
		snprintf(text, sizeof(text), "%s:%" PRIu32,
			 table->report->long_filenames ?
				 line->file :
				 tp_basename(line->file),
			 line->line);
	field(table, text, LINE_WIDTH);
}

static void change_field(struct table *table, const struct op_entry *entry,
			 size_t column)
{
	char number[NUMBER_SIZE];
	const char *text = entry->change == OP_VANISHED ? "---" : "+++";

	if (entry->change == OP_IN_BOTH && entry->old_counts[column])
		text = op_format_percent(
			number, op_entry_change(table->report, entry, column),
			true);
	field(table, text, CHANGE_WIDTH);
}

static void count_fields(struct table *table, const struct op_entry *entry,
			 const struct scale *scale)
{
	bool accumulated = table->report->accumulated;
	bool vanished = entry->change == OP_VANISHED;

	for (size_t i = 0; i < table->width; i++) {
		scale->running[i] += vanished ? 0 : entry->counts[i];
		count_field(table, entry->counts[i], COUNT_WIDTH);
		if (accumulated)
			count_field(table, scale->running[i],
				    RUNNING_COUNT_WIDTH);
		if (vanished)
			field(table, "---", PERCENT_WIDTH);
		else
			percent_field(table, entry->counts[i], scale->totals[i],
				      PERCENT_WIDTH);
		if (accumulated)
			percent_field(table, scale->running[i],
				      scale->totals[i], RUNNING_PERCENT_WIDTH);
		if (entry->change != OP_UNCOMPARED)
			change_field(table, entry, i);
	}
}

static void print_titles(struct table *table)
{
	const struct opreport *report = table->report;

	if (report->show_address)
		field(table, "vma", ADDRESS_WIDTH);
	for (size_t i = 0; i < table->width; i++) {
		field(table, "samples", COUNT_WIDTH);
		if (report->accumulated)
			field(table, "cum. samples", RUNNING_COUNT_WIDTH);
		field(table, "%", PERCENT_WIDTH);
		if (report->accumulated)
			field(table, "cum. %", RUNNING_PERCENT_WIDTH);
		if (report->command.specs.differential)
			field(table, "diff %", CHANGE_WIDTH);
	}
	if (report->debug_info)
		field(table, "linenr info", LINE_WIDTH);
	if (table->show_images)
		field(table, "image name", NAME_WIDTH);
	if (table->show_applications)
		field(table, "app name", NAME_WIDTH);
	field(table, "symbol name", 0);
	end_line(table);
}

static void print_entry(struct table *table, const struct op_entry *entry,
			const struct scale *scale)
{
	struct opreport *report = table->report;
	const struct tp_sheet_row *row = entry->row;

	address_field(table, row->address);
	count_fields(table, entry, scale);
	line_field(table, &entry->line);
	if (table->show_images)
		field(table, op_file_name(report, row->image), NAME_WIDTH);
	if (table->show_applications)
		field(table, op_file_name(report, row->application),
		      NAME_WIDTH);
	field(table, op_symbol_name(&report->command, row), 0);
	if (entry->is_self)
		field(table, "[self]", 0);
	end_line(table);
}

/* Resets the inner scale. add_to_nested() then builds its hundred percent. */
static void start_nested(struct table *table)
{
	for (size_t i = 0; i < table->width; i++) {
		table->inner.running[i] = 0;
		table->inner.totals[i] = table->report->global_percent ?
						 table->outer.totals[i] :
						 0;
	}
}

static void add_to_nested(struct table *table, const uint64_t *counts)
{
	for (size_t i = 0; !table->report->global_percent && i < table->width;
	     i++)
		table->inner.totals[i] += counts[i];
}

static void print_details(struct table *table, const struct tp_sheet_row *row)
{
	start_nested(table);
	add_to_nested(table, row->counts);
	tp_vec_for_each(detail, &row->details) {
		struct op_entry entry = { .counts = detail->counts };

		if (table->report->debug_info && row->binary &&
		    !tp_binary_line(row->binary, detail->address, &entry.line))
			entry.line.file = NULL;
		table->padding = 2;
		address_field(table, detail->address);
		count_fields(table, &entry, &table->inner);
		line_field(table, &entry.line);
		end_line(table);
	}
}

static int print_calls(struct table *table, const struct tp_sheet_row *row,
		       bool callees)
{
	int err = op_list_calls(table->report, row, callees, &table->calls);

	start_nested(table);
	tp_vec_for_each(call, &table->calls.list)
		add_to_nested(table, call->counts);
	tp_vec_for_each(call, &table->calls.list) {
		if (percent_of(call->counts[0], table->inner.totals[0]) <
		    table->report->command.threshold)
			continue;
		table->padding = 2;
		print_entry(table, call, &table->inner);
	}
	return err;
}

static void print_rule(struct table *table)
{
	for (int i = 0; i < RULE_WIDTH; i++)
		fputc('-', table->file);
	end_line(table);
}

static int print_block(struct table *table, const struct op_entry *entry)
{
	int err = print_calls(table, entry->row, false);

	print_entry(table, entry, &table->outer);
	if (!err)
		err = print_calls(table, entry->row, true);
	print_rule(table);
	return err;
}

static bool column_has_several_applications(const struct tp_sheet *sheet,
					    size_t column)
{
	const char *seen = NULL;

	tp_vec_for_each(row, &sheet->rows) {
		if (!row->counts[column])
			continue;
		if (seen && seen != row->application)
			return true;
		seen = row->application;
	}
	return false;
}

static void choose_fields(struct table *table, const struct op_entries *entries)
{
	table->address_digits = 8;
	tp_vec_for_each(entry, &entries->list) {
		const struct tp_sheet_row *row = entry->row;

		table->show_images |= row->image != row->application;
		if (row->address > UINT32_MAX)
			table->address_digits = 16;
		tp_vec_for_each(detail, &row->details)
			if (detail->address > UINT32_MAX)
				table->address_digits = 16;
	}
	for (size_t i = 0; i < table->width; i++) {
		table->outer.totals[i] = table->sheet->columns.items[i].total;
		table->show_applications |=
			column_has_several_applications(table->sheet, i);
	}
}

static int print_table(struct table *table, const struct op_entries *entries)
{
	const struct opreport *report = table->report;
	int err = 0;

	choose_fields(table, entries);
	if (!report->no_header)
		print_titles(table);
	if (report->callgraph)
		print_rule(table);
	tp_vec_for_each(entry, &entries->list) {
		if (report->callgraph) {
			err = print_block(table, entry);
			if (err)
				break;
			continue;
		}
		print_entry(table, entry, &table->outer);
		print_details(table, entry->row);
	}
	return err;
}

int op_print_symbols(struct opreport *report)
{
	const struct tp_sheet *sheet = &report->command.current.sheet;
	size_t width = sheet->columns.count;
	uint64_t *sums = calloc(4 * width, sizeof(*sums));
	struct op_entries entries = { 0 };
	struct table table = {
		.report = report,
		.sheet = sheet,
		.file = report->output.file,
		.width = width,
	};
	int err = sums ? op_list_entries(report, &entries) : -ENOMEM;

	if (!err) {
		table.outer = (struct scale){ sums, sums + width };
		table.inner =
			(struct scale){ sums + 2 * width, sums + 3 * width };
		op_sort_entries(&entries, report->order, report->reverse);
		err = print_table(&table, &entries);
	}
	tp_vec_free(&table.calls.list);
	tp_vec_free(&entries.list);
	free(sums);
	return err;
}
