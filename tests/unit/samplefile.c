// SPDX-License-Identifier: GPL-2.0-or-later
/* The sample file's round trip, and what it does when things go wrong. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/samplefile/private.h"
#include "tests/unit/allocation.h"
#include "tests/unit/tally.h"
#include "tests/unit/unit.h"

#define SLICE_NS (100 * TP_NS_PER_MS)
#define ALL_AT_ONCE (SIZE_MAX / 2)

static bool balances(const struct playback *playback)
{
	const struct tp_account *account = &playback->account;

	return account->stored == playback->read.count &&
	       account->taken ==
		       account->stored + account->lost + account->rotated_out;
}

static bool invents_nothing(const struct playback *playback,
			    const struct recording *recording)
{
	return tally_within(&playback->read, &recording->written) &&
	       balances(playback);
}

static void assert_reads_whole(const struct recording *recording, size_t piece)
{
	struct playback playback;

	ck_assert_int_eq(play_back(&playback, recording->file.data,
				   recording->file.size, piece),
			 0);
	ck_assert_str_eq(playback.warning, "");
	ck_assert(invents_nothing(&playback, recording));
	ck_assert(tally_within(&recording->written, &playback.read));
	ck_assert_uint_eq(playback.account.taken, recording->written.count);
	ck_assert_uint_eq(playback.account.duration_ns,
			  recording->now_ns - TP_NS_PER_S);
	tally_free(&playback.read);
}

START_TEST(samples_survive_a_round_trip)
{
	struct recording recording;

	recording_init(&recording, (uint64_t)_i, _i & 1 ? 0 : SLICE_NS);
	recording_segment(&recording, 2, 4000);
	recording_segment(&recording, 1, 0);
	recording_segment(&recording, 5, 100);
	assert_reads_whole(&recording, (size_t)1 << 4 * _i);
	recording_free(&recording);
}
END_TEST

START_TEST(dropped_segments_count_as_rotated_out)
{
	struct recording recording;
	struct playback playback;
	size_t dropped;

	recording_init(&recording, 1, SLICE_NS);
	recording_segment(&recording, 1, 70);
	dropped = recording.file.size;
	recording_segment(&recording, 1, 20);
	recording_segment(&recording, 1, 10);
	ck_assert(!play_back(&playback, recording.file.data + dropped,
			     recording.file.size - dropped, ALL_AT_ONCE));
	ck_assert_uint_eq(playback.nr_warnings, 0);
	ck_assert_uint_eq(playback.account.rotated_out, 70);
	ck_assert_uint_eq(playback.account.stored, 30);
	ck_assert_uint_eq(playback.account.taken, 100);
	tally_free(&playback.read);
	recording_free(&recording);
}
END_TEST

START_TEST(a_cut_at_any_byte_keeps_what_was_flushed)
{
	struct recording recording;
	size_t nr_flushed = 0;

	recording_init(&recording, 2, SLICE_NS);
	recording_segment(&recording, 6, 20);
	ck_assert_uint_eq(recording.write_ends.count, 6);
	for (size_t size = 0; size < recording.file.size; size++) {
		struct playback playback;
		int err = play_back(&playback, recording.file.data, size, 512);

		nr_flushed += size == recording.write_ends.items[nr_flushed];
		ck_assert_msg(err ? err == -ENOEXEC && size < 100 :
				    playback.nr_warnings == 1,
			      "no warning at %zu bytes", size);
		ck_assert_msg(invents_nothing(&playback, &recording) &&
				      playback.read.count >= nr_flushed * 20,
			      "wrong samples at %zu bytes", size);
		tally_free(&playback.read);
	}
	printf("cut at each of %zu bytes\n", recording.file.size);
	recording_free(&recording);
}
END_TEST

START_TEST(any_changed_byte_spares_the_other_segment)
{
	struct recording recording;

	recording_init(&recording, 3, SLICE_NS);
	recording_segment(&recording, 3, 20);
	recording_segment(&recording, 3, 20);
	for (size_t i = 0; i < recording.file.size; i++) {
		uint8_t flip =
			(uint8_t)(1 + random_below(&recording.seed, 255));
		struct playback playback;

		recording.file.data[i] ^= flip;
		ck_assert(!play_back(&playback, recording.file.data,
				     recording.file.size, 512));
		ck_assert_msg(playback.nr_warnings == 1 &&
				      invents_nothing(&playback, &recording) &&
				      playback.read.count >= 60 &&
				      playback.account.taken == 120,
			      "byte %zu", i);
		recording.file.data[i] ^= flip;
		tally_free(&playback.read);
	}
	printf("changed each of %zu bytes\n", recording.file.size);
	recording_free(&recording);
}
END_TEST

enum fate {
	KEPT,
	DROPPED,
	ZEROED,
	GARBLED,
	STALE,
	NR_FATES
};

/* What a disk might make of one unsynced write when the power goes. */
static void settle(struct tp_buffer *disk, const struct tp_buffer *file,
		   size_t from, size_t to, enum fate fate, uint64_t *seed)
{
	uint8_t *bytes;

	if (fate == DROPPED)
		return;
	/* A stale block holds what was once written somewhere else. */
	tp_put_bytes(disk, file->data + (fate == STALE ? from / 2 : from),
		     to - from);
	bytes = disk->data + disk->size - (to - from);
	if (fate == ZEROED)
		memset(bytes, 0, to - from);
	for (unsigned int i = 0; fate == GARBLED && i < 8; i++)
		bytes[random_below(seed, (uint32_t)(to - from))] ^= 0x5a;
}

/* The last write meets `fate`, and other unsynced ones a random fate. */
static void cut_power(struct recording *recording, size_t nr_synced_writes,
		      uint64_t synced_samples, enum fate fate)
{
	const size_t *ends = recording->write_ends.items;
	size_t count = recording->write_ends.count;
	struct tp_buffer disk = { 0 };
	uint64_t seed = count * NR_FATES + fate;
	struct playback playback;
	int err;

	for (size_t i = 0; i < count; i++)
		settle(&disk, &recording->file, i ? ends[i - 1] : 0, ends[i],
		       i < nr_synced_writes ? KEPT :
		       i == count - 1	    ? fate :
					      random_below(&seed, NR_FATES),
		       &seed);
	err = play_back(&playback, disk.data, disk.size, 4096);
	ck_assert(!err || (err == -ENOEXEC && !nr_synced_writes));
	ck_assert(invents_nothing(&playback, recording));
	ck_assert_uint_ge(playback.read.count, synced_samples);
	tally_free(&playback.read);
	tp_buffer_free(&disk);
}

START_TEST(a_power_cut_keeps_all_that_was_synced)
{
	size_t nr_writes = 0, nr_synced_writes = 0, nr_cuts = 0;
	struct recording recording;
	uint64_t synced_samples = 0;

	recording_init(&recording, 4, SLICE_NS);
	ck_assert(!recording_open(&recording));
	for (unsigned int i = 1; i <= 6000; i++) {
		bool sync = i % 2000 == 0 || (i < 1000 && i % 200 == 0);

		if (recording_sample(&recording) ||
		    (sync && recording_flush(&recording, 0)))
			ck_abort();
		if (recording.write_ends.count == nr_writes)
			continue;
		nr_writes = recording.write_ends.count;
		for (enum fate fate = 0; fate < NR_FATES; fate++, nr_cuts++)
			cut_power(&recording, nr_synced_writes, synced_samples,
				  fate);
		if (!sync)
			continue;
		nr_synced_writes = nr_writes;
		synced_samples = i;
		cut_power(&recording, nr_synced_writes, synced_samples, KEPT);
		nr_cuts++;
	}
	ck_assert_uint_gt(nr_cuts, 50);
	printf("cut the power %zu times\n", nr_cuts);
	recording_free(&recording);
}
END_TEST

/* Returns false once the writer makes fewer than `nth` allocations. */
static bool write_with_failure(unsigned int nth)
{
	struct recording recording;
	struct playback playback;
	uint64_t flushed = 0;
	bool struck;
	int err;

	recording_init(&recording, 5, SLICE_NS);
	fail_allocation(nth);
	err = recording_open(&recording);
	for (unsigned int i = 1; recording.writer && i <= 300; i++) {
		int result = recording_sample(&recording);

		err = err ? err : result;
		if (i % 100)
			continue;
		result = recording_flush(&recording, 0);
		err = err ? err : result;
		if (!result)
			flushed = recording.written.count;
	}
	struck = !suspend_allocation_failure();
	ck_assert_int_eq(err, struck ? -ENOMEM : 0);
	play_back(&playback, recording.file.data, recording.file.size, 4096);
	ck_assert(balances(&playback));
	ck_assert_uint_eq(playback.read.count, flushed);
	tally_free(&playback.read);
	recording_free(&recording);
	return struck;
}

START_TEST(each_allocation_may_fail_in_the_writer)
{
	unsigned int nth = 1;

	while (write_with_failure(nth))
		nth++;
	ck_assert_uint_gt(nth, 30);
	printf("failed each of the writer's %u allocations\n", nth - 1);
}
END_TEST

START_TEST(each_allocation_may_fail_in_the_reader)
{
	struct recording recording;
	bool struck = true;
	unsigned int nth;

	recording_init(&recording, 6, SLICE_NS);
	recording_segment(&recording, 2, 100);
	for (nth = 1; struck; nth++) {
		struct playback playback;
		int err;

		fail_allocation(nth);
		err = play_back(&playback, recording.file.data,
				recording.file.size, 512);
		struck = !suspend_allocation_failure();
		ck_assert(struck ? err && playback.error.text[0] : !err);
		ck_assert(tally_within(&playback.read, &recording.written));
		tally_free(&playback.read);
	}
	ck_assert_uint_gt(nth, 20);
	printf("failed each of the reader's %u allocations\n", nth - 2);
	recording_free(&recording);
}
END_TEST

static void put_record(struct tp_buffer *file, uint32_t sequence, uint16_t type,
		       const char *payload, size_t size)
{
	const struct tp_record record = {
		.sequence = sequence,
		.type = type,
		.payload = tp_cursor_over(payload, size, false),
	};

	tp_record_put(file, &record);
}

START_TEST(a_newer_minor_version_is_read)
{
	/* Version 1.9, with an unknown number and an unknown run of bytes. */
	static const char header[] = "\1\0\11\0\176\5\177\2ab";
	struct tp_buffer file = { 0 };
	struct playback playback;

	put_record(&file, 0, TP_RECORD_SEGMENT, header, sizeof(header));
	put_record(&file, 1, 999, "new", 3);
	put_record(&file, 2, TP_RECORD_TOTALS, "\6\1", 3);
	ck_assert(!play_back(&playback, file.data, file.size, ALL_AT_ONCE));
	ck_assert_str_eq(playback.warning, "");
	tp_buffer_free(&file);
}
END_TEST

START_TEST(a_newer_major_version_is_refused_by_name)
{
	struct tp_buffer file = { 0 };
	struct playback playback;

	put_record(&file, 0, TP_RECORD_SEGMENT, "\2\0\3\0", 4);
	ck_assert_int_eq(play_back(&playback, file.data, file.size, 1),
			 -EPROTONOSUPPORT);
	ck_assert_ptr_nonnull(strstr(playback.error.text, "format 2.3"));
	tp_buffer_free(&file);
}
END_TEST

START_TEST(a_writer_fills_and_then_refuses)
{
	uint64_t frame = 0, weights[TALLY_WEIGHTS] = { 1 };
	const struct tp_sample sample = {
		.comm = "", .nr_frames = 1, .frames = &frame, .weights = weights
	};
	struct recording recording;
	uint64_t full_at = 0;
	int err;

	recording_init(&recording, 7, SLICE_NS);
	ck_assert(!recording_open(&recording));
	for (; !(err = tp_writer_sample(recording.writer, &sample)); frame++)
		if (!tp_writer_full(recording.writer))
			full_at = frame;
	ck_assert_int_eq(err, -E2BIG);
	ck_assert(full_at > 20000 && frame > full_at + 60000);
	ck_assert_uint_eq(tp_writer_stored(recording.writer), frame);
	recording_free(&recording);
}
END_TEST

START_TEST(each_type_of_record_has_a_row_and_totals_are_last)
{
	for (unsigned int type = 0; type < TP_NR_RECORD_TYPES; type++) {
		const struct tp_record_spec *spec = tp_record_spec(type);

		ck_assert_msg(spec, "type %u has no row", type);
		ck_assert(!spec->fields != !spec->decode);
	}
	ck_assert_ptr_null(tp_record_spec(TP_NR_RECORD_TYPES));
	ck_assert_uint_eq(tp_record_specs[TP_NR_RECORD_TYPES - 1].type,
			  TP_RECORD_TOTALS);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests,
		       each_type_of_record_has_a_row_and_totals_are_last);
	tcase_add_loop_test(tests, samples_survive_a_round_trip, 0, 6);
	tcase_add_test(tests, dropped_segments_count_as_rotated_out);
	tcase_add_test(tests, a_cut_at_any_byte_keeps_what_was_flushed);
	tcase_add_test(tests, any_changed_byte_spares_the_other_segment);
	tcase_add_test(tests, a_power_cut_keeps_all_that_was_synced);
	tcase_add_test(tests, each_allocation_may_fail_in_the_writer);
	tcase_add_test(tests, each_allocation_may_fail_in_the_reader);
	tcase_add_test(tests, a_newer_minor_version_is_read);
	tcase_add_test(tests, a_newer_major_version_is_refused_by_name);
	tcase_add_test(tests, a_writer_fills_and_then_refuses);
}
