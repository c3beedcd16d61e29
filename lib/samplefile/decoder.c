// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/samplefile/decoder.h"

#include <errno.h>

#include "lib/samplefile/schema.h"

#define CALL(decoder, op, ...)                                                 \
	((decoder)->ops.op ? (decoder)->ops.op((decoder)->data, __VA_ARGS__) : \
			     0)

static bool find_handle(const struct tp_handles *handles, uint64_t id,
			uint32_t *handle)
{
	uint32_t index;

	if (id < handles->in_order.count) {
		*handle = handles->in_order.items[id];
		return true;
	}
	index = tp_keys_find(&handles->scattered_ids, id);
	if (index == TP_NOT_FOUND)
		return false;
	*handle = handles->scattered.items[index];
	return true;
}

static int set_handle(struct tp_handles *handles, uint64_t id, uint32_t handle)
{
	uint32_t index;
	int err;

	if (id == handles->in_order.count)
		return tp_vec_push(&handles->in_order, handle) ? 0 : -ENOMEM;
	if (!tp_vec_extend(&handles->scattered,
			   handles->scattered_ids.keys.count + 1))
		return -ENOMEM;
	err = tp_keys_add(&handles->scattered_ids, id, &index);
	if (err < 0)
		return err;
	handles->scattered.items[index] = handle;
	return 0;
}

static void free_handles(struct tp_handles *handles)
{
	tp_vec_free(&handles->in_order);
	tp_keys_free(&handles->scattered_ids);
	tp_vec_free(&handles->scattered);
}

static void forget_definitions(struct tp_decoder *decoder)
{
	free_handles(&decoder->images);
	free_handles(&decoder->tasks);
	free_handles(&decoder->frames);
	free_handles(&decoder->stacks);
}

int tp_decoder_segment(struct tp_decoder *decoder,
		       const struct tp_segment *segment)
{
	union tp_item blank;
	int repeated, err;

	forget_definitions(decoder);
	decoder->closed = false;
	repeated = tp_ledger_segment(&decoder->ledger, segment);
	if (repeated < 0)
		return repeated;
	err = set_handle(&decoder->stacks, 0, TP_NO_STACK);
	if (err)
		return err;
	tp_item_clear(TP_RECORD_SEGMENT, &blank);
	err = CALL(decoder, segment, segment ? segment : &blank.segment);
	return err ? err : repeated;
}

static bool swap_image_for_handle(struct tp_decoder *decoder, uint32_t *image)
{
	return find_handle(&decoder->images, *image, image);
}

static int deliver_item(struct tp_decoder *decoder, enum tp_record_type type,
			union tp_item *item)
{
	uint32_t handle = 0;
	int err;

	switch (type) {
	case TP_RECORD_EVENTS:
		if (item->event.index >= TICKPROF_MAX_EVENTS)
			return 0;
		return CALL(decoder, event, &item->event);
	case TP_RECORD_IMAGES:
		err = CALL(decoder, image, &item->image, &handle);
		return err ? err :
			     set_handle(&decoder->images, item->image.id,
					handle);
	case TP_RECORD_SECTIONS:
		if (!swap_image_for_handle(decoder, &item->section.image))
			return 0;
		return CALL(decoder, section, &item->section);
	case TP_RECORD_SYMBOLS:
		if (!swap_image_for_handle(decoder, &item->symbol.image))
			return 0;
		return CALL(decoder, symbol, &item->symbol);
	case TP_RECORD_TASKS:
		err = CALL(decoder, task, &item->task, &handle);
		return err ? err :
			     set_handle(&decoder->tasks, item->task.id, handle);
	case TP_RECORD_READINGS:
		return CALL(decoder, reading, &item->reading);
	case TP_RECORD_MARKS:
		return CALL(decoder, mark, &item->mark);
	case TP_RECORD_REMARKS:
		return CALL(decoder, remark, &item->remark);
	case TP_RECORD_TOTALS:
		tp_ledger_totals(&decoder->ledger, &item->totals);
		decoder->closed = item->totals.flags & TP_TOTALS_CLOSED;
		return CALL(decoder, totals, &item->totals);
	default:
		return 0;
	}
}

static int decode_items(struct tp_decoder *decoder, enum tp_record_type type,
			struct tp_cursor *payload)
{
	union tp_item item;
	int err = 0;

	while (!err && tp_cursor_left(payload)) {
		if (tp_item_get(payload, type, &item))
			err = deliver_item(decoder, type, &item);
		else
			payload->failed = true;
	}
	return err;
}

static int define_frame(struct tp_decoder *decoder, uint64_t id, uint64_t head,
			uint64_t offset)
{
	uint64_t flags = (head & TP_FRAME_FLAG_MASK) << TP_FRAME_FLAG_SHIFT;
	uint32_t image, handle = 0;
	int err;

	if (offset > UINT32_MAX ||
	    !find_handle(&decoder->images, head >> TP_FRAME_FLAG_BITS, &image))
		return 0;
	err = CALL(decoder, frame, image, (uint32_t)offset, flags, &handle);
	return err ? err : set_handle(&decoder->frames, id, handle);
}

static int define_stack(struct tp_decoder *decoder, uint64_t id,
			uint64_t distance, uint64_t frame_id)
{
	uint32_t parent, frame, handle = 0;
	int err;

	if (!distance || distance > id ||
	    !find_handle(&decoder->stacks, id - distance, &parent) ||
	    !find_handle(&decoder->frames, frame_id, &frame))
		return 0;
	err = CALL(decoder, stack, parent, frame, &handle);
	return err ? err : set_handle(&decoder->stacks, id, handle);
}

/* A first id, and then two numbers for each definition. */
static int decode_pairs(struct tp_decoder *decoder, struct tp_cursor *payload,
			int (*define)(struct tp_decoder *decoder, uint64_t id,
				      uint64_t first, uint64_t second))
{
	int err = 0;

	for (uint64_t id = tp_get_uleb(payload);
	     !err && tp_cursor_left(payload); id++) {
		uint64_t first = tp_get_uleb(payload);
		uint64_t second = tp_get_uleb(payload);

		if (!payload->failed)
			err = define(decoder, id, first, second);
	}
	return err;
}

/* Each sum is coded against the one before it in the record. */
struct sum_state {
	struct tp_sum sum;
	uint64_t task_id;
	uint64_t stack_id;
	uint64_t nr_stored_weights;
	uint64_t weights[TICKPROF_MAX_WEIGHTS];
};

static void get_sum(struct tp_cursor *payload, struct sum_state *state)
{
	uint64_t head = tp_get_uleb(payload);
	struct tp_sum *sum = &state->sum;

	sum->count = head >> TP_SUM_COUNT_SHIFT;
	if (head & TP_SUM_TIME)
		sum->time_ns += (uint64_t)tp_get_sleb(payload);
	if (head & TP_SUM_TASK)
		state->task_id = tp_get_uleb(payload);
	if (head & TP_SUM_CPU)
		sum->cpu = (uint32_t)tp_get_uleb(payload);
	if (head & TP_SUM_CLASS) {
		sum->context = tp_get_u8(payload);
		sum->stack_end = tp_get_u8(payload);
		sum->flags = tp_get_u8(payload);
	}
	state->stack_id += (uint64_t)tp_get_sleb(payload);
	state->weights[0] =
		head & TP_SUM_PERIODS ? tp_get_uleb(payload) : sum->count;
	for (uint64_t i = 1; i < state->nr_stored_weights && !payload->failed;
	     i++) {
		uint64_t weight = tp_get_uleb(payload);

		if (i < ARRAY_SIZE(state->weights))
			state->weights[i] = weight;
	}
}

static int decode_sums(struct tp_decoder *decoder, struct tp_cursor *payload)
{
	struct sum_state state = { .nr_stored_weights = tp_get_uleb(payload) };
	struct tp_sum *sum = &state.sum;
	int err = 0;

	payload->failed |= !state.nr_stored_weights;
	sum->weights = state.weights;
	sum->nr_weights = (uint32_t)TP_MIN(state.nr_stored_weights,
					   ARRAY_SIZE(state.weights));
	while (!err && tp_cursor_left(payload)) {
		bool defined;

		get_sum(payload, &state);
		if (payload->failed)
			break;
		defined = find_handle(&decoder->tasks, state.task_id,
				      &sum->task) &&
			  find_handle(&decoder->stacks, state.stack_id,
				      &sum->stack);
		tp_ledger_sum(&decoder->ledger, sum, defined);
		if (defined)
			err = CALL(decoder, sum, sum);
		else
			decoder->ill_formed = true;
	}
	return err;
}

int tp_decoder_record(struct tp_decoder *decoder, struct tp_record *record)
{
	struct tp_cursor *payload = &record->payload;
	int err;

	if (record->type >= TP_NR_RECORD_TYPES)
		return 0;
	decoder->closed = false;
	if (record->type == TP_RECORD_FRAMES)
		err = decode_pairs(decoder, payload, define_frame);
	else if (record->type == TP_RECORD_STACKS)
		err = decode_pairs(decoder, payload, define_stack);
	else if (record->type == TP_RECORD_SUMS)
		err = decode_sums(decoder, payload);
	else
		err = decode_items(decoder, record->type, payload);
	decoder->ill_formed |= payload->failed;
	return err;
}

void tp_decoder_free(struct tp_decoder *decoder)
{
	forget_definitions(decoder);
	tp_ledger_free(&decoder->ledger);
}
