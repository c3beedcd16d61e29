// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/tally.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "lib/base/text.h"
#include "utils/common/message.h"

#define LABEL_SIZE 128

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

static int credit_frame(struct tally *tally, uint64_t frame, uint64_t weight)
{
	uint32_t image = (uint32_t)(frame >> 32), offset = (uint32_t)frame;

	tally->images.weights.items[tally->loads.items[image].label] += weight;
	if (!tally->loads.items[image].in_kernel)
		return 0;
	tp_vec_for_each(symbol, &tally->symbols) {
		if (symbol->image == image &&
		    offset - symbol->offset < symbol->size) {
			tally->functions.weights.items[symbol->label] += weight;
			return 0;
		}
	}
	return credit(&tally->functions, "[unnamed]", weight);
}

static int settle_segment(struct tally *tally)
{
	int err = 0;

	for (size_t i = 0; !err && i < tally->frame_weights.count; i++)
		if (tally->frame_weights.items[i])
			err = credit_frame(tally, tally->frames.items[i],
					   tally->frame_weights.items[i]);
	tally->loads.count = 0;
	tally->symbols.count = 0;
	tally->frames.count = 0;
	tally->frame_weights.count = 0;
	return err;
}

static int on_segment(void *data, const struct tp_segment *segment)
{
	struct tally *tally = data;

	/* In microseconds, so that a year on many CPUs cannot overflow. */
	if (segment->period_ns || !tally->period_us)
		tally->period_us = TP_MAX(segment->period_ns / 1000, 1);
	return settle_segment(tally);
}

static int on_image(void *data, const struct tp_image *image, uint32_t *handle)
{
	struct tally *tally = data;
	struct tally_image load = {
		.in_kernel = image->kind == TICKPROF_IMAGE_KERNEL ||
			     image->kind == TICKPROF_IMAGE_MODULE,
	};

	*handle = (uint32_t)tally->loads.count;
	if (find_label(&tally->images, &load.label, "%s%s", image->name,
		       image->kind == TICKPROF_IMAGE_MODULE ? " (module)" : ""))
		return -ENOMEM;
	return tp_vec_push(&tally->loads, load) ? 0 : -ENOMEM;
}

static int on_symbol(void *data, const struct tp_symbol *symbol)
{
	struct tally_symbol kept = { symbol->image, symbol->offset,
				     symbol->size, 0 };
	struct tally *tally = data;

	if (!tally->loads.items[symbol->image].in_kernel)
		return 0;
	if (find_label(&tally->functions, &kept.label, "%s", symbol->name))
		return -ENOMEM;
	return tp_vec_push(&tally->symbols, kept) ? 0 : -ENOMEM;
}

static int on_task(void *data, const struct tp_task *task, uint32_t *handle)
{
	struct tally *tally = data;

	return find_label(&tally->threads, handle, "%s (%u)", task->comm,
			  task->tid);
}

static int on_frame(void *data, uint32_t image, uint32_t offset, uint64_t flags,
		    uint32_t *handle)
{
	struct tally *tally = data;

	*handle = (uint32_t)tally->frames.count;
	return tp_vec_push(&tally->frames, tp_key_pair(image, offset)) ?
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
	struct tally *tally = data;
	uint64_t weight = sum->weights[0] * tally->period_us;

	tally->total += weight;
	if (sum->context < TICKPROF_NR_CONTEXTS)
		tally->by_context[sum->context] += weight;
	if (sum->context == TICKPROF_CONTEXT_IDLE)
		return 0;
	tally->threads.weights.items[sum->task] += weight;
	if (sum->context == TICKPROF_CONTEXT_IRQS_OFF)
		return credit(&tally->functions, "[interrupts off]", weight) ?:
			       credit(&tally->images, "[kernel]", weight);
	if (sum->stack == TP_NO_STACK)
		return credit(&tally->images, "[unknown]", weight);
	if (!tp_vec_extend(&tally->frame_weights, (size_t)sum->stack + 1))
		return -ENOMEM;
	tally->frame_weights.items[sum->stack] += weight;
	return 0;
}

int tally_read(struct tally *tally, const char *path, struct tp_error *error)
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
	struct tp_reader *reader = tp_reader_new(&ops, tally, &stderr_log);
	int err;

	if (!reader)
		return tp_fail_errno(error, -ENOMEM, "cannot read %s", path);
	err = tp_reader_read_path(reader, path, error);
	tp_reader_account(reader, &tally->account);
	tp_reader_free(reader);
	if (!err && settle_segment(tally))
		return tp_fail_errno(error, -ENOMEM, "cannot read %s", path);
	return err;
}

static void free_board(struct leaderboard *board)
{
	tp_intern_free(&board->labels);
	tp_vec_free(&board->weights);
}

void tally_free(struct tally *tally)
{
	free_board(&tally->threads);
	free_board(&tally->images);
	free_board(&tally->functions);
	tp_vec_free(&tally->loads);
	tp_vec_free(&tally->symbols);
	tp_vec_free(&tally->frames);
	tp_vec_free(&tally->frame_weights);
}
