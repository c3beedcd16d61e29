// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/delay.h>
#include <linux/slab.h>

#include "kernel/images/finder.h"
#include "kernel/images/private.h"
#include "kernel/task/work_time.h"

#define MAX_REQUESTS 64
#define MAX_ADDRESSES 24

/* The worker's waits between tries of the mmap lock double, from the first. */
#define FIRST_WAIT_US 200U
#define LONGEST_WAIT_US 6400U
#define PATIENCE_US USEC_PER_SEC
#define PATIENCE_WITH_THREADS_US 5000

/* A process with more mappings gets a list of only the code that it is known to use. */
#define MAX_MAPPINGS_READ 256

/* All the samples of one run that come before the worker does share this. */
struct request_for_maps {
	struct mm_struct *mm;
	struct tp_run run;
	struct tp_moment moment; /* of the first sample */
	unsigned long sp;
	pid_t tid;
	u16 id;
	unsigned int nr_addresses;
	unsigned long addresses[MAX_ADDRESSES];
};

struct tp_maps {
	struct tp_registry *registry;
	struct tp_layouts *layouts;
	struct work_struct work;
	wait_queue_head_t progress;
	u32 nr_done;

	/* The worker's: */
	struct tp_finder finder;
	struct tp_listing listing;
	unsigned long recalled[TP_LAYOUT_RANGES];

	raw_spinlock_t lock; /* for the rest */
	u16 last_id;
	u32 nr_queued;
	u32 nr_begun;
	struct request_for_maps queue[MAX_REQUESTS];
};

static struct request_for_maps *find_waiting(struct tp_maps *maps,
					     const struct tp_run *run)
{
	u32 i;

	for (i = maps->nr_begun; i != maps->nr_queued; i++) {
		struct request_for_maps *request =
			&maps->queue[i % MAX_REQUESTS];

		if (tp_same_run(&request->run, run))
			return request;
	}
	return NULL;
}

static struct request_for_maps *add_request(struct tp_maps *maps,
					    const struct tp_run *run)
{
	struct request_for_maps *request;

	if (maps->nr_queued - maps->nr_begun == MAX_REQUESTS ||
	    tp_notes_full(&maps->registry->notes))
		return NULL;
	if (!++maps->last_id)
		maps->last_id++;
	mmget(current->mm);
	request = &maps->queue[maps->nr_queued++ % MAX_REQUESTS];
	request->mm = current->mm;
	request->run = *run;
	request->moment.time_ns = ktime_get_ns();
	request->moment.stamp = tp_mm_stamp(current->mm);
	request->moment.exec_vm = READ_ONCE(current->mm->exec_vm);
	request->moment.clock = tp_layouts_clock(maps->layouts);
	request->sp = 0;
	request->id = maps->last_id;
	request->nr_addresses = 0;
	return request;
}

static void add_address(struct request_for_maps *request, unsigned long address)
{
	unsigned int i;

	for (i = 0; i < request->nr_addresses; i++)
		if (!((request->addresses[i] ^ address) & PAGE_MASK))
			return;
	if (i < MAX_ADDRESSES)
		request->addresses[request->nr_addresses++] = address;
}

u16 tp_maps_request(struct tp_maps *maps, const struct tp_run *run,
		    const u64 *frames, unsigned int nr_frames, pid_t tid,
		    unsigned long sp)
{
	struct request_for_maps *request;
	u16 id = 0;

	raw_spin_lock(&maps->lock);
	request = find_waiting(maps, run) ?: add_request(maps, run);
	if (request) {
		id = request->id;
		for (; nr_frames--; frames++)
			if (*frames & TICKPROF_FRAME_RAW)
				add_address(
					request,
					*frames & TICKPROF_FRAME_ADDRESS_MASK);
		if (sp) {
			request->tid = tid;
			request->sp = sp;
		}
	}
	raw_spin_unlock(&maps->lock);
	if (id)
		queue_work(maps->registry->workers, &maps->work);
	return id;
}

static void add_addresses(struct tp_maps *maps, struct mm_struct *mm,
			  const unsigned long *addresses, unsigned int count)
{
	tp_listing_add_words(&maps->listing, &maps->finder, mm, addresses,
			     count, sizeof(long), ULONG_MAX);
}

static void list_code(struct tp_maps *maps,
		      const struct request_for_maps *request)
{
	struct mm_struct *mm = request->mm;

	tp_listing_clear(&maps->listing);
	if (tp_listing_add_all(&maps->listing, &maps->finder, mm,
			       MAX_MAPPINGS_READ))
		return;
	add_addresses(maps, mm, request->addresses, request->nr_addresses);
	add_addresses(maps, mm, &mm->start_code, 1);
	add_addresses(maps, mm, maps->recalled,
		      tp_layouts_recall(maps->layouts, &request->run,
					maps->recalled));
	maps->listing.partial = true;
}

/* Under the mmap lock, so that sightings are recorded in their true order. */
static void drop_doubtful_code(struct tp_maps *maps,
			       const struct request_for_maps *request)
{
	struct tp_listing *listing = &maps->listing;
	unsigned int count = tp_listing_finish(listing), i;

	for (i = 0; i < count; i++) {
		struct tp_code_range *range = &listing->ranges[i];

		if (!tp_layouts_vouch(maps->layouts, &request->run, range,
				      request->mm, &request->moment)) {
			range->frame = 0;
			listing->partial = true;
		}
	}
	tp_listing_finish(listing);
}

static void post_note(struct tp_maps *maps, u16 id)
{
	const struct tp_listing *listing = &maps->listing;
	struct tickprof_maps *note = tp_note_new(
		TICKPROF_RECORD_MAPS,
		sizeof(*note) + listing->count * sizeof(note->mappings[0]));

	if (!note)
		return;
	note->header.flags = listing->partial ? TICKPROF_MAPS_PARTIAL : 0;
	note->id = id;
	note->nr_mappings = listing->count;
	tp_listing_write(listing, note->mappings);
	tp_notes_post(&maps->registry->notes, note);
}

/*
 * The mmap lock may be held for ever, behind a fault on a dead file server. And
 * every try fails while a thread is in the lock's queue, which among hundreds of
 * busy threads can last for seconds. The reader must not wait that long.
 */
static bool lock_in_time(struct mm_struct *mm)
{
	/* One user is the request itself. */
	bool has_threads = atomic_read(&mm->mm_users) > 2;
	long left_us = has_threads ? PATIENCE_WITH_THREADS_US : PATIENCE_US;
	unsigned int wait_us = FIRST_WAIT_US;

	while (!mmap_read_trylock(mm)) {
		if (left_us <= 0)
			return false;
		usleep_range(wait_us, wait_us + wait_us / 2);
		/* Without high-resolution timers, each wait lasts a tick. */
		left_us -= max_t(long, wait_us, hrtimer_resolution / 1000);
		wait_us = min(2 * wait_us, LONGEST_WAIT_US);
	}
	return true;
}

static void serve_request(struct tp_maps *maps,
			  const struct request_for_maps *request)
{
	if (lock_in_time(request->mm)) {
		list_code(maps, request);
		drop_doubtful_code(maps, request);
		if (request->sp)
			tp_layouts_learn_stack(maps->layouts, request->mm,
					       &request->run, request->tid,
					       request->sp);
		mmap_read_unlock(request->mm);
	} else {
		tp_layouts_list(maps->layouts, &request->run, &request->moment,
				&maps->listing);
	}
	mmput(request->mm);
	post_note(maps, request->id);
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
	struct tp_work_start start = tp_work_begin();
	struct request_for_maps request;

	while (begin_request(maps, &request)) {
		serve_request(maps, &request);
		/* Whoever sees the count also sees the notes. */
		smp_store_release(&maps->nr_done, maps->nr_done + 1);
		wake_up(&maps->progress);
		cond_resched();
	}
	tp_work_end(start, &maps->registry->worker_ns);
}

void tp_maps_sync(struct tp_maps *maps)
{
	u32 wanted;

	raw_spin_lock_irq(&maps->lock);
	wanted = maps->nr_queued;
	raw_spin_unlock_irq(&maps->lock);
	wait_event_timeout(
		maps->progress,
		(s32)(smp_load_acquire(&maps->nr_done) - wanted) >= 0, 2 * HZ);
}

struct tp_maps *tp_maps_create(struct tp_registry *registry,
			       struct tp_files *files,
			       struct tp_layouts *layouts)
{
	struct tp_maps *maps = kvzalloc(sizeof(*maps), GFP_KERNEL);

	if (!maps)
		return NULL;
	tp_finder_init(&maps->finder, files);
	maps->registry = registry;
	maps->layouts = layouts;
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
	kvfree(maps);
}
