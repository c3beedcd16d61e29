// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/report/xml.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Entries that follow one another. */
struct stretch {
	const struct op_entry *first;
	const struct op_entry *end;
};

static bool is_current(const struct xml *xml, size_t index)
{
	const struct tp_sheet_column *column =
		&xml->sheet->columns.items[index];

	return (xml->tgid == TP_OLD_ALL || xml->tgid == column->tgid) &&
	       (xml->tid == TP_OLD_ALL || xml->tid == column->tid);
}

void xml_add_counts(const struct xml *xml, const uint64_t *counts)
{
	for (size_t i = 0; i < xml->sheet->columns.count; i++)
		if (is_current(xml, i))
			xml->sums[xml->class_of[i]] += counts[i];
}

void xml_print_sums(const struct xml *xml, bool always_class)
{
	for (uint32_t i = 0; i < xml->nr_classes; i++) {
		if (!xml->sums[i])
			continue;
		if (xml->nr_classes > 1)
			fprintf(xml->file, "<count  class=\"c%" PRIu32 "\">",
				i);
		else
			fputs(always_class ? "<count  class=\"\">" : "<count>",
			      xml->file);
		fprintf(xml->file, "\n%" PRIu64 "</count>\n", xml->sums[i]);
		xml->sums[i] = 0;
	}
}

static bool has_counts(const struct xml *xml, const uint64_t *counts)
{
	for (size_t i = 0; i < xml->sheet->columns.count; i++)
		if (counts[i] && is_current(xml, i))
			return true;
	return false;
}

static bool is_shown(const struct xml *xml, const struct tp_sheet_row *row)
{
	tp_vec_for_each(call, &row->callees)
		if (has_counts(xml, call->counts))
			return true;
	return has_counts(xml, row->counts);
}

static bool any_shown(const struct xml *xml, struct stretch stretch)
{
	for (; stretch.first < stretch.end; stretch.first++)
		if (is_shown(xml, stretch.first->row))
			return true;
	return false;
}

static void print_stretch_counts(const struct xml *xml, struct stretch stretch)
{
	for (; stretch.first < stretch.end; stretch.first++)
		xml_add_counts(xml, stretch.first->counts);
	xml_print_sums(xml, false);
}

static void open_named(const struct xml *xml, const char *tag, const char *name)
{
	fprintf(xml->file, "<%s ", tag);
	xml_attribute(xml, "name", name);
	fputs(">\n", xml->file);
}

/* A symbol gets its id when it is first mentioned. */
static void start_symbol(struct xml *xml, const struct op_entry *entry)
{
	uint32_t *id = &xml->ids[entry->row - xml->sheet->rows.items];

	if (!*id) {
		if (!tp_vec_push(&xml->symbols.list, *entry))
			xml->error = -ENOMEM;
		*id = (uint32_t)xml->symbols.list.count;
	}
	fprintf(xml->file, "<symbol  idref=\"%" PRIu32 "\"", *id - 1);
}

static void print_calls(struct xml *xml, const struct tp_sheet_row *row,
			bool callees)
{
	const char *tag = callees ? "callees" : "callers";
	bool in_module = row->image != row->application;

	if (op_list_calls(xml->report, row, callees, &xml->calls))
		xml->error = -ENOMEM;
	fprintf(xml->file, "<%s>\n", tag);
	tp_vec_for_each(call, &xml->calls.list) {
		if (!call->is_self && !has_counts(xml, call->counts))
			continue;
		if (in_module)
			open_named(xml, "module", call->row->image);
		start_symbol(xml, call);
		fputs(call->is_self ? " self=\"true\">\n" : ">\n", xml->file);
		print_stretch_counts(xml, (struct stretch){ call, call + 1 });
		fputs(in_module ? "</symbol>\n</module>\n" : "</symbol>\n",
		      xml->file);
	}
	fprintf(xml->file, "</%s>\n", tag);
}

static void print_symbols(struct xml *xml, struct stretch stretch)
{
	print_stretch_counts(xml, stretch);
	for (const struct op_entry *entry = stretch.first; entry < stretch.end;
	     entry++) {
		if (!is_shown(xml, entry->row))
			continue;
		start_symbol(xml, entry);
		if (entry->row->details.count)
			fprintf(xml->file, " detaillo=\"0\" detailhi=\"%zu\"",
				entry->row->details.count - 1);
		fputs(">\n", xml->file);
		if (xml->report->callgraph) {
			print_calls(xml, entry->row, false);
			print_calls(xml, entry->row, true);
		}
		print_stretch_counts(xml, (struct stretch){ entry, entry + 1 });
		fputs("</symbol>\n", xml->file);
	}
}

/* Splits off the entries that share the first one's application, or image. */
static struct stretch take_stretch(struct stretch *rest, bool same_image)
{
	const struct tp_sheet_row *row = rest->first->row;
	struct stretch taken = { rest->first, rest->first };

	while (taken.end < rest->end &&
	       taken.end->row->application == row->application &&
	       (!same_image || taken.end->row->image == row->image))
		taken.end++;
	rest->first = taken.end;
	return taken;
}

static bool is_own_image(struct stretch stretch)
{
	return stretch.first->row->image == stretch.first->row->application;
}

static void print_modules(struct xml *xml, struct stretch rest, bool own_too)
{
	while (rest.first < rest.end) {
		struct stretch image = take_stretch(&rest, true);

		if ((is_own_image(image) && !own_too) || !any_shown(xml, image))
			continue;
		open_named(xml, "module", image.first->row->image);
		print_symbols(xml, image);
		fputs("</module>\n", xml->file);
	}
}

static void print_binary(struct xml *xml, struct stretch application)
{
	open_named(xml, "binary", application.first->row->application);
	for (struct stretch rest = application; rest.first < rest.end;) {
		struct stretch image = take_stretch(&rest, true);

		if (is_own_image(image))
			print_symbols(xml, image);
	}
	print_modules(xml, application, false);
	fputs("</binary>\n", xml->file);
}

static bool is_first_column_of(const struct tp_sheet *sheet,
			       const struct tp_sheet_column *column,
			       bool thread)
{
	for (const struct tp_sheet_column *earlier = sheet->columns.items;
	     earlier < column; earlier++)
		if (earlier->tgid == column->tgid &&
		    (!thread || earlier->tid == column->tid))
			return false;
	return true;
}

static void print_process(struct xml *xml, struct stretch application)
{
	fprintf(xml->file, "<process  pid=\"%" PRIu32 "\"", xml->tgid);
	xml_attribute(xml, "name", application.first->row->application);
	fputs(">\n", xml->file);
	print_stretch_counts(xml, application);
	tp_vec_for_each(column, &xml->sheet->columns) {
		xml->tid = column->tid;
		if (column->tgid != xml->tgid ||
		    !is_first_column_of(xml->sheet, column, true) ||
		    !any_shown(xml, application))
			continue;
		fprintf(xml->file, "<thread  tid=\"%" PRIu32 "\">\n",
			xml->tid == TP_OLD_ALL ? xml->tgid : xml->tid);
		print_stretch_counts(xml, application);
		print_modules(xml, application, true);
		fputs("</thread>\n", xml->file);
	}
	xml->tid = TP_OLD_ALL;
	fputs("</process>\n", xml->file);
}

static void print_application(struct xml *xml, struct stretch application)
{
	if (!(xml->sheet->axes & (TP_AXIS_TGID | TP_AXIS_TID))) {
		print_binary(xml, application);
		return;
	}
	tp_vec_for_each(column, &xml->sheet->columns) {
		xml->tgid = column->tgid;
		if (any_shown(xml, application) &&
		    is_first_column_of(xml->sheet, column, false))
			print_process(xml, application);
	}
	xml->tgid = TP_OLD_ALL;
}

/* Threads nest as elements, so a class is only an event on a CPU. */
static void number_classes(struct xml *xml)
{
	const struct tp_sheet_column *columns = xml->sheet->columns.items;

	for (size_t i = 0; i < xml->sheet->columns.count; i++) {
		size_t first = 0;

		while (columns[first].event != columns[i].event ||
		       columns[first].cpu != columns[i].cpu)
			first++;
		xml->class_of[i] =
			first == i ? xml->nr_classes++ : xml->class_of[first];
	}
}

static void print_document(struct xml *xml, struct op_entries *entries)
{
	static const enum sort_key order[NR_SORT_KEYS] = {
		SORT_APPLICATION, SORT_IMAGE, SORT_ADDRESS, SORT_SYMBOL
	};
	struct stretch rest = { entries->list.items, entries->list.items };

	if (rest.first)
		rest.end += entries->list.count;
	op_sort_entries(entries, order, false);
	number_classes(xml);
	xml_print_head(xml);
	while (rest.first < rest.end)
		print_application(xml, take_stretch(&rest, false));
	xml_print_tail(xml);
}

int op_print_xml(struct opreport *report)
{
	const struct tp_sheet *sheet = &report->command.current.sheet;
	struct op_entries entries = { 0 };
	struct xml xml = {
		.report = report,
		.sheet = sheet,
		.file = report->output.file,
		.ids = calloc(sheet->rows.count, sizeof(*xml.ids)),
		.tgid = TP_OLD_ALL,
		.tid = TP_OLD_ALL,
		.class_of = calloc(sheet->columns.count, sizeof(*xml.class_of)),
		.sums = calloc(sheet->columns.count, sizeof(*xml.sums)),
	};

	xml.error = xml.ids && xml.class_of && xml.sums ?
			    op_list_entries(report, &entries) :
			    -ENOMEM;
	if (!xml.error)
		print_document(&xml, &entries);
	tp_vec_free(&entries.list);
	tp_vec_free(&xml.symbols.list);
	tp_vec_free(&xml.calls.list);
	free(xml.ids);
	free(xml.class_of);
	free(xml.sums);
	return xml.error;
}
