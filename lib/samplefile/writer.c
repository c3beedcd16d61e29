// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/samplefile/writer.h"

#include <errno.h>
#include <string.h>

#include "lib/base/crc32.h"
#include "lib/samplefile/private.h"

#define DEFAULT_MAX_SUMS 1500
#define LARGEST_MAX_NODES (1U << 24)
/* Lets a full writer finish a round of stacks that are all new. */
#define SPARE_NODES 65536U
/* A task or an image counts as this many nodes towards being full. */
#define NODES_PER_NAME 4
/* The outer frames of the last sample that are kept to compare with. */
#define PATH_FRAMES 64U
#define RECENT_CALLS 1024U

struct call {
	uint64_t frame;
	uint32_t parent;
	uint32_t stack; /* 0: an empty entry */
};

struct task_key {
	uint32_t pid;
	uint32_t tid;
	uint32_t application;
	char comm[TICKPROF_COMM_SIZE];
};

struct tp_writer {
	struct tp_writer_ops ops;
	void *data;
	struct tp_spool spool;
	struct tp_sums sums;
	uint32_t max_nodes;
	uint64_t stored;

	struct tp_keys images; /* the caller's id -> the file's */
	TP_VEC(bool) image_described;
	struct tp_keys symbols;
	struct tp_keys processes;
	struct tp_intern tasks;
	uint32_t last_task;
	struct task_key last_key;
	struct tp_keys frames;
	/* Parent and frame. Stack 0 is empty, and stack n is key n - 1. */
	struct tp_keys nodes;
	/* Outermost first. Most samples differ from the last in a few frames. */
	uint32_t path_length;
	uint64_t path_frames[PATH_FRAMES];
	uint32_t path_stacks[PATH_FRAMES];
	/* Recent calls. A hit saves a look-up in `frames` and one in `nodes`. */
	struct call recent[RECENT_CALLS];
};

int tp_writer_item(struct tp_writer *writer, enum tp_record_type type,
		   const void *item)
{
	tp_item_put(&writer->spool.pending[type], type, item);
	return tp_spool_added(&writer->spool, type);
}

static uint32_t segment_tag(const struct tp_segment *segment)
{
	uint8_t identity[12];

	tp_store(identity, segment->run_id, 8, false);
	tp_store(identity + 8, segment->index, 4, false);
	return tp_crc32(0, identity, sizeof(identity));
}

int tp_writer_open(struct tp_writer **result, const struct tp_segment *segment,
		   uint32_t max_nodes, const struct tp_writer_ops *ops,
		   void *data)
{
	struct tp_writer *writer;
	struct tp_buffer *header;
	int err;

	*result = NULL;
	if (segment->nr_events > TICKPROF_MAX_EVENTS ||
	    max_nodes > LARGEST_MAX_NODES)
		return -EINVAL;
	writer = calloc(1, sizeof(*writer));
	if (!writer)
		return -ENOMEM;
	writer->ops = *ops;
	writer->data = data;
	writer->max_nodes = max_nodes ? max_nodes : TP_DEFAULT_MAX_NODES;
	writer->last_task = TP_NOT_FOUND;
	writer->spool.write = ops->write;
	writer->spool.data = data;
	writer->spool.tag = segment_tag(segment);
	writer->sums.start_ns = segment->start_ns;
	writer->sums.slice_ns = segment->slice_ns;
	writer->sums.max_keys = DEFAULT_MAX_SUMS;
	writer->sums.nr_weights = 1 + 2 * segment->nr_events;

	header = &writer->spool.pending[TP_RECORD_SEGMENT];
	tp_put_uint(header, TP_FORMAT_MAJOR, 2, false);
	tp_put_uint(header, TP_FORMAT_MINOR, 2, false);
	err = tp_writer_item(writer, TP_RECORD_SEGMENT, segment);
	if (err)
		tp_writer_free(writer);
	else
		*result = writer;
	return err;
}

void tp_writer_free(struct tp_writer *writer)
{
	if (!writer)
		return;
	tp_spool_free(&writer->spool);
	tp_sums_free(&writer->sums);
	tp_keys_free(&writer->images);
	tp_vec_free(&writer->image_described);
	tp_keys_free(&writer->symbols);
	tp_keys_free(&writer->processes);
	tp_intern_free(&writer->tasks);
	tp_keys_free(&writer->frames);
	tp_keys_free(&writer->nodes);
	free(writer);
}

static int number_image(struct tp_writer *writer, uint32_t image, uint32_t *id)
{
	if (!tp_vec_extend(&writer->image_described,
			   writer->images.keys.count + 1))
		return -ENOMEM;
	return tp_keys_add(&writer->images, image, id);
}

int tp_writer_image(struct tp_writer *writer, const struct tp_image *image)
{
	struct tp_image item = *image;
	int err = number_image(writer, image->id, &item.id);

	if (err < 0)
		return err;
	if (writer->image_described.items[item.id])
		return writer->spool.error;
	writer->image_described.items[item.id] = true;
	return tp_writer_item(writer, TP_RECORD_IMAGES, &item);
}

/* Gives the file's id for an image, which it defines first if need be. */
static int use_image(struct tp_writer *writer, uint32_t image, uint32_t *id)
{
	const struct tp_image unknown = { .id = image, .name = "[unknown]" };
	int err = number_image(writer, image, id);
	int fallback_err;

	if (err <= 0)
		return err;
	err = 0;
	if (writer->ops.new_image)
		err = writer->ops.new_image(writer->data, writer, image);
	fallback_err = tp_writer_image(writer, &unknown);
	return err ? err : fallback_err;
}

int tp_writer_section(struct tp_writer *writer,
		      const struct tp_section *section)
{
	struct tp_section item = *section;
	int err = use_image(writer, section->image, &item.image);

	return err ? err : tp_writer_item(writer, TP_RECORD_SECTIONS, &item);
}

int tp_writer_symbol(struct tp_writer *writer, const struct tp_symbol *symbol)
{
	struct tp_symbol item = *symbol;
	int err = use_image(writer, symbol->image, &item.image);
	uint32_t id;

	if (err)
		return err;
	err = tp_keys_add(&writer->symbols,
			  tp_key_pair(item.image, item.offset), &id);
	return err <= 0 ? err :
			  tp_writer_item(writer, TP_RECORD_SYMBOLS, &item);
}

static uint32_t hash_text(const char *text)
{
	return text ? tp_hash_bytes(text, strlen(text)) : 0;
}

int tp_writer_process(struct tp_writer *writer,
		      const struct tp_process *process)
{
	uint32_t id, detail = (uint32_t)process->start_ns ^
			      hash_text(process->script) ^
			      hash_text(process->arguments);
	int err = tp_keys_add(&writer->processes,
			      tp_key_pair(process->pid, detail), &id);

	return err <= 0 ? err :
			  tp_writer_item(writer, TP_RECORD_PROCESSES, process);
}

static bool is_last_task(const struct tp_writer *writer,
			 const struct tp_sample *sample)
{
	const struct task_key *last = &writer->last_key;

	if (writer->last_task == TP_NOT_FOUND)
		return false;
	if (sample->same_task)
		return true;
	if (last->tid != sample->tid || last->pid != sample->pid ||
	    last->application != sample->application)
		return false;
	/* For so few bytes, a call of strncmp() costs three times as much. */
	for (size_t i = 0; i < sizeof(last->comm); i++) {
		if (last->comm[i] != sample->comm[i])
			return false;
		if (!last->comm[i])
			break;
	}
	return true;
}

/* Makes the sample's task the last one. */
static TP_NOINLINE int use_task(struct tp_writer *writer,
				const struct tp_sample *sample)
{
	struct task_key key = { .pid = sample->pid, .tid = sample->tid };
	struct tp_task task = { .pid = sample->pid, .tid = sample->tid };
	const struct task_key *stored;
	int err;

	if (sample->application) {
		err = use_image(writer, sample->application, &task.application);
		if (err)
			return err;
		task.application++;
	}
	key.application = sample->application;
	memcpy(key.comm, sample->comm, strnlen(sample->comm, sizeof(key.comm)));
	writer->last_key = key;
	err = tp_intern_add(&writer->tasks, &key, sizeof(key),
			    &writer->last_task);
	if (err <= 0)
		return err;
	/* The table's own NUL ends a name that fills its field. */
	stored = tp_intern_key(&writer->tasks, writer->last_task);
	task.comm = (const char *)stored + offsetof(struct task_key, comm);
	task.id = writer->last_task;
	return tp_writer_item(writer, TP_RECORD_TASKS, &task);
}

/* Frames and stacks are numbered in order, so a record gives only its first. */
static struct tp_buffer *numbered_items(struct tp_writer *writer,
					enum tp_record_type type, uint32_t id)
{
	struct tp_buffer *items = &writer->spool.pending[type];

	if (!items->size)
		tp_put_uleb(items, id);
	return items;
}

static int define_frame(struct tp_writer *writer, uint64_t frame, uint32_t *id)
{
	uint64_t flags = frame >> TP_FRAME_FLAG_SHIFT & TP_FRAME_FLAG_MASK;
	struct tp_buffer *items;
	uint32_t image;
	int err;

	err = use_image(writer, tp_frame_image(frame), &image);
	if (err)
		return err;
	err = tp_keys_add(&writer->frames, frame, id);
	if (err < 0)
		return err;
	items = numbered_items(writer, TP_RECORD_FRAMES, *id);
	tp_put_uleb(items, (uint64_t)image << TP_FRAME_FLAG_BITS | flags);
	tp_put_uleb(items, tp_frame_offset(frame));
	err = tp_spool_added(&writer->spool, TP_RECORD_FRAMES);
	if (err || !writer->ops.new_frame)
		return err;
	return writer->ops.new_frame(writer->data, writer, frame);
}

static size_t load(const struct tp_writer *writer)
{
	return writer->nodes.keys.count +
	       NODES_PER_NAME * (tp_intern_count(&writer->tasks) +
				 writer->images.keys.count);
}

static bool overfull(const struct tp_writer *writer)
{
	return load(writer) >= (size_t)writer->max_nodes + SPARE_NODES;
}

/* Finds or defines the stack in which `parent` has called `frame`. */
static TP_NOINLINE int use_callee(struct tp_writer *writer, uint32_t parent,
				  uint64_t frame, struct call *call)
{
	uint32_t frame_id = tp_keys_find(&writer->frames, frame);
	struct tp_buffer *items;
	uint32_t stack;
	int err;

	if (overfull(writer))
		return -E2BIG;
	err = frame_id == TP_NOT_FOUND ?
		      define_frame(writer, frame, &frame_id) :
		      0;
	if (err)
		return err;
	err = tp_keys_add(&writer->nodes, tp_key_pair(parent, frame_id),
			  &stack);
	if (err < 0)
		return err;
	*call = (struct call){ frame, parent, ++stack };
	if (!err)
		return 0;
	items = numbered_items(writer, TP_RECORD_STACKS, stack);
	tp_put_uleb(items, stack - parent);
	tp_put_uleb(items, frame_id);
	return tp_spool_added(&writer->spool, TP_RECORD_STACKS);
}

/* How many of the sample's outer frames are those of the last one. */
static uint32_t shared_depth(const struct tp_writer *writer,
			     const struct tp_sample *sample)
{
	uint32_t most = TP_MIN(writer->path_length, sample->nr_frames);
	uint32_t depth = TP_MIN(sample->nr_same, most);

	while (depth < most &&
	       writer->path_frames[depth] ==
		       sample->frames[sample->nr_frames - 1 - depth])
		depth++;
	return depth;
}

static int use_stack(struct tp_writer *writer, const struct tp_sample *sample,
		     uint32_t *result)
{
	uint32_t depth = shared_depth(writer, sample);
	uint32_t stack = depth ? writer->path_stacks[depth - 1] : 0;

	for (; depth < sample->nr_frames; depth++) {
		uint64_t frame = sample->frames[sample->nr_frames - 1 - depth];
		struct call *call =
			&writer->recent[tp_hash_word(stack << 12,
						     (uint32_t)frame) %
					RECENT_CALLS];

		if (call->frame != frame || call->parent != stack ||
		    !call->stack) {
			int err = use_callee(writer, stack, frame, call);

			if (err)
				return err;
		}
		stack = call->stack;
		if (depth < PATH_FRAMES) {
			writer->path_frames[depth] = frame;
			writer->path_stacks[depth] = stack;
			writer->path_length = depth + 1;
		}
	}
	*result = stack;
	return 0;
}

/*
 * Each sum in a record is coded against the one before it, and a drain starts
 * afresh. So every drain must end its record with a spill.
 */
static TP_NOINLINE int drain_sums(struct tp_writer *writer,
				  const struct tp_totals *totals)
{
	tp_sums_drain(&writer->sums, &writer->spool);
	if (totals)
		tp_writer_item(writer, TP_RECORD_TOTALS, totals);
	return tp_spool_spill(&writer->spool);
}

/* Makes room for a sum, and makes the sample's task the last one. */
static inline int prepare_sum(struct tp_writer *writer,
			      const struct tp_sample *sample)
{
	int err = writer->spool.error;

	if (!err && tp_sums_full(&writer->sums))
		err = drain_sums(writer, NULL);
	if (!err && !is_last_task(writer, sample))
		err = overfull(writer) ? -E2BIG : use_task(writer, sample);
	return err;
}

static inline int add_sum(struct tp_writer *writer,
			  const struct tp_sample *sample, uint32_t stack,
			  uint64_t count)
{
	int err = tp_sums_add(&writer->sums, sample, writer->last_task, stack,
			      count);

	if (!err)
		writer->stored += count;
	return err;
}

int tp_writer_sample(struct tp_writer *writer, const struct tp_sample *sample)
{
	uint32_t stack;
	int err = prepare_sum(writer, sample) ?:
						use_stack(writer, sample, &stack);

	if (!err)
		return add_sum(writer, sample, stack, 1);
	/* The next sample's hints refer to this one, which we do not know. */
	writer->last_task = TP_NOT_FOUND;
	writer->path_length = 0;
	return err;
}

int tp_writer_stack(struct tp_writer *writer, uint32_t parent, uint64_t frame,
		    uint32_t *stack)
{
	struct call call = { 0 };
	int err = use_callee(writer, parent, frame, &call);

	*stack = call.stack;
	return err;
}

int tp_writer_sum(struct tp_writer *writer, const struct tp_sample *sample,
		  uint32_t stack, uint64_t count)
{
	return prepare_sum(writer, sample) ?:
		       add_sum(writer, sample, stack, count);
}

void tp_writer_hold_sums(struct tp_writer *writer, uint16_t max_sums)
{
	writer->sums.max_keys = max_sums;
}

void tp_writer_revise(struct tp_writer *writer,
		      void (*revise)(void *data, struct tp_pending_sum *sum),
		      void *data)
{
	const struct tp_sums *sums = &writer->sums;
	uint64_t *values = sums->values.items;

	tp_vec_for_each(key, &sums->keys) {
		const struct tp_sum_group *group =
			tp_intern_key(&sums->groups, key->group);
		const struct task_key *task =
			tp_intern_key(&writer->tasks, group->task);
		struct tp_pending_sum sum = { task->pid, task->tid,
					      (uint8_t)group->class,
					      values[1] };

		revise(data, &sum);
		values[1] = sum.periods;
		values += 1 + sums->nr_weights;
	}
}

bool tp_writer_is_half_full(const struct tp_writer *writer)
{
	return writer->sums.keys.count >= writer->sums.max_keys / 2U;
}

int tp_writer_flush(struct tp_writer *writer, const struct tp_totals *totals)
{
	struct tp_totals item = *totals;

	item.stored = writer->stored;
	return drain_sums(writer, &item);
}

int tp_writer_abandon(struct tp_writer *writer, struct tp_gap *gap,
		      struct tp_totals *totals)
{
	uint64_t dropped = writer->stored - writer->spool.written.nr_samples;

	tp_spool_rewind(&writer->spool);
	gap->samples += dropped;
	totals->lost[TP_LOSS_WRITER] += dropped;
	totals->stored = writer->stored - dropped;
	tp_writer_item(writer, TP_RECORD_GAPS, gap);
	tp_writer_item(writer, TP_RECORD_TOTALS, totals);
	return tp_spool_spill(&writer->spool);
}

bool tp_writer_full(const struct tp_writer *writer)
{
	return load(writer) >= writer->max_nodes;
}

uint64_t tp_writer_stored(const struct tp_writer *writer)
{
	return writer->stored;
}

uint64_t tp_writer_size(const struct tp_writer *writer)
{
	return tp_spool_size(&writer->spool) + tp_sums_size(&writer->sums);
}

uint64_t tp_writer_pending(const struct tp_writer *writer)
{
	return tp_writer_size(writer) - writer->spool.written.size;
}
