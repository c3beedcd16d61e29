// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/slab.h>

#include "kernel/compat/compat.h"
#include "kernel/file.h"
#include "kernel/layout.h"
#include "kernel/maps.h"
#include "kernel/session.h"

#define MAX_REQUESTS 64
#define LOCK_PATIENCE HZ
#define LOCK_RETRY_US 200
#define MAPPINGS_PER_NOTE                                     \
	((TICKPROF_MAX_NOTE - sizeof(struct tickprof_maps)) / \
	 sizeof(struct tickprof_mapping))

struct request_for_maps {
	struct mm_struct *mm;
	struct tp_run run;
	unsigned long sp;
	pid_t tid;
	u32 id;
};

struct tp_maps {
	struct tp_session *session;
	struct work_struct work;
	wait_queue_head_t progress;
	u32 nr_done;

	raw_spinlock_t lock; /* for the rest */
	u32 last_id;
	u32 nr_queued;
	u32 nr_begun;
	struct request_for_maps queue[MAX_REQUESTS];
};

struct area {
	struct tickprof_mapping mapping;
	struct file *file; /* a reference, or NULL */
	bool readable;
};

struct snapshot {
	struct area *areas;
	unsigned int nr_areas;
	unsigned long stamp;
	bool whole; /* every mapping is here, and every file has an id */
};

static struct request_for_maps *find_or_add(struct tp_maps *maps)
{
	struct request_for_maps *request;
	u32 i;

	for (i = maps->nr_begun; i != maps->nr_queued; i++)
		if (maps->queue[i % MAX_REQUESTS].mm == current->mm)
			return &maps->queue[i % MAX_REQUESTS];
	if (maps->nr_queued - maps->nr_begun == MAX_REQUESTS ||
	    tp_notes_full(&maps->session->notes))
		return NULL;
	if (!++maps->last_id)
		maps->last_id++;
	mmget(current->mm);
	request = &maps->queue[maps->nr_queued++ % MAX_REQUESTS];
	*request = (struct request_for_maps){
		.mm = current->mm,
		.id = maps->last_id,
	};
	return request;
}

u32 tp_maps_request(struct tp_maps *maps, unsigned long sp)
{
	struct request_for_maps *request;
	u32 id = 0;

	raw_spin_lock(&maps->lock);
	request = find_or_add(maps);
	if (request) {
		id = request->id;
		if (sp || !request->sp) {
			request->run = tp_current_run();
			request->tid = current->pid;
			request->sp = sp;
		}
	}
	raw_spin_unlock(&maps->lock);
	if (id)
		queue_work(maps->session->workers, &maps->work);
	return id;
}

static unsigned int count_executable(struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;
	unsigned int count = 0;

	for_each_vma(iterator, vma)
		count += !!(vma->vm_flags & VM_EXEC);
	return count;
}

static void read_area(struct tp_files *files, struct vm_area_struct *vma,
		      struct area *area)
{
	area->file = tp_vma_code_file(vma);
	area->readable = tp_vma_is_ordinary(vma);
	area->mapping.start = vma->vm_start;
	area->mapping.end = vma->vm_end;
	if (area->file)
		get_file(area->file);
	else
		area->mapping.image = tp_files_special(files, vma);
	if (area->file || area->mapping.image)
		area->mapping.offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
}

static void read_areas(struct tp_files *files, struct mm_struct *mm,
		       struct snapshot *snapshot)
{
	unsigned int count = count_executable(mm);
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;

	snapshot->stamp = tp_mm_stamp(mm);
	snapshot->whole = count <= TICKPROF_MAX_MAPPINGS;
	count = min_t(unsigned int, count, TICKPROF_MAX_MAPPINGS);
	snapshot->areas = kvcalloc(count, sizeof(struct area), GFP_KERNEL);
	if (!snapshot->areas) {
		snapshot->whole = false;
		return;
	}
	for_each_vma(iterator, vma) {
		if (snapshot->nr_areas == count)
			break;
		if (vma->vm_flags & VM_EXEC)
			read_area(files, vma,
				  &snapshot->areas[snapshot->nr_areas++]);
	}
}

static void learn_stack(struct tp_session *session,
			const struct request_for_maps *request)
{
	struct vm_area_struct *vma = tp_vma_lookup(request->mm, request->sp);

	if (vma && tp_vma_is_ordinary(vma))
		tp_layouts_note_stack(session->layouts, &request->run,
				      request->tid, vma);
}

static void identify_files(struct tp_files *files, struct snapshot *snapshot)
{
	unsigned int i;

	for (i = 0; i < snapshot->nr_areas; i++) {
		struct area *area = &snapshot->areas[i];

		if (!area->file)
			continue;
		area->mapping.image = tp_files_mention(files, area->file);
		if (!area->mapping.image)
			snapshot->whole = false;
		fput(area->file);
	}
}

static void post_notes(struct tp_notes *notes, u32 id,
		       const struct snapshot *snapshot)
{
	unsigned int first, i;

	for (first = 0; first < snapshot->nr_areas;
	     first += MAPPINGS_PER_NOTE) {
		unsigned int count = min_t(unsigned int, MAPPINGS_PER_NOTE,
					   snapshot->nr_areas - first);
		struct tickprof_maps *note = tp_note_new(
			TICKPROF_RECORD_MAPS,
			sizeof(*note) + count * sizeof(note->mappings[0]));

		if (!note)
			return;
		note->id = id;
		note->nr_mappings = count;
		for (i = 0; i < count; i++)
			note->mappings[i] = snapshot->areas[first + i].mapping;
		tp_notes_post(notes, note);
	}
}

static void publish_layout(struct tp_layouts *layouts, const struct tp_run *run,
			   const struct snapshot *snapshot, u32 file_epoch)
{
	unsigned int count = snapshot->nr_areas, i;
	struct tp_layout *layout = kmalloc(struct_size(layout, ranges, count),
					   GFP_KERNEL | __GFP_NOWARN);

	if (!layout)
		return;
	layout->run = *run;
	layout->stamp = snapshot->stamp;
	layout->file_epoch = file_epoch;
	layout->nr_ranges = count;
	for (i = 0; i < count; i++) {
		const struct area *area = &snapshot->areas[i];
		const struct tickprof_mapping *mapping = &area->mapping;

		layout->ranges[i] = (struct tp_code_range){
			.start = mapping->start,
			.size = mapping->end - mapping->start,
			.frame = tp_user_frame(mapping->image, mapping->offset,
					       mapping->start),
			.readable = area->readable,
		};
	}
	tp_layouts_publish(layouts, layout);
}

/* The lock may be held for ever, behind a fault on a dead file server. */
static bool lock_in_time(struct mm_struct *mm)
{
	unsigned long deadline = jiffies + LOCK_PATIENCE;

	while (!mmap_read_trylock(mm)) {
		if (time_after(jiffies, deadline))
			return false;
		usleep_range(LOCK_RETRY_US, 2 * LOCK_RETRY_US);
	}
	return true;
}

static void take_snapshot(struct tp_session *session,
			  const struct request_for_maps *request)
{
	/* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): used on RT */
	u32 file_epoch = READ_ONCE(session->files->epoch);
	struct snapshot snapshot = {};

	if (!lock_in_time(request->mm)) {
		mmput(request->mm);
		return;
	}
	read_areas(session->files, request->mm, &snapshot);
	if (request->sp)
		learn_stack(session, request);
	mmap_read_unlock(request->mm);
	/* The pin keeps a dead process's memory, and its program busy. */
	mmput(request->mm);

	tp_files_lock(session->files);
	identify_files(session->files, &snapshot);
	post_notes(&session->notes, request->id, &snapshot);
	tp_files_unlock(session->files);
	if (TP_PREEMPT_RT && snapshot.whole)
		publish_layout(session->layouts, &request->run, &snapshot,
			       file_epoch);
	kvfree(snapshot.areas);
}

static bool begin_request(struct tp_maps *maps,
			  struct request_for_maps *request)
{
	bool any;

	raw_spin_lock_irq(&maps->lock);
	any = maps->nr_begun != maps->nr_queued;
	if (any)
		*request = maps->queue[maps->nr_begun++ % MAX_REQUESTS];
	raw_spin_unlock_irq(&maps->lock);
	return any;
}

static void serve_requests(struct work_struct *work)
{
	struct tp_maps *maps = container_of(work, struct tp_maps, work);
	struct request_for_maps request;

	while (begin_request(maps, &request)) {
		take_snapshot(maps->session, &request);
		/* Whoever sees the count also sees the notes. */
		smp_store_release(&maps->nr_done, maps->nr_done + 1);
		wake_up(&maps->progress);
		cond_resched();
	}
}

int tp_maps_sync(struct tp_maps *maps)
{
	u32 wanted;

	raw_spin_lock_irq(&maps->lock);
	wanted = maps->nr_queued;
	raw_spin_unlock_irq(&maps->lock);
	return wait_event_killable(
		maps->progress,
		(s32)(smp_load_acquire(&maps->nr_done) - wanted) >= 0);
}

struct tp_maps *tp_maps_create(struct tp_session *session)
{
	struct tp_maps *maps = kzalloc(sizeof(*maps), GFP_KERNEL);

	if (!maps)
		return NULL;
	maps->session = session;
	raw_spin_lock_init(&maps->lock);
	init_waitqueue_head(&maps->progress);
	INIT_WORK(&maps->work, serve_requests);
	return maps;
}

void tp_maps_destroy(struct tp_maps *maps)
{
	if (!maps)
		return;
	flush_work(&maps->work);
	kfree(maps);
}
