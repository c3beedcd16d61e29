// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/verbs/diff.h"

#include <errno.h>
#include <string.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/page/page.h"
#include "utils/tickprof/verbs.h"
#include "utils/tickprof/views/caveats.h"
#include "utils/tickprof/views/regions.h"

#define WORK_SCALE 1000000U
#define KEYS_OF_ONE_RUN \
	(TP_KEY_PROCESS | TP_KEY_THREAD | TP_KEY_APPLICATION | TP_KEY_ADDRESS)

/* Arrays of two are indexed by TP_DIFF_NEW and TP_DIFF_OLD. */
struct options {
	const char *by;
	const char *per;
	const char *times[2];
	const char *fail_above;
	const char *threshold;
	const char *limit;
	const char *format;
	bool total;
	bool no_fold;
	bool idle;
	bool inlines;
	struct input_options input;
};

struct side {
	struct input input;
	struct tp_filter filter; /* the input's rules, and its own time range */
	struct tp_tree tree;
	struct facts facts;
};

struct job {
	const struct options *options;
	const struct tp_input_kind *foreign;
	struct comparison comparison;
	struct side sides[2];
	const char *paths[2];
	double work[2];
	uint64_t fail_above;
	bool html;
	bool same_image;
	bool of_regions; /* the slow ones of one input, against the rest */
};

static bool parse_amount(const char *text, size_t length, double *amount)
{
	char copy[NUMBER_SIZE];
	uint64_t scaled;

	snprintf(copy, sizeof(copy), "%.*s", (int)length, text);
	if (length >= sizeof(copy) ||
	    tp_parse_scaled(copy, WORK_SCALE, &scaled))
		return false;
	*amount = (double)scaled / WORK_SCALE;
	return scaled;
}

static bool parse_work(const char *text, double work[2])
{
	const char *comma = text ? strchr(text, ',') : NULL;

	if (!text ||
	    (comma &&
	     parse_amount(text, (size_t)(comma - text), &work[TP_DIFF_OLD]) &&
	     parse_amount(comma + 1, strlen(comma + 1), &work[TP_DIFF_NEW])))
		return true;
	print_error(
		"--per: '%s' is not two amounts of work above zero; write it like 81000,64000",
		text);
	return false;
}

static bool choose_keys(struct job *job)
{
	struct key_list *keys = &job->comparison.keys;

	if (!job->options->by) {
		add_key(keys, TP_KEY_IMAGE);
		add_key(keys, TP_KEY_SYMBOL);
		return true;
	}
	if (job->html) {
		print_error(
			"--by: the page is always by function; leave --by out");
		return false;
	}
	if (!parse_keys("--by", job->options->by, keys))
		return false;
	job->same_image = keys->mask & TP_KEY_IMAGE;
	if (!(keys->mask & KEYS_OF_ONE_RUN))
		return true;
	print_error(
		"--by: two runs don't share processes, threads or addresses; use comm, image, symbol or line");
	return false;
}

static bool choose_format(struct job *job)
{
	const char *format = job->options->format,
		   *path = job->options->input.output;

	job->html = format ? !strcasecmp(format, "html") :
			     path && tp_ends_with(path, ".html");
	if (!format || job->html || !strcasecmp(format, "text"))
		return true;
	print_error("--format: '%s' is not a format of diff; use text or html",
		    format);
	return false;
}

static bool choose_paths(struct job *job, const struct tp_arguments *arguments)
{
	const struct options *options = job->options;
	bool ranges = options->times[0] && options->times[1];

	job->of_regions = arguments->count < 2 && !ranges &&
			  options->input.longer_than_ns;
	if (arguments->count > 2 ||
	    (arguments->count < 2 && !ranges && !job->of_regions)) {
		print_error(
			"diff needs two inputs, or one with --old-time and --new-time, or with --longer-than; see 'tickprof diff --help'");
		return false;
	}
	job->paths[TP_DIFF_OLD] = arguments->operands[0];
	job->paths[TP_DIFF_NEW] =
		arguments->count == 2 ? arguments->operands[1] : NULL;
	return true;
}

static bool read_options(struct job *job, const struct tp_arguments *arguments)
{
	const struct options *options = job->options;

	job->comparison.by_total = options->total;
	job->comparison.folds = options->total && !options->no_fold;
	return choose_paths(job, arguments) && choose_format(job) &&
	       choose_keys(job) && parse_work(options->per, job->work) &&
	       parse_percent_option("--fail-above", options->fail_above,
				    &job->fail_above) &&
	       parse_percent_option("--threshold", options->threshold,
				    &job->comparison.threshold) &&
	       parse_count_option("--limit", options->limit,
				  &job->comparison.limit);
}

/* Two ranges of one input share it. */
static const struct input *input_of(const struct job *job, uint32_t side)
{
	return &job->sides[job->paths[side] ? side : TP_DIFF_OLD].input;
}

static bool wants_idle(const struct job *job, const struct tp_filter *filter)
{
	tp_vec_for_each(rule, &filter->rules)
		if (rule->key == TP_KEY_CONTEXT &&
		    tp_kind_by_name(rule->pattern)->is_idle)
			return true;
	return job->options->idle;
}

static int open_side(struct job *job, uint32_t index)
{
	struct side *side = &job->sides[index];
	struct tp_filter *filter = &side->input.filter;
	const char *paths[] = { job->paths[index], NULL };
	const char *range = job->options->times[index];
	struct tp_error error;
	int status = 0;

	if (paths[0] || index == TP_DIFF_OLD) {
		status = input_open(&side->input, &job->options->input,
				    job->foreign, paths);
		/* More idle time is no regression. */
		if (!status && !wants_idle(job, filter) &&
		    tp_filter_drop_idle(filter, NULL))
			status = fail_errno(-ENOMEM);
	}
	if (status)
		return status;
	side->filter = input_of(job, index)->filter;
	if (job->of_regions && index == TP_DIFF_OLD)
		side->filter.regions.part = TP_IN_SHORTER_REGIONS;
	if (job->of_regions && !job->options->per)
		job->work[index] = (double)count_chosen_regions(
			input_of(job, index)->profile, &side->filter);
	if (!range ||
	    !tp_filter_set_time(&side->filter, range,
				input_of(job, index)->profile, &error))
		return input_check_filter(input_of(job, index), &side->filter);
	return print_misuse("%s", error.text);
}

static int agree_on_clock(struct job *job)
{
	bool old_is_wall = input_of(job, TP_DIFF_OLD)->profile->is_wall;
	struct side *side =
		&job->sides[old_is_wall ? TP_DIFF_OLD : TP_DIFF_NEW];
	int status;

	if (old_is_wall == input_of(job, TP_DIFF_NEW)->profile->is_wall)
		return 0;
	status = input_keep_to_cpu_time(
		&side->input, "only one side was recorded with --wall");
	side->filter.rules = side->input.filter.rules;
	return status;
}

/* Events are numbered within a profile, so compare their names. */
static void choose_measures(const struct job *job, uint32_t measures[2])
{
	const char *names[2];

	for (uint32_t i = 0; i < 2; i++) {
		measures[i] = input_of(job, i)->measure;
		names[i] = tp_profile_measure_name(input_of(job, i)->profile,
						   measures[i]);
	}
	if (job->options->input.event || !strcmp(names[0], names[1]))
		return;
	/* Through a profile's log, it also reaches the page. */
	tp_warn(tp_profile_log(input_of(job, TP_DIFF_NEW)->profile),
		"the old profile is in %s and the new one in %s, so samples are compared; trust the shares",
		names[TP_DIFF_OLD], names[TP_DIFF_NEW]);
	measures[0] = measures[1] = TP_MEASURE_SAMPLES;
}

static int query_side(struct job *job, uint32_t index, uint32_t measure)
{
	const struct input *input = input_of(job, index);
	struct side *side = &job->sides[index];
	struct tp_query query = input_query(input, job->comparison.keys.mask);
	struct tp_buffer why = { 0 };
	int err;

	query.filter = &side->filter;
	query.stacks = job->html || job->options->total;
	query.inlines = job->options->inlines;
	query.measures[0] = measure;
	query.measures[query.nr_measures++] = TP_MEASURE_SAMPLES;
	if (query.stacks &&
	    input_require_stacks(input, job->html ? "the page" : "a total"))
		return EXIT_FAILURE;
	err = facts_gather(&side->facts, input->profile);
	if (!err)
		err = tp_tree_build(&side->tree, input->profile, &query);
	if (err)
		return fail_errno(err);
	if (side->tree.sum[0])
		return 0;
	put_why_empty(&why, input->profile, &side->facts.summary,
		      &side->filter);
	print_error("%s has no samples for the %s side: %s", input->name,
		    index == TP_DIFF_OLD ? "old" : "new",
		    tp_buffer_string(&why));
	tp_buffer_free(&why);
	return EXIT_FAILURE;
}

static bool is_estimate(const struct job *job, uint32_t index)
{
	const struct input *input = input_of(job, index);

	return job->comparison.measure >= TP_MEASURE_EVENT &&
	       tp_event_why_estimated(input->profile,
				      input->measure - TP_MEASURE_EVENT,
				      &job->sides[index].filter);
}

static void describe_side(struct facts *facts, struct job *job, uint32_t index)
{
	struct tp_buffer *text =
		facts_add(facts, index == TP_DIFF_OLD ? "Old" : "New");
	const struct input *input = input_of(job, index);
	const struct tp_segment *first =
		&input->profile->runs.items[0].settings;
	const struct tp_tree *tree = &job->sides[index].tree;
	uint32_t measure = job->comparison.measure >= TP_MEASURE_EVENT ?
				   input->measure :
				   job->comparison.measure;
	char number[NUMBER_SIZE];

	tp_put_text(text, input->name);
	if (job->options->times[index])
		tp_put_format(text, " at %s", job->options->times[index]);
	if (tp_filter_has_regions(&job->sides[index].filter)) {
		tp_put_text(text, ", inside ");
		put_chosen_regions(text, input->profile,
				   &job->sides[index].filter);
	}
	if (*first->kernel_release && !job->of_regions)
		tp_put_format(text, " (%s%sLinux %s)", first->hostname,
			      *first->hostname ? ", " : "",
			      first->kernel_release);
	tp_put_format(text, ": %s samples", format_count(number, tree->sum[1]));
	if (measure == TP_MEASURE_TIME || tree->sum[0] != tree->sum[1]) {
		tp_put_text(text, ", ");
		put_weight(text, measure, tree->sum[0]);
		if (measure == TP_MEASURE_TIME && input->profile->is_wall)
			tp_put_text(text, " of wall time");
		if (measure != TP_MEASURE_TIME)
			tp_put_format(text, " %s",
				      tp_profile_measure_name(input->profile,
							      measure));
	}
	if (is_estimate(job, index))
		tp_put_text(text, " (an estimate)");
	if (job->options->per)
		tp_put_format(text, " for %.10g unit%s of work",
			      job->work[index],
			      job->work[index] == 1 ? "" : "s");
	if (!tp_filter_has_range(&job->sides[index].filter))
		return;
	tp_put_text(text, "; ");
	put_coverage(text, input->profile, &job->sides[index].filter);
}

static void repeat_warnings(struct facts *facts, struct job *job,
			    uint32_t index)
{
	tp_vec_for_each(fact, &job->sides[index].facts.list)
		if (fact->warning)
			tp_put_format(facts_add_warning(facts), "%s: %s",
				      input_of(job, index)->name,
				      tp_buffer_string(&fact->text));
}

static void put_bounds(struct tp_buffer *text, const struct tp_change *whole)
{
	struct tp_change least = *whole, most = *whole;

	least.cost[TP_DIFF_OLD] += whole->unknown[TP_DIFF_OLD];
	most.cost[TP_DIFF_NEW] += whole->unknown[TP_DIFF_NEW];
	put_growth(text, &least);
	tp_put_text(text, " and ");
	put_growth(text, &most);
}

static void describe_change(struct tp_buffer *text, const struct job *job)
{
	const struct comparison *comparison = &job->comparison;
	struct tp_change whole =
		tp_diff_change(&comparison->diff, comparison->diff.tree.sum);

	if (comparison->shares_only) {
		tp_put_format(
			text,
			"not known, as %s; only the shares of the samples at hand are compared",
			comparison->doubt);
		return;
	}
	put_growth(text, &whole);
	tp_put_text(text, ", from ");
	put_cost(text, comparison->measure, whole.cost[TP_DIFF_OLD]);
	tp_put_text(text, " to ");
	put_cost(text, comparison->measure, whole.cost[TP_DIFF_NEW]);
	tp_put_format(text, "%s%s%s",
		      job->options->per ? " a unit" :
		      job->of_regions	? " a region" :
					  "",
		      job->options->idle ? "" : ", idle apart",
		      whole.cost_is_noise ? "; noise could explain it" : "");
	if (!comparison->doubt)
		return;
	tp_put_format(text, "; %s, so it lies between ", comparison->doubt);
	put_bounds(text, &whole);
}

static void describe(struct facts *facts, struct job *job)
{
	describe_side(facts, job, TP_DIFF_OLD);
	describe_side(facts, job, TP_DIFF_NEW);
	describe_change(facts_add(facts, "Change"), job);
	repeat_warnings(facts, job, TP_DIFF_OLD);
	if (job->paths[TP_DIFF_NEW])
		repeat_warnings(facts, job, TP_DIFF_NEW);
}

static int print_result(struct job *job, const struct output *output)
{
	struct comparison *comparison = &job->comparison;
	const uint32_t measures[] = { comparison->measure, comparison->measure,
				      TP_MEASURE_SAMPLES, TP_MEASURE_SAMPLES };
	struct facts facts = { 0 };
	const struct page page = {
		.title = "comparison",
		.facts = &facts,
		.tree = &comparison->diff.tree,
		.measures = measures,
		.inputs = { [TP_DIFF_NEW] = input_of(job, TP_DIFF_NEW),
			    [TP_DIFF_OLD] = input_of(job, TP_DIFF_OLD) },
		.diff = &comparison->diff,
		.shares_only = comparison->shares_only,
	};
	unsigned int lines;
	int status;

	describe(&facts, job);
	if (job->html) {
		status = write_page(&page, output->file);
	} else {
		lines = facts_print(&facts, output);
		fputc('\n', output->file);
		if (!job->options->limit && !job->options->threshold)
			comparison->limit = rows_that_fit(output, lines);
		status = print_changes(comparison, output);
	}
	facts_uninit(&facts);
	return status;
}

static void weigh_doubts(struct job *job)
{
	const struct tp_profile *profiles[2];
	const struct tp_filter *filters[2];

	for (uint32_t i = 0; i < 2; i++) {
		profiles[i] = input_of(job, i)->profile;
		filters[i] = &job->sides[i].filter;
	}
	bound_comparison(&job->comparison, profiles, filters);
}

static int compare(struct job *job)
{
	struct tp_diff *diff = &job->comparison.diff;
	struct output output;
	uint32_t measures[2];
	int status, err;

	choose_measures(job, measures);
	job->comparison.measure = measures[TP_DIFF_NEW];
	status = query_side(job, TP_DIFF_OLD, measures[TP_DIFF_OLD]);
	if (!status)
		status = query_side(job, TP_DIFF_NEW, measures[TP_DIFF_NEW]);
	if (status)
		return status;
	err = tp_diff_build(diff, &job->sides[TP_DIFF_OLD].tree,
			    &job->sides[TP_DIFF_NEW].tree, job->same_image);
	memcpy(diff->work, job->work, sizeof(diff->work));
	if (!err)
		weigh_doubts(job);
	status = err ? fail_errno(err) :
		       output_open(&output, job->options->input.output);
	output.whole_names = job->options->input.whole_names;
	if (!status)
		status = output_close(&output, print_result(job, &output));
	if (!status && job->options->fail_above)
		status = judge_changes(&job->comparison, job->fail_above);
	tp_diff_uninit(diff);
	return status;
}

static int run(void *values, const struct tp_arguments *arguments)
{
	struct options *options = values;
	struct job job = { .options = options,
			   .foreign = arguments->context,
			   .work = { 1, 1 } };
	int status = read_options(&job, arguments) ? 0 : EXIT_USAGE;

	options->input.flat = !job.html && !options->total;
	options->input.shows_caveats = !job.html;
	if (!status)
		status = open_side(&job, TP_DIFF_OLD);
	if (!status)
		status = open_side(&job, TP_DIFF_NEW);
	if (!status)
		status = agree_on_clock(&job) ?: compare(&job);
	for (size_t i = 0; i < ARRAY_SIZE(job.sides); i++) {
		tp_tree_uninit(&job.sides[i].tree);
		facts_uninit(&job.sides[i].facts);
		input_close(&job.sides[i].input);
	}
	return status;
}

static const struct tp_option table[] = {
	{ "by", 'b', TP_TEXT(options, by), "KEYS",
	  "match by these (default: symbol)" },
	{ "total", 0, TP_FLAG(options, total),
	  .help = "compare totals, with callees, not self" },
	{ "no-fold", 0, TP_FLAG(options, no_fold),
	  .help = "with --total, list callers that only pass through" },
	{ "per", 0, TP_TEXT(options, per), "OLD,NEW",
	  "divide by the work that each side did" },
	{ "old-time", 0, TP_TEXT(options, times[TP_DIFF_OLD]), "FROM-TO",
	  "the old side's time range" },
	{ "new-time", 0, TP_TEXT(options, times[TP_DIFF_NEW]), "FROM-TO",
	  "the new side's time range" },
	{ "fail-above", 0, TP_TEXT(options, fail_above), "PERCENT",
	  "fail on a larger growth that is not noise" },
	{ "threshold", 't', TP_TEXT(options, threshold), "PERCENT",
	  "hide rows that are smaller on both sides" },
	{ "limit", 'n', TP_TEXT(options, limit), "N",
	  "show N rows; 0 for all (default: a screenful)" },
	{ "idle", 0, TP_FLAG(options, idle), .help = "compare idle time too" },
	{ "inlines", 0, TP_FLAG(options, inlines),
	  .help = "match inlined functions by their own names" },
	{ "format", 'f', TP_TEXT(options, format), "text|html",
	  "html is a red and blue flame graph" },
	{ "output", 'o', TP_TEXT(options, input.output), "FILE",
	  "write to this file" },
	{ TP_GROUP(naming_group, offsetof(struct options, input)) },
	{ TP_GROUP(input_group, offsetof(struct options, input)) },
	{ TP_GROUP(filter_group, offsetof(struct options, input)) },
	{ 0 }
};

const struct verb diff_verb = {
	.command.name = "tickprof diff",
	.command.synopsis = "[OPTION...] OLD [NEW]",
	.command.description =
		"Compare two profiles, or two time ranges of one, by name. KEYS is a list from:\n"
		"comm, cpu, context, stack, image, symbol, file, line. With --fail-above, the\n"
		"exit status is 3 if something grew by more than that share of the old total,\n"
		"and 1 if a profile lacks so many samples that something may have. With one input\n"
		"and --longer-than, it compares the slow regions with the rest, for each region.\n",
	.command.examples =
		"  tickprof diff --sysroot old-root --sysroot new-root old.tprof new.tprof\n"
		"  tickprof diff --per 81000,64000 --fail-above 5 old.tprof new.tprof\n"
		"  tickprof diff --region frame --longer-than 20ms profile.tprof\n"
		"  tickprof diff --old-time 0-10s --new-time 50s-60s -o diff.html session/\n",
	.command.options = table,
	.command.operands = TP_ANY_OPERANDS,
	.summary = "compare two profiles, or two periods of one",
	.options_size = sizeof(struct options),
	.run = run,
};
