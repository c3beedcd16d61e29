// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver's own ring code, against a model reader and a hostile one. */
#include <stdlib.h>

#include "portable/ring.h"
#include "tests/unit/unit.h"

#define RING_BYTES 4096U
#define MAX_SAMPLE 512U
#define STEPS 20000
#define SEEDS 16

struct rig {
	struct tp_ring ring;
	struct tickprof_ring_page page;
	uint64_t random;
	uint32_t nr_written;
	uint32_t nr_read;
	uint32_t nr_moved;
};

/* Positions start just short of their wrap. */
static void rig_init(struct rig *rig, int seed)
{
	uint32_t start = 0U - 8 * RING_BYTES;

	*rig = (struct rig){
		.ring = { .page = &rig->page,
			  .data = calloc(1, RING_BYTES),
			  .size = RING_BYTES,
			  .head = start },
		.page = { .head = start, .tail = start },
		.random = (uint64_t)seed,
	};
}

static void require(bool holds, const char *what)
{
	if (!holds)
		ck_abort_msg("not so: %s", what);
}

static void require_inside(const struct rig *rig, const u8 *record, u32 bytes)
{
	require(record >= rig->ring.data &&
			record + bytes <= rig->ring.data + RING_BYTES,
		"a record lies within the ring");
}

static u32 random_size(struct rig *rig, u32 most)
{
	return 8 + 8 * random_below(&rig->random, most / 8);
}

/* Every byte after a record's header is its serial number. */
static void write_record(struct rig *rig)
{
	u32 bytes = random_size(rig, MAX_SAMPLE);
	enum tickprof_loss loss;
	u8 *record = tp_ring_reserve(&rig->ring, MAX_SAMPLE, &loss);

	if (!record) {
		tp_ring_lose(&rig->ring, loss);
		return;
	}
	require_inside(rig, record, MAX_SAMPLE);
	memset(record, (u8)rig->nr_written, bytes);
	if (!random_below(&rig->random, 4)) {
		u32 copy = random_size(rig, RING_BYTES / 2);
		u8 *moved =
			tp_ring_extend(&rig->ring, record, bytes, bytes + copy);

		if (moved) {
			require_inside(rig, moved, bytes + copy);
			require(tp_ring_used(&rig->ring) + bytes + copy <=
					RING_BYTES / 2,
				"copies leave half the ring free");
			memset(moved + bytes, (u8)rig->nr_written, copy);
			rig->nr_moved += moved != record;
			record = moved;
			bytes += copy;
		}
	}
	*(struct tickprof_record *)(void *)record = (struct tickprof_record){
		.type = TICKPROF_RECORD_SAMPLE,
		.size = bytes,
	};
	tp_ring_commit(&rig->ring, bytes);
	rig->nr_written++;
}

static void read_record(struct rig *rig)
{
	const u8 *record = rig->ring.data + rig->page.tail % RING_BYTES;
	const struct tickprof_record *header = (const void *)record;

	require(header->size && header->size <= rig->page.head - rig->page.tail,
		"a record ends by the head");
	require_inside(rig, record, header->size);
	rig->page.tail += header->size;
	if (header->type == TICKPROF_RECORD_PAD) {
		require(rig->page.tail % RING_BYTES == 0,
			"a pad ends the ring");
		return;
	}
	for (u32 i = sizeof(*header); i < header->size; i++)
		require(record[i] == (u8)rig->nr_read, "records arrive intact");
	rig->nr_read++;
}

static void read_records(struct rig *rig, u32 most)
{
	while (most-- && rig->page.tail != rig->page.head)
		read_record(rig);
}

START_TEST(every_record_is_read_once_or_counted_lost)
{
	struct rig rig;

	rig_init(&rig, _i);
	for (int step = 0; step < STEPS; step++) {
		write_record(&rig);
		if (!random_below(&rig.random, 8))
			read_records(&rig, random_below(&rig.random, 32));
	}
	read_records(&rig, U32_MAX);
	ck_assert_uint_eq(rig.page.taken, STEPS);
	ck_assert_uint_eq(rig.page.delivered, rig.nr_read);
	ck_assert_uint_eq(rig.page.lost[TICKPROF_LOSS_RING_FULL],
			  STEPS - rig.nr_read);
	ck_assert_uint_eq(rig.page.sequence, 2UL * STEPS);
	ck_assert(rig.nr_read < STEPS && rig.nr_moved > 0);
	free(rig.ring.data);
}
END_TEST

START_TEST(a_prompt_reader_loses_nothing)
{
	struct rig rig;

	rig_init(&rig, _i);
	for (int step = 0; step < STEPS; step++) {
		write_record(&rig);
		read_records(&rig, U32_MAX);
	}
	ck_assert_uint_eq(rig.nr_read, STEPS);
	free(rig.ring.data);
}
END_TEST

START_TEST(a_scribbled_page_moves_no_write_outside)
{
	struct rig rig;

	rig_init(&rig, _i);
	for (int step = 0; step < STEPS; step++) {
		u32 noise = (u32)random_next(&rig.random);

		rig.page.head = rig.page.sequence = noise;
		rig.page.tail = rig.ring.head -
				(noise >> random_below(&rig.random, 32));
		write_record(&rig);
	}
	ck_assert(rig.nr_written && rig.page.lost[TICKPROF_LOSS_BAD_TAIL]);
	ck_assert_uint_eq(rig.page.delivered +
				  rig.page.lost[TICKPROF_LOSS_RING_FULL] +
				  rig.page.lost[TICKPROF_LOSS_BAD_TAIL],
			  STEPS);
	free(rig.ring.data);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_record_is_read_once_or_counted_lost, 0,
			    SEEDS);
	tcase_add_loop_test(tests, a_prompt_reader_loses_nothing, 0, SEEDS);
	tcase_add_loop_test(tests, a_scribbled_page_moves_no_write_outside, 0,
			    SEEDS);
}
