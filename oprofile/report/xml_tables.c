// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts of the XML that come before and after the tree of binaries. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/text.h"
#include "oprofile/report/xml.h"

/* Controls, and U+FFFE and U+FFFF, which XML forbids. */
static bool is_unfit(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;

	return bytes[0] < ' ' || bytes[0] == 0x7f ||
	       (bytes[0] == 0xc2 && bytes[1] < 0xa0) ||
	       (bytes[0] == 0xef && bytes[1] == 0xbf && bytes[2] >= 0xbe);
}

static void print_escaped(FILE *file, const char *text)
{
	while (*text) {
		size_t length = tp_utf8_length(text);
		const char *special = strchr("<>&\"", *text);
		static const char *const entities[] = {
			['<'] = "&lt;",
			['>'] = "&gt;",
			['&'] = "&amp;",
			['"'] = "&quot;",
		};

		if (special)
			fputs(entities[(unsigned char)*special], file);
		else if (!length || is_unfit(text))
			fputc('_', file);
		else
			fwrite(text, 1, length, file);
		text += TP_MAX(length, 1);
	}
}

void xml_attribute(const struct xml *xml, const char *name, const char *value)
{
	fprintf(xml->file, " %s=\"", name);
	print_escaped(xml->file, value);
	fputc('"', xml->file);
}

static void words_attribute(const struct xml *xml, const char *name,
			    const char *first, const char *const *words,
			    const char *end)
{
	fprintf(xml->file, " %s=\"%s", name, first);
	for (const char *const *word = words; *word; word++) {
		if (*first || word != words)
			fputc(' ', xml->file);
		print_escaped(xml->file, *word);
	}
	fprintf(xml->file, "%s\"", end);
}

static void print_options(const struct xml *xml)
{
	const struct opreport *report = xml->report;

	fputs("<options ", xml->file);
	if (report->command.arguments->count)
		words_attribute(xml, "session", "",
				report->command.arguments->operands, "");
	if (report->debug_info)
		xml_attribute(xml, "debuginfo", "true");
	if (report->details)
		xml_attribute(xml, "details", "true");
	if (report->command.exclude_dependent)
		xml_attribute(xml, "excludedependent", "true");
	fputs("/>\n", xml->file);
}

/* Events are numbered by the first column that has them. */
static size_t event_id(const struct tp_sheet *sheet,
		       const struct tp_event *event, size_t *first_column)
{
	size_t id = 0, i;

	for (i = 0; sheet->columns.items[i].event != event; i++) {
		size_t earlier = 0;

		while (sheet->columns.items[earlier].event !=
		       sheet->columns.items[i].event)
			earlier++;
		id += earlier == i;
	}
	*first_column = i;
	return id;
}

static void print_setup(const struct xml *xml)
{
	fputs("<setup>\n", xml->file);
	for (size_t i = 0; i < xml->sheet->columns.count; i++) {
		const struct tp_sheet_column *column =
			&xml->sheet->columns.items[i];
		size_t first, id = event_id(xml->sheet, column->event, &first);

		if (first != i)
			continue;
		if (op_is_timer(column)) {
			fputs("<timersetup  rtcinterrupts=\"0\"/>\n",
			      xml->file);
			continue;
		}
		fprintf(xml->file, "<eventsetup  id=\"%zu\"", id);
		xml_attribute(xml, "eventname", column->event->name);
		fprintf(xml->file,
			" unitmask=\"%" PRIu64 "\" setupcount=\"%" PRIu64
			"\"/>\n",
			column->event->unit_mask, column->event->count);
	}
	fputs("</setup>\n\n", xml->file);
}

static void print_classes(const struct xml *xml)
{
	uint32_t next = 0;

	fputs("<classes>\n", xml->file);
	for (size_t i = 0; i < xml->sheet->columns.count; i++) {
		const struct tp_sheet_column *column =
			&xml->sheet->columns.items[i];
		size_t first;

		if (xml->class_of[i] != next)
			continue;
		fprintf(xml->file, "<class  name=\"c%" PRIu32 "\"", next++);
		if (xml->sheet->axes & TP_AXIS_CPU)
			fprintf(xml->file, " cpu=\"%" PRIu32 "\"", column->cpu);
		if (xml->sheet->axes & TP_AXIS_EVENT)
			fprintf(xml->file, " event=\"%zu\"",
				event_id(xml->sheet, column->event, &first));
		if (column->event->unit_mask)
			fprintf(xml->file, " mask=\"%" PRIu64 "\"",
				column->event->unit_mask);
		fputs("/>\n", xml->file);
	}
	fputs("</classes>\n", xml->file);
}

void xml_print_head(const struct xml *xml)
{
	const struct op_command *command = &xml->report->command;
	const struct tp_sheet_column *first = xml->sheet->columns.items;
	const struct tp_sheet_column *last =
		first + xml->sheet->columns.count - 1;

	fputs("<?xml version=\"1.0\" ?>\n<profile  schemaversion=\"3.0\"",
	      xml->file);
	xml_attribute(xml, "cputype",
		      op_is_timer(first)      ? "timer" :
		      *first->event->cpu_type ? first->event->cpu_type :
						op_cpu_name(xml->sheet));
	fputc('\n', xml->file);
	if (!op_is_timer(first))
		xml_attribute(xml, "processor", op_cpu_name(xml->sheet));
	if (xml->sheet->axes & TP_AXIS_CPU)
		fprintf(xml->file, " separatedcpus=\"%" PRIu32 "\"",
			last->cpu + 1);
	fprintf(xml->file, " mhz=\"%.2f\"\n", op_cpu_mhz(xml->sheet));
	words_attribute(xml, "title", command->name,
			command->arguments->argv + 1, " ");
	fputs(">\n", xml->file);
	print_options(xml);
	print_setup(xml);
	if (xml->nr_classes > 1)
		print_classes(xml);
}

static uint32_t id_of(const struct xml *xml, const struct op_entry *entry)
{
	return xml->ids[entry->row - xml->sheet->rows.items] - 1;
}

static void print_symbol_data(struct xml *xml, const struct op_entry *entry)
{
	fprintf(xml->file, "<symboldata  id=\"%" PRIu32 "\" ",
		id_of(xml, entry));
	xml_attribute(xml, "name",
		      op_symbol_name(&xml->report->command, entry->row));
	if (xml->report->debug_info && entry->line.file) {
		xml_attribute(xml, "file", entry->line.file);
		fprintf(xml->file, " line=\"%" PRIu32 "\"", entry->line.line);
	}
	fprintf(xml->file, "  startingaddr=\"%08" PRIx64 "\"/>\n",
		entry->row->address);
}

static void print_details(const struct xml *xml, const struct op_entry *entry)
{
	const struct tp_sheet_row *row = entry->row;

	fprintf(xml->file, "<symboldetails  id=\"%" PRIu32 "\">\n",
		id_of(xml, entry));
	tp_vec_for_each(detail, &row->details) {
		struct tp_line line;

		fprintf(xml->file,
			"<detaildata  id=\"%td\"  vmaoffset=\"%08" PRIx64 "\"",
			detail - row->details.items, detail->address);
		if (xml->report->debug_info && row->binary &&
		    tp_binary_line(row->binary, detail->address, &line) &&
		    line.file) {
			if (!entry->line.file ||
			    strcmp(line.file, entry->line.file) != 0)
				xml_attribute(xml, "file", line.file);
			fprintf(xml->file, " line=\"%" PRIu32 "\"", line.line);
		}
		fputs(">\n", xml->file);
		xml_add_counts(xml, detail->counts);
		xml_print_sums(xml, true);
		fputs("</detaildata>\n", xml->file);
	}
	fputs("</symboldetails>\n", xml->file);
}

static int print_instruction_bytes(void *file,
				   const struct tp_instruction *instruction)
{
	for (size_t i = 0; i < instruction->size; i++)
		fprintf(file, "%02X", instruction->bytes[i]);
	return 0;
}

static void print_bytes(const struct xml *xml, const struct op_entry *entry)
{
	const struct tp_sheet_row *row = entry->row;

	if (!row->binary)
		return;
	fprintf(xml->file, "<bytes  id=\"%" PRIu32 "\">\n", id_of(xml, entry));
	tp_binary_disassemble(row->binary, row->address,
			      row->address + row->size, row->thumb,
			      print_instruction_bytes, xml->file);
	fputs("</bytes>\n", xml->file);
}

static int compare_ids(const void *a, const void *b, void *xml)
{
	return TP_COMPARE(id_of(xml, a), id_of(xml, b));
}

void xml_print_tail(struct xml *xml)
{
	const enum sort_key order[NR_SORT_KEYS] = {
		SORT_IMAGE, SORT_APPLICATION,
		xml->report->callgraph ? SORT_SYMBOL : SORT_ADDRESS
	};
	struct op_entries *symbols = &xml->symbols;

	op_sort_entries(symbols, order, false);
	fputs("<symboltable>\n", xml->file);
	tp_vec_for_each(entry, &symbols->list)
		print_symbol_data(xml, entry);
	fputs("</symboltable>\n", xml->file);
	if (xml->report->details && symbols->list.count) {
		tp_vec_sort_with(&symbols->list, compare_ids, xml);
		fputs("<detailtable>\n", xml->file);
		tp_vec_for_each(entry, &symbols->list)
			print_details(xml, entry);
		fputs("</detailtable>\n<bytestable>\n", xml->file);
		op_sort_entries(symbols, order, false);
		tp_vec_for_each(entry, &symbols->list)
			print_bytes(xml, entry);
		fputs("</bytestable>\n", xml->file);
	}
	fputs("</profile>\n", xml->file);
}
