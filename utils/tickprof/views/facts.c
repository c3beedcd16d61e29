// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/views/facts.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#include "utils/tickprof/views/caveats.h"
#include "utils/tickprof/views/labels.h"
#include "utils/tickprof/views/regions.h"
#include "utils/tickprof/views/scripts.h"

/* A rate that fell by less than one part in so many needs no reason. */
#define NOTABLE_SLOWING 10
#define COMMAND_LABEL "Command"
#define LABEL_WIDTH 9U
#define MIN_WRAP_WIDTH 40U
/* Above this percentage, a stack problem deserves a pointer to its cure. */
#define CUT_WORTH_A_WARNING 10
#define UNSEEN_WORTH_A_WARNING 1
/* Less may be the start, the end, or chance. */
#define OFF_CPU_WORTH_A_NOTE 20
#define SAMPLES_TO_TELL_TIME 20

struct tp_buffer *facts_add(struct facts *facts, const char *label)
{
	if (tp_vec_push(&facts->list, (struct fact){ .label = label }))
		return &facts->list.items[facts->list.count - 1].text;
	facts->spare.failed = true;
	return &facts->spare;
}

struct tp_buffer *facts_add_warning(struct facts *facts)
{
	struct tp_buffer *text = facts_add(facts, "Warning");

	if (text != &facts->spare)
		facts->list.items[facts->list.count - 1].warning = true;
	return text;
}

static void put_comma(struct tp_buffer *text)
{
	if (text->size)
		tp_put_text(text, ", ");
}

static void put_item(struct tp_buffer *text, const char *prefix,
		     const char *value)
{
	if (!*value)
		return;
	put_comma(text);
	tp_put_format(text, "%s%s", prefix, value);
}

void put_wall_time(struct tp_buffer *text, uint64_t wall_ns)
{
	time_t seconds = (time_t)(wall_ns / TP_NS_PER_S);
	char date[NUMBER_SIZE];
	struct tm parts;

	if (gmtime_r(&seconds, &parts) &&
	    strftime(date, sizeof(date), "%Y-%m-%d %H:%M:%S", &parts))
		tp_put_text(text, date);
}

void put_wall_period(struct tp_buffer *text, const struct tp_summary *summary)
{
	if (!summary->last_wall_ns)
		return;
	tp_put_text(text, ", from ");
	put_wall_time(text, summary->first_wall_ns);
	tp_put_text(text, " to ");
	put_wall_time(text, summary->last_wall_ns);
	tp_put_text(text, " UTC");
}

static void add_board(struct facts *facts, const struct tp_profile *profile)
{
	const struct tp_segment *first = &profile->runs.items[0].settings;
	struct tp_buffer *text = facts_add(facts, "Board");
	bool one_command = true;

	put_item(text, "", first->hostname);
	put_item(text, "", first->board_model);
	put_item(text, "",
		 *first->cpu_model ? first->cpu_model : first->machine);
	if (first->nr_cpus) {
		put_comma(text);
		tp_put_format(text, "%u CPU%s", first->nr_cpus,
			      first->nr_cpus == 1 ? "" : "s");
	}
	put_item(text, "Linux ", first->kernel_release);
	if (!text->size)
		tp_put_text(text, "not recorded");
	if (facts->summary.nr_boards > 1)
		tp_put_format(text, "; and %u more (boards or boots)",
			      facts->summary.nr_boards - 1);
	tp_vec_for_each(run, &profile->runs)
		one_command &= run->settings.command == first->command;
	if (one_command && *first->command)
		tp_put_text(facts_add(facts, COMMAND_LABEL), first->command);
}

/* Never rounds a flaw away to 100%. */
static double complete_percent(const struct tp_summary *summary)
{
	uint64_t complete = summary->by_end[TICKPROF_END_COMPLETE];
	double share = percent_of(complete, summary->samples);

	return complete < summary->samples ? TP_MIN(share, 99.9) : share;
}

/*
 * Files do not store --idle-hz. It shows in idle samples that each stand for
 * several periods, when neither the throttle nor a stopped tick is the cause.
 */
static bool slowed_when_idle(const struct tp_profile *profile,
			     const struct tp_summary *summary)
{
	uint64_t skipped = 0;

	tp_vec_for_each(row, &profile->rows) {
		const struct tp_origin *origin =
			&profile->origins.items[row->origin];

		if (tp_kind_of(origin->context)->is_idle &&
		    !(origin->flags & TICKPROF_SAMPLE_THROTTLED) &&
		    !(profile->runs.items[origin->run].settings.flags &
		      TP_SEGMENT_TICK) &&
		    row->samples && row->periods > row->samples)
			skipped += row->periods - row->samples;
	}
	return skipped > summary->periods / NOTABLE_SLOWING;
}

static void add_samples(struct facts *facts, const struct tp_profile *profile)
{
	const struct tp_summary *summary = &facts->summary;
	struct tp_buffer *text = facts_add(facts, "Samples");
	char number[NUMBER_SIZE];

	tp_put_text(text, format_count(number, summary->samples));
	if (summary->account.duration_ns)
		tp_put_format(
			text, " in %s",
			format_duration(number,
					(double)summary->account.duration_ns));
	if (summary->hz_achieved > 0)
		tp_put_format(text, " at %.0f Hz", summary->hz_achieved);
	if (summary->hz_asked)
		tp_put_format(text, " (%s%u asked%s)",
			      summary->mixed_rates ? "up to " : "",
			      summary->hz_asked,
			      slowed_when_idle(profile, summary) ?
				      "; --idle-hz slows an idle CPU" :
				      "");
	tp_put_format(text, ", %s lost",
		      format_count(number, summary->account.lost));
	if (profile->lacks_stacks)
		tp_put_text(text, profile->has_arcs ?
					  ", call arcs but no stacks" :
					  ", no stacks");
	else if (summary->samples)
		tp_put_format(text, ", %.1f%% of stacks complete",
			      complete_percent(summary));
}

static void add_cost(struct facts *facts)
{
	const struct tp_account *account = &facts->summary.account;

	if (account->costed_ns)
		tp_put_format(facts_add(facts, "Cost"),
			      "recording took %.2f%% of one CPU",
			      percent_of(account->cost_ns, account->costed_ns));
}

static void add_contexts(struct facts *facts)
{
	const struct tp_summary *summary = &facts->summary;
	struct tp_buffer *text;

	if (!summary->all_contexts)
		return;
	text = facts_add(facts, summary->off_cpu ? "CPU time" : "Time");
	for (unsigned int i = 0; i < TP_NR_KINDS; i++) {
		const struct tp_kind *kind = tp_kind_of(i);

		if (!kind->is_cpu_time ||
		    (!summary->by_context[i] && !kind->is_idle))
			continue;
		put_comma(text);
		tp_put_format(text, "%.1f%% %s",
			      percent_of(summary->by_context[i],
					 summary->all_contexts),
			      kind->label);
	}
}

static void add_wall_time(struct facts *facts, const struct tp_profile *profile)
{
	const struct tp_summary *summary = &facts->summary;
	uint64_t running = summary->all_contexts - summary->idle;
	uint64_t all = running + summary->off_cpu;
	char number[NUMBER_SIZE];
	struct tp_buffer *text;

	if (!profile->is_wall || !all)
		return;
	text = facts_add(facts, "Wall");
	tp_put_format(text, "%s in all threads: %.1f%% running",
		      format_duration(number, (double)all),
		      percent_of(running, all));
	for (unsigned int i = 0; i < TP_NR_KINDS; i++)
		if (!tp_kind_of(i)->is_cpu_time && !tp_kind_of(i)->is_repeat)
			tp_put_format(text, ", %.1f%% %s",
				      percent_of(summary->by_context[i], all),
				      tp_kind_of(i)->label);
}

/* With several threads at once it was off for longer, but we cannot tell. */
static void add_time_off_cpu(struct facts *facts,
			     const struct tp_profile *profile)
{
	const uint32_t other_cases = TP_SEGMENT_WALL | TP_SEGMENT_SYSTEM_WIDE |
				     TP_SEGMENT_SOME_IMAGES |
				     TP_SEGMENT_USER_ONLY;
	const struct tp_summary *summary = &facts->summary;
	uint64_t duration_ns = summary->account.duration_ns;
	double off = 100 - percent_of(summary->time_ns, duration_ns);

	if (summary->flags & other_cases || profile->gaps.list.count ||
	    summary->account.lost || summary->samples < SAMPLES_TO_TELL_TIME ||
	    !summary->time_ns || !duration_ns || off < OFF_CPU_WORTH_A_NOTE)
		return;
	tp_put_format(
		facts_add(facts, "Off CPU"),
		"what was followed did not run for about %.0f%% of the time; record with --wall to see why",
		off);
}

static void add_interrupts(struct facts *facts)
{
	const struct tp_summary *summary = &facts->summary;
	char number[NUMBER_SIZE];
	struct tp_buffer *text;

	if (!summary->by_context[TICKPROF_CONTEXT_IRQS_OFF] ||
	    !summary->nr_interrupts)
		return;
	text = facts_add(facts, "IRQs");
	tp_put_text(text, "handlers count as [interrupts off]; most fired:");
	for (uint32_t i = 0; i < summary->nr_interrupts; i++)
		tp_put_format(
			text, "%s %s (%s)", i ? "," : "",
			summary->interrupts[i].name,
			format_count(number, summary->interrupts[i].count));
}

static void add_events(struct facts *facts, const struct tp_profile *profile)
{
	char number[NUMBER_SIZE];

	for (uint32_t i = 0; i < profile->events.count; i++) {
		struct tp_event_total event =
			tp_profile_event_total(profile, i);
		const char *why = tp_event_why_estimated(profile, i, NULL);
		struct tp_buffer *text = facts_add(facts, "Event");

		tp_put_format(
			text, "%s %s%s, ", format_count(number, event.total),
			tp_profile_measure_name(profile, TP_MEASURE_EVENT + i),
			why ? " (an estimate)" : "");
		if (event.window_ns)
			tp_put_format(
				text,
				"credited by %s windows scaled to that total%s",
				format_duration(number,
						(double)event.window_ns),
				event.by_periods ? " and in part " : "");
		if (event.by_periods || !event.window_ns)
			tp_put_text(text, "credited by whole periods");
		if (why)
			tp_put_format(text, "; %s", why);
	}
}

static void add_warning_from_log(void *facts, const char *message)
{
	tp_put_text(facts_add_warning(facts), message);
}

static void add_rotation(struct facts *facts)
{
	const struct tp_summary *summary = &facts->summary;
	char count[NUMBER_SIZE], length[NUMBER_SIZE];
	struct tp_buffer *text;

	if (!summary->account.rotated_out)
		return;
	text = facts_add(facts, "Period");
	tp_put_format(
		text, "%s older samples were rotated out; %s remain",
		format_count(count, summary->account.rotated_out),
		format_duration(length, (double)summary->account.duration_ns));
	put_wall_period(text, summary);
}

static void warn_of_blind_spots(struct facts *facts,
				const struct tp_profile *profile)
{
	const uint32_t on_tick = TP_SEGMENT_TICK | TP_SEGMENT_LOW_RES;
	const struct tp_summary *summary = &facts->summary;
	double unseen = percent_of(summary->by_context[TICKPROF_CONTEXT_UNSEEN],
				   summary->all_contexts);
	double restored =
		percent_of(summary->restored_idle, summary->all_contexts);
	const char *cause =
		"as they ran between two ticks of a dozing CPU; record without --idle-hz";
	bool unaudited = false;

	tp_vec_for_each(run, &profile->runs) {
		unaudited |= run->settings.flags & on_tick &&
			     !(run->settings.flags & TP_SEGMENT_AUDITED);
		if (!strcmp(run->settings.source, "perf"))
			cause = "as perf_event may not sample short tasks, setuid programs or the kernel; the driver does";
	}
	if (summary->flags & on_tick)
		cause = "as they ran in lock-step with the kernel's tick";
	if (unseen >= UNSEEN_WORTH_A_WARNING)
		tp_put_format(
			facts_add_warning(facts),
			"%.1f%% of the time is [unseen]: the kernel's own account gives it to these tasks, but no sample fell in it, %s",
			unseen, cause);
	else if (restored >= UNSEEN_WORTH_A_WARNING)
		tp_put_format(
			facts_add_warning(facts),
			"%.1f%% of the time was moved to idle: by the kernel's own account, the samples overcounted tasks that ran in lock-step with its tick",
			restored);
	else if (unaudited)
		tp_put_text(
			facts_add_warning(facts),
			"sampled on the kernel's tick, with no account of CPU time to check against: work that runs in lock-step with the tick may be missed or overcounted");
	if (summary->flags & TP_SEGMENT_LOW_RES)
		tp_put_text(
			facts_add(facts, "Note"),
			"the kernel has no high-resolution timers, so time with interrupts off is seen only where it delays the tick");
}

static void warn_of_method(struct facts *facts)
{
	const struct tp_summary *summary = &facts->summary;

	if (summary->throttled)
		tp_put_format(
			facts_add_warning(facts),
			"%.1f%% of samples were throttled to a lower rate, to bound the cost; they weigh more, so shares and times hold",
			percent_of(summary->throttled, summary->samples));
	if (summary->flags & TP_SEGMENT_USER_ONLY)
		tp_put_text(
			facts_add_warning(facts),
			summary->flags & TP_SEGMENT_AUDITED ?
				"the recorder was not allowed to sample the kernel, so time there counts as [unseen]" :
				"time in the kernel is missing: the recorder was not allowed to see it");
	if (summary->flags & TP_SEGMENT_NO_KALLSYMS)
		tp_put_text(
			facts_add(facts, "Note"),
			"the board has no kallsyms, so kernel functions have names only with --vmlinux or --sysroot");
}

static void warn_of_state(struct facts *facts, const struct tp_profile *profile)
{
	const struct tp_summary *summary = &facts->summary;

	if (summary->frequency_changed)
		tp_put_format(
			facts_add_warning(facts),
			"the CPU frequency changed during the run, between %.0f and %.0f MHz",
			(double)summary->min_khz / 1000,
			(double)summary->max_khz / 1000);
	if (summary->memory_short)
		tp_put_format(
			facts_add_warning(facts),
			"memory ran short during the run: %.1f of %.0f MB was available",
			(double)summary->min_available_kb / 1024,
			(double)summary->memory_total_kb / 1024);
	if (summary->samples && !profile->lacks_stacks &&
	    complete_percent(summary) < 100 - CUT_WORTH_A_WARNING)
		tp_put_text(
			facts_add(facts, "Note"),
			"cut stacks make totals too low; 'tickprof info' says what would help");
	tp_vec_for_each(remark, &profile->remarks)
		tp_put_text(facts_add(facts, "Note"), remark->text);
}

static void warn_of_missed_regions(struct facts *facts,
				   const struct tp_profile *profile)
{
	char number[NUMBER_SIZE];

	if (profile->nr_missed_regions)
		tp_put_format(
			facts_add_warning(facts),
			"%s regions or marks were not kept, as they came too fast or took too much room; counts are too low, and medians may be too high",
			format_count(number, profile->nr_missed_regions));
}

int facts_gather(struct facts *facts, const struct tp_profile *profile)
{
	const struct tp_log warnings = { add_warning_from_log, facts };
	int err;

	*facts = (struct facts){ 0 };
	err = tp_profile_summarise(profile, &facts->summary);
	if (err)
		return err;
	if (profile->runs.count)
		add_board(facts, profile);
	add_samples(facts, profile);
	add_rotation(facts);
	add_contexts(facts);
	add_wall_time(facts, profile);
	add_time_off_cpu(facts, profile);
	add_cost(facts);
	add_interrupts(facts);
	add_events(facts, profile);
	warn_of_blind_spots(facts, profile);
	warn_if_partial(profile, "the profile", &warnings);
	warn_of_missed_regions(facts, profile);
	warn_of_method(facts);
	warn_of_state(facts, profile);
	facts_add_script_notes(facts, profile);
	return facts->spare.failed ? -ENOMEM : 0;
}

static uint64_t whole_weight(const struct tp_profile *profile,
			     const struct tp_summary *summary, uint32_t measure)
{
	if (measure >= TP_MEASURE_EVENT)
		return tp_profile_event_total(profile,
					      measure - TP_MEASURE_EVENT)
			.total;
	if (measure == TP_MEASURE_TIME)
		return summary->time_ns;
	return measure == TP_MEASURE_PERIODS ? summary->periods :
					       summary->samples;
}

void facts_add_filter(struct facts *facts, const struct tp_query *query,
		      const struct tp_tree *tree)
{
	const struct tp_filter *filter = query->filter;
	const struct tp_profile *profile = tree->profile;
	uint32_t measure = query->measures[0];
	uint64_t chosen = tree->sum[0];
	struct tp_buffer *text;

	if (query->arcs || !tp_filter_is_set(filter))
		return;
	if (tp_filter_has_range(filter))
		put_coverage(facts_add(facts, "Range"), profile, filter);
	if (tp_filter_has_regions(filter))
		put_chosen_regions(facts_add(facts, "Inside"), tree->profile,
				   filter);
	text = facts_add(facts, "Filter");
	tp_put_format(text, "keeps %.1f%% of all %s (",
		      percent_of(chosen, whole_weight(profile, &facts->summary,
						      measure)),
		      tp_profile_measure_name(profile, measure));
	put_weight(text, measure, chosen);
	if (measure >= TP_MEASURE_EVENT)
		tp_put_text(text, ", an estimate");
	tp_put_text(text, "); the shares below are of that");
}

bool holds_arguments(const struct tp_profile *profile)
{
	tp_vec_for_each(run, &profile->runs)
		if (strchr(run->settings.command, ' '))
			return true;
	tp_vec_for_each(lineage, &profile->lineages)
		if (*lineage->recorded.arguments)
			return true;
	return false;
}

void facts_drop_arguments(struct facts *facts)
{
	tp_vec_for_each(fact, &facts->list)
		if (!strcmp(fact->label, COMMAND_LABEL))
			fact->text.size =
				strcspn(tp_buffer_string(&fact->text), " ");
}

void facts_uninit(struct facts *facts)
{
	tp_vec_for_each(fact, &facts->list)
		tp_buffer_free(&fact->text);
	tp_vec_free(&facts->list);
	tp_buffer_free(&facts->spare);
}

/* Only a terminal has a width; elsewhere a fact is one line, for grep. */
static unsigned int print_wrapped(const struct output *output, char *text)
{
	size_t room = output->width >= MIN_WRAP_WIDTH ?
			      output->width - LABEL_WIDTH :
			      SIZE_MAX;
	unsigned int lines = 1;

	for (; strlen(text) > room; lines++) {
		char *space = memrchr(text, ' ', room + 1);

		if (!space)
			break;
		*space = '\0';
		output_text(output, text);
		fprintf(output->file, "\n%*s", LABEL_WIDTH, "");
		*space = ' ';
		text = space + 1;
	}
	output_text(output, text);
	fputc('\n', output->file);
	return lines;
}

unsigned int facts_print(struct facts *facts, const struct output *output)
{
	unsigned int lines = 0;

	tp_vec_for_each(fact, &facts->list) {
		if (!*tp_buffer_string(&fact->text))
			continue;
		output_style(output, fact->warning ? STYLE_YELLOW : STYLE_DIM);
		output_field(output, fact->label, LABEL_WIDTH, true);
		output_style(output, STYLE_PLAIN);
		lines += print_wrapped(output, (char *)fact->text.data);
	}
	return lines;
}

static const char *why_empty(const struct tp_profile *profile,
			     const struct tp_summary *summary)
{
	const struct tp_account *account = &summary->account;

	if (summary->idle && summary->idle == summary->all_contexts &&
	    !summary->off_cpu)
		return "the board was idle throughout";
	if (profile->rows.count)
		return "none matches the filters; 'tickprof report --by process' and '--by image' show what there is";
	if (account->lost)
		return "all were lost; record at a lower rate";
	if (account->rotated_out)
		return "all were rotated out; record with a larger --max-size or --ram";
	if (!profile->runs.count)
		return "the input holds no recording; run 'tickctl dump' on the board first";
	if (profile->gaps.list.count)
		return "the recording ended before any was stored; record again, or run 'tickctl dump' if it is still going";
	if (summary->flags & TP_SEGMENT_SYSTEM_WIDE)
		return "sampling ended before the first was stored; record for longer, or run 'tickctl dump' first";
	return "the command used less CPU time than one sampling period; run it for longer, or raise --hz";
}

static bool has_long_region(const struct tp_profile *profile,
			    const struct tp_filter *filter)
{
	tp_vec_for_each(region, &profile->regions)
		if (tp_region_is_named(&filter->regions, region) &&
		    tp_region_is_long(&filter->regions, region))
			return true;
	return false;
}

void put_why_empty(struct tp_buffer *text, const struct tp_profile *profile,
		   const struct tp_summary *summary,
		   const struct tp_filter *filter)
{
	if (filter->regions.longer_than_ns && !has_long_region(profile, filter))
		tp_put_text(
			text,
			"no such region lasted that long; 'tickprof report --regions' shows the longest");
	else if (!put_why_range_is_empty(text, profile, filter))
		tp_put_text(text, why_empty(profile, summary));
}
