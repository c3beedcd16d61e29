// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickcheck/findings.h"

#include <errno.h>
#include <string.h>

#include "lib/base/text.h"

/*
 * The handle of an image says whether it is this program, and that of a frame is
 * its landmark. A stack's is that of its innermost frame, with these flags.
 */
#define LANDMARK_MASK 0xffU
#define HAS_ROOT 0x100U
#define HAS_WRONG_CALLER 0x200U

struct reading {
	struct findings *findings;
	const char *program_name;
	struct landmark_place places[NR_LANDMARKS];
};

static int on_segment(void *data, const struct tp_segment *segment)
{
	struct findings *findings = ((struct reading *)data)->findings;

	findings->by_driver =
		segment->source && !strcmp(segment->source, "driver");
	findings->period_ns = segment->period_ns;
	return 0;
}

static int on_image(void *data, const struct tp_image *image, uint32_t *handle)
{
	const struct reading *reading = data;

	*handle = !strcmp(tp_basename(image->name), reading->program_name);
	return 0;
}

static int on_frame(void *data, uint32_t is_ours, uint32_t offset,
		    uint64_t flags, uint32_t *handle)
{
	const struct landmark_place *places = ((struct reading *)data)->places;

	/* A return address may lie just past its function. */
	offset -= !(flags & TICKPROF_FRAME_EXACT);
	*handle = NO_LANDMARK;
	for (uint32_t i = 0; is_ours && i < NR_LANDMARKS; i++)
		if (offset >= places[i].start && offset < places[i].end)
			*handle = i;
	return 0;
}

static bool may_call(uint32_t caller, uint32_t callee)
{
	if (callee == NO_LANDMARK)
		return true;
	if (callee == ROUNDS)
		return caller == NO_LANDMARK;
	return caller == TP_MIN(callee - 1, MIX);
}

/* These call only landmarks, so other code on top of one has lost a caller. */
static bool skips_caller(uint32_t caller, uint32_t callee)
{
	return callee == NO_LANDMARK && caller > ROUNDS && caller <= MIX &&
	       caller != LARGE_FRAME;
}

static int on_stack(void *data, uint32_t parent, uint32_t frame,
		    uint32_t *handle)
{
	*handle = frame | (frame == ROUNDS ? HAS_ROOT : 0);
	if (parent == TP_NO_STACK)
		return 0;
	*handle |= parent & ~LANDMARK_MASK;
	if (!may_call(parent & LANDMARK_MASK, frame))
		*handle |= HAS_WRONG_CALLER;
	/* Not counted as wrong, since a fault or a preemption looks the same. */
	if (skips_caller(parent & LANDMARK_MASK, frame))
		*handle &= ~HAS_ROOT;
	return 0;
}

static int on_sum(void *data, const struct tp_sum *sum)
{
	struct findings *findings = ((struct reading *)data)->findings;
	uint32_t stack = sum->stack == TP_NO_STACK ? NO_LANDMARK : sum->stack;
	uint32_t leaf = stack & LANDMARK_MASK;

	if (sum->nr_weights > 1)
		findings->nr_events += sum->weights[1];
	if (sum->context != TICKPROF_CONTEXT_USER &&
	    sum->context != TICKPROF_CONTEXT_KERNEL)
		return 0;
	findings->nr_stacks += sum->count;
	findings->stack_weight += sum->weights[0];
	if (stack & HAS_WRONG_CALLER)
		findings->nr_wrong += sum->count;
	else if (stack & HAS_ROOT)
		findings->whole_weight += sum->weights[0];
	if (leaf != HEAVY && leaf != LIGHT)
		return 0;
	findings->nr_spinning += sum->count;
	findings->spinning_weight += sum->weights[0];
	if (leaf == HEAVY)
		findings->heavy_weight += sum->weights[0];
	return 0;
}

int findings_read(struct findings *findings, const char *path,
		  const char *program, struct tp_error *error)
{
	static const struct tp_reader_ops ops = {
		.segment = on_segment,
		.image = on_image,
		.frame = on_frame,
		.stack = on_stack,
		.sum = on_sum,
	};
	struct reading reading = { .findings = findings,
				   .program_name = tp_basename(program) };
	struct tp_reader *reader = tp_reader_new(&ops, &reading, NULL);
	int err;

	*findings = (struct findings){ 0 };
	if (!reader)
		return tp_fail_errno(error, -ENOMEM, "cannot read %s", path);
	workload_find_landmarks(reading.places);
	err = tp_reader_read_path(reader, path, error);
	tp_reader_account(reader, &findings->account);
	tp_reader_free(reader);
	return err;
}
