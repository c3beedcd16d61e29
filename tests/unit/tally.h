/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Seeded samples, and a plain tally of them that is kept on both sides of a
 * sample file, so that what was read can be held against what was written.
 */
#ifndef TP_TESTS_TALLY_H
#define TP_TESTS_TALLY_H

#include "lib/base/intern.h"
#include "lib/samplefile/reader.h"
#include "lib/samplefile/writer.h"

#define TALLY_WEIGHTS 3

struct tally_row {
	uint64_t count;
	uint64_t weights[TALLY_WEIGHTS];
};

struct tally {
	struct tp_intern keys; /* a sample, spelled out */
	TP_VEC(struct tally_row) rows;
	uint64_t count;
};

/* True if `whole` has everything in `part`, and no less of it. */
bool tally_within(const struct tally *part, const struct tally *whole);
void tally_free(struct tally *tally);

struct recording {
	struct tp_buffer file;
	TP_VEC(size_t) write_ends; /* the file's size after each write */
	struct tally written;
	struct tp_segment segment;
	struct tp_writer *writer;
	uint64_t seed;
	uint64_t now_ns;
	uint64_t taken; /* in this segment */
};

void recording_init(struct recording *recording, uint64_t seed,
		    uint64_t slice_ns);
/* Starts the run's next segment. */
int recording_open(struct recording *recording);
/* Offers one sample, and tallies it if the writer took it. */
int recording_sample(struct recording *recording);
int recording_flush(struct recording *recording, uint32_t flags);
/* One whole segment, which must succeed. */
void recording_segment(struct recording *recording, unsigned int nr_flushes,
		       unsigned int samples_each);
void recording_free(struct recording *recording);

struct playback {
	struct tally read;
	struct tp_account account;
	struct tp_error error;
	unsigned int nr_warnings;
	char warning[TP_MESSAGE_SIZE];
};

/* Feeds a reader `piece` bytes at a time. Free playback->read afterwards. */
int play_back(struct playback *playback, const uint8_t *bytes, size_t size,
	      size_t piece);

#endif
