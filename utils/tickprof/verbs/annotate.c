// SPDX-License-Identifier: GPL-2.0-or-later
/* tickprof annotate: where in each hot function the samples fell. */
#include "utils/tickprof/verbs/annotate.h"

#include <errno.h>

#include "utils/common/message.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/verbs.h"
#include "utils/tickprof/views/caveats.h"
#include "utils/tickprof/views/progress.h"

#define DEFAULT_THRESHOLD (SHARE_SCALE / 100)
/* A function with no name has no known end: go this far past its last sample. */
#define UNNAMED_TAIL 32

struct options {
	struct input_options input;
	bool source;
	bool assembly;
	uint32_t around;
	uint32_t top;
	const char *threshold;
};

struct job {
	const struct options *options;
	struct input input;
	struct annotator annotator;
	uint32_t top;
	uint64_t threshold;
	uint64_t whole; /* the profile's weight, before any filter */
	struct tp_sheet sheet; /* of the samples that pass the filters */
	unsigned int nr_shown;
};

static int heaviest_first(const void *left, const void *right)
{
	const struct tp_sheet_row *a = left, *b = right;

	if (a->counts[COLUMN_WEIGHT] != b->counts[COLUMN_WEIGHT])
		return TP_COMPARE(b->counts[COLUMN_WEIGHT],
				  a->counts[COLUMN_WEIGHT]);
	return TP_COMPARE(a->function, b->function);
}

static int build_sheet(struct job *job)
{
	struct tp_query query =
		input_query(&job->input, TP_KEY_SYMBOL | TP_KEY_ADDRESS);
	int err;

	query.measures[query.nr_measures++] = TP_MEASURE_SAMPLES;
	err = tp_sheet_build(&job->sheet, job->input.profile, &query, NULL);
	if (!err)
		tp_vec_sort(&job->sheet.rows, heaviest_first);
	return err;
}

static uint64_t chosen_weight(const struct job *job)
{
	return job->sheet.columns.items[COLUMN_WEIGHT].total;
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
	const struct tp_sheet_detail *a = left, *b = right;

	return TP_COMPARE(a->address, b->address);
}

/*
 * Gives the detail its link address, which is the same in every process and
 * every boot, and stretches the function over it. False if it has none.
 */
static bool locate_detail(struct tp_sheet_row *function,
			  const struct tp_profile *profile,
			  struct tp_sheet_detail *detail)
{
	const struct tp_profile_frame *frame =
		&profile->frames.items[detail->frame];
	struct tp_code *code = profile->images.items[frame->image].code;
	struct tp_binary *binary =
		code ? tp_code_locate(code, frame->offset, &detail->address) :
		       NULL;
	struct tp_function symbol;
	uint64_t start, end;

	if (!binary || (function->binary && binary != function->binary))
		return false;
	tp_code_function(code, frame->offset, tp_profile_frame_flags(frame),
			 &symbol);
	start = detail->address - (frame->offset - symbol.start);
	end = symbol.name ? start + symbol.size :
			    detail->address + UNNAMED_TAIL;
	if (function->binary) {
		start = TP_MIN(start, function->address);
		end = TP_MAX(end, function->address + function->size);
	}
	function->binary = binary;
	function->address = start;
	function->size = end - start;
	return true;
}

/* Drops what cannot be listed. Returns how many samples have a weight. */
static uint64_t locate_function(struct tp_sheet_row *function,
				const struct tp_profile *profile)
{
	uint64_t samples = 0;
	size_t nr_kept = 0;

	tp_vec_for_each(detail, &function->details) {
		if (!detail->counts[COLUMN_WEIGHT])
			continue;
		samples += detail->counts[COLUMN_SAMPLES];
		if (locate_detail(function, profile, detail))
			function->details.items[nr_kept++] = *detail;
	}
	function->details.count = nr_kept;
	tp_vec_sort(&function->details, by_address);
	return samples;
}

static void print_heading(struct job *job, uint64_t samples)
{
	const struct tp_sheet_row *row = job->annotator.function;
	const struct tp_profile *profile = job->input.profile;
	const struct tp_profile_function *function =
		&profile->functions.items[row->function];
	const struct output *output = &job->annotator.output;
	char count[NUMBER_SIZE];

	if (job->nr_shown++)
		fputs("\n\n", output->file);
	output_style(output, STYLE_BOLD);
	output_text(output, row->name);
	output_style(output, STYLE_PLAIN);
	fputs(" in ", output->file);
	output_text(output, profile->images.items[function->image].name);
	fprintf(output->file, ": %.2f%% of the profile, %s sample%s\n",
		percent_of(row->counts[COLUMN_WEIGHT], job->whole),
		format_count(count, samples), samples == 1 ? "" : "s");
}

static void explain_no_disassembler(const struct tp_binary *binary, FILE *file)
{
	struct tp_binary_info info;

	tp_binary_info(binary, &info);
	fputs("No instructions: this libopcodes lacks the architecture. Build tickprof against one for all targets (Debian: binutils-multiarch-dev)",
	      file);
	if (info.first_binutils)
		fprintf(file, ", from binutils 2.%u or later",
			info.first_binutils);
	fputs(".\n", file);
}

static int print_assembly(struct job *job)
{
	FILE *file = job->annotator.output.file;
	int err = annotate_assembly(&job->annotator);

	if (err == -ENODATA)
		fputs("No instructions: only its debug file was found.\n",
		      file);
	else if (err == -ENOTSUP)
		explain_no_disassembler(job->annotator.function->binary, file);
	else
		return err;
	return 0;
}

static int print_views(struct job *job)
{
	const struct options *options = job->options;
	FILE *file = job->annotator.output.file;
	bool assembly = options->assembly;
	int err = 0;

	if (!job->annotator.function->binary) {
		fputs("Its binary was not found.\n", file);
		return 0;
	}
	if (options->source || !options->assembly)
		err = annotate_source(&job->annotator);
	if (err == -ENODATA) {
		if (options->source)
			fputs("It has no source lines.\n", file);
		assembly |= !options->source;
		err = 0;
	}
	return !err && assembly ? print_assembly(job) : err;
}

static int annotate_function(struct job *job, struct tp_sheet_row *function)
{
	uint64_t samples = locate_function(function, job->input.profile);

	job->annotator.function = function;
	progress_end();
	print_heading(job, samples);
	return print_views(job);
}

static bool is_code(const struct tp_profile *profile, uint32_t function)
{
	uint32_t image = profile->functions.items[function].image;

	return profile->images.items[image].code != NULL;
}

static int annotate_functions(struct job *job)
{
	double least = (double)chosen_weight(job) * (double)job->threshold /
		       SHARE_SCALE;
	bool strict = job->options->threshold;
	int err = 0;

	tp_vec_for_each(row, &job->sheet.rows) {
		uint64_t weight = row->counts[COLUMN_WEIGHT];

		if (err || !weight || (job->top && job->nr_shown == job->top))
			break;
		/* By default, even a flat profile shows its hottest function. */
		if ((double)weight < least && (strict || job->nr_shown))
			break;
		if (is_code(job->input.profile, row->function))
			err = annotate_function(job, row);
	}
	return err;
}

static bool has_code(const struct job *job)
{
	tp_vec_for_each(row, &job->sheet.rows)
		if (row->counts[COLUMN_WEIGHT] &&
		    is_code(job->input.profile, row->function))
			return true;
	return false;
}

static int explain_nothing(const struct job *job)
{
	struct tp_buffer why = { 0 };

	if (!job->whole)
		print_error("%s holds no samples; `tickprof info` says why",
			    job->input.name);
	else if (put_why_range_is_empty(&why, job->input.profile,
					&job->input.filter))
		print_error("no samples: %s", tp_buffer_string(&why));
	else if (!chosen_weight(job))
		print_error(
			"no sample matches the filters; `tickprof report` lists the functions, and an inlined one is shown within its caller");
	else if (!has_code(job))
		print_error(
			"none of these samples lies in a binary; `tickprof report` shows where they were taken");
	else
		print_error(
			"no function reaches the threshold; try --threshold 0");
	tp_buffer_free(&why);
	return EXIT_FAILURE;
}

static int run(struct job *job, const struct tp_arguments *arguments)
{
	const struct options *options = job->options;
	int status = input_open(&job->input, &options->input,
				arguments->context, arguments->operands);
	int err;

	if (!status)
		status = output_open(&job->annotator.output, NULL);
	if (status)
		return status;
	progress_stage("finding names");
	err = weigh_profile(job);
	if (!err)
		err = build_sheet(job);
	if (!err)
		err = annotate_functions(job);
	if (err)
		status = fail_errno(err);
	else if (!job->nr_shown)
		status = explain_nothing(job);
	return output_close(&job->annotator.output, status);
}

static int annotate(void *values, const struct tp_arguments *arguments)
{
	const struct options *options = values;
	struct job job = {
		.options = options,
		.annotator.input = &job.input,
		.annotator.around = options->around,
		.top = options->top,
		.threshold = DEFAULT_THRESHOLD,
	};
	int status;

	if (!parse_percent_option("--threshold", options->threshold,
				  &job.threshold))
		return EXIT_USAGE;
	status = run(&job, arguments);
	tp_sheet_uninit(&job.sheet);
	tp_intern_free(&job.annotator.warned_of);
	input_close(&job.input);
	return status;
}

static const struct tp_option table[] = {
	{ "source", 's', TP_FLAG(options, source),
	  .help = "show source lines (the default, where there are any)" },
	{ "assembly", 'a', TP_FLAG(options, assembly),
	  .help = "show instructions" },
	{ TP_GROUP(source_group, offsetof(struct options, input)) },
	{ "around", 0, TP_NUMBER(options, around), "N",
	  "lines to show around samples", "5" },
	{ "top", 'n', TP_NUMBER(options, top), "N",
	  "at most N functions; 0 for all", "10" },
	{ "threshold", 't', TP_TEXT(options, threshold), "PERCENT",
	  "leave out functions under this share (1)" },
	{ TP_GROUP(path_group, offsetof(struct options, input)) },
	{ TP_GROUP(naming_group, offsetof(struct options, input)) },
	{ TP_GROUP(input_group, offsetof(struct options, input)) },
	{ TP_GROUP(filter_group, offsetof(struct options, input)) },
	{ 0 }
};

const struct verb annotate_verb = {
	.command.name = "tickprof annotate",
	.command.synopsis = "[OPTION...] [INPUT...]",
	.command.description =
		"Shows the source lines or the instructions of the hottest functions, each\n"
		"with its share of that function's samples.\n",
	.command.examples =
		"  tickprof annotate --sysroot output\n"
		"  tickprof annotate --symbol crc32 --assembly\n"
		"  tickprof annotate --remap /usr/src/debug/app=$HOME/app\n",
	.command.options = table,
	.command.operands = TP_ANY_OPERANDS,
	.summary = "show the hot lines or instructions",
	.options_size = sizeof(struct options),
	.run = annotate,
};
