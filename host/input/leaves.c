// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes the one-frame stacks of a flat view. Nearly all samples end in an exact
 * frame, so exact frames are added before a sample needs them, in batches whose
 * cache misses overlap.
 */
#include <errno.h>

#include "host/input/loader.h"

#define BATCH_SIZE 32

struct batch {
	uint64_t keys[BATCH_SIZE];
	uint32_t handles[BATCH_SIZE];
	size_t count;
};

int tp_leaves_define(struct tp_leaves *leaves, uint64_t key, uint32_t *handle)
{
	*handle = (uint32_t)leaves->keys.count;
	return tp_vec_push(&leaves->keys, key) ? 0 : -ENOMEM;
}

/* A stack that cannot be added stays TP_NONE until a sample needs it. */
static void add_batch(struct tp_leaves *leaves, struct tp_profile *profile,
		      struct batch *batch)
{
	uint64_t *keys = batch->keys;

	tp_profile_prefetch_frames(profile, keys, batch->count);
	for (size_t i = 0; i < batch->count; i++)
		keys[i] = tp_key_pair(
			TP_NONE, tp_profile_add_frame_key(profile, keys[i]));
	tp_forest_prefetch(&profile->stacks, keys, batch->count);
	for (size_t i = 0; i < batch->count; i++)
		leaves->stacks.items[batch->handles[i]] = tp_profile_add_stack(
			profile, TP_NONE, (uint32_t)keys[i]);
	batch->count = 0;
}

static bool catch_up(struct tp_leaves *leaves, struct tp_profile *profile)
{
	struct batch batch = { .count = 0 };

	if (!tp_vec_reserve(&leaves->stacks, leaves->keys.count))
		return false;
	while (leaves->stacks.count < leaves->keys.count) {
		uint32_t handle = (uint32_t)leaves->stacks.count++;
		uint64_t key = leaves->keys.items[handle];

		leaves->stacks.items[handle] = TP_NONE;
		if (!(key >> 32 & TP_FRAME_KEY_EXACT))
			continue;
		batch.keys[batch.count] = key;
		batch.handles[batch.count++] = handle;
		if (batch.count == BATCH_SIZE)
			add_batch(leaves, profile, &batch);
	}
	add_batch(leaves, profile, &batch);
	return true;
}

uint32_t tp_leaves_stack(struct tp_leaves *leaves, struct tp_profile *profile,
			 uint32_t handle)
{
	uint32_t *stack;

	if (handle >= leaves->stacks.count && !catch_up(leaves, profile))
		return TP_NONE;
	stack = &leaves->stacks.items[handle];
	if (*stack == TP_NONE)
		*stack = tp_profile_add_stack(
			profile, TP_NONE,
			tp_profile_add_frame_key(profile,
						 leaves->keys.items[handle]));
	return *stack;
}

void tp_leaves_clear(struct tp_leaves *leaves)
{
	leaves->keys.count = 0;
	leaves->stacks.count = 0;
}

void tp_leaves_free(struct tp_leaves *leaves)
{
	tp_vec_free(&leaves->keys);
	tp_vec_free(&leaves->stacks);
}
