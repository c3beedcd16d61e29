// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/text.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/verbs.h"
#include "utils/tickprof/views/grid.h"
#include "utils/tickprof/views/info_json.h"
#include "utils/tickprof/views/stack_end.h"

#define MAX_CUTS_SHOWN 10U

static void put_slices(struct tp_buffer *text, const struct tp_profile *profile)
{
	uint64_t finest = UINT64_MAX, coarsest = 0;
	char number[NUMBER_SIZE];

	tp_vec_for_each(slicing, &profile->slicings) {
		if (slicing->slice_ns)
			finest = TP_MIN(finest, slicing->slice_ns);
		coarsest = TP_MAX(coarsest, slicing->slice_ns);
	}
	if (!coarsest)
		return;
	tp_put_format(text, ", %s", format_duration(number, (double)finest));
	if (coarsest != finest)
		tp_put_format(text, " to %s",
			      format_duration(number, (double)coarsest));
	tp_put_text(text, " slices");
}

static void add_settings(struct facts *facts, const struct tp_profile *profile)
{
	const struct tp_segment *first = &profile->runs.items[0].settings;
	struct tp_buffer *text = facts_add(facts, "Source");

	tp_put_format(
		text, "%s, %s, %s", *first->source ? first->source : "unknown",
		first->flags & TP_SEGMENT_SYSTEM_WIDE ? "whole system" :
							"chosen tasks",
		first->flags & TP_SEGMENT_TICK ? "on the tick" : "on a timer");
	if (first->depth)
		tp_put_format(text, ", depth %u", first->depth);
	put_slices(text, profile);
	if (*first->writer)
		tp_put_format(text, "; written by %s", first->writer);
}

static void add_account(struct facts *facts)
{
	const struct tp_summary *summary = &facts->summary;
	const struct tp_account *account = &summary->account;
	char numbers[4][NUMBER_SIZE];
	struct tp_buffer *text;

	tp_put_format(facts_add(facts, "Taken"),
		      "%s = %s stored + %s lost + %s rotated out",
		      format_count(numbers[0], account->taken),
		      format_count(numbers[1], account->stored),
		      format_count(numbers[2], account->lost),
		      format_count(numbers[3], account->rotated_out));
	if (!account->nr_segments)
		return;
	text = facts_add(facts, "Runs");
	tp_put_format(text, "%u, in %u segment%s", account->nr_runs,
		      account->nr_segments,
		      account->nr_segments == 1 ? "" : "s");
	put_wall_period(text, summary);
}

static void add_state(struct facts *facts)
{
	const struct tp_summary *summary = &facts->summary;

	if (summary->max_khz)
		tp_put_format(facts_add(facts, "Clock"), "up to %.0f MHz",
			      (double)summary->max_khz / 1000);
	if (summary->max_millicelsius)
		tp_put_format(facts_add(facts, "Heat"), "up to %.1f C",
			      (double)summary->max_millicelsius / 1000);
	if (summary->memory_total_kb)
		tp_put_format(facts_add(facts, "Memory"),
			      "at least %.1f of %.0f MB available",
			      (double)summary->min_available_kb / 1024,
			      (double)summary->memory_total_kb / 1024);
}

static void print_remedies(const struct tp_profile *profile,
			   const struct tp_cut *cuts, size_t count,
			   const struct output *output)
{
	struct facts remedies = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct stack_end end = describe_cut(profile, &cuts[i]);
		bool said = false;

		for (size_t j = 0; j < i; j++)
			said |= cuts[j].reason == cuts[i].reason &&
				describe_cut(profile, &cuts[j]).remedy ==
					end.remedy;
		if (!said)
			tp_put_format(facts_add(&remedies, "Help"), "%s: %s",
				      end.cause, end.remedy);
	}
	facts_print(&remedies, output);
	facts_uninit(&remedies);
}

static int print_cuts(const struct tp_profile *profile, uint64_t samples,
		      const struct output *output)
{
	struct grid grid = { 0 };
	struct tp_cuts cuts;
	int status = 0, err = tp_profile_cuts(profile, &cuts);
	size_t count = TP_MIN(cuts.list.count, MAX_CUTS_SHOWN);

	if (err || !count || profile->lacks_stacks)
		goto out;
	grid_column(&grid, COLUMN_NUMBER, "Cut");
	grid_column(&grid, COLUMN_NUMBER, "Samples");
	grid_column(&grid, COLUMN_NAME, "Ended in");
	grid_column(&grid, COLUMN_MAIN_NAME, "Why");
	for (size_t i = 0; i < count; i++) {
		const struct tp_cut *cut = &cuts.list.items[i];
		char number[NUMBER_SIZE];

		grid_percent(&grid, cut->samples, samples);
		tp_put_text(grid_cell(&grid, STYLE_PLAIN),
			    format_count(number, cut->samples));
		tp_put_text(grid_cell(&grid, STYLE_PLAIN),
			    profile->images.items[cut->image].name);
		tp_put_text(grid_cell(&grid, STYLE_PLAIN),
			    describe_cut(profile, cut).cause);
	}
	fputc('\n', output->file);
	status = grid_print(&grid, output);
	print_remedies(profile, cuts.list.items, count, output);
out:
	tp_vec_free(&cuts.list);
	return err ? fail_errno(err) : status;
}

static int print_images(const struct tp_profile *profile,
			const struct output *output)
{
	struct grid grid = { 0 };

	for (uint32_t i = 0; i < profile->images.count; i++) {
		const struct tp_image *image =
			&profile->images.items[i].recorded;
		struct tp_buffer *text;

		if (profile->images.items[i].build != i ||
		    image->kind == TICKPROF_IMAGE_NONE)
			continue;
		if (!grid.columns.count) {
			fputc('\n', output->file);
			grid_column(&grid, COLUMN_NUMBER, "Build id");
			grid_column(&grid, COLUMN_MAIN_NAME, "Image");
		}
		text = grid_cell(&grid, STYLE_DIM);
		tp_put_hex(text, image->build_id.data, image->build_id.size);
		if (!image->build_id.size)
			tp_put_text(text, "none");
		tp_put_format(
			grid_cell(&grid, STYLE_PLAIN), "%s%s", image->name,
			image->flags & TICKPROF_IMAGE_DELETED ? " (deleted)" :
								"");
	}
	return grid_print(&grid, output);
}

static int print_text(const struct tp_profile *profile, struct facts *facts,
		      const struct output *output)
{
	int status;

	if (profile->runs.count)
		add_settings(facts, profile);
	add_account(facts);
	add_state(facts);
	facts_print(facts, output);
	status = print_cuts(profile, facts->summary.samples, output);
	return status ? status : print_images(profile, output);
}

static int print_info(const struct tp_profile *profile, bool as_json)
{
	struct output output;
	struct json json = { .file = stdout, .lines = 2 };
	struct facts facts;
	int status = output_open_for(&output, NULL, holds_arguments(profile),
				     PRECIOUS_NOTHING);
	int err = facts_gather(&facts, profile);

	if (!err && as_json)
		err = write_info_json(&json, NULL, profile, &facts);
	else if (!err)
		status = print_text(profile, &facts, &output);
	facts_uninit(&facts);
	return output_close(&output, err ? fail_errno(err) : status);
}

struct options {
	bool as_json;
	struct input_options input;
};

static int run(void *values, const struct tp_arguments *arguments)
{
	struct options *options = values;
	struct input input;
	int status;

	options->input.shows_caveats = !options->as_json;
	status = input_open(&input, &options->input, arguments->context,
			    arguments->operands);
	if (!status)
		status = print_info(input.profile, options->as_json);
	input_close(&input);
	return status;
}

static const struct tp_option table[] = {
	{ "json", 0, TP_FLAG(options, as_json),
	  .help = "write one JSON object" },
	{ TP_GROUP(path_group, offsetof(struct options, input)) },
	{ TP_GROUP(input_group, offsetof(struct options, input)) },
	{ 0 }
};

const struct verb info_verb = {
	.command.name = "tickprof info",
	.command.synopsis = "[OPTION...] [INPUT...]",
	.command.description =
		"Describe a profile: its board and settings, the fate of every sample, the\n"
		"images that cut stacks and what would help. It needs no binaries.\n",
	.command.examples = "  tickprof info profile.tprof\n"
			    "  tickprof info --json | jq .lost\n",
	.command.options = table,
	.command.operands = TP_ANY_OPERANDS,
	.summary = "describe a profile and what it lacks",
	.options_size = sizeof(struct options),
	.run = run,
};
