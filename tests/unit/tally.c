// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tests/unit/allocation.h"
#include "tests/unit/unit.h"

#define MAX_FRAMES 12
#define START_NS 1000000000ULL
#define TEXT_SIZE 512

/* Check's own assertions write a line each, which is slow in a hot loop. */
#define require(condition) ((condition) ? (void)0 : ck_abort_msg(#condition))

static void tally_add(struct tally *tally, const struct tp_sum *sum,
		      const char *task, const char *stack)
{
	struct tally_row *row;
	char key[2 * TEXT_SIZE];
	uint32_t id;

	snprintf(key, sizeof(key), "%" PRIu64 " %s %u %u %u %u %s",
		 sum->time_ns, task, sum->cpu, sum->context, sum->stack_end,
		 sum->flags, stack);
	require(sum->nr_weights == TALLY_WEIGHTS);
	require(tp_intern_add_string(&tally->keys, key, &id) >= 0);
	require(tp_vec_extend(&tally->rows, (size_t)id + 1));
	row = &tally->rows.items[id];
	row->count += sum->count;
	tally->count += sum->count;
	for (size_t i = 0; i < TALLY_WEIGHTS; i++)
		row->weights[i] += sum->weights[i];
}

bool tally_within(const struct tally *part, const struct tally *whole)
{
	for (uint32_t i = 0; i < part->rows.count; i++) {
		const char *key = tp_intern_key(&part->keys, i);
		uint32_t id = tp_intern_find(&whole->keys, key, strlen(key));
		const struct tally_row *row = &part->rows.items[i];

		if (id == TP_NOT_FOUND ||
		    row->count > whole->rows.items[id].count)
			return false;
		for (size_t w = 0; w < TALLY_WEIGHTS; w++)
			if (row->weights[w] > whole->rows.items[id].weights[w])
				return false;
	}
	return true;
}

void tally_free(struct tally *tally)
{
	tp_intern_free(&tally->keys);
	tp_vec_free(&tally->rows);
	tally->count = 0;
}

static int write_to_memory(void *data, const void *bytes, size_t size)
{
	struct recording *recording = data;
	unsigned int countdown = suspend_allocation_failure();

	tp_put_bytes(&recording->file, bytes, size);
	require(!recording->file.failed);
	require(tp_vec_push(&recording->write_ends, recording->file.size));
	fail_allocation(countdown);
	return 0;
}

static int describe_image(void *data, struct tp_writer *writer, uint32_t id)
{
	struct tp_image image = { .id = id, .kind = TICKPROF_IMAGE_FILE };
	char name[16];

	snprintf(name, sizeof(name), "/lib%u", id);
	image.name = name;
	return tp_writer_image(writer, &image);
}

void recording_init(struct recording *recording, uint64_t seed,
		    uint64_t slice_ns)
{
	*recording = (struct recording){
		.seed = seed,
		.now_ns = START_NS,
		.segment = { .run_id = seed,
			     .slice_ns = slice_ns,
			     .nr_events = 1,
			     .nr_cpus = 2,
			     .source = "driver" },
	};
}

int recording_open(struct recording *recording)
{
	static const struct tp_writer_ops ops = {
		.write = write_to_memory,
		.new_image = describe_image,
	};
	struct tp_segment *segment = &recording->segment;

	if (recording->writer) {
		segment->index++;
		segment->earlier_stored += tp_writer_stored(recording->writer);
		tp_writer_free(recording->writer);
	}
	segment->start_ns = recording->now_ns;
	recording->taken = 0;
	return tp_writer_open(&recording->writer, segment, 0, &ops, recording);
}

static void tally_sample(struct recording *recording,
			 const struct tp_sample *sample)
{
	const struct tp_segment *segment = &recording->segment;
	char task[TEXT_SIZE], stack[TEXT_SIZE] = "";
	struct tp_sum sum = {
		.time_ns = sample->time_ns,
		.cpu = sample->cpu,
		.context = sample->context,
		.stack_end = sample->stack_end,
		.flags = sample->flags,
		.count = 1,
		.nr_weights = TALLY_WEIGHTS,
		.weights = sample->weights,
	};

	if (segment->slice_ns)
		sum.time_ns -= sum.time_ns % segment->slice_ns;
	sum.time_ns = TP_MAX(sum.time_ns, segment->start_ns);
	snprintf(task, sizeof(task), "%u/%u/%.16s", sample->pid, sample->tid,
		 sample->comm);
	for (uint32_t i = sample->nr_frames; i--;) {
		uint64_t frame = sample->frames[i];
		size_t used = strlen(stack);

		snprintf(stack + used, sizeof(stack) - used, ";/lib%u+%x/%x",
			 tp_frame_image(frame), tp_frame_offset(frame),
			 (unsigned int)(frame >> 56));
	}
	tally_add(&recording->written, &sum, task, stack);
}

int recording_sample(struct recording *recording)
{
	static const char *const comms[] = { "a", "", "sixteen-bytes-xx-more" };
	uint64_t *seed = &recording->seed;
	uint64_t frames[MAX_FRAMES], weights[TALLY_WEIGHTS];
	struct tp_sample sample = { .frames = frames, .weights = weights };
	unsigned int countdown;
	int err;

	recording->now_ns += random_below(seed, 2000000);
	sample.time_ns = recording->now_ns;
	sample.pid = 7;
	sample.tid = 7 + !random_below(seed, 8);
	sample.comm = comms[random_below(seed, 12) / 5];
	sample.cpu = !random_below(seed, 8);
	sample.context = random_below(seed, 8) ? 0 : TICKPROF_CONTEXT_IDLE;
	sample.stack_end = !random_below(seed, 16);
	sample.flags = !random_below(seed, 16);
	sample.nr_frames = random_below(seed, MAX_FRAMES + 1);
	for (uint32_t i = 0; i < sample.nr_frames; i++) {
		uint32_t choice =
			random_below(seed, 8) ? 0 : random_below(seed, 40);

		frames[i] = tp_frame_pack(choice % 4 * 0x3fffff,
					  choice * 0x6000001U,
					  i ? 0 : TICKPROF_FRAME_EXACT);
	}
	weights[0] = 1 + !random_below(seed, 8);
	weights[1] = random_next(seed) >> 24;
	weights[2] = random_below(seed, 3);

	err = tp_writer_sample(recording->writer, &sample);
	if (err)
		return err;
	recording->taken++;
	countdown = suspend_allocation_failure();
	tally_sample(recording, &sample);
	fail_allocation(countdown);
	return 0;
}

int recording_flush(struct recording *recording, uint32_t flags)
{
	const struct tp_totals totals = {
		.time_ns = recording->now_ns,
		.flags = flags,
		.taken = recording->taken,
	};

	return tp_writer_flush(recording->writer, &totals);
}

void recording_segment(struct recording *recording, unsigned int nr_flushes,
		       unsigned int samples_each)
{
	require(!recording_open(recording));
	while (nr_flushes--) {
		for (unsigned int i = 0; i < samples_each; i++)
			require(!recording_sample(recording));
		require(!recording_flush(recording,
					 nr_flushes ? 0 : TP_TOTALS_CLOSED));
	}
}

void recording_free(struct recording *recording)
{
	tp_writer_free(recording->writer);
	tp_buffer_free(&recording->file);
	tp_vec_free(&recording->write_ends);
	tally_free(&recording->written);
}

/* Every handle is the number of a string that spells its object out. */
struct player {
	struct playback *playback;
	struct tp_intern texts;
};

static int keep_text(struct player *player, const char *text, uint32_t *handle)
{
	int added = tp_intern_add_string(&player->texts, text, handle);

	return TP_MIN(added, 0);
}

static const char *text_of(const struct player *player, uint32_t handle)
{
	return handle == TP_NO_STACK ? "" :
				       tp_intern_key(&player->texts, handle);
}

static int on_image(void *data, const struct tp_image *image, uint32_t *handle)
{
	return keep_text(data, image->name, handle);
}

static int on_task(void *data, const struct tp_task *task, uint32_t *handle)
{
	char text[TEXT_SIZE];

	snprintf(text, sizeof(text), "%u/%u/%s", task->pid, task->tid,
		 task->comm);
	return keep_text(data, text, handle);
}

static int on_frame(void *data, uint32_t image, uint32_t offset, uint64_t flags,
		    uint32_t *handle)
{
	char text[TEXT_SIZE];

	snprintf(text, sizeof(text), "%s+%x/%x", text_of(data, image), offset,
		 (unsigned int)(flags >> 56));
	return keep_text(data, text, handle);
}

static int on_stack(void *data, uint32_t parent, uint32_t frame,
		    uint32_t *handle)
{
	char text[TEXT_SIZE];

	snprintf(text, sizeof(text), "%s;%s", text_of(data, parent),
		 text_of(data, frame));
	return keep_text(data, text, handle);
}

static int on_sum(void *data, const struct tp_sum *sum)
{
	struct player *player = data;
	unsigned int countdown = suspend_allocation_failure();

	tally_add(&player->playback->read, sum, text_of(player, sum->task),
		  text_of(player, sum->stack));
	fail_allocation(countdown);
	return 0;
}

static void on_warning(void *data, const char *message)
{
	struct playback *playback = data;

	playback->nr_warnings++;
	snprintf(playback->warning, sizeof(playback->warning), "%s", message);
}

int play_back(struct playback *playback, const uint8_t *bytes, size_t size,
	      size_t piece)
{
	static const struct tp_reader_ops ops = {
		.image = on_image,
		.task = on_task,
		.frame = on_frame,
		.stack = on_stack,
		.sum = on_sum,
	};
	const struct tp_log log = { on_warning, playback };
	struct player player = { .playback = playback };
	struct tp_reader *reader = tp_reader_new(&ops, &player, &log);
	int err = 0;

	*playback = (struct playback){ 0 };
	if (!reader)
		return tp_fail(&playback->error, -1, "no reader");
	tp_reader_begin(reader, "x.tprof");
	for (size_t done = 0; !err && done < size; done += piece)
		err = tp_reader_feed(reader, bytes + done,
				     TP_MIN(piece, size - done),
				     &playback->error);
	if (!err)
		err = tp_reader_end(reader, &playback->error);
	tp_reader_account(reader, &playback->account);
	tp_reader_free(reader);
	tp_intern_free(&player.texts);
	return err;
}
