// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/export/gmon_writer.h"

#include <errno.h>

#include "lib/base/buffer.h"

#define GMON_VERSION 1
#define HEADER_SPARE 12
#define TAG_HISTOGRAM 0
#define TAG_ARC 1
#define BIN_BYTES 2U
#define BINS 2048U /* in one histogram */
#define SPAN ((uint64_t)BINS * BIN_BYTES)

struct writer {
	const struct gmon *gmon;
	struct tp_buffer out;
	FILE *file;
};

static void put_word(struct writer *writer, uint64_t value, size_t width)
{
	tp_put_uint(&writer->out, value, width,
		    writer->gmon->target.big_endian);
}

static void put_address(struct writer *writer, uint64_t address)
{
	put_word(writer, address, writer->gmon->target.is_64 ? 8 : 4);
}

static void flush(struct writer *writer)
{
	if (writer->out.failed)
		return;
	fwrite(writer->out.data, 1, writer->out.size, writer->file);
	tp_buffer_clear(&writer->out);
}

/*
 * A bin holds 16 bits, but gprof adds up the histograms of one range in an int.
 * So a hot range is written as often as it takes.
 */
static void write_range(struct writer *writer, uint64_t low, uint64_t *bins)
{
	const struct gmon *gmon = writer->gmon;
	uint64_t left;

	do {
		left = 0;
		tp_put_u8(&writer->out, TAG_HISTOGRAM);
		put_address(writer, low);
		put_address(writer, low + SPAN);
		put_word(writer, BINS, 4);
		put_word(writer, gmon->rate, 4);
		tp_put_bytes(&writer->out, gmon->dimension,
			     GMON_DIMENSION_SIZE);
		tp_put_u8(&writer->out, (uint8_t)gmon->dimension[0]);
		for (size_t i = 0; i < BINS; i++) {
			uint64_t count = TP_MIN(bins[i], UINT16_MAX);

			put_word(writer, count, 2);
			bins[i] = TP_MIN(bins[i], INT32_MAX) - count;
			left |= bins[i];
		}
		flush(writer);
	} while (left);
}

static void write_histograms(struct writer *writer)
{
	const struct gmon *gmon = writer->gmon;
	uint64_t bins[BINS] = { 0 };

	for (size_t i = 0; i < gmon->hits.count; i++) {
		const struct gmon_hit *hit = &gmon->hits.items[i];
		uint64_t into = hit->address % SPAN;

		bins[into / BIN_BYTES] += hit->count;
		if (i + 1 == gmon->hits.count ||
		    hit[1].address / SPAN != hit->address / SPAN)
			write_range(writer, hit->address - into, bins);
	}
}

static int compare_hits(const void *left, const void *right)
{
	const struct gmon_hit *a = left, *b = right;

	return TP_COMPARE(a->address, b->address);
}

int gmon_write(struct gmon *gmon, FILE *file)
{
	static const uint8_t spare[HEADER_SPARE];
	struct writer writer = { .gmon = gmon, .file = file };
	bool failed;

	tp_put_text(&writer.out, "gmon");
	put_word(&writer, GMON_VERSION, 4);
	tp_put_bytes(&writer.out, spare, sizeof(spare));
	tp_vec_sort(&gmon->hits, compare_hits);
	write_histograms(&writer);
	tp_vec_for_each(arc, &gmon->arcs) {
		tp_put_u8(&writer.out, TAG_ARC);
		put_address(&writer, arc->from);
		put_address(&writer, arc->to);
		put_word(&writer, TP_MIN(arc->count, UINT32_MAX), 4);
	}
	flush(&writer);
	failed = writer.out.failed;
	tp_buffer_free(&writer.out);
	return failed ? -ENOMEM : 0;
}

void gmon_uninit(struct gmon *gmon)
{
	tp_vec_free(&gmon->hits);
	tp_vec_free(&gmon->arcs);
}
