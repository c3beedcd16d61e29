// SPDX-License-Identifier: GPL-2.0-or-later
/* tickprof annotate: where in each hot function the samples fell. */
#include "utils/tickprof/annotate.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "utils/common/message.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/progress.h"
#include "utils/tickprof/verbs.h"

#define DEFAULT_AROUND 5
#define DEFAULT_TOP 10
#define DEFAULT_THRESHOLD (SHARE_SCALE / 100)
/* A function with no name has no known end: go this far past its last sample. */
#define UNNAMED_TAIL 32

static const struct usage usage = {
	.command = "tickprof annotate",
	.arguments = "[OPTION...] [INPUT...]",
	.description =
		"Shows the source lines or the instructions of the hottest functions, each\n"
		"with its share of that function's samples.\n",
	.examples = "tickprof annotate --sysroot output\n"
		    "tickprof annotate --symbol crc32 --assembly\n"
		    "tickprof annotate --remap /usr/src/debug/app=$HOME/app\n",
};

struct options {
	struct input_options input;
	int source;
	int assembly;
	const char **remaps;
	const char **source_dirs;
	char *around;
	char *top;
	char *threshold;
};

struct sampled_frame {
	uint32_t frame;
	uint64_t weight;
};

struct candidate {
	uint32_t function;
	uint64_t weight;
	uint64_t samples;
	TP_VEC(struct sampled_frame) frames;
};

struct job {
	const struct options *options;
	struct input input;
	struct annotator annotator;
	uint32_t top;
	uint64_t threshold;
	uint64_t whole; /* the profile's weight, before any filter */
	uint64_t chosen; /* and after */
	TP_VEC(struct candidate) candidates;
	unsigned int nr_shown;
};

static int add_remap(struct tp_finder *finder, const char *rule)
{
	const char *equals = strchr(rule, '=');
	char *from;
	int err;

	if (!equals || equals == rule) {
		print_error(
			"--remap %s: expected OLD=NEW, as in --remap /build/app=src",
			rule);
		return EXIT_USAGE;
	}
	from = strndup(rule, (size_t)(equals - rule));
	err = from ? tp_finder_remap_source(finder, from, equals + 1) : -ENOMEM;
	free(from);
	return err ? fail_errno(err) : 0;
}

static int add_source_dir(struct tp_finder *finder, const char *folder)
{
	int err;

	if (access(folder, R_OK)) {
		print_error("--source-dir %s: %s", folder, strerror(errno));
		return EXIT_FAILURE;
	}
	err = tp_finder_add_source_dir(finder, folder);
	return err ? fail_errno(err) : 0;
}

static int add_each(struct tp_finder *finder, const char *const *list,
		    int (*add)(struct tp_finder *finder, const char *item))
{
	int status = 0;

	for (; !status && list && *list; list++)
		status = add(finder, *list);
	return status;
}

static int add_row(struct job *job, const struct tp_place *place,
		   const uint64_t *weights)
{
	struct sampled_frame frame = { place->frame, weights[0] };
	struct candidate *candidate;

	if (!weights[0] || place->function == TP_NONE ||
	    place->frame == TP_NONE)
		return 0;
	if (!tp_vec_extend(&job->candidates, (size_t)place->function + 1))
		return -ENOMEM;
	candidate = &job->candidates.items[place->function];
	candidate->function = place->function;
	candidate->weight += weights[0];
	candidate->samples += weights[1];
	return tp_vec_push(&candidate->frames, frame) ? 0 : -ENOMEM;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->weight != b->weight)
		return TP_COMPARE(b->weight, a->weight);
	return TP_COMPARE(a->function, b->function);
}

static int gather_candidates(struct job *job)
{
	struct tp_query query =
		input_query(&job->input, TP_KEY_SYMBOL | TP_KEY_ADDRESS);
	struct tp_table table = { 0 };
	struct tp_tree tree;
	int err;

	query.measures[query.nr_measures++] = TP_MEASURE_SAMPLES;
	err = tp_tree_build(&tree, job->input.profile, &query);
	if (!err)
		err = tp_table_build(&table, &tree);
	tp_vec_for_each(row, &table.rows)
		if (!err && row->place != TP_NONE)
			err = add_row(job, &tree.places.items[row->place],
				      row->self);
	job->chosen = tree.sum[0];
	tp_table_uninit(&table);
	tp_tree_uninit(&tree);
	tp_vec_sort(&job->candidates, heaviest_first);
	return err;
}

static int weigh_profile(struct job *job)
{
	struct tp_query query = input_query(&job->input, 0);
	struct tp_tree tree;
	int err;

	query.filter = NULL;
	err = tp_tree_build(&tree, job->input.profile, &query);
	job->whole = tree.sum[0];
	tp_tree_uninit(&tree);
	return err;
}

static int by_address(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	return TP_COMPARE(a->address, b->address);
}

/* Link addresses are the same in every process and every boot. */
static int add_hit(struct annotation *function,
		   const struct tp_profile *profile,
		   const struct sampled_frame *sampled)
{
	const struct tp_profile_frame *frame =
		&profile->frames.items[sampled->frame];
	struct tp_code *code = profile->images.items[frame->image].code;
	struct hit hit = { .weight = sampled->weight };
	struct tp_function symbol;
	struct tp_binary *binary;
	uint64_t start, end;

	binary =
		code ? tp_code_locate(code, frame->offset, &hit.address) : NULL;
	if (!binary || (function->binary && binary != function->binary))
		return 0;
	tp_code_function(code, frame->offset, tp_profile_frame_flags(frame),
			 &symbol);
	start = hit.address - (frame->offset - symbol.start);
	end = symbol.name ? start + symbol.size : hit.address + UNNAMED_TAIL;
	if (!function->binary)
		function->start = start;
	function->binary = binary;
	function->end = TP_MAX(function->end, end);
	function->thumb |= frame->thumb;
	return tp_vec_push(&function->hits, hit) ? 0 : -ENOMEM;
}

static void print_heading(struct job *job, const struct candidate *candidate)
{
	const struct tp_profile *profile = job->input.profile;
	const struct tp_profile_function *function =
		&profile->functions.items[candidate->function];
	const struct output *output = &job->annotator.output;
	char count[NUMBER_SIZE];

	if (job->nr_shown++)
		fputs("\n\n", output->file);
	output_style(output, STYLE_BOLD);
	output_text(output, function->name);
	output_style(output, STYLE_PLAIN);
	fputs(" in ", output->file);
	output_text(output, profile->images.items[function->image].name);
	fprintf(output->file, ": %.2f%% of the profile, %s sample%s\n",
		percent_of(candidate->weight, job->whole),
		format_count(count, candidate->samples),
		candidate->samples == 1 ? "" : "s");
}

static int print_assembly(struct job *job, const struct annotation *function)
{
	FILE *file = job->annotator.output.file;
	int err = annotate_assembly(&job->annotator, function);

	if (err == -ENODATA)
		fputs("No instructions: only its debug file was found.\n",
		      file);
	else if (err == -ENOTSUP)
		fputs("No instructions: this libopcodes lacks the architecture (Debian: binutils-multiarch-dev).\n",
		      file);
	else
		return err;
	return 0;
}

static int print_views(struct job *job, const struct annotation *function)
{
	const struct options *options = job->options;
	FILE *file = job->annotator.output.file;
	bool assembly = options->assembly;
	int err = 0;

	if (!function->binary) {
		fputs("Its binary was not found.\n", file);
		return 0;
	}
	if (options->source || !options->assembly)
		err = annotate_source(&job->annotator, function);
	if (err == -ENODATA) {
		if (options->source)
			fputs("It has no source lines.\n", file);
		assembly |= !options->source;
		err = 0;
	}
	return !err && assembly ? print_assembly(job, function) : err;
}

static int annotate_candidate(struct job *job,
			      const struct candidate *candidate)
{
	struct annotation function = { .weight = candidate->weight };
	int err = 0;

	tp_vec_for_each(frame, &candidate->frames)
		if (!err)
			err = add_hit(&function, job->input.profile, frame);
	tp_vec_sort(&function.hits, by_address);
	progress_end();
	if (!err) {
		print_heading(job, candidate);
		err = print_views(job, &function);
	}
	tp_vec_free(&function.hits);
	return err;
}

static bool is_code(const struct tp_profile *profile,
		    const struct candidate *candidate)
{
	uint32_t image = profile->functions.items[candidate->function].image;

	return profile->images.items[image].code != NULL;
}

static int annotate_candidates(struct job *job)
{
	double least =
		(double)job->chosen * (double)job->threshold / SHARE_SCALE;
	bool strict = job->options->threshold;
	int err = 0;

	tp_vec_for_each(candidate, &job->candidates) {
		if (err || !candidate->weight ||
		    (job->top && job->nr_shown == job->top))
			break;
		/* By default, even a flat profile shows its hottest function. */
		if ((double)candidate->weight < least &&
		    (strict || job->nr_shown))
			break;
		if (is_code(job->input.profile, candidate))
			err = annotate_candidate(job, candidate);
	}
	return err;
}

static int explain_nothing(const struct job *job)
{
	progress_end();
	if (!job->whole)
		print_error("%s holds no samples; `tickprof info` says why",
			    job->input.name);
	else if (!job->chosen)
		print_error(
			"no sample matches the filters; `tickprof report` lists the functions, and an inlined one is shown within its caller");
	else
		print_error(
			"no function reaches the threshold; try --threshold 0");
	return EXIT_FAILURE;
}

static int run(struct job *job, const char *const *paths)
{
	const struct options *options = job->options;
	int status = input_open(&job->input, &options->input, paths);
	int err;

	if (!status)
		status =
			add_each(job->input.finder, options->remaps, add_remap);
	if (!status)
		status = add_each(job->input.finder, options->source_dirs,
				  add_source_dir);
	if (!status)
		status = output_open(&job->annotator.output, NULL);
	if (status)
		return status;
	progress_stage("finding names");
	err = weigh_profile(job);
	if (!err)
		err = gather_candidates(job);
	if (!err)
		err = annotate_candidates(job);
	if (err)
		status = fail_errno(err);
	else if (!job->nr_shown)
		status = explain_nothing(job);
	return output_close(&job->annotator.output, status);
}

static int annotate(const struct options *options, const char *const *paths)
{
	struct job job = {
		.options = options,
		.annotator.around = DEFAULT_AROUND,
		.top = DEFAULT_TOP,
		.threshold = DEFAULT_THRESHOLD,
	};
	int status;

	if (!parse_count_option("--around", options->around,
				&job.annotator.around) ||
	    !parse_count_option("--top", options->top, &job.top) ||
	    !parse_percent_option("--threshold", options->threshold,
				  &job.threshold))
		return EXIT_USAGE;
	status = run(&job, paths);
	tp_vec_for_each(candidate, &job.candidates)
		tp_vec_free(&candidate->frames);
	tp_vec_free(&job.candidates);
	tp_intern_free(&job.annotator.warned_of);
	input_close(&job.input);
	return status;
}

int annotate_main(int argc, const char **argv)
{
	struct options options = { 0 };
	const struct poptOption table[] = {
		{ "source", 's', POPT_ARG_NONE, &options.source, 0,
		  "Show source lines (the default, where there are any)",
		  NULL },
		{ "assembly", 'a', POPT_ARG_NONE, &options.assembly, 0,
		  "Show instructions", NULL },
		{ "source-dir", 0, POPT_ARG_ARGV, &options.source_dirs, 0,
		  "Look for sources in DIR too", "DIR" },
		{ "remap", 0, POPT_ARG_ARGV, &options.remaps, 0,
		  "Sources built in OLD are now in NEW", "OLD=NEW" },
		{ "around", 0, POPT_ARG_STRING, &options.around, 0,
		  "Lines to show around samples (5)", "N" },
		{ "top", 'n', POPT_ARG_STRING, &options.top, 0,
		  "At most N functions (10); 0 for all", "N" },
		{ "threshold", 't', POPT_ARG_STRING, &options.threshold, 0,
		  "Leave out functions under this share (1)", "PERCENT" },
		INPUT_OPTIONS(options.input),
		FILTER_OPTIONS(options.input),
		POPT_TABLEEND,
	};
	struct cmdline cmdline;

	input_options_init(&options.input);
	if (cmdline_parse(&cmdline, &usage, table, argc, argv))
		cmdline.status = annotate(&options, cmdline.args);
	cmdline_uninit(&cmdline);
	return cmdline.status;
}
