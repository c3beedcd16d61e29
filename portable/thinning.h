/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What becomes of a ring whose reader stays away, as under a real-time task.
 *
 * Once half of the ring is unread, the writer withholds new records: it stops
 * publishing its head. The reader never looks past the published head, so the
 * writer is free to rewrite what lies there, even if the reader was preempted in
 * the middle of a round. When the withheld records fill their room, a pass
 * merges them in pairs. One sample of a pair survives, by a draw in proportion
 * to their weights, and stands for both. So the samples cover the whole time
 * evenly, every share is unbiased, and the periods add up exactly.
 *
 *   tail      published    kept_end      next         head
 *    | the reader's |  thinned  |   free   | not thinned |
 *
 * At first, samples may keep small stack copies, so that a short stall costs
 * rate and not frames. Once the rate has fallen far, a pass drops those copies.
 *
 * A pass moves only a few records after each new one, to keep interrupts short.
 * All that was withheld is published when the reader has caught up.
 *
 * As in ring.h, nothing that is read back from the ring is trusted.
 */
#ifndef TP_THINNING_H
#define TP_THINNING_H

#include "portable/random.h"
#include "portable/ring.h"

/* A pass goes through this many bytes for each that is added. */
#define TP_THINNING_SPEED 8
/* In less room, too few samples would remain to be of use. */
#define TP_THINNING_LEAST_ROOM 4096
/*
 * Copies are kept up to a stride of one period for each so many bytes of room. In
 * the default ring that is about 3 s: a turn of 10 ms for hundreds of threads.
 */
#define TP_THINNING_ROOM_A_PERIOD 1536

struct tp_thinning {
	u32 begin_at; /* unread bytes at which withholding begins */
	u32 pass_at; /* withheld bytes at which a pass begins */
	u32 bare_stride; /* at which copies are dropped; 0: none is kept */
	u32 max_record;
	u32 nr_weights;
	u32 random;

	/* While the ring is withholding: */
	u32 published;
	u32 last_head;
	u64 periods; /* of all withheld samples */
	u32 stride; /* the periods that each is to stand for; else 0 */

	/* During a pass: */
	bool in_pass;
	u32 next;
	u32 kept_end;
	u32 survivor_size; /* the last kept sample's, if it needs more weight */
};

/* With `wanted` false, or in too small a ring, a full ring loses samples. */
static inline void tp_thinning_init(struct tp_thinning *thinning,
				    const struct tp_ring *ring, bool wanted,
				    u32 max_record, u32 nr_weights)
{
	/* The record that crosses each end of the room may follow a pad. */
	u32 margin = 4 * max_record;
	u32 room = ring->size / 2 - margin;

	*thinning = (struct tp_thinning){
		.begin_at = U32_MAX,
		.max_record = max_record,
		.nr_weights = nr_weights,
	};
	if (!wanted || ring->size / 2 < margin + TP_THINNING_LEAST_ROOM)
		return;
	thinning->begin_at = ring->size / 2;
	thinning->pass_at = room - room / (TP_THINNING_SPEED - 2);
	thinning->bare_stride = room / TP_THINNING_ROOM_A_PERIOD;
}

/* Whether a sample of `bytes`, with its stack copy, can be thinned like any. */
static inline bool tp_thinning_takes_copy(const struct tp_thinning *thinning,
					  u32 bytes)
{
	return bytes <= thinning->max_record &&
	       thinning->stride < thinning->bare_stride;
}

static inline void *tp_ring_at(const struct tp_ring *ring, u32 position)
{
	return ring->data + (position & (ring->size - 1));
}

static inline u32 tp_ring_to_end(const struct tp_ring *ring, u32 position)
{
	return ring->size - (position & (ring->size - 1));
}

/* Fills the ring from `from` to `to` with pads. */
static inline void tp_thinning_pad(struct tp_ring *ring, u32 from, u32 to)
{
	while (from != to) {
		struct tickprof_record *pad = tp_ring_at(ring, from);
		u32 size = tp_ring_to_end(ring, from);

		if (size > to - from)
			size = to - from;
		*pad = (struct tickprof_record){ .type = TICKPROF_RECORD_PAD,
						 .size = size };
		from += size;
	}
}

/*
 * Moves a record down to the end of those kept. If it does not fit before the
 * ring's end, then it came from beyond that, so the pad overwrites nothing.
 */
static inline void tp_thinning_keep(struct tp_thinning *thinning,
				    struct tp_ring *ring, const void *record,
				    u32 size)
{
	u32 to_end = tp_ring_to_end(ring, thinning->kept_end);

	if (to_end < size) {
		tp_thinning_pad(ring, thinning->kept_end,
				thinning->kept_end + to_end);
		thinning->kept_end += to_end;
	}
	memmove(tp_ring_at(ring, thinning->kept_end), record, size);
	thinning->kept_end += size;
}

static inline u32 tp_thinning_periods(const struct tickprof_sample *sample)
{
	u64 periods = sample->data[0];

	return periods > U32_MAX / 2 ? U32_MAX / 2 : (u32)periods ?: 1;
}

/* Its events grow in proportion, so that each function's stay unbiased. */
static inline void tp_thinning_promote(const struct tp_thinning *thinning,
				       struct tickprof_sample *winner,
				       const struct tickprof_sample *loser)
{
	u32 own = tp_thinning_periods(winner);
	u32 gained = tp_thinning_periods(loser);

	winner->header.flags |= TICKPROF_SAMPLE_THROTTLED;
	winner->data[0] += loser->data[0];
	for (u32 i = 1; i < thinning->nr_weights; i++)
		winner->data[i] += div_u64(winner->data[i] * gained, own);
}

static inline void tp_thinning_sample(struct tp_thinning *thinning,
				      struct tp_ring *ring,
				      struct tickprof_sample *sample, u32 size)
{
	u32 survivor_at = thinning->kept_end - thinning->survivor_size;
	struct tickprof_sample *survivor = tp_ring_at(ring, survivor_at);
	bool wins = true;

	if (thinning->survivor_size) {
		u32 periods = tp_thinning_periods(sample);
		u32 total = periods + tp_thinning_periods(survivor);

		wins = tp_random_below(&thinning->random, total) < periods;
		tp_thinning_promote(thinning, wins ? sample : survivor,
				    wins ? survivor : sample);
		ring->nr_withheld--;
	}
	if (wins) {
		thinning->kept_end = survivor_at;
		thinning->survivor_size = size;
		tp_thinning_keep(thinning, ring, sample, size);
		survivor = tp_ring_at(ring, thinning->kept_end - size);
	}
	/* Nearly enough will do: one more sample could double the weight. */
	if (tp_thinning_periods(survivor) >=
	    thinning->stride - thinning->stride / 4)
		thinning->survivor_size = 0;
}

/* Returns the sample's size, which is less if it has had to give up a copy. */
static inline u32 tp_thinning_shed_copy(const struct tp_thinning *thinning,
					struct tickprof_sample *sample,
					u32 least_size, u32 size)
{
	u32 bare_size =
		least_size + READ_ONCE(sample->nr_frames) * (u32)sizeof(u64);

	if (thinning->stride < thinning->bare_stride || bare_size >= size ||
	    !(sample->header.flags & TICKPROF_SAMPLE_COPY))
		return size;
	sample->header.flags ^= TICKPROF_SAMPLE_COPY;
	sample->header.size = bare_size;
	sample->stack_end = TICKPROF_END_NO_COPY;
	return bare_size;
}

/* Takes the next record of a pass, and returns its size. */
static inline u32 tp_thinning_step(struct tp_thinning *thinning,
				   struct tp_ring *ring)
{
	struct tickprof_record *record = tp_ring_at(ring, thinning->next);
	u32 least_sample = (u32)(sizeof(struct tickprof_sample) +
				 thinning->nr_weights * sizeof(u64));
	u32 size = READ_ONCE(record->size);
	u32 left = ring->head - thinning->next;

	/* Only a reader that scribbles does this. It loses the rest. */
	if (!size || size % 8 || size > left || size > thinning->max_record ||
	    size > tp_ring_to_end(ring, thinning->next))
		return left;
	if (record->type == TICKPROF_RECORD_SAMPLE && size >= least_sample) {
		struct tickprof_sample *sample = (void *)record;

		tp_thinning_sample(thinning, ring, sample,
				   tp_thinning_shed_copy(thinning, sample,
							 least_sample, size));
	} else if (record->type != TICKPROF_RECORD_PAD) {
		tp_thinning_keep(thinning, ring, record, size);
		thinning->survivor_size = 0;
	}
	return size;
}

/* A stride of twice the mean weight leaves about half of the samples. */
static inline void tp_thinning_begin_pass(struct tp_thinning *thinning,
					  const struct tp_ring *ring)
{
	u32 count = ring->nr_withheld ?: 1;
	u64 stride = div_u64(2 * thinning->periods + count / 2, count);

	thinning->stride = stride > U32_MAX / 2 ? U32_MAX / 2 : (u32)stride;
	thinning->in_pass = true;
	thinning->next = thinning->published;
	thinning->kept_end = thinning->published;
	thinning->survivor_size = 0;
}

static inline void tp_thinning_go_on(struct tp_thinning *thinning,
				     struct tp_ring *ring, u32 bytes)
{
	u32 from = thinning->next;

	while (thinning->next != ring->head && thinning->next - from < bytes)
		thinning->next += tp_thinning_step(thinning, ring);
	if (thinning->next != ring->head)
		return;
	ring->head = thinning->kept_end;
	thinning->in_pass = false;
}

/* Publishes all that is withheld, if the reader has read all that is not. */
static inline bool tp_thinning_release(struct tp_thinning *thinning,
				       struct tp_ring *ring)
{
	if (!ring->withholding ||
	    smp_load_acquire(&ring->page->tail) != thinning->published)
		return false;
	if (thinning->in_pass)
		tp_thinning_pad(ring, thinning->kept_end, thinning->next);
	thinning->in_pass = false;
	thinning->stride = 0;
	ring->tail = thinning->published;
	tp_ring_stop_withholding(ring);
	return true;
}

static inline bool tp_thinning_is_due(const struct tp_thinning *thinning,
				      const struct tp_ring *ring)
{
	return ring->withholding || tp_ring_used(ring) >= thinning->begin_at;
}

/* Call it after each sample for which it is due, with that sample's weight. */
static inline void tp_thinning_tend(struct tp_thinning *thinning,
				    struct tp_ring *ring, u64 periods)
{
	u32 added = ring->head - thinning->last_head;

	if (!ring->withholding) {
		thinning->published = ring->head;
		thinning->periods = 0;
		tp_ring_withhold(ring);
	} else if (!tp_thinning_release(thinning, ring)) {
		thinning->periods += added ? periods : 0;
		if (!thinning->in_pass &&
		    ring->head - thinning->published >= thinning->pass_at)
			tp_thinning_begin_pass(thinning, ring);
		/* With no room for a sample, the pass must still go on. */
		if (thinning->in_pass)
			tp_thinning_go_on(
				thinning, ring,
				TP_THINNING_SPEED *
					(added ?: thinning->max_record));
	}
	thinning->last_head = ring->head;
}

#endif
