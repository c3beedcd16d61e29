// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * `tickctl summary`: sums a profile by thread, image and kernel function, in
 * little memory. Idle time counts only towards its context and the total.
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/intern.h"
#include "lib/base/text.h"
#include "lib/samplefile/reader.h"
#include "utils/tickctl/stored.h"
#include "utils/tickctl/verbs.h"

#define LABEL_SIZE 128

struct options {
	struct session_options session;
	uint32_t nr_rows;
};

struct ranked {
	uint64_t weight;
	const char *label;
};

/* Weights in microseconds, by a label that is safe to print. */
struct leaderboard {
	struct tp_intern labels;
	TP_VEC(uint64_t) weights;
};

struct summary_symbol {
	uint32_t image;
	uint32_t offset;
	uint32_t size;
	uint32_t label;
};

struct summary_image {
	uint32_t label;
	bool in_kernel;
};

struct summary {
	struct tp_account account;
	uint64_t total;
	uint64_t by_context[TICKPROF_NR_CONTEXTS];
	struct leaderboard threads;
	struct leaderboard images;
	struct leaderboard functions;
	/* Of the segment in hand; a frame's name may come after its samples. */
	uint32_t period_us;
	TP_VEC(struct summary_image) loads;
	TP_VEC(struct summary_symbol) symbols;
	TP_VEC(uint64_t) frames; /* image and offset */
	TP_VEC(uint64_t) frame_weights;
};

static int TP_PRINTF(3, 4) find_label(struct leaderboard *board, uint32_t *id,
				      const char *format, ...)
{
	char label[LABEL_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(label, sizeof(label), format, args);
	va_end(args);
	if (tp_intern_add_string(&board->labels, tp_make_printable(label), id) <
		    0 ||
	    !tp_vec_extend(&board->weights, (size_t)*id + 1))
		return -ENOMEM;
	return 0;
}

static int credit(struct leaderboard *board, const char *label, uint64_t weight)
{
	uint32_t id;
	int err = find_label(board, &id, "%s", label);

	if (!err)
		board->weights.items[id] += weight;
	return err;
}

static int credit_frame(struct summary *summary, uint64_t frame,
			uint64_t weight)
{
	uint32_t image = (uint32_t)(frame >> 32), offset = (uint32_t)frame;

	summary->images.weights.items[summary->loads.items[image].label] +=
		weight;
	if (!summary->loads.items[image].in_kernel)
		return 0;
	tp_vec_for_each(symbol, &summary->symbols) {
		if (symbol->image == image &&
		    offset - symbol->offset < symbol->size) {
			summary->functions.weights.items[symbol->label] +=
				weight;
			return 0;
		}
	}
	return credit(&summary->functions, "[unnamed]", weight);
}

static int credit_segment(struct summary *summary)
{
	int err = 0;

	for (size_t i = 0; !err && i < summary->frame_weights.count; i++)
		if (summary->frame_weights.items[i])
			err = credit_frame(summary, summary->frames.items[i],
					   summary->frame_weights.items[i]);
	summary->loads.count = 0;
	summary->symbols.count = 0;
	summary->frames.count = 0;
	summary->frame_weights.count = 0;
	return err;
}

static int on_segment(void *data, const struct tp_segment *segment)
{
	struct summary *summary = data;

	/* In microseconds, so that a year on many CPUs cannot overflow. */
	if (segment->period_ns || !summary->period_us)
		summary->period_us = TP_MAX(segment->period_ns / 1000, 1);
	return credit_segment(summary);
}

static int on_image(void *data, const struct tp_image *image, uint32_t *handle)
{
	struct summary *summary = data;
	struct summary_image load = {
		.in_kernel = image->kind == TICKPROF_IMAGE_KERNEL ||
			     image->kind == TICKPROF_IMAGE_MODULE,
	};

	*handle = (uint32_t)summary->loads.count;
	if (find_label(&summary->images, &load.label, "%s%s", image->name,
		       image->kind == TICKPROF_IMAGE_MODULE ? " (module)" : ""))
		return -ENOMEM;
	return tp_vec_push(&summary->loads, load) ? 0 : -ENOMEM;
}

static int on_symbol(void *data, const struct tp_symbol *symbol)
{
	struct summary_symbol kept = { symbol->image, symbol->offset,
				       symbol->size, 0 };
	struct summary *summary = data;

	if (!summary->loads.items[symbol->image].in_kernel)
		return 0;
	if (find_label(&summary->functions, &kept.label, "%s", symbol->name))
		return -ENOMEM;
	return tp_vec_push(&summary->symbols, kept) ? 0 : -ENOMEM;
}

static int on_task(void *data, const struct tp_task *task, uint32_t *handle)
{
	struct summary *summary = data;

	return find_label(&summary->threads, handle, "%s (%u)", task->comm,
			  task->tid);
}

static int on_frame(void *data, uint32_t image, uint32_t offset, uint64_t flags,
		    uint32_t *handle)
{
	struct summary *summary = data;

	*handle = (uint32_t)summary->frames.count;
	return tp_vec_push(&summary->frames, tp_key_pair(image, offset)) ?
		       0 :
		       -ENOMEM;
}

/* Only the innermost frame matters here, so it stands for its stack. */
static int on_stack(void *data, uint32_t parent, uint32_t frame,
		    uint32_t *handle)
{
	*handle = frame;
	return 0;
}

static int on_sum(void *data, const struct tp_sum *sum)
{
	struct summary *summary = data;
	uint64_t weight = sum->weights[0] * summary->period_us;

	/* This summary is of the CPUs' time. */
	if (tp_context_is_off_cpu(sum->context))
		return 0;
	summary->total += weight;
	if (sum->context < TICKPROF_NR_CONTEXTS)
		summary->by_context[sum->context] += weight;
	if (sum->context == TICKPROF_CONTEXT_IDLE)
		return 0;
	summary->threads.weights.items[sum->task] += weight;
	if (sum->context == TICKPROF_CONTEXT_IRQS_OFF)
		return credit(&summary->functions, "[interrupts off]", weight) ?:
			       credit(&summary->images, "[kernel]", weight);
	if (sum->context == TICKPROF_CONTEXT_UNSEEN)
		return credit(&summary->images, "[unseen]", weight);
	if (sum->stack == TP_NO_STACK)
		return credit(&summary->images, "[unknown]", weight);
	if (!tp_vec_extend(&summary->frame_weights, (size_t)sum->stack + 1))
		return -ENOMEM;
	summary->frame_weights.items[sum->stack] += weight;
	return 0;
}

static int read_summary(struct summary *summary, const char *path,
			struct tp_error *error)
{
	static const struct tp_reader_ops ops = {
		.segment = on_segment,
		.image = on_image,
		.symbol = on_symbol,
		.task = on_task,
		.frame = on_frame,
		.stack = on_stack,
		.sum = on_sum,
	};
	struct tp_reader *reader = tp_reader_new(&ops, summary, &stderr_log);
	int err;

	if (!reader)
		return tp_fail_errno(error, -ENOMEM, "cannot read %s", path);
	err = tp_reader_read_path(reader, path, error);
	tp_reader_account(reader, &summary->account);
	tp_reader_warn_of_gaps(reader, path, &stderr_log);
	tp_reader_free(reader);
	if (!err && credit_segment(summary))
		return tp_fail_errno(error, -ENOMEM, "cannot read %s", path);
	return err;
}

static void free_board(struct leaderboard *board)
{
	tp_intern_free(&board->labels);
	tp_vec_free(&board->weights);
}

static void free_summary(struct summary *summary)
{
	free_board(&summary->threads);
	free_board(&summary->images);
	free_board(&summary->functions);
	tp_vec_free(&summary->loads);
	tp_vec_free(&summary->symbols);
	tp_vec_free(&summary->frames);
	tp_vec_free(&summary->frame_weights);
}

static void print_share(int width, uint64_t part, uint64_t whole)
{
	unsigned int tenths =
		whole ? (unsigned int)((part * 1000 + whole / 2) / whole) : 0;

	printf("%*u.%u%%", width, tenths / 10, tenths % 10);
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return a->weight != b->weight ? TP_COMPARE(b->weight, a->weight) :
					strcmp(a->label, b->label);
}

static int print_board(const char *title, const struct leaderboard *board,
		       uint64_t total, uint32_t nr_rows)
{
	size_t count = board->weights.count;
	struct ranked *rows = calloc(count + 1, sizeof(*rows));

	if (!rows)
		return -ENOMEM;
	for (uint32_t i = 0; i < count; i++)
		rows[i] = (struct ranked){ board->weights.items[i],
					   tp_intern_key(&board->labels, i) };
	qsort(rows, count, sizeof(*rows), compare_ranked);
	if (rows[0].weight)
		printf("\n%s\n", title);
	for (uint32_t i = 0; i < nr_rows && rows[i].weight; i++) {
		print_share(5, rows[i].weight, total);
		printf("  %s\n", rows[i].label);
	}
	free(rows);
	return 0;
}

static void print_header(const struct summary *summary)
{
	static const char *const contexts[TICKPROF_NR_CONTEXTS] = {
		"user", "kernel", "softirq", "interrupts off", "idle", "unseen"
	};
	const struct tp_account *account = &summary->account;
	uint64_t tenths = account->duration_ns / (TP_NS_PER_S / 10);
	const char *separator = "";

	printf("%" PRIu64 " samples in %" PRIu64 ".%u s, %" PRIu64 " lost",
	       account->stored, tenths / 10, (unsigned int)(tenths % 10),
	       account->lost);
	if (account->rotated_out)
		printf(", %" PRIu64 " older ones dropped",
		       account->rotated_out);
	putchar('\n');
	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		if (!summary->by_context[i])
			continue;
		printf("%s%s ", separator, contexts[i]);
		print_share(1, summary->by_context[i], summary->total);
		separator = ", ";
	}
	if (*separator)
		putchar('\n');
}

static int summarise(const char *path, uint32_t nr_rows, struct tp_error *error)
{
	struct summary summary = { 0 };
	int err = read_summary(&summary, path, error);

	if (!err) {
		print_header(&summary);
		if (print_board("Threads", &summary.threads, summary.total,
				nr_rows) ||
		    print_board("Images", &summary.images, summary.total,
				nr_rows) ||
		    print_board("Kernel functions", &summary.functions,
				summary.total, nr_rows))
			err = tp_fail_errno(error, -ENOMEM, "cannot sum up %s",
					    path);
	}
	free_summary(&summary);
	return err;
}

static int run(void *values, const struct tp_arguments *arguments)
{
	const struct options *options = values;
	struct tp_error error;
	char path[PATH_MAX];
	int err = find_stored(arguments->operands[0],
			      session_dir_of(&options->session), path, &error);

	if (!err)
		err = summarise(path, options->nr_rows, &error);
	return exit_status(err, &error);
}

static const struct tp_option_group session_group = {
	.options = only_session_dir
};

static const struct tp_option table[] = {
	{ "limit", 'n', TP_NUMBER(options, nr_rows), "N",
	  "show N rows of each list", "8" },
	{ TP_GROUP(session_group, offsetof(struct options, session)) },
	{ 0 }
};

const struct verb summary_verb = {
	.command.name = "tickctl summary",
	.command.synopsis = "[-n N] [--session-dir DIR] [INPUT]",
	.command.description =
		"Prints the busiest threads, images and kernel functions, on the board itself.\n"
		"Naming the functions of programs takes `tickprof`, on the host.\n"
		"\n" STORED_HELP,
	.command.examples =
		"  tickctl record -a --duration 10 && tickctl summary\n",
	.command.options = table,
	.command.operands = TP_ONE_OPERAND,
	.summary = "show a profile's top threads and functions",
	.options_size = sizeof(struct options),
	.run = run,
};
