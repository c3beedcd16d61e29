// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver's thinning of a ring, against readers that stay away or scribble. */
#include <stdlib.h>

#include "portable/thinning.h"
#include "tests/unit/unit.h"

#define RING_BYTES 65536U
#define NR_WEIGHTS 2
#define MAX_FRAMES 40
#define HEAD_BYTES (sizeof(struct tickprof_sample) + NR_WEIGHTS * sizeof(u64))
#define MAX_RECORD ((u32)(HEAD_BYTES + MAX_FRAMES * sizeof(u64)))
#define EVENTS_A_PERIOD 7
#define TENTHS 10
#define SEEDS 8

struct rig {
	struct tp_ring ring;
	struct tp_thinning thinning;
	struct tickprof_ring_page page;
	uint64_t random;
	u32 max_stride; /* of the model timer */
	u64 now; /* in periods */
	bool is_cold; /* each sample wants a stack copy */

	/* What has been read: */
	u64 nr_read;
	u64 nr_copies;
	u64 last_time;
	u64 periods[2]; /* by pid */
	u64 length; /* that the tenths divide */
	u32 in_tenth[TENTHS];
};

static void rig_init(struct rig *rig, int seed, u64 length)
{
	u32 start = 0U - RING_BYTES - 4096U * (u32)seed;

	*rig = (struct rig){
		.ring = { .page = &rig->page,
			  .data = calloc(1, RING_BYTES),
			  .size = RING_BYTES,
			  .head = start },
		.page = { .head = start, .tail = start },
		.random = (uint64_t)seed,
		.max_stride = seed % 2 ? 3 : U32_MAX,
		.length = length,
	};
	tp_thinning_init(&rig->thinning, &rig->ring, true, MAX_RECORD,
			 NR_WEIGHTS);
	rig->thinning.random = (u32)seed;
}

static void require(bool holds, const char *what)
{
	if (!holds)
		ck_abort_msg("not so: %s", what);
}

/* Process 1 has a quarter of the time, and the larger samples. */
static void fill(struct rig *rig, struct tickprof_sample *sample, u32 periods)
{
	u32 pid = !random_below(&rig->random, 4);
	u32 nr_frames = random_below(&rig->random, pid ? MAX_FRAMES + 1 : 4);

	*sample = (struct tickprof_sample){
		.header.type = TICKPROF_RECORD_SAMPLE,
		.header.size = (u32)(HEAD_BYTES + nr_frames * sizeof(u64)),
		.time_ns = rig->now,
		.task.pid = pid,
		.nr_frames = (uint16_t)nr_frames,
	};
	/* The copy is made to look like further frames. */
	if (rig->is_cold && nr_frames < MAX_FRAMES &&
	    tp_thinning_takes_copy(&rig->thinning, MAX_RECORD)) {
		sample->header.flags = TICKPROF_SAMPLE_COPY;
		sample->header.size = MAX_RECORD;
		nr_frames = MAX_FRAMES;
	}
	sample->data[0] = periods;
	sample->data[1] = (u64)pid * EVENTS_A_PERIOD * periods;
	for (u32 i = 0; i < nr_frames; i++)
		sample->data[NR_WEIGHTS + i] = rig->now;
}

static void take_sample(struct rig *rig)
{
	u32 periods = rig->thinning.stride ?: 1;
	enum tickprof_loss loss;
	struct tickprof_sample *sample =
		tp_ring_reserve(&rig->ring, MAX_RECORD, &loss);

	if (periods > rig->max_stride)
		periods = rig->max_stride;
	rig->now += periods;
	if (sample) {
		fill(rig, sample, periods);
		tp_ring_commit(&rig->ring, sample->header.size);
	} else {
		tp_ring_lose(&rig->ring, loss);
	}
	if (tp_thinning_is_due(&rig->thinning, &rig->ring))
		tp_thinning_tend(&rig->thinning, &rig->ring, periods);
}

static void read_sample(struct rig *rig, const struct tickprof_sample *sample)
{
	size_t nr_frames = (sample->header.size - HEAD_BYTES) / sizeof(u64);

	require(sample->time_ns > rig->last_time, "samples keep their order");
	require(sample->data[1] ==
			sample->data[0] * sample->task.pid * EVENTS_A_PERIOD,
		"events keep their proportion");
	for (size_t i = 0; i < nr_frames; i++)
		require(sample->data[NR_WEIGHTS + i] == sample->time_ns,
			"frames arrive intact");
	require(!(sample->header.flags & TICKPROF_SAMPLE_COPY) ==
			(nr_frames == sample->nr_frames),
		"the flag tells whether a copy follows");
	rig->nr_copies += nr_frames != sample->nr_frames;
	rig->last_time = sample->time_ns;
	rig->periods[sample->task.pid] += sample->data[0];
	if (sample->time_ns < rig->length)
		rig->in_tenth[sample->time_ns * TENTHS / rig->length]++;
	rig->nr_read++;
}

static void read_records(struct rig *rig, u32 most)
{
	while (most-- && rig->page.tail != rig->page.head) {
		const void *at = tp_ring_at(&rig->ring, rig->page.tail);
		const struct tickprof_record *header = at;

		require(header->size &&
				header->size <=
					rig->page.head - rig->page.tail &&
				header->size <= tp_ring_to_end(&rig->ring,
							       rig->page.tail),
			"a record ends by the head, and does not wrap");
		if (header->type == TICKPROF_RECORD_SAMPLE)
			read_sample(rig, at);
		rig->page.tail += header->size;
	}
}

static void assert_nothing_is_missing(struct rig *rig)
{
	read_records(rig, U32_MAX);
	tp_thinning_release(&rig->thinning, &rig->ring);
	read_records(rig, U32_MAX);
	ck_assert(!rig->page.withholding);
	ck_assert_uint_eq(rig->page.taken, rig->nr_read);
	ck_assert_uint_eq(rig->page.delivered, rig->nr_read);
	ck_assert_uint_eq(rig->periods[0] + rig->periods[1], rig->now);
	free(rig->ring.data);
}

START_TEST(a_long_absence_is_covered_evenly)
{
	struct rig rig;

	rig_init(&rig, _i, 200000);
	while (rig.now < rig.length)
		take_sample(&rig);
	assert_nothing_is_missing(&rig);
	/* The first has what was published; the last may await a pass. */
	for (int tenth = 1; tenth < TENTHS; tenth++)
		ck_assert_uint_ge(rig.in_tenth[tenth], 5);
	for (int tenth = 2; tenth < TENTHS / 2; tenth++)
		ck_assert_uint_le(rig.in_tenth[1], 3 * rig.in_tenth[tenth]);
}
END_TEST

/* Half of the ring holds 75 samples with copies. */
START_TEST(copies_outlast_a_short_absence_only)
{
	struct rig rig;

	rig_init(&rig, 2 * _i, 400);
	rig.is_cold = true;
	while (rig.now < rig.length)
		take_sample(&rig);
	assert_nothing_is_missing(&rig);
	ck_assert_uint_ge(rig.nr_copies, rig.nr_read * 9 / 10);
	ck_assert_uint_gt(rig.nr_copies, 100);

	rig_init(&rig, 2 * _i, 5000);
	rig.is_cold = true;
	while (rig.now < rig.length)
		take_sample(&rig);
	assert_nothing_is_missing(&rig);
	ck_assert_uint_le(rig.nr_copies, RING_BYTES / 2 / MAX_RECORD + 1);
}
END_TEST

START_TEST(shares_are_unbiased_whenever_the_reader_comes)
{
	struct rig rig;
	u64 visit = 0;

	rig_init(&rig, _i, 2000000);
	rig.is_cold = _i & 2;
	while (rig.now < rig.length) {
		take_sample(&rig);
		if (rig.now >= visit) {
			read_records(&rig, random_below(&rig.random, 600));
			visit = rig.now + random_below(&rig.random, 3000);
		}
		if (!random_below(&rig.random, 4))
			tp_thinning_release(&rig.thinning, &rig.ring);
	}
	assert_nothing_is_missing(&rig);
	ck_assert_uint_lt(rig.nr_read, rig.now / 2);
	ck_assert_double_eq_tol((double)rig.periods[1] / (double)rig.now, 0.25,
				0.015);
}
END_TEST

/* The sanitizers see any access outside the ring. */
START_TEST(scribbles_do_not_stop_it)
{
	struct rig rig;

	rig_init(&rig, _i, 1);
	rig.is_cold = _i & 2;
	for (int step = 0; step < 100000; step++) {
		u32 noise = (u32)random_next(&rig.random);

		noise >>= random_below(&rig.random, 32);
		memcpy(tp_ring_at(&rig.ring, 4 * (u32)random_next(&rig.random)),
		       &noise, sizeof(noise));
		take_sample(&rig);
		require(tp_ring_used(&rig.ring) <= RING_BYTES,
			"the writer stays behind the tail");
		if (!random_below(&rig.random, 3000))
			rig.page.tail = rig.page.head;
	}
	ck_assert_uint_gt(rig.page.delivered, 1000);
	free(rig.ring.data);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_long_absence_is_covered_evenly, 0, SEEDS);
	tcase_add_loop_test(tests, copies_outlast_a_short_absence_only, 0,
			    SEEDS / 2);
	tcase_add_loop_test(
		tests, shares_are_unbiased_whenever_the_reader_comes, 0, SEEDS);
	tcase_add_loop_test(tests, scribbles_do_not_stop_it, 0, SEEDS);
}
