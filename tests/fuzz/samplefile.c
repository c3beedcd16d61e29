// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads the input as a sample file, and again with its checksums mended, since
 * mutation alone would never get past them.
 */
#include <stdlib.h>
#include <string.h>

#include "lib/samplefile/reader.h"
#include "lib/samplefile/record.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct counts {
	uint32_t images, tasks, frames, stacks;
	uint64_t samples;
	size_t touched;
};

static void require(bool condition)
{
	if (!condition)
		abort();
}

static int on_segment(void *data, const struct tp_segment *segment)
{
	((struct counts *)data)->touched +=
		strlen(segment->source) + strlen(segment->boot_id);
	require(segment->nr_events <= TICKPROF_MAX_EVENTS);
	return 0;
}

static int on_image(void *data, const struct tp_image *image, uint32_t *handle)
{
	struct counts *counts = data;

	counts->touched += strlen(image->name);
	for (size_t i = 0; i < image->build_id.size; i++)
		counts->touched += image->build_id.data[i];
	*handle = counts->images++;
	return 0;
}

static int on_symbol(void *data, const struct tp_symbol *symbol)
{
	require(symbol->image < ((struct counts *)data)->images);
	return 0;
}

static int on_task(void *data, const struct tp_task *task, uint32_t *handle)
{
	*handle = ((struct counts *)data)->tasks++;
	return 0;
}

static int on_frame(void *data, uint32_t image, uint32_t offset, uint64_t flags,
		    uint32_t *handle)
{
	struct counts *counts = data;

	require(image < counts->images);
	*handle = counts->frames++;
	return 0;
}

static int on_stack(void *data, uint32_t parent, uint32_t frame,
		    uint32_t *handle)
{
	struct counts *counts = data;

	require(parent == TP_NO_STACK || parent < counts->stacks);
	require(frame < counts->frames);
	*handle = counts->stacks++;
	return 0;
}

static int on_sum(void *data, const struct tp_sum *sum)
{
	struct counts *counts = data;

	require(sum->stack == TP_NO_STACK || sum->stack < counts->stacks);
	require(sum->task < counts->tasks);
	require(sum->nr_weights && sum->nr_weights <= TICKPROF_MAX_WEIGHTS);
	counts->samples += sum->count;
	return 0;
}

static void read_file(const uint8_t *data, size_t size)
{
	static const struct tp_reader_ops ops = {
		.segment = on_segment,
		.image = on_image,
		.symbol = on_symbol,
		.task = on_task,
		.frame = on_frame,
		.stack = on_stack,
		.sum = on_sum,
	};
	struct counts counts = { 0 };
	struct tp_reader *reader = tp_reader_new(&ops, &counts, NULL);
	struct tp_account account;

	tp_reader_begin(reader, "input");
	if (!tp_reader_feed(reader, data, size / 2, NULL) &&
	    !tp_reader_feed(reader, data + size / 2, size - size / 2, NULL))
		tp_reader_end(reader, NULL);
	tp_reader_account(reader, &account);
	require(account.stored == counts.samples);
	tp_reader_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tp_buffer mended = { 0 };
	struct tp_record record;

	for (size_t done = 0; done < size;) {
		if (tp_record_parse(data + done, size - done, &record) !=
		    TP_RECORD_WHOLE) {
			done += tp_record_skip(data + done, size - done);
			continue;
		}
		tp_record_put(&mended, &record);
		done += TP_RECORD_HEADER_SIZE + record.payload.size;
	}
	read_file(data, size);
	if (mended.size)
		read_file(mended.data, mended.size);
	tp_buffer_free(&mended);
	return 0;
}
