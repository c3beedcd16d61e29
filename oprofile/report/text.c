// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/oprofile/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/base/text.h"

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

bool op_is_timer(const struct tp_view_column *column)
{
	return !column->event->count;
}

const char *op_cpu_name(const struct tp_view *view)
{
	if (op_is_timer(view->columns.items))
		return "CPU with timer interrupt";
	tp_vec_for_each(run, &view->profile->runs)
		if (*run->settings.cpu_model)
			return run->settings.cpu_model;
	return "unknown";
}

double op_cpu_mhz(const struct tp_view *view)
{
	tp_vec_for_each(reading, &view->profile->readings)
		if (reading->recorded.kind == TP_READING_CPU_KHZ)
			return (double)reading->recorded.value / 1000;
	return 0;
}

static const char *text_or(const char *text, const char *fallback)
{
	return *text ? text : fallback;
}

static void print_event(const struct output *output,
			const struct tp_view_column *column, const char *prefix)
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
			const struct tp_view_column *column, const char *prefix)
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

void op_print_preamble(const struct output *output, const struct tp_view *view,
		       const char *prefix)
{
	double mhz = op_cpu_mhz(view);

	fprintf(output->file, "%sCPU: ", prefix);
	output_text(output, op_cpu_name(view));
	if (mhz > 0)
		fprintf(output->file, ", speed %g MHz (estimated)", mhz);
	fputc('\n', output->file);
	tp_vec_for_each(column, &view->columns)
		if (column == view->columns.items || view->axes & TP_AXIS_EVENT)
			print_event(output, column, prefix);
	tp_vec_for_each(column, &view->columns)
		print_split(output->file, view->axes, column, prefix);
}
