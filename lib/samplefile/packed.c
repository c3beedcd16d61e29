// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads the records that make up most of a file: frames, stacks and sums. They
 * hold packed numbers, not items. Also maps a segment's ids to handles.
 */
#include <errno.h>

#include "lib/samplefile/private.h"

int tp_handles_set(struct tp_handles *handles, uint64_t id, uint32_t handle)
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

void tp_handles_free(struct tp_handles *handles)
{
	tp_vec_free(&handles->in_order);
	tp_keys_free(&handles->scattered_ids);
	tp_vec_free(&handles->scattered);
}

static int define_frame(struct tp_decoder *decoder, uint64_t id, uint64_t head,
			uint64_t offset)
{
	uint64_t flags = (head & TP_FRAME_FLAG_MASK) << TP_FRAME_FLAG_SHIFT;
	uint32_t image, handle = 0;
	int err;

	if (offset > UINT32_MAX ||
	    !tp_handles_find(&decoder->images, head >> TP_FRAME_FLAG_BITS,
			     &image))
		return 0;
	err = TP_DECODER_CALL(decoder, frame, image, (uint32_t)offset, flags,
			      &handle);
	return err ? err : tp_handles_set(&decoder->frames, id, handle);
}

static int define_stack(struct tp_decoder *decoder, uint64_t id,
			uint64_t distance, uint64_t frame_id)
{
	uint32_t parent, frame, handle = 0;
	int err;

	if (!distance || distance > id ||
	    !tp_handles_find(&decoder->stacks, id - distance, &parent) ||
	    !tp_handles_find(&decoder->frames, frame_id, &frame))
		return 0;
	err = TP_DECODER_CALL(decoder, stack, parent, frame, &handle);
	return err ? err : tp_handles_set(&decoder->stacks, id, handle);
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

int tp_decode_frames(struct tp_decoder *decoder, struct tp_cursor *payload)
{
	return decode_pairs(decoder, payload, define_frame);
}

int tp_decode_stacks(struct tp_decoder *decoder, struct tp_cursor *payload)
{
	return decode_pairs(decoder, payload, define_stack);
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

int tp_decode_sums(struct tp_decoder *decoder, struct tp_cursor *payload)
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
		defined = tp_handles_find(&decoder->tasks, state.task_id,
					  &sum->task) &&
			  tp_handles_find(&decoder->stacks, state.stack_id,
					  &sum->stack);
		tp_ledger_sum(&decoder->ledger, sum, defined);
		if (defined)
			err = TP_DECODER_CALL(decoder, sum, sum);
		else
			decoder->ill_formed = true;
	}
	return err;
}
