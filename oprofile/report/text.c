// SPDX-License-Identifier: GPL-2.0-or-later
/* The pieces of text that more than one command prints. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/base/text.h"
#include "oprofile/report/command.h"

const char *op_format_percent(char text[NUMBER_SIZE], double percent,
			      bool with_sign)
{
	if (percent == 0)
		snprintf(text, NUMBER_SIZE, "%7d", 0);
	else if (fabs(percent) <= 0.001)
		snprintf(text, NUMBER_SIZE, with_sign ? "%+7.1e" : "%7.1e",
			 percent);
	else
		snprintf(text, NUMBER_SIZE, with_sign ? "%+7.4f" : "%7.4f",
			 percent);
	if (tp_starts_with(text, "100."))
		text[7] = 0;
	return text;
}

bool op_is_timer(const struct tp_sheet_column *column)
{
	return !column->event->count;
}

const char *op_cpu_name(const struct tp_sheet *sheet)
{
	if (op_is_timer(sheet->columns.items))
		return "CPU with timer interrupt";
	tp_vec_for_each(run, &sheet->profile->runs)
		if (*run->settings.cpu_model)
			return run->settings.cpu_model;
	return "unknown";
}

double op_cpu_mhz(const struct tp_sheet *sheet)
{
	tp_vec_for_each(reading, &sheet->profile->readings)
		if (reading->recorded.kind == TP_READING_CPU_KHZ)
			return (double)reading->recorded.value / 1000;
	return 0;
}

static const char *text_or(const char *text, const char *fallback)
{
	return *text ? text : fallback;
}

static void print_event(const struct output *output,
			const struct tp_sheet_column *column,
			const char *prefix)
{
	const struct tp_event *event = column->event;

	if (op_is_timer(column)) {
		fprintf(output->file, "%sProfiling through timer interrupt\n",
			prefix);
		return;
	}
	fprintf(output->file, "%sCounted ", prefix);
	output_text(output, event->name);
	fputs(" events (", output->file);
	output_text(output, text_or(event->description, event->name));
	fprintf(output->file, ") with a unit mask of 0x%02" PRIx64 " (",
		event->unit_mask);
	output_text(output, text_or(event->unit_mask_description,
				    event->unit_mask ? "multiple flags" :
						       "No unit mask"));
	fprintf(output->file, ") count %" PRIu64 "\n", event->count);
}

static void print_split(FILE *file, unsigned int axes,
			const struct tp_sheet_column *column,
			const char *prefix)
{
	if (axes & TP_AXIS_CPU)
		fprintf(file, "%sSamples on CPU %" PRIu32 "\n", prefix,
			column->cpu);
	else if (axes & TP_AXIS_TID)
		fprintf(file, "%sProcesses with a thread ID of %" PRIu32 "\n",
			prefix, column->tid);
	else if (axes & TP_AXIS_TGID)
		fprintf(file,
			"%sProcesses with a thread group ID of %" PRIu32 "\n",
			prefix, column->tgid);
}

void op_print_preamble(const struct output *output,
		       const struct tp_sheet *sheet, const char *prefix)
{
	double mhz = op_cpu_mhz(sheet);

	fprintf(output->file, "%sCPU: ", prefix);
	output_text(output, op_cpu_name(sheet));
	if (mhz > 0)
		fprintf(output->file, ", speed %g MHz (estimated)", mhz);
	fputc('\n', output->file);
	tp_vec_for_each(column, &sheet->columns)
		if (column == sheet->columns.items ||
		    sheet->axes & TP_AXIS_EVENT)
			print_event(output, column, prefix);
	tp_vec_for_each(column, &sheet->columns)
		print_split(output->file, sheet->axes, column, prefix);
}

/* Returns what follows the '>' that closes an argument list already open. */
static const char *skip_arguments(const char *text)
{
	for (unsigned int depth = 1; *text && depth; text++)
		depth += (unsigned int)((*text == '<') - (*text == '>'));
	return text + (text[0] == ' ' && text[1] == '>');
}

/* Returns `text` itself if it starts with nothing that can be dropped. */
static const char *skip_boilerplate(const char *text)
{
	static const char *const defaults[] = {
		", std::allocator<", ", std::char_traits<",
		", std::less<",	     ", std::hash<",
		", std::equal_to<",  ", std::default_delete<",
	};
	static const char *const scopes[] = { "std::", "__cxx11::" };

	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
		if (tp_starts_with(text, defaults[i]))
			return skip_arguments(text + strlen(defaults[i]));
	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++)
		if (tp_starts_with(text, scopes[i]))
			return text + strlen(scopes[i]);
	return text;
}

/* For --demangle=smart, which drops the standard library's boilerplate. */
static void put_shortened(struct tp_buffer *out, const char *name)
{
	static const char long_string[] = "basic_string<char>";

	while (*name) {
		const char *next = skip_boilerplate(name);

		if (next != name) {
			name = next;
			continue;
		}
		tp_put_u8(out, (uint8_t)*name);
		if (*name++ == '>' &&
		    tp_ends_with(tp_buffer_string(out), long_string)) {
			out->size -= strlen(long_string);
			tp_put_text(out, "string");
		}
	}
}

const char *op_symbol_name(struct op_command *command,
			   const struct tp_sheet_row *row)
{
	if (command->demangling == DEMANGLE_NONE)
		return row->raw_name;
	if (command->demangling == DEMANGLE_NORMAL)
		return row->name;
	tp_buffer_clear(&command->scratch);
	put_shortened(&command->scratch, row->name);
	return tp_buffer_string(&command->scratch);
}
