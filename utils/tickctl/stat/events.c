// SPDX-License-Identifier: GPL-2.0-or-later
/* `tickctl stat` for counters: totals and ratios. */
#include <string.h>

#include "utils/common/message.h"
#include "utils/tickctl/stat/stat.h"

/* With fewer samples in the command than this, its part is not worth giving. */
#define FEWEST_SAMPLES 10
#define LABEL_SIZE (TICKPROF_EVENT_NAME_SIZE + 32)

struct row {
	const struct tp_choice *choice;
	char label[LABEL_SIZE];
	bool by_sample; /* samples decided which mode each event was in */
	bool maybe_low; /* the counter may have wrapped unseen */
	uint64_t total;
	uint64_t user; /* these two are the command's */
	uint64_t kernel;
	uint64_t wraps;
};

struct table {
	struct row rows[TICKPROF_MAX_EVENTS];
	size_t count;
	uint64_t elapsed_ns;
	uint64_t samples;
	uint64_t command_samples;
	bool has_estimates;
	int label_width;
};

static void spell_label(char *label, const struct tp_choice *choice)
{
	char mask[16] = "";
	const char *mode = "";

	if (choice->unit_mask)
		snprintf(mask, sizeof(mask), " 0x%x", choice->unit_mask);
	if (choice->modes)
		mode = choice->modes & TICKPROF_COUNTER_NO_USER ? " (kernel)" :
								  " (user)";
	snprintf(label, LABEL_SIZE, "%s%s%s",
		 choice->kind.alias ? choice->kind.alias : choice->kind.name,
		 mask, mode);
}

static bool is_exact(const struct row *row)
{
	return !row->by_sample && !row->maybe_low;
}

static void fill_table(struct table *table,
		       const struct tp_selection *selection,
		       const struct tickprof_tally *tally)
{
	table->count = selection->count;
	table->elapsed_ns = tally->elapsed_ns;
	table->command_samples = tally->samples[TICKPROF_TALLY_USER] +
				 tally->samples[TICKPROF_TALLY_KERNEL];
	table->samples =
		table->command_samples + tally->samples[TICKPROF_TALLY_OTHER];
	table->has_estimates = table->command_samples >= FEWEST_SAMPLES;
	table->label_width = (int)strlen("Event");
	for (size_t i = 0; i < table->count; i++) {
		struct row *row = &table->rows[i];

		row->choice = &selection->choices[i];
		spell_label(row->label, row->choice);
		row->by_sample = selection->request.counters[i].result_flags &
				 TICKPROF_COUNTER_FILTERED_BY_SAMPLE;
		row->maybe_low = tally->maybe_low & 1U << i;
		row->user = tally->counts[i][TICKPROF_TALLY_USER];
		row->kernel = tally->counts[i][TICKPROF_TALLY_KERNEL];
		row->total = row->user + row->kernel +
			     tally->counts[i][TICKPROF_TALLY_OTHER];
		row->wraps = tally->wraps[i];
		table->label_width =
			TP_MAX(table->label_width, (int)strlen(row->label));
	}
}

static const struct row *find_base(const struct table *table,
				   const struct row *row, uint32_t flag)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct row *base = &table->rows[i];

		if ((base->choice->kind.flags & flag) &&
		    base->choice->modes == row->choice->modes)
			return base;
	}
	return NULL;
}

struct ratio {
	const char *unit;
	const struct row *base; /* NULL: the time */
	double scale;
};

/* Per instruction says the most, then per cycle, then per second. */
static struct ratio ratio_for(const struct table *table, const struct row *row)
{
	const struct row *cycles =
		find_base(table, row, TICKPROF_COUNTER_CYCLES);
	const struct row *instructions =
		find_base(table, row, TICKPROF_COUNTER_INSTRUCTIONS);

	if (row == instructions && cycles)
		return (struct ratio){ "per cycle", cycles, 1 };
	if (row == cycles || row == instructions ||
	    row->choice->kind.source != TICKPROF_COUNTER_PMU ||
	    (!instructions && !cycles))
		return (struct ratio){ "per microsecond", NULL, 1e3 };
	if (instructions)
		return (struct ratio){ "per 1,000 instructions", instructions,
				       1e3 };
	return (struct ratio){ "per 1,000 cycles", cycles, 1e3 };
}

static double total_ratio(const struct table *table, const struct row *row,
			  const struct ratio *ratio)
{
	return stat_ratio(row->total,
			  ratio->base ? ratio->base->total : table->elapsed_ns,
			  ratio->scale);
}

static double command_ratio(const struct table *table, const struct row *row,
			    const struct ratio *ratio)
{
	const struct row *base = ratio->base;

	return stat_ratio(row->user + row->kernel,
			  base ? base->user + base->kernel : table->elapsed_ns,
			  ratio->scale);
}

static void print_row(FILE *out, const struct table *table,
		      const struct row *row)
{
	struct ratio ratio = ratio_for(table, row);
	char number[GROUPED_SIZE];

	fprintf(out, "%-*s %18s%c %10.3f", table->label_width, row->label,
		spell_grouped(row->total, number), is_exact(row) ? ' ' : '~',
		total_ratio(table, row, &ratio));
	if (table->has_estimates)
		fprintf(out, " %20s %10.3f",
			spell_grouped(row->user + row->kernel, number),
			command_ratio(table, row, &ratio));
	fprintf(out, "  %s\n", ratio.unit);
}

static void print_heading(const struct stat_run *run, const struct table *table)
{
	fprintf(run->out, "%-*s %18s  %10s", table->label_width, "Event",
		"All tasks, exact", "Ratio");
	if (table->has_estimates)
		fprintf(run->out, "   %s, estimated %10s",
			run->pid ? "Process" : "Command", "Ratio");
	fputc('\n', run->out);
}

static void print_text(const struct stat_run *run, const struct table *table)
{
	char part[GROUPED_SIZE], whole[GROUPED_SIZE];
	FILE *out = run->out;
	bool by_sample = false, maybe_low = false;

	if (table->count)
		print_heading(run, table);
	for (size_t i = 0; i < table->count; i++) {
		print_row(out, table, &table->rows[i]);
		by_sample |= table->rows[i].by_sample;
		maybe_low |= table->rows[i].maybe_low;
	}
	fprintf(out, "%s%.6f s elapsed.", table->count ? "\n" : "",
		stat_ratio(table->elapsed_ns, TP_NS_PER_S, 1));
	if (stat_subject(run) && table->count)
		fprintf(out, " The %s was running in %s of %s samples%s.",
			stat_subject(run),
			spell_grouped(table->command_samples, part),
			spell_grouped(table->samples, whole),
			table->has_estimates ?
				"" :
				",\ntoo few to estimate its part");
	fputc('\n', out);
	if (by_sample)
		fputs("~ Estimated from samples: the counter cannot tell kernel from user mode.\n",
		      out);
	if (maybe_low)
		fputs("~ May be too low: interrupts were off for so long that the counter could wrap unseen.\n",
		      out);
	usage_print_text(run, table->elapsed_ns);
}

static void print_json_row(struct json *json, const struct table *table,
			   const struct row *row)
{
	struct ratio ratio = ratio_for(table, row);

	json_begin_object(json, NULL);
	json_string(json, "name", row->choice->kind.name);
	json_string(json, "label", row->label);
	json_uint(json, "total", row->total);
	json_bool(json, "exact", is_exact(row));
	json_uint(json, "wraps", row->wraps);
	json_fixed(json, "ratio", total_ratio(table, row, &ratio), 6);
	json_string(json, "ratio_unit", ratio.unit);
	if (table->has_estimates) {
		json_begin_object(json, "command_estimate");
		json_uint(json, "total", row->user + row->kernel);
		json_uint(json, "user", row->user);
		json_uint(json, "kernel", row->kernel);
		json_fixed(json, "ratio", command_ratio(table, row, &ratio), 6);
		json_end_object(json);
	} else {
		json_string(json, "command_estimate", NULL);
	}
	json_end_object(json);
}

static void print_json(const struct stat_run *run, const struct table *table)
{
	struct json json = { .file = run->out, .lines = 2 };

	json_begin_object(&json, NULL);
	json_uint(&json, "elapsed_ns", table->elapsed_ns);
	json_uint(&json, "samples", table->samples);
	json_uint(&json, "command_samples", table->command_samples);
	json_begin_array(&json, "events");
	for (size_t i = 0; i < table->count; i++)
		print_json_row(&json, table, &table->rows[i]);
	json_end_array(&json);
	usage_print_json(run, &json);
	json_end_object(&json);
}

/* Returns the descriptor of the totals. */
static int start_tally(const struct stat_run *run,
		       struct tp_selection *selection, struct tp_error *error)
{
	int result = open_selection(selection, &run->events, error);

	selection->request.pid = run->pid;
	if (!result)
		result = tp_selection_submit(selection,
					     TICKPROF_IOC_COUNTER_TALLY, error);
	if (result >= 0 || !selection->is_usual || !stat_subject(run))
		return result;
	/* No event was asked for, and the other totals need no counter. */
	print_warning("no events: %s", error->text);
	selection->count = 0;
	return tp_selection_submit(selection, TICKPROF_IOC_COUNTER_TALLY,
				   error);
}

int stat_events(struct stat_run *run, struct tp_error *error)
{
	struct tp_selection selection;
	struct tickprof_tally tally = { 0 };
	struct table table;
	int result = start_tally(run, &selection, error);

	if (result >= 0)
		result = (int)stat_measure(run, result, &tally, sizeof(tally),
					   error);
	if (result > 0) {
		fill_table(&table, &selection, &tally);
		if (run->json)
			print_json(run, &table);
		else
			print_text(run, &table);
	}
	close_selection(&selection);
	return TP_MIN(result, 0);
}
