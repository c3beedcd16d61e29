// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/info.h"

#include "lib/base/text.h"
#include "utils/tickprof/grid.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/verbs.h"

#define MAX_CUTS_SHOWN 10U

static const struct usage usage = {
	.command = "tickprof info",
	.arguments = "[OPTION...] [INPUT...]",
	.description =
		"Describe a profile: its board and settings, the fate of every sample, the\n"
		"images that cut stacks and what would help. It needs no binaries.\n",
	.examples = "  tickprof info profile.tprof\n"
		    "  tickprof info --json | jq .lost\n",
};

struct stack_end describe_stack_end(uint32_t reason, bool in_kernel)
{
	static const char kernel_remedy[] =
		"build the kernel with CONFIG_FRAME_POINTER or its architecture's unwinder";
	static const struct stack_end ends[TICKPROF_NR_ENDS + 1] = {
		[TICKPROF_END_COMPLETE] = { "complete", "complete", "" },
		[TICKPROF_END_DEPTH] = { "depth", "deeper than the limit",
					 "record with a larger --depth" },
		[TICKPROF_END_NO_RULE] = { "no_rule", "no way out of this code",
					   "run 'tickprof prepare' on the unstripped file, or build it with -fasynchronous-unwind-tables or -fno-omit-frame-pointer" },
		[TICKPROF_END_BAD_FRAME] = { "bad_frame",
					     "a frame failed a check",
					     "run 'tickprof prepare' on the unstripped file; assembly and coroutines need unwind directives" },
		[TICKPROF_END_UNREADABLE] = { "unreadable",
					      "the stack was not readable",
					      "turn swap off, or lock the program's stack in memory" },
		[TICKPROF_END_NO_COPY] = { "no_copy",
					   "no room for a stack copy",
					   "record for longer or at a lower --hz: copies are needed only until the code is learnt" },
		[TICKPROF_END_COPY_SHORT] = { "copy_short",
					      "larger than a stack copy",
					      "record for longer: each copy teaches a further part of the stack" },
		[TICKPROF_END_NO_MAPPINGS] = { "no_mappings",
					       "mappings were changing",
					       "a few are normal, during exec, exit and mmap" },
		[TICKPROF_END_KERNEL] = { "kernel",
					  "the kernel's unwinder gave up",
					  kernel_remedy },
		[TICKPROF_NR_ENDS] = { "other",
				       "a reason this version doesn't know",
				       "read the file with a newer tickprof" },
	};
	struct stack_end end = ends[reason];

	if (in_kernel && (reason == TICKPROF_END_NO_RULE ||
			  reason == TICKPROF_END_BAD_FRAME))
		end.remedy = kernel_remedy;
	return end;
}

const char *image_kind_name(uint32_t kind)
{
	static const char *const names[] = {
		[TICKPROF_IMAGE_NONE] = "none",
		[TICKPROF_IMAGE_FILE] = "file",
		[TICKPROF_IMAGE_KERNEL] = "kernel",
		[TICKPROF_IMAGE_MODULE] = "module",
		[TICKPROF_IMAGE_ANON] = "anon",
		[TICKPROF_IMAGE_VDSO] = "vdso",
	};

	return kind < ARRAY_SIZE(names) ? names[kind] : "other";
}

static void add_settings(struct facts *facts, const struct tp_segment *first)
{
	struct tp_buffer *text = facts_add(facts, "Source");
	char number[NUMBER_SIZE];

	tp_put_format(
		text, "%s, %s, %s", *first->source ? first->source : "unknown",
		first->flags & TP_SEGMENT_SYSTEM_WIDE ? "whole system" :
							"chosen tasks",
		first->flags & TP_SEGMENT_TICK ? "on the tick" : "on a timer");
	if (first->depth)
		tp_put_format(text, ", depth %u", first->depth);
	if (first->slice_ns)
		tp_put_format(text, ", %s slices",
			      format_duration(number, (double)first->slice_ns));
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
	if (!summary->last_wall_ns)
		return;
	tp_put_text(text, ", from ");
	put_wall_time(text, summary->first_wall_ns);
	tp_put_text(text, " to ");
	put_wall_time(text, summary->last_wall_ns);
	tp_put_text(text, " UTC");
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

static struct stack_end end_of(const struct tp_profile *profile,
			       const struct tp_cut *cut)
{
	return describe_stack_end(cut->reason,
				  profile->images.items[cut->image].in_kernel);
}

static void print_remedies(const struct tp_profile *profile,
			   const struct tp_cut *cuts, size_t count,
			   const struct output *output)
{
	struct facts remedies = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct stack_end end = end_of(profile, &cuts[i]);
		bool said = false;

		for (size_t j = 0; j < i; j++)
			said |= cuts[j].reason == cuts[i].reason &&
				end_of(profile, &cuts[j]).remedy == end.remedy;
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
			    end_of(profile, cut).cause);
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
		add_settings(facts, &profile->runs.items[0].settings);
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
	int status = output_open(&output, NULL);
	int err = facts_gather(&facts, profile);

	if (!err && as_json)
		err = write_info_json(&json, NULL, profile, &facts);
	else if (!err)
		status = print_text(profile, &facts, &output);
	facts_uninit(&facts);
	return output_close(&output, err ? fail_errno(err) : status);
}

int info_main(int argc, const char **argv)
{
	struct input_options options;
	int as_json = 0;
	const struct poptOption table[] = { { "json", 0, POPT_ARG_NONE,
					      &as_json, 0,
					      "write one JSON object", NULL },
					    INPUT_OPTIONS(options),
					    POPT_TABLEEND };
	struct cmdline cmdline;
	struct input input;

	input_options_init(&options);
	if (cmdline_parse(&cmdline, &usage, table, argc, argv)) {
		cmdline.status = input_open(&input, &options, cmdline.args);
		if (!cmdline.status)
			cmdline.status = print_info(input.profile, as_json);
		input_close(&input);
	}
	cmdline_uninit(&cmdline);
	return cmdline.status;
}
