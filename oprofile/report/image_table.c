// SPDX-License-Identifier: GPL-2.0-or-later
/* opreport's default: applications, each with the images that it used. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "oprofile/report/opreport.h"

#define TITLE_WIDTH 17

static const enum sort_key by_count[NR_SORT_KEYS] = { SORT_SAMPLE, SORT_IMAGE };

static void print_title(const struct opreport *report,
			const struct tp_sheet_column *column)
{
	unsigned int axes = report->command.current.sheet.axes;
	char title[TP_MESSAGE_SIZE];

	if (axes & TP_AXIS_CPU)
		snprintf(title, sizeof(title), "cpu:%" PRIu32, column->cpu);
	else if (axes & TP_AXIS_TID)
		snprintf(title, sizeof(title), "tid:%" PRIu32, column->tid);
	else if (axes & TP_AXIS_TGID)
		snprintf(title, sizeof(title), "tgid:%" PRIu32, column->tgid);
	else
		snprintf(title, sizeof(title), "%s:%" PRIu64,
			 column->event->name, column->event->count);
	if (strlen(title) > TITLE_WIDTH)
		memcpy(title + TITLE_WIDTH - 3, "...", sizeof("..."));
	fprintf(report->output.file, "%*s", TITLE_WIDTH - (int)strlen(title),
		"");
	output_text(&report->output, title);
	fputc('|', report->output.file);
}

static void print_titles(const struct opreport *report, const char *indent)
{
	static const char *const lines[] = { "  samples|      %|",
					     "------------------" };
	const struct tp_sheet *sheet = &report->command.current.sheet;
	FILE *file = report->output.file;

	if (report->no_header)
		return;
	fputs(indent, file);
	tp_vec_for_each(column, &sheet->columns)
		print_title(report, column);
	for (size_t line = 0; line < ARRAY_SIZE(lines); line++) {
		fprintf(file, "\n%s", indent);
		for (size_t i = 0; i < sheet->columns.count; i++)
			fputs(lines[line], file);
	}
	fputc('\n', file);
}

/* With no `totals`, shares are of the whole profile. */
static void print_row(const struct opreport *report, const char *indent,
		      const struct tp_sheet_row *row, const uint64_t *totals)
{
	const struct tp_sheet *sheet = &report->command.current.sheet;
	char text[NUMBER_SIZE];

	fputs(indent, report->output.file);
	for (size_t i = 0; i < sheet->columns.count; i++) {
		uint64_t total =
			totals ? totals[i] : sheet->columns.items[i].total;

		fprintf(report->output.file, "%9" PRIu64 " %s ", row->counts[i],
			op_format_percent(text,
					  percent_of(row->counts[i], total),
					  false));
	}
	output_text(&report->output, op_file_name(report, row->image));
	fputc('\n', report->output.file);
}

static void print_application(const struct opreport *report,
			      const struct tp_sheet_row *application,
			      const struct op_entries *images)
{
	bool has_dependents = false;

	print_row(report, "", application, NULL);
	tp_vec_for_each(image, &images->list)
		has_dependents |=
			image->row->application == application->image &&
			image->row->image != application->image;
	if (!has_dependents)
		return;
	print_titles(report, "\t");
	tp_vec_for_each(image, &images->list)
		if (image->row->application == application->image)
			print_row(report, "\t", image->row,
				  report->global_percent ? NULL :
							   application->counts);
}

/* Fills in a row for each application, and returns how many there are. */
static size_t sum_applications(const struct tp_sheet *sheet,
			       struct tp_sheet_row *rows, uint64_t *counts)
{
	size_t nr_rows = 0, width = sheet->columns.count;

	tp_vec_for_each(row, &sheet->rows) {
		size_t i = 0;

		while (i < nr_rows && rows[i].image != row->application)
			i++;
		if (i == nr_rows)
			rows[nr_rows++] = (struct tp_sheet_row){
				.image = row->application,
				.counts = counts + i * width,
			};
		for (size_t column = 0; column < width; column++)
			rows[i].counts[column] += row->counts[column];
	}
	return nr_rows;
}

static int list_rows(const struct opreport *report,
		     const struct tp_sheet_row *rows, size_t nr_rows,
		     struct op_entries *entries)
{
	for (size_t i = 0; i < nr_rows; i++)
		if (op_add_entry(report, entries, &rows[i], rows[i].counts))
			return -ENOMEM;
	op_sort_entries(entries, by_count, report->reverse);
	return 0;
}

int op_print_images(struct opreport *report)
{
	const struct tp_sheet *sheet = &report->command.current.sheet;
	struct tp_sheet_row *rows = calloc(sheet->rows.count, sizeof(*rows));
	uint64_t *counts = calloc(sheet->rows.count,
				  sheet->columns.count * sizeof(*counts));
	struct op_entries applications = { 0 }, images = { 0 };
	int err = rows && counts ? 0 : -ENOMEM;

	if (!err)
		err = list_rows(report, rows,
				sum_applications(sheet, rows, counts),
				&applications);
	if (!err)
		err = list_rows(report, sheet->rows.items, sheet->rows.count,
				&images);
	if (!err)
		print_titles(report, "");
	tp_vec_for_each(entry, &applications.list)
		if (!err && percent_of(entry->counts[0],
				       sheet->columns.items[0].total) >=
				    report->command.threshold)
			print_application(report, entry->row, &images);
	tp_vec_free(&applications.list);
	tp_vec_free(&images.list);
	free(counts);
	free(rows);
	return err;
}
