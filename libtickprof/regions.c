// SPDX-License-Identifier: LGPL-2.1-or-later
/* Each thread keeps its open regions, and writes one to the ring when it ends. */
#include <sys/syscall.h>
#include <time.h>

#include "include/tickprof.h"
#include "libtickprof/ring.h"

#define MAX_OPEN 16U
#define NS_PER_S 1000000000U

struct thread {
	uint32_t nr_open;
	bool knows_tid;
	uint32_t tid;
	struct open_region {
		struct timespec begin;
		uint32_t
			hash; /* of the era and the name, whose memory may not last */
	} open[MAX_OPEN];
};

static _Thread_local struct thread this_thread;
/* Rises whenever recording ends, since the ends of open regions then go unseen. */
static uint32_t era;

static inline bool is_switched_on(void)
{
	return __atomic_load_n(
		__atomic_load_n(&tickprof_region_switch, __ATOMIC_RELAXED),
		__ATOMIC_RELAXED);
}

/* Hides where the address came from, or gcc would look it up again at each use. */
static inline struct thread *current_thread(void)
{
	struct thread *thread = &this_thread;

	__asm__("" : "+r"(thread));
	return thread;
}

static void forget_parent(void)
{
	this_thread.nr_open = 0;
	this_thread.knows_tid = false;
}

static inline uint64_t to_ns(const struct timespec *time)
{
	return (uint64_t)(uint32_t)time->tv_sec * NS_PER_S +
	       (uint32_t)time->tv_nsec;
}

/* Returns false, and switches regions off, once no daemon has asked for them. */
static inline bool is_wanted(struct tp_region_ring *ring,
			     const struct timespec *now)
{
	uint32_t until_s =
		__atomic_load_n(&ring->wanted_until_s, __ATOMIC_RELAXED);

	if ((uint32_t)now->tv_sec < until_s)
		return true;
	__atomic_fetch_add(&era, 1, __ATOMIC_RELAXED);
	__atomic_compare_exchange_n(&ring->wanted_until_s, &until_s, 0, false,
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	return false;
}

static inline uint32_t hash_name(const char *name)
{
	uint32_t hash = __atomic_load_n(&era, __ATOMIC_RELAXED);

	while (*name)
		hash = hash * 129 + (unsigned char)*name++;
	return hash;
}

/* For so few bytes, libc's functions cost twice as much. */
static inline void copy_name(char *to, const char *name)
{
	const char *last = to + TP_REGION_NAME_SIZE;

	while ((*to++ = *name++) && to != last)
		continue;
}

static inline void drop_open(struct thread *thread, uint32_t index)
{
	for (thread->nr_open--; index < thread->nr_open; index++)
		thread->open[index] = thread->open[index + 1];
}

static __attribute__((noinline)) void begin(const char *name)
{
	struct tp_region_ring *ring =
		__atomic_load_n(&tickprof_region_ring, __ATOMIC_ACQUIRE) ?:
			tickprof_make_ring(forget_parent);
	struct thread *thread = current_thread();
	struct open_region *new;

	/* A ring that has just been made may have found no daemon. */
	if (!ring || !name || !is_switched_on())
		return;
	/* The oldest is the likeliest to have missed its end. */
	if (thread->nr_open == MAX_OPEN)
		drop_open(thread, 0);
	new = &thread->open[thread->nr_open++];
	new->hash = hash_name(name);
	clock_gettime(CLOCK_MONOTONIC, &new->begin);
}

/* In another pid namespace only the first thread can be told, so it is 0. */
static uint32_t tid_of(struct thread *thread)
{
	if (!thread->knows_tid) {
		long tid = syscall(SYS_gettid);

		thread->tid = tid == getpid() ? 0 : (uint32_t)tid;
		thread->knows_tid = true;
	}
	return thread->tid;
}

static __attribute__((noinline)) void end(const char *name)
{
	struct tp_region_ring *ring =
		__atomic_load_n(&tickprof_region_ring, __ATOMIC_ACQUIRE);
	struct thread *thread = current_thread();
	uint32_t index = thread->nr_open, hash, position;
	struct tp_ring_region *region;
	struct timespec now;

	if (!ring || !name || clock_gettime(CLOCK_MONOTONIC, &now) ||
	    !is_wanted(ring, &now))
		return;
	hash = hash_name(name);
	while (index && thread->open[index - 1].hash != hash)
		index--;
	if (!index--)
		return;
	position = __atomic_fetch_add(&ring->head, 1, __ATOMIC_RELAXED);
	region = &ring->regions[position % TP_RING_REGIONS];
	/* A reader that is copying the last lap's region must see it go. */
	__atomic_store_n(&region->number, 0, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	region->tid = tid_of(thread);
	region->begin_ns = to_ns(&thread->open[index].begin);
	region->end_ns = to_ns(&now);
	copy_name(region->name, name);
	__atomic_store_n(&region->number, position + 1, __ATOMIC_RELEASE);
	drop_open(thread, index);
}

void tickprof_region_begin(const char *name)
{
	if (is_switched_on())
		begin(name);
}

void tickprof_region_end(const char *name)
{
	if (is_switched_on())
		end(name);
}
