// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/diff.h"

#include <errno.h>
#include <string.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/page.h"
#include "utils/tickprof/progress.h"
#include "utils/tickprof/verbs.h"

#define WORK_SCALE 1000000U
#define KEYS_OF_ONE_RUN \
	(TP_KEY_PROCESS | TP_KEY_THREAD | TP_KEY_APPLICATION | TP_KEY_ADDRESS)

/* Arrays of two are indexed by TP_DIFF_NEW and TP_DIFF_OLD. */
struct options {
	char *by;
	char *per;
	char *times[2];
	char *fail_above;
	char *threshold;
	char *limit;
	char *format;
	char *output;
	int total;
	int idle;
	int inlines;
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
	struct comparison comparison;
	struct side sides[2];
	const char *paths[2];
	double work[2];
	uint64_t fail_above;
	bool html;
	bool same_image;
};

static const struct usage usage = {
	.command = "tickprof diff",
	.arguments = "[OPTION...] OLD [NEW]",
	.description =
		"Compare two profiles, or two time ranges of one, by name. KEYS is a list from:\n"
		"comm, cpu, context, stack, image, symbol, file, line. With --fail-above, the\n"
		"exit status is 3 if something grew by more than that share of the old total.\n",
	.examples =
		"  tickprof diff --sysroot old-root --sysroot new-root old.tprof new.tprof\n"
		"  tickprof diff --per 81000,64000 --fail-above 5 old.tprof new.tprof\n"
		"  tickprof diff --old-time 0-10s --new-time 50s-60s -o diff.html session/\n",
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
	const char *format = job->options->format, *path = job->options->output;

	job->html = format ? !strcmp(format, "html") :
			     path && tp_ends_with(path, ".html");
	if (!format || job->html || !strcmp(format, "text"))
		return true;
	print_error("--format: '%s' is not a format of diff; use text or html",
		    format);
	return false;
}

static bool choose_paths(struct job *job, const struct cmdline *cmdline)
{
	const struct options *options = job->options;
	bool ranges = options->times[0] && options->times[1];

	if (cmdline->nr_args > 2 || (cmdline->nr_args < 2 && !ranges)) {
		print_error(
			"diff needs two inputs, or one with --old-time and --new-time; see 'tickprof diff --help'");
		return false;
	}
	job->paths[TP_DIFF_OLD] = cmdline->args[0];
	job->paths[TP_DIFF_NEW] =
		cmdline->nr_args == 2 ? cmdline->args[1] : NULL;
	return true;
}

static bool settle(struct job *job, const struct cmdline *cmdline)
{
	const struct options *options = job->options;

	job->comparison.by_total = options->total;
	return choose_paths(job, cmdline) && choose_format(job) &&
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
		    !strcmp(rule->pattern, "idle"))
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
		status = input_open(&side->input, &job->options->input, paths);
		/* More idle time is no regression. */
		if (!status && !wants_idle(job, filter) &&
		    tp_filter_add(filter, TP_KEY_CONTEXT, TP_RULE_EXCLUDE,
				  "idle", NULL))
			status = fail_errno(-ENOMEM);
	}
	if (status)
		return status;
	side->filter = input_of(job, index)->filter;
	if (!range || !tp_filter_set_time(&side->filter, range, &error))
		return input_check_filter(input_of(job, index), &side->filter);
	progress_end();
	print_error("%s", error.text);
	return EXIT_USAGE;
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
	tp_warn(&progress_log,
		"the old profile is in %s and the new one in %s, so samples are compared; trust the shares",
		names[TP_DIFF_OLD], names[TP_DIFF_NEW]);
	measures[0] = measures[1] = TP_MEASURE_SAMPLES;
}

static int query_side(struct job *job, uint32_t index, uint32_t measure)
{
	const struct input *input = input_of(job, index);
	struct side *side = &job->sides[index];
	const struct tp_query query = {
		.keys = job->comparison.keys.mask,
		.filter = &side->filter,
		.stacks = job->html || job->options->total,
		.inlines = job->options->inlines,
		.nr_measures = 2,
		.measures = { measure, TP_MEASURE_SAMPLES },
	};
	int err;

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
	progress_end();
	print_error("%s has no samples for the %s side: %s", input->name,
		    index == TP_DIFF_OLD ? "old" : "new",
		    why_empty(input->profile, &side->facts.summary));
	return EXIT_FAILURE;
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
	if (*first->kernel_release)
		tp_put_format(text, " (%s%sLinux %s)", first->hostname,
			      *first->hostname ? ", " : "",
			      first->kernel_release);
	tp_put_format(text, ": %s samples", format_count(number, tree->sum[1]));
	if (measure == TP_MEASURE_TIME || tree->sum[0] != tree->sum[1]) {
		tp_put_text(text, ", ");
		put_weight(text, measure, tree->sum[0]);
		if (measure != TP_MEASURE_TIME)
			tp_put_format(text, " %s",
				      tp_profile_measure_name(input->profile,
							      measure));
	}
	if (job->options->per)
		tp_put_format(text, " for %.10g unit%s of work",
			      job->work[index],
			      job->work[index] == 1 ? "" : "s");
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

static void describe(struct facts *facts, struct job *job)
{
	const struct comparison *comparison = &job->comparison;
	struct tp_change whole =
		tp_diff_change(&comparison->diff, comparison->diff.tree.sum);
	struct tp_buffer *text;

	describe_side(facts, job, TP_DIFF_OLD);
	describe_side(facts, job, TP_DIFF_NEW);
	text = facts_add(facts, "Change");
	put_growth(text, &whole);
	tp_put_text(text, ", from ");
	put_cost(text, comparison->measure, whole.cost[TP_DIFF_OLD]);
	tp_put_text(text, " to ");
	put_cost(text, comparison->measure, whole.cost[TP_DIFF_NEW]);
	tp_put_format(text, "%s%s%s", job->options->per ? " a unit" : "",
		      job->options->idle ? "" : ", idle apart",
		      whole.cost_is_noise ? "; noise could explain it" : "");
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
		.work = job->work,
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
	status = err ? fail_errno(err) :
		       output_open(&output, job->options->output);
	if (!status)
		status = output_close(&output, print_result(job, &output));
	progress_end();
	if (!status && job->options->fail_above)
		status = judge_changes(&job->comparison, job->fail_above);
	tp_diff_uninit(diff);
	return status;
}

static int run(struct options *options, const struct cmdline *cmdline)
{
	struct job job = { .options = options, .work = { 1, 1 } };
	int status = settle(&job, cmdline) ? 0 : EXIT_USAGE;

	options->input.flat = !job.html && !options->total;
	if (!status)
		status = open_side(&job, TP_DIFF_OLD);
	if (!status)
		status = open_side(&job, TP_DIFF_NEW);
	if (!status)
		status = compare(&job);
	for (size_t i = 0; i < ARRAY_SIZE(job.sides); i++) {
		tp_tree_uninit(&job.sides[i].tree);
		facts_uninit(&job.sides[i].facts);
		input_close(&job.sides[i].input);
	}
	return status;
}

int diff_main(int argc, const char **argv)
{
	struct options o = { 0 };
	const struct poptOption table[] = {
		{ "by", 'b', POPT_ARG_STRING, &o.by, 0,
		  "match by these (default: symbol)", "KEYS" },
		{ "total", 0, POPT_ARG_NONE, &o.total, 0,
		  "compare totals, with callees, not self", NULL },
		{ "per", 0, POPT_ARG_STRING, &o.per, 0,
		  "divide by the work that each side did", "OLD,NEW" },
		{ "old-time", 0, POPT_ARG_STRING, &o.times[TP_DIFF_OLD], 0,
		  "the old side's time range", "FROM-TO" },
		{ "new-time", 0, POPT_ARG_STRING, &o.times[TP_DIFF_NEW], 0,
		  "the new side's time range", "FROM-TO" },
		{ "fail-above", 0, POPT_ARG_STRING, &o.fail_above, 0,
		  "fail on a larger growth that is not noise", "PERCENT" },
		{ "threshold", 't', POPT_ARG_STRING, &o.threshold, 0,
		  "hide rows that are smaller on both sides", "PERCENT" },
		{ "limit", 'n', POPT_ARG_STRING, &o.limit, 0,
		  "show N rows; 0 for all (default: a screenful)", "N" },
		{ "idle", 0, POPT_ARG_NONE, &o.idle, 0, "compare idle time too",
		  NULL },
		{ "inlines", 0, POPT_ARG_NONE, &o.inlines, 0,
		  "match inlined functions by their own names", NULL },
		{ "format", 'f', POPT_ARG_STRING, &o.format, 0,
		  "html is a red and blue flame graph", "text|html" },
		{ "output", 'o', POPT_ARG_STRING, &o.output, 0,
		  "write to this file", "FILE" },
		INPUT_OPTIONS(o.input),
		FILTER_OPTIONS(o.input),
		POPT_TABLEEND
	};
	struct cmdline cmdline;

	input_options_init(&o.input);
	if (cmdline_parse(&cmdline, &usage, table, argc, argv))
		cmdline.status = run(&o, &cmdline);
	cmdline_uninit(&cmdline);
	return cmdline.status;
}
