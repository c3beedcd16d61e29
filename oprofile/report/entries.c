// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses, pairs and orders the rows of a symbol report. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "lib/base/text.h"
#include "oprofile/report/opreport.h"

struct ordering {
	const enum sort_key *keys;
	bool reverse;
};

const char *op_file_name(const struct opreport *report, const char *path)
{
	return report->long_filenames || path[0] != '/' ? path :
							  tp_basename(path);
}

int op_add_entry(const struct opreport *report, struct op_entries *entries,
		 const struct tp_sheet_row *row, const uint64_t *counts)
{
	struct op_entry entry = { .row = row, .counts = counts };

	if (row->binary && (report->debug_info || report->sort.count) &&
	    !tp_binary_line(row->binary, row->address, &entry.line))
		entry.line = (struct tp_line){ 0 };
	return tp_vec_push(&entries->list, entry) ? 0 : -ENOMEM;
}

double op_entry_change(const struct opreport *report,
		       const struct op_entry *entry, size_t column)
{
	const struct op_command *command = &report->command;
	double now =
		percent_of(entry->counts[column],
			   command->current.sheet.columns.items[column].total);
	double then =
		percent_of(entry->old_counts[column],
			   command->old.sheet.columns.items[column].total);

	return then > 0 ? 100 * (now - then) / then : 0;
}

static int number_row(struct tp_intern *names, const struct tp_sheet_row *row,
		      uint32_t *id)
{
	struct tp_buffer key = { 0 };
	int added;

	tp_put_format(&key, "%s%c%s%c%s", row->application, 0, row->image, 0,
		      row->raw_name);
	added = key.failed ? -ENOMEM :
			     tp_intern_add(names, key.data, key.size, id);
	tp_buffer_free(&key);
	return added;
}

static int pair_with_old(const struct opreport *report,
			 struct op_entries *entries)
{
	TP_VEC(size_t) entry_of = { 0 };
	struct tp_intern names = { 0 };
	uint32_t id;
	int err = 0;

	for (size_t i = 0; err >= 0 && i < entries->list.count; i++) {
		entries->list.items[i].change = OP_APPEARED;
		err = number_row(&names, entries->list.items[i].row, &id);
		if (err > 0 && !tp_vec_push(&entry_of, i))
			err = -ENOMEM;
	}
	tp_vec_for_each(row, &report->command.old.sheet.rows) {
		struct op_entry *entry = NULL;

		if (err >= 0)
			err = number_row(&names, row, &id);
		if (err < 0)
			break;
		if (id < entry_of.count)
			entry = &entries->list.items[entry_of.items[id]];
		if (entry && entry->change == OP_APPEARED) {
			entry->change = OP_IN_BOTH;
			entry->old_counts = row->counts;
			continue;
		}
		err = op_add_entry(report, entries, row, row->counts);
		if (!err)
			entries->list.items[entries->list.count - 1].change =
				OP_VANISHED;
	}
	tp_vec_free(&entry_of);
	tp_intern_free(&names);
	return TP_MIN(err, 0);
}

static bool passes_threshold(const struct opreport *report,
			     const struct op_entry *entry)
{
	const struct op_command *command = &report->command;

	if (entry->change == OP_IN_BOTH)
		return fabs(op_entry_change(report, entry, 0)) >=
		       command->threshold;
	return entry->change != OP_UNCOMPARED ||
	       percent_of(entry->counts[0],
			  command->current.sheet.columns.items[0].total) >=
		       command->threshold;
}

static bool is_empty(const struct tp_sheet *sheet,
		     const struct tp_sheet_row *row)
{
	for (size_t i = 0; i < sheet->columns.count; i++)
		if (row->counts[i])
			return false;
	return !row->callers.count && !row->callees.count;
}

int op_list_entries(const struct opreport *report, struct op_entries *entries)
{
	const struct tp_sheet *sheet = &report->command.current.sheet;
	size_t nr_kept = 0;
	int err = 0;

	tp_vec_for_each(row, &sheet->rows)
		if (!err && !is_empty(sheet, row))
			err = op_add_entry(report, entries, row, row->counts);
	if (!err && report->command.specs.differential)
		err = pair_with_old(report, entries);
	tp_vec_for_each(entry, &entries->list)
		if (passes_threshold(report, entry))
			entries->list.items[nr_kept++] = *entry;
	entries->list.count = nr_kept;
	return err;
}

static int compare_lines(const struct tp_line *a, const struct tp_line *b)
{
	int order = strcmp(a->file ? a->file : "", b->file ? b->file : "");

	return order ? order : TP_COMPARE(a->line, b->line);
}

static int compare_by(enum sort_key key, const struct op_entry *a,
		      const struct op_entry *b)
{
	switch (key) {
	case SORT_SAMPLE:
		return TP_COMPARE(b->counts[0], a->counts[0]);
	case SORT_IMAGE:
		return strcmp(a->row->image, b->row->image);
	case SORT_APPLICATION:
		return strcmp(a->row->application, b->row->application);
	case SORT_SYMBOL:
		return strcmp(a->row->name, b->row->name);
	case SORT_DEBUG:
		return compare_lines(&a->line, &b->line);
	default:
		return TP_COMPARE(a->row->address, b->row->address);
	}
}

static int compare_entries(const void *a, const void *b, void *data)
{
	const struct ordering *ordering = data;

	for (size_t i = 0; i < NR_SORT_KEYS; i++) {
		int order = compare_by(ordering->keys[i], a, b);

		if (order)
			return ordering->reverse ? -order : order;
	}
	return 0;
}

void op_sort_entries(struct op_entries *entries, const enum sort_key *order,
		     bool reverse)
{
	struct ordering ordering = { order, reverse };

	tp_vec_sort_with(&entries->list, compare_entries, &ordering);
}

int op_list_calls(const struct opreport *report, const struct tp_sheet_row *row,
		  bool callees, struct op_entries *entries)
{
	static const enum sort_key by_count[NR_SORT_KEYS] = {
		SORT_SAMPLE, SORT_IMAGE, SORT_APPLICATION,
		SORT_SYMBOL, SORT_DEBUG, SORT_ADDRESS,
	};
	const struct tp_sheet_call *calls =
		callees ? row->callees.items : row->callers.items;
	size_t nr_calls = callees ? row->callees.count : row->callers.count;
	int err = 0;

	entries->list.count = 0;
	if (callees)
		err = op_add_entry(report, entries, row, row->counts);
	if (callees && !err)
		entries->list.items[0].is_self = true;
	for (size_t i = 0; !err && i < nr_calls; i++)
		err = op_add_entry(report, entries, calls[i].other,
				   calls[i].counts);
	op_sort_entries(entries, by_count, !callees);
	return err;
}
