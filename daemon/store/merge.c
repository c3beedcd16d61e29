// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>

#include "daemon/store/private.h"
#include "lib/base/intern.h"
#include "lib/samplefile/ledger.h"
#include "lib/samplefile/record.h"
#include "lib/samplefile/writer.h"

/* With these, a merge takes under 2 MB, and mostly far less. */
#define MAX_NODES 46000
#define MAX_SUMS 8192

struct merged_task {
	uint32_t pid;
	uint32_t tid;
	uint32_t application;
	char comm[TICKPROF_COMM_SIZE];
};

/* The readings of one thing, such as a CPU's frequency. */
struct series {
	struct tp_reading held; /* without its name */
	bool is_held;
	int64_t lowest;
	int64_t highest;
};

struct merge {
	int fd;
	uint64_t slice_ns;
	uint32_t nr_merged;
	struct tp_reader *reader;
	struct tp_writer *writer;
	bool damaged;
	uint32_t nr_segments;
	uint32_t nr_events;
	/* By their encoded descriptions. The writer's id is the index plus one. */
	struct tp_intern images;
	uint32_t nr_earlier_images; /* from the segments before this one */
	struct tp_buffer scratch;
	/* This segment's. The reader's handles are indexes into them. */
	TP_VEC(struct merged_task) tasks;
	TP_VEC(uint64_t) frames;
	struct tp_intern series_keys; /* a kind, an index and then a name */
	TP_VEC(struct series) series;
	uint64_t readings_slice;
	struct tp_region dropped;
};

static int write_bytes(void *data, const void *bytes, size_t size)
{
	return disk_append(((struct merge *)data)->fd, bytes, size);
}

static int on_segment(void *data, const struct tp_segment *segment)
{
	static const struct tp_writer_ops ops = { .write = write_bytes };
	struct tp_segment header = *segment;
	struct merge *merge = data;
	int err;

	merge->tasks.count = 0;
	merge->frames.count = 0;
	merge->nr_earlier_images = tp_intern_count(&merge->images);
	if (merge->nr_segments++)
		return 0;
	header.slice_ns = merge->slice_ns;
	header.nr_merged = merge->nr_merged;
	merge->nr_events = header.nr_events;
	err = tp_writer_open(&merge->writer, &header, MAX_NODES, &ops, merge);
	if (!err)
		tp_writer_hold_sums(merge->writer, MAX_SUMS);
	return err;
}

static int on_event(void *data, const struct tp_event *event)
{
	const struct merge *merge = data;

	return merge->nr_segments == 1 ?
		       tp_writer_item(merge->writer, TP_RECORD_EVENTS, event) :
		       0;
}

/* Numbers what is in merge->scratch. Returns as tp_intern_add() does. */
static int intern_scratch(struct merge *merge, struct tp_intern *table,
			  uint32_t *index)
{
	int added = merge->scratch.failed ?
			    -ENOMEM :
			    tp_intern_add(table, merge->scratch.data,
					  merge->scratch.size, index);

	tp_buffer_clear(&merge->scratch);
	return added;
}

static int on_image(void *data, const struct tp_image *image, uint32_t *handle)
{
	struct tp_image copy = *image;
	struct merge *merge = data;
	int err;

	copy.id = 0;
	tp_item_put(&merge->scratch, TP_RECORD_IMAGES, &copy);
	err = intern_scratch(merge, &merge->images, handle);
	if (err < 0)
		return err;
	copy.id = ++*handle;
	return tp_writer_image(merge->writer, &copy);
}

static int on_section(void *data, const struct tp_section *section)
{
	const struct merge *merge = data;

	return section->image > merge->nr_earlier_images ?
		       tp_writer_section(merge->writer, section) :
		       0;
}

static int on_symbol(void *data, const struct tp_symbol *symbol)
{
	return tp_writer_symbol(((struct merge *)data)->writer, symbol);
}

static int on_task(void *data, const struct tp_task *task, uint32_t *handle)
{
	struct merged_task copy = { .pid = task->pid, .tid = task->tid };
	struct merge *merge = data;

	if (task->application != TP_NO_IMAGE)
		copy.application = task->application;
	memcpy(copy.comm, task->comm, strnlen(task->comm, sizeof(copy.comm)));
	*handle = (uint32_t)merge->tasks.count;
	return tp_vec_push(&merge->tasks, copy) ? 0 : -ENOMEM;
}

static int on_frame(void *data, uint32_t image, uint32_t offset, uint64_t flags,
		    uint32_t *handle)
{
	struct merge *merge = data;

	*handle = (uint32_t)merge->frames.count;
	return tp_vec_push(&merge->frames,
			   tp_frame_pack(image, offset, flags)) ?
		       0 :
		       -ENOMEM;
}

static int on_stack(void *data, uint32_t parent, uint32_t frame,
		    uint32_t *handle)
{
	const struct merge *merge = data;

	if (tp_writer_full(merge->writer))
		return -E2BIG;
	return tp_writer_stack(merge->writer,
			       parent == TP_NO_STACK ? 0 : parent,
			       merge->frames.items[frame], handle);
}

static int on_sum(void *data, const struct tp_sum *sum)
{
	const struct merge *merge = data;
	const struct merged_task *task = &merge->tasks.items[sum->task];
	const struct tp_sample sample = {
		.time_ns = sum->time_ns,
		.pid = task->pid,
		.tid = task->tid,
		.comm = task->comm,
		.application = task->application,
		.cpu = sum->cpu,
		.context = sum->context,
		.stack_end = sum->stack_end,
		.flags = sum->flags &
			 (uint8_t) ~(TP_SAMPLE_TIMED | TICKPROF_SAMPLE_GLIMPSE),
		.weights = sum->weights,
	};

	if (sum->nr_weights != 1 + 2 * merge->nr_events)
		return -EBADMSG;
	return tp_writer_sum(merge->writer, &sample,
			     sum->stack == TP_NO_STACK ? 0 : sum->stack,
			     sum->count);
}

static void write_held_readings(struct merge *merge)
{
	for (uint32_t i = 0; i < merge->series.count; i++) {
		struct series *series = &merge->series.items[i];
		const char *key = tp_intern_key(&merge->series_keys, i);

		series->held.name = key + 2 * sizeof(uint32_t);
		if (series->is_held)
			tp_writer_item(merge->writer, TP_RECORD_READINGS,
				       &series->held);
		series->is_held = false;
	}
}

/*
 * A slice keeps one reading of each thing: the sum of its counts, or its last
 * value. A value never seen before is kept too, as it may show throttling.
 */
static int on_reading(void *data, const struct tp_reading *reading)
{
	struct merge *merge = data;
	uint64_t slice = reading->time_ns / merge->slice_ns;
	int64_t value = reading->value;
	struct series *series;
	uint32_t index;
	int added;

	if (slice != merge->readings_slice)
		write_held_readings(merge);
	merge->readings_slice = slice;
	tp_put_uint(&merge->scratch, reading->kind, sizeof(uint32_t), false);
	tp_put_uint(&merge->scratch, reading->index, sizeof(uint32_t), false);
	tp_put_text(&merge->scratch, reading->name);
	added = intern_scratch(merge, &merge->series_keys, &index);
	if (added < 0 || !tp_vec_extend(&merge->series, (size_t)index + 1))
		return -ENOMEM;
	series = &merge->series.items[index];

	if (reading->kind == TP_READING_INTERRUPTS) {
		value += series->is_held ? series->held.value : 0;
	} else if (added || value < series->lowest || value > series->highest) {
		series->lowest = added ? value : TP_MIN(series->lowest, value);
		series->highest =
			added ? value : TP_MAX(series->highest, value);
		series->is_held = false;
		return tp_writer_item(merge->writer, TP_RECORD_READINGS,
				      reading);
	}
	series->held = *reading;
	series->held.value = value;
	series->is_held = true;
	return 0;
}

/* Regions are detail, which goes with the samples' own times. They are counted. */
static int on_plain_item(void *data, enum tp_record_type type,
			 const union tp_item *item)
{
	struct merge *merge = data;

	if (type == TP_RECORD_PROCESSES)
		return tp_writer_process(merge->writer, &item->process);
	if (type != TP_RECORD_REGIONS)
		return tp_writer_item(merge->writer, type, item);
	merge->dropped.nr_missed += item->region.nr_missed ?: 1;
	return 0;
}

static void on_warning(void *data, const char *text)
{
	(void)text;
	((struct merge *)data)->damaged = true;
}

struct merge *merge_new(int fd, uint64_t slice_ns, uint32_t nr_merged)
{
	static const struct tp_reader_ops ops = {
		.segment = on_segment,
		.event = on_event,
		.image = on_image,
		.section = on_section,
		.symbol = on_symbol,
		.task = on_task,
		.frame = on_frame,
		.stack = on_stack,
		.sum = on_sum,
		.reading = on_reading,
		.plain_item = on_plain_item,
	};
	struct merge *merge = calloc(1, sizeof(*merge));
	const struct tp_log log = { .warn = on_warning, .data = merge };

	if (!merge)
		return NULL;
	merge->fd = fd;
	merge->slice_ns = slice_ns;
	merge->nr_merged = nr_merged;
	merge->reader = tp_reader_new(&ops, merge, &log);
	if (!merge->reader) {
		free(merge);
		return NULL;
	}
	tp_reader_begin(merge->reader, "");
	return merge;
}

int merge_feed(struct merge *merge, const void *bytes, size_t size)
{
	return tp_reader_feed(merge->reader, bytes, size, NULL);
}

int merge_finish(struct merge *merge, uint64_t *size)
{
	const struct tp_ledger *ledger = tp_reader_ledger(merge->reader);
	int err = tp_reader_end(merge->reader, NULL);
	struct tp_segment_books whole;

	if (err || !ledger->segments.count)
		return err ?: -EBADMSG;
	whole = ledger->segments.items[0];
	for (size_t i = 1; i < ledger->segments.count; i++)
		tp_books_append(&whole, &ledger->segments.items[i]);
	if (merge->damaged ||
	    whole.totals.stored != tp_writer_stored(merge->writer))
		return -EBADMSG;
	write_held_readings(merge);
	if (merge->dropped.nr_missed)
		tp_writer_item(merge->writer, TP_RECORD_REGIONS,
			       &merge->dropped);
	tp_vec_for_each(noted, &ledger->gaps)
		tp_writer_item(merge->writer, TP_RECORD_GAPS, &noted->gap);
	err = tp_writer_flush(merge->writer, &whole.totals);
	*size = tp_writer_size(merge->writer);
	return err;
}

void merge_free(struct merge *merge)
{
	if (!merge)
		return;
	tp_reader_free(merge->reader);
	tp_writer_free(merge->writer);
	tp_intern_free(&merge->images);
	tp_buffer_free(&merge->scratch);
	tp_vec_free(&merge->tasks);
	tp_vec_free(&merge->frames);
	tp_intern_free(&merge->series_keys);
	tp_vec_free(&merge->series);
	free(merge);
}
