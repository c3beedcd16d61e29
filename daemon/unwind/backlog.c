// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/unwind/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/bytes.h"

/* Stacks are compared, and kept, in blocks of this size. */
#define BLOCK_BYTES 32U
/* A changed block is kept as its offset and its bytes. */
#define CHANGE_BYTES (sizeof(uint32_t) + BLOCK_BYTES)
#define MAX_BLOCKS (BACKLOG_MAX_STACK / BLOCK_BYTES)
#define SAME_MAPPINGS UINT8_MAX
/* What malloc() adds to an entry. */
#define ALLOCATION_BYTES 16U

struct backlog_entry {
	struct backlog_entry *next;
	struct tp_sample sample;
	struct tp_step_frame frame;
	char comm[TICKPROF_COMM_SIZE];
	uint16_t size; /* of all this */
	uint16_t stack_size;
	uint16_t max_frames;
	uint16_t nr_blocks;
	uint16_t registers_size;
	uint8_t nr_weights;
	uint8_t nr_mappings; /* or SAME_MAPPINGS */
	bool maps_are_partial;
	/*
	 * The weights, the frames and any mappings. Then the changed blocks, and
	 * the stack's last bytes, which fill no block. Then the registers.
	 */
	uint64_t data[];
};

static tp_word sp_of(const struct tp_step_frame *frame)
{
	return frame->regs[TICKPROF_REG_SP];
}

/* The frames below the stack pointer have been walked already. */
static size_t bytes_walked(const struct walk *walk)
{
	return (size_t)(sp_of(&walk->frame) - walk->memory.start);
}

static uint8_t *mirrored_stack(struct backlog_mirror *mirror,
			       const struct tp_step_frame *frame)
{
	return mirror->stack + sp_of(frame) % BACKLOG_MAX_STACK;
}

bool backlog_accepts(const struct walk *walk)
{
	tp_word sp = sp_of(&walk->frame);

	return (sp | walk->memory.start) % sizeof(uint32_t) == 0 &&
	       sp - walk->memory.start < walk->memory.size &&
	       walk->memory.size - bytes_walked(walk) <= BACKLOG_MAX_STACK &&
	       walk->maps.count <= BACKLOG_MAX_MAPPINGS;
}

/* On 32-bit CPUs this takes a third of the instructions that memcmp() does. */
static inline bool blocks_differ(const uint8_t *left, const uint8_t *right)
{
	const uint8_t *a = __builtin_assume_aligned(left, sizeof(uint32_t));
	const uint8_t *b = __builtin_assume_aligned(right, sizeof(uint32_t));
	uint32_t difference = 0;

#pragma GCC unroll 8
	for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(difference))
		difference |= tp_load32(a + at, TP_HOST_BIG_ENDIAN) ^
			      tp_load32(b + at, TP_HOST_BIG_ENDIAN);
	return difference;
}

static inline void copy_block(uint8_t *to, const uint8_t *from)
{
	memcpy(__builtin_assume_aligned(to, sizeof(uint32_t)),
	       __builtin_assume_aligned(from, sizeof(uint32_t)), BLOCK_BYTES);
}

static size_t find_changes(const uint8_t *stack, const uint8_t *mirrored,
			   size_t size, uint32_t offsets[MAX_BLOCKS])
{
	size_t count = 0;

	for (size_t at = 0; at + BLOCK_BYTES <= size; at += BLOCK_BYTES)
		if (blocks_differ(stack + at, mirrored + at))
			offsets[count++] = (uint32_t)at;
	return count;
}

static bool has_mappings(const struct backlog_mirror *mirror,
			 const struct mappings *maps)
{
	return mirror->nr_mappings == maps->count &&
	       !memcmp(mirror->mappings, maps->items,
		       maps->count * sizeof(*maps->items));
}

static uint8_t *append(uint8_t *to, const void *bytes, size_t size)
{
	memcpy(to, bytes, size);
	return to + size;
}

/* Brings a mirror up to date with an entry. */
static void replay(const struct backlog_entry *entry,
		   struct backlog_mirror *mirror)
{
	const uint8_t *from = (const void *)(entry->data + entry->nr_weights +
					     entry->sample.nr_frames);
	uint8_t *stack = mirrored_stack(mirror, &entry->frame);
	size_t tail = entry->stack_size % BLOCK_BYTES;

	if (entry->nr_mappings != SAME_MAPPINGS) {
		size_t size = entry->nr_mappings * sizeof(*mirror->mappings);

		mirror->nr_mappings = entry->nr_mappings;
		memcpy(mirror->mappings, from, size);
		from += size;
	}
	for (size_t i = 0; i < entry->nr_blocks; i++) {
		copy_block(stack + tp_load32(from, TP_HOST_BIG_ENDIAN),
			   from + sizeof(uint32_t));
		from += CHANGE_BYTES;
	}
	memcpy(stack + entry->stack_size - tail, from, tail);
}

static void enqueue(struct backlog *backlog, struct backlog_entry *entry)
{
	if (backlog->count++)
		backlog->newest->next = entry;
	else
		backlog->oldest = entry;
	backlog->newest = entry;
	backlog->bytes += entry->size + ALLOCATION_BYTES;
}

bool backlog_add(struct backlog *backlog, const struct walk *walk)
{
	const struct tp_sample *sample = &walk->sample;
	const uint8_t *stack = walk->memory.bytes + bytes_walked(walk);
	size_t stack_size = (size_t)walk->memory.size - bytes_walked(walk);
	size_t tail = stack_size % BLOCK_BYTES;
	bool same_maps = has_mappings(&backlog->in, &walk->maps);
	size_t maps_size =
		same_maps ? 0 : walk->maps.count * sizeof(*walk->maps.items);
	uint32_t offsets[MAX_BLOCKS];
	size_t nr_blocks =
		find_changes(stack, mirrored_stack(&backlog->in, &walk->frame),
			     stack_size, offsets);
	size_t size =
		sizeof(struct backlog_entry) +
		(walk->nr_weights + sample->nr_frames) * sizeof(uint64_t) +
		maps_size + nr_blocks * CHANGE_BYTES + tail +
		walk->memory.registers_size;
	struct backlog_entry *entry = malloc(size);
	uint8_t *to;

	if (!entry)
		return false;
	*entry = (struct backlog_entry){
		.sample = *sample,
		.frame = walk->frame,
		.size = (uint16_t)size,
		.stack_size = (uint16_t)stack_size,
		.max_frames = (uint16_t)walk->max_frames,
		.nr_blocks = (uint16_t)nr_blocks,
		.registers_size = (uint16_t)walk->memory.registers_size,
		.nr_weights = (uint8_t)walk->nr_weights,
		.nr_mappings =
			same_maps ? SAME_MAPPINGS : (uint8_t)walk->maps.count,
		.maps_are_partial = walk->maps_are_partial,
	};
	memcpy(entry->comm, sample->comm,
	       strnlen(sample->comm, sizeof(entry->comm)));
	to = append((uint8_t *)entry->data, sample->weights,
		    walk->nr_weights * sizeof(uint64_t));
	to = append(to, sample->frames, sample->nr_frames * sizeof(uint64_t));
	to = append(to, walk->maps.items, maps_size);
	for (size_t i = 0; i < nr_blocks; i++, to += CHANGE_BYTES)
		copy_block(append(to, &offsets[i], sizeof(offsets[i])),
			   stack + offsets[i]);
	to = append(to, stack + stack_size - tail, tail);
	memcpy(to, walk->memory.registers, entry->registers_size);
	replay(entry, &backlog->in);
	enqueue(backlog, entry);
	return true;
}

struct backlog_entry *backlog_take(struct backlog *backlog, struct walk *walk)
{
	struct backlog_entry *entry = backlog->oldest;
	struct backlog_mirror *mirror = &backlog->out;
	tp_word sp = sp_of(&entry->frame);

	backlog->oldest = entry->next;
	backlog->count--;
	backlog->bytes -= entry->size + ALLOCATION_BYTES;
	replay(entry, mirror);
	*walk = (struct walk){
		.sample = entry->sample,
		.frame = entry->frame,
		.memory = { .bytes = mirrored_stack(mirror, &entry->frame),
			    .start = sp,
			    .size = entry->stack_size,
			    .limit = sp + entry->stack_size },
		.maps = { .items = mirror->mappings,
			  .count = mirror->nr_mappings },
		.maps_are_partial = entry->maps_are_partial,
		.nr_weights = entry->nr_weights,
		.max_frames = entry->max_frames,
	};
	walk->memory.registers_size = entry->registers_size;
	walk->memory.registers =
		(const uint8_t *)entry + entry->size - entry->registers_size;
	walk->sample.comm = entry->comm;
	walk->sample.weights = entry->data;
	walk->sample.frames = entry->data + entry->nr_weights;
	return entry;
}
