/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The writer's side of a sample ring. One CPU writes, with interrupts off:
 * reserve, perhaps extend, then commit; or, if reserving failed, lose.
 *
 * The reader can write anything anywhere in the mapping, at any time. So every
 * position comes from the private copy here, and the tail only ever decides
 * whether there is room.
 */
#ifndef TP_RING_H
#define TP_RING_H

#include "portable/portable.h"
#include "include/uapi/tickprof.h"

struct tp_ring {
	struct tickprof_ring_page *page;
	u8 *data;
	u32 size; /* a power of two */
	u32 head;
	u32 tail; /* as the last reservation found it */
	u32 sequence;
	/* Samples that are written now may be thinned out: see thinning.h. */
	bool withholding;
	u32 nr_withheld;
};

static inline u32 tp_ring_used(const struct tp_ring *ring)
{
	return ring->head - ring->tail;
}

/* Finds `bytes` in one piece, filling no more than `limit` of the ring. */
static inline void *tp_ring_place(struct tp_ring *ring, u32 bytes, u32 limit)
{
	u32 offset = ring->head & (ring->size - 1);
	u32 to_end = ring->size - offset;

	if (unlikely(to_end < bytes)) {
		if (tp_ring_used(ring) + to_end + bytes > limit)
			return NULL;
		ring->head += to_end;
		return ring->data;
	}
	if (unlikely(tp_ring_used(ring) + bytes > limit))
		return NULL;
	return ring->data + offset;
}

/* Marks what tp_ring_place() skipped, if anything, since head was `from`. */
static inline void tp_ring_pad(struct tp_ring *ring, u32 from)
{
	void *pad = ring->data + (from & (ring->size - 1));

	if (unlikely(ring->head != from))
		*(struct tickprof_record *)pad = (struct tickprof_record){
			.type = TICKPROF_RECORD_PAD,
			.size = ring->head - from,
		};
}

/* Room for a record of up to `bytes`, or NULL with the reason in *loss. */
static inline void *tp_ring_reserve(struct tp_ring *ring, u32 bytes,
				    enum tickprof_loss *loss)
{
	u32 from = ring->head;
	void *record;

	/* The reader is done with all that lies before the tail it stored. */
	ring->tail = smp_load_acquire(&ring->page->tail);
	if (unlikely(tp_ring_used(ring) > ring->size)) {
		*loss = TICKPROF_LOSS_BAD_TAIL;
		return NULL;
	}
	*loss = TICKPROF_LOSS_RING_FULL;
	record = tp_ring_place(ring, bytes, ring->size);
	tp_ring_pad(ring, from);
	return record;
}

/*
 * Grows the reserved record, of which `written` bytes are kept, to `bytes`.
 * Returns where it now is, or NULL if it stays as it was. Half the ring is
 * kept for records of the usual size, so that a large one never costs a sample.
 */
static inline void *tp_ring_extend(struct tp_ring *ring, const void *record,
				   u32 written, u32 bytes)
{
	u32 from = ring->head;
	void *moved;

	if (ring->withholding || bytes > ring->size / 2)
		return NULL;
	moved = tp_ring_place(ring, bytes, ring->size / 2);
	if (moved && moved != record) {
		memcpy(moved, record, written);
		tp_ring_pad(ring, from);
	}
	return moved;
}

/* Counts samples as taken and as `outcome`, in one step for the reader. */
static inline void tp_ring_publish(struct tp_ring *ring, __u64 *outcome,
				   u32 count)
{
	struct tickprof_ring_page *page = ring->page;
	u32 sequence = ring->sequence;

	WRITE_ONCE(page->sequence, sequence + 1);
	/* The record and the odd sequence come before the new head. */
	smp_wmb();
	if (!unlikely(ring->withholding))
		WRITE_ONCE(page->head, ring->head);
	page->taken += count;
	*outcome += count;
	/* And all of that before the even one. */
	smp_wmb();
	WRITE_ONCE(page->sequence, sequence + 2);
	ring->sequence = sequence + 2;
}

/* `bytes` is a multiple of 8, and no more than was reserved. */
static inline void tp_ring_commit(struct tp_ring *ring, u32 bytes)
{
	ring->head += bytes;
	if (unlikely(ring->withholding))
		ring->nr_withheld++;
	else
		tp_ring_publish(ring, &ring->page->delivered, 1);
}

/* Writes a record that is no sample, and that no sample should be thinned for. */
static inline bool tp_ring_write(struct tp_ring *ring, const void *record,
				 u32 bytes)
{
	enum tickprof_loss loss;
	void *to =
		ring->withholding ? NULL : tp_ring_reserve(ring, bytes, &loss);

	if (!to)
		return false;
	memcpy(to, record, bytes);
	ring->head += bytes;
	tp_ring_publish(ring, &ring->page->delivered, 0);
	return true;
}

static inline void tp_ring_lose(struct tp_ring *ring, enum tickprof_loss loss)
{
	tp_ring_publish(ring, &ring->page->lost[loss], 1);
}

static inline void tp_ring_withhold(struct tp_ring *ring)
{
	ring->withholding = true;
	ring->nr_withheld = 0;
	WRITE_ONCE(ring->page->withholding, 1);
}

/* As at a lowered rate, a sample that was thinned out was never taken. */
static inline void tp_ring_stop_withholding(struct tp_ring *ring)
{
	ring->withholding = false;
	tp_ring_publish(ring, &ring->page->delivered, ring->nr_withheld);
	WRITE_ONCE(ring->page->withholding, 0);
}

#endif
