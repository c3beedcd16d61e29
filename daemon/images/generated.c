// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/images/generated.h"

#include <string.h>
#include <unistd.h>

#include "lib/base/bytes.h"
#include "lib/base/io.h"
#include "lib/base/proc.h"
#include "lib/jit/list.h"

#define MAX_PROCESSES 64U
#define MAX_FUNCTIONS 65536U
#define MAX_NAMES_SIZE (256U << 10)
#define MAX_LIST_SIZE (1U << 30)
#define MAX_READ (4U << 20) /* in one look */
/* A list is in no order. To make room for each function alone is too dear. */
#define BATCH_SIZE 256U
#define MAX_PIECES 3U /* a function, and the remains of others on each side */
/* The pause between searches for a list doubles, from and up to these. */
#define FIRST_PAUSE_NS (50 * TP_NS_PER_MS)
#define LONGEST_PAUSE_NS TP_NS_PER_S
/* A file's time comes from the kernel's last tick, and so does a process's. */
#define FILE_TIME_ERROR_NS (20 * TP_NS_PER_MS)

struct function {
	uint64_t start;
	uint64_t since_ns; /* earlier samples here were in other code */
	uint32_t size; /* 0 once it has been replaced */
	uint32_t name; /* in the list; 0 if it has none */
	uint32_t image; /* `offset` holds only while this is the current one */
	uint32_t offset;
};

/* Sorted and disjoint. Its members are those of a TP_VEC. */
struct functions {
	struct function *items;
	size_t count;
	size_t capacity;
};

struct generator {
	uint32_t pid;
	uint32_t application;
	uint64_t born_ns; /* on the clock of /proc; 0 if it had already gone */
	uint64_t own_end; /* of the program's own code */
	uint64_t looked_ns;
	uint32_t pause_ns; /* before the next look */
	struct tp_jit_list list; /* its fd is negative until one is found */
	uint64_t last_bytes; /* that were read, to notice a list written anew */
	bool is_behind;
	bool has_forgotten; /* so any address may have had another name */
	struct functions functions;
};

struct look {
	struct generated *generated;
	struct generator *process;
	uint64_t now_ns;
	uint64_t written_ns; /* no new entry is younger */
	struct functions batch; /* read, but not yet among the process's */
	size_t first_replaced; /* of the process's, by that batch; or SIZE_MAX */
};

static void forget_functions(struct generated *generated,
			     struct generator *process)
{
	generated->nr_functions -= process->functions.count;
	process->has_forgotten = true;
	tp_vec_free(&process->functions);
}

/* The first function that ends after the address. */
static size_t first_after(const struct functions *functions, uint64_t address)
{
	return tp_vec_bisect(function, functions,
			     function->start + function->size <= address);
}

static bool make_room(struct generated *generated, struct generator *process,
		      size_t more)
{
	return generated->nr_functions + more <= MAX_FUNCTIONS &&
	       tp_vec_reserve(&process->functions,
			      process->functions.count + more);
}

static void drop_replaced(struct look *look)
{
	struct functions *known = &look->process->functions;
	size_t kept = look->first_replaced;

	look->first_replaced = SIZE_MAX;
	if (kept >= known->count)
		return;
	for (size_t i = kept; i < known->count; i++)
		if (known->items[i].size)
			known->items[kept++] = known->items[i];
	look->generated->nr_functions -= known->count - kept;
	known->count = kept;
}

/*
 * Works from the top down, and moves the known functions in whole runs. The rings
 * are not read meanwhile, and a long list has hundreds of batches.
 */
static void merge_batch(struct look *look)
{
	struct functions *known = &look->process->functions, unmoved;
	size_t nr_new = look->batch.count;

	if (!nr_new)
		return;
	look->batch.count = 0;
	drop_replaced(look);
	if (!make_room(look->generated, look->process, nr_new))
		forget_functions(look->generated, look->process);
	if (!make_room(look->generated, look->process, nr_new))
		return;
	unmoved = *known;
	known->count += nr_new;
	look->generated->nr_functions += nr_new;
	for (; nr_new; nr_new--) {
		const struct function *new = &look->batch.items[nr_new - 1];
		size_t place = first_after(&unmoved, new->start);

		memmove(known->items + place + nr_new, known->items + place,
			(unmoved.count - place) * sizeof(*new));
		known->items[place + nr_new - 1] = *new;
		unmoved.count = place;
	}
}

/* The addresses of a new function, and of all those that it replaces. */
struct extent {
	uint64_t start, end;
};

/* Takes the size from those in the way of `new`, and returns the one past them. */
static size_t replace(struct functions *functions, size_t first,
		      const struct function *new, struct extent *extent)
{
	for (; first < functions->count; first++) {
		struct function *old = &functions->items[first];

		if (old->start >= new->start + new->size)
			break;
		extent->start = TP_MIN(extent->start, old->start);
		extent->end = TP_MAX(extent->end, old->start + old->size);
		old->size = 0;
	}
	return first;
}

/*
 * What is left of a replaced function stays, with no name. Otherwise a function
 * that is listed there later would seem the first, and name its samples too.
 */
static size_t put_remains(struct function *to, uint64_t start, uint64_t end)
{
	*to = (struct function){ .start = start,
				 .size = (uint32_t)(end - start) };
	return end > start;
}

static bool add_function(void *data, const struct tp_jit_entry *entry)
{
	struct look *look = data;
	struct functions *known = &look->process->functions;
	struct functions *batch = &look->batch;
	struct function new = {
		entry->start, entry->time_ns, entry->size, entry->name, 0, 0
	};
	struct extent extent = { new.start, new.start + new.size };
	size_t first_known = first_after(known, new.start);
	size_t first = first_after(batch, new.start);
	size_t last = replace(batch, first, &new, &extent);
	bool replaces = last > first || look->process->has_forgotten;
	struct function pieces[MAX_PIECES];
	size_t count;

	if (replace(known, first_known, &new, &extent) > first_known) {
		look->first_replaced =
			TP_MIN(look->first_replaced, first_known);
		replaces = true;
	}
	if (!new.since_ns || new.since_ns > look->now_ns)
		new.since_ns = replaces ? look->written_ns : 0;
	count = put_remains(pieces, extent.start, new.start);
	pieces[count++] = new;
	count += put_remains(pieces + count, new.start + new.size, extent.end);
	memmove(batch->items + first + count, batch->items + last,
		(batch->count - last) * sizeof(new));
	memcpy(batch->items + first, pieces, count * sizeof(new));
	batch->count += first + count - last;
	if (batch->count + MAX_PIECES > BATCH_SIZE)
		merge_batch(look);
	return true;
}

static uint64_t last_bytes_of(const struct tp_jit_list *list)
{
	uint64_t bytes = 0;

	if (pread(list->fd, &bytes, sizeof(bytes),
		  (off_t)list->position - (off_t)sizeof(bytes)) < 0)
		return 0;
	return bytes;
}

static void read_list(struct look *look, uint64_t start_ns)
{
	struct generator *process = look->process;
	struct tp_jit_list *list = &process->list;
	uint64_t lifetime_ns = look->now_ns - start_ns, age_ns;
	struct function batch[BATCH_SIZE];
	struct stat status;
	uint32_t end;
	bool stopped_early;

	process->is_behind = true;
	if (fstat(list->fd, &status) ||
	    (uint64_t)status.st_size > MAX_LIST_SIZE)
		return;
	age_ns = tp_clock_ns(CLOCK_REALTIME) - file_mtime_ns(&status);
	if (process->born_ns)
		lifetime_ns = tp_clock_ns(CLOCK_BOOTTIME) - process->born_ns;
	/* An earlier process with the same pid left it. */
	if (!list->position && age_ns > lifetime_ns + TP_NS_PER_S) {
		close(list->fd);
		list->fd = -1;
		return;
	}
	/* If the date has been set meanwhile, the file's age means nothing. */
	look->written_ns = look->now_ns;
	if (age_ns > FILE_TIME_ERROR_NS &&
	    age_ns < look->now_ns - process->looked_ns)
		look->written_ns -= age_ns - FILE_TIME_ERROR_NS;
	if (last_bytes_of(list) != process->last_bytes) {
		forget_functions(look->generated, process);
		list->position = 0;
		list->in_long_line = false;
	}
	end = TP_MIN((uint32_t)status.st_size, list->position + MAX_READ);
	look->batch.items = batch;
	look->first_replaced = SIZE_MAX;
	stopped_early = tp_jit_read(list, end, add_function, look);
	merge_batch(look);
	look->batch.items = NULL;
	process->last_bytes = last_bytes_of(list);
	process->is_behind = end < (uint32_t)status.st_size || stopped_early;
}

/* Some tools delete a list and write another, or rename one over it. */
static void follow_replacement(struct generated *generated,
			       struct generator *process)
{
	struct tp_jit_list newer;
	struct stat status;

	if (process->list.fd < 0 || fstat(process->list.fd, &status) ||
	    status.st_nlink || !tp_jit_open(process->pid, &newer))
		return;
	close(process->list.fd);
	process->list = newer;
	process->last_bytes = 0;
	forget_functions(generated, process);
}

/* Reads all that the process had written when a sample was taken. */
static void catch_up(struct generated *generated, struct generator *process,
		     uint64_t time_ns, uint64_t start_ns)
{
	struct look look = { .generated = generated, .process = process };

	if (time_ns <= process->looked_ns + process->pause_ns)
		return;
	look.now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	follow_replacement(generated, process);
	if (process->list.fd >= 0 || tp_jit_open(process->pid, &process->list))
		read_list(&look, start_ns);
	process->looked_ns = look.now_ns;
	if (process->list.fd >= 0)
		process->pause_ns = 0;
	else if (process->pause_ns < LONGEST_PAUSE_NS / 2)
		process->pause_ns = 2 * process->pause_ns ?: FIRST_PAUSE_NS;
}

static void drop_process(struct generated *generated, struct generator *process)
{
	forget_functions(generated, process);
	if (process->list.fd >= 0)
		close(process->list.fd);
	*process = generated->processes.items[--generated->processes.count];
}

static struct generator *find_process(struct generated *generated,
				      const struct tp_sample *sample)
{
	struct generator new = {
		.pid = sample->pid,
		.application = sample->application,
		.list.fd = -1,
	};
	struct tp_task_stat stat;

	tp_vec_for_each(process, &generated->processes)
		if (process->pid == new.pid &&
		    process->application == new.application)
			return process;
	if (generated->processes.count == MAX_PROCESSES)
		return NULL;
	if (!tp_task_stat(new.pid, 0, &stat)) {
		new.born_ns = stat.start_ns;
		new.own_end = stat.code_end;
	}
	if (!tp_vec_push(&generated->processes, new))
		return NULL;
	return &generated->processes.items[generated->processes.count - 1];
}

/* Gives the function its offsets, and keeps its name. */
static bool add_hit(struct generated *generated, struct images *images,
		    const struct generator *process, struct function *function)
{
	/* Its time tells it from those of other recordings. */
	const struct tp_image image = {
		.kind = TICKPROF_IMAGE_ANON,
		.flags = TICKPROF_IMAGE_GENERATED,
		.mtime_ns = tp_clock_ns(CLOCK_MONOTONIC),
		.name = "[generated]",
	};
	const struct hit hit = { generated->next_offset, function->size,
				 (uint32_t)generated->names.size };
	char name[TP_JIT_NAME_SIZE];
	int id = (int)generated->image ?: images_add(images, &image, -1);

	if (id < 0)
		return false;
	generated->image = (uint32_t)id;
	tp_jit_name(&process->list, function->name, name);
	if (!name[0] || hit.offset + hit.size < hit.size)
		return false;
	/* A list that was written anew since the last look has other text there. */
	if (last_bytes_of(&process->list) != process->last_bytes)
		return false;
	tp_put_bytes(&generated->names, name, strlen(name) + 1);
	if (generated->names.failed || !tp_vec_push(&generated->hits, hit))
		return false;
	function->image = generated->image;
	function->offset = hit.offset;
	/* With a gap, as a call may return to a function's very end. */
	generated->next_offset += hit.size + 1;
	return true;
}

/* A loader for huge pages leaves the code at its addresses. 0: this is not it. */
static uint32_t own_offset(const struct generator *process,
			   struct images *images, uint64_t address)
{
	uint64_t offset = 0, size = 0;
	struct tp_image program;
	struct tp_cursor in;

	/* A packer leaves no build id, and its own code is not what runs there. */
	if (images_get(images, process->application, &program) ||
	    !program.build_id.size)
		return 0;
	in = tp_cursor_over(program.code_segments.data,
			    program.code_segments.size, false);
	while (tp_cursor_left(&in)) {
		offset = tp_get_uleb(&in);
		tp_get_uleb(&in);
		size = tp_get_uleb(&in);
	}
	if (process->own_end - 1 - address >= size)
		return 0;
	return (uint32_t)(offset + size - (process->own_end - address));
}

static uint64_t resolve_frame(struct generated *generated,
			      struct images *images, struct generator *process,
			      uint64_t frame, uint64_t address)
{
	uint64_t flags = frame & (TICKPROF_FRAME_EXACT | TICKPROF_FRAME_THUMB);
	uint64_t inside = address - !(frame & TICKPROF_FRAME_EXACT);
	uint32_t offset = own_offset(process, images, address);
	size_t index = first_after(&process->functions, inside);
	struct function *function;

	if (offset)
		return tp_frame_pack(process->application, offset, flags);
	if (process->is_behind || index == process->functions.count)
		return frame;
	function = &process->functions.items[index];
	if (function->start > inside ||
	    generated->sample.time_ns < function->since_ns ||
	    ((!function->image || function->image != generated->image) &&
	     !add_hit(generated, images, process, function)))
		return frame;
	offset = function->offset + (uint32_t)(address - function->start);
	return tp_frame_pack(generated->image, offset, flags);
}

/* Makes the copy. When the names are too many, they start again in a new image. */
static bool begin_sample(struct generated *generated,
			 const struct tp_sample *sample)
{
	if (!tp_vec_reserve(&generated->frames, sample->nr_frames))
		return false;
	generated->sample = *sample;
	generated->sample.frames =
		memcpy(generated->frames.items, sample->frames,
		       sample->nr_frames * sizeof(*sample->frames));
	if (generated->names.size > MAX_NAMES_SIZE ||
	    generated->next_offset > INT32_MAX) {
		generated->image = generated->next_offset = 0;
		generated->hits.count = 0;
		tp_buffer_clear(&generated->names);
	}
	return true;
}

const struct tp_sample *generated_resolve(struct generated *generated,
					  struct images *images,
					  const struct tp_sample *sample,
					  uint64_t start_ns)
{
	struct generator *process = NULL;
	struct tp_image image;

	/* The frames that it shares with the last sample are resolved already. */
	for (uint32_t i = 0; i + sample->nr_same < sample->nr_frames; i++) {
		uint64_t frame = sample->frames[i];

		if (tp_frame_image(frame) < TICKPROF_IMAGE_FIRST_PRIVATE ||
		    images_get(images, tp_frame_image(frame), &image) ||
		    image.kind != TICKPROF_IMAGE_ANON)
			continue;
		if (!process) {
			/* The waker's code may be that of another process. */
			if (sample->context == TICKPROF_CONTEXT_WOKEN)
				break;
			process = find_process(generated, sample);
			if (!process || !begin_sample(generated, sample))
				return sample;
			catch_up(generated, process, sample->time_ns, start_ns);
		}
		generated->frames.items[i] =
			resolve_frame(generated, images, process, frame,
				      image.base + tp_frame_offset(frame));
	}
	return process ? &generated->sample : sample;
}

int generated_name_frame(const struct generated *generated, uint64_t frame,
			 struct tp_writer *writer)
{
	size_t next = tp_vec_bisect(hit, &generated->hits,
				    hit->offset <= tp_frame_offset(frame));
	struct tp_symbol symbol = { .image = generated->image };

	if (!next || tp_frame_image(frame) != generated->image)
		return 0;
	symbol.offset = generated->hits.items[next - 1].offset;
	symbol.size = generated->hits.items[next - 1].size;
	symbol.name = (const char *)generated->names.data +
		      generated->hits.items[next - 1].name;
	return tp_writer_symbol(writer, &symbol);
}

void generated_prune(struct generated *generated)
{
	struct tp_task_stat stat;

	for (size_t i = generated->processes.count; i--;) {
		struct generator *process = &generated->processes.items[i];

		if (tp_task_stat(process->pid, 0, &stat) ||
		    stat.start_ns != process->born_ns)
			drop_process(generated, process);
	}
}

void generated_uninit(struct generated *generated)
{
	while (generated->processes.count)
		drop_process(generated, generated->processes.items);
	tp_vec_free(&generated->processes);
	tp_vec_free(&generated->hits);
	tp_vec_free(&generated->frames);
	tp_buffer_free(&generated->names);
	*generated = (struct generated){ 0 };
}
