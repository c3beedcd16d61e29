// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/regions/regions.h"

#include <errno.h>
#include <signal.h>

#include "lib/base/io.h"

/* The rate of items, in all: twice that of one CPU's samples, but at least this. */
#define LEAST_PER_SECOND 200U
#define MOST_CREDIT_S 4
/* Long, since real-time work may keep us from renewing it. */
#define LEASE_S 600

/* What one ring may store in one collection. */
struct quota {
	uint32_t left;
	uint32_t nr_kept_for_long;
	uint64_t long_ns;
};

struct regions *regions_new(const struct tp_settings *settings,
			    const struct source_target *target,
			    uint32_t period_ns)
{
	struct regions *regions = calloc(1, sizeof(*regions));

	if (!regions)
		return NULL;
	regions->settings = settings;
	regions->start_ns = regions->collected_ns =
		tp_clock_ns(CLOCK_MONOTONIC);
	regions->per_second = TP_MAX(2 * ((uint32_t)TP_NS_PER_S / period_ns),
				     LEAST_PER_SECOND);
	regions->credit = MOST_CREDIT_S * regions->per_second;
	callers_open(&regions->callers, source_roots(settings, target),
		     !target->command_pid);
	tp_vec_for_each(caller, &regions->callers.list) {
		caller_want(caller, LEASE_S);
		regions->is_lively = true;
	}
	return regions;
}

void regions_free(struct regions *regions)
{
	if (regions)
		callers_close(&regions->callers);
	free(regions);
}

bool regions_may_cover(const struct regions *regions, uint32_t pid)
{
	tp_vec_for_each(caller, &regions->callers.list)
		if (caller->pid == pid)
			return true;
	return false;
}

static bool store(struct regions *regions, enum tp_record_type type,
		  const void *item)
{
	if (!regions->credit ||
	    !regions->sink->item(regions->sink->data, type, item))
		return false;
	regions->credit--;
	return true;
}

static void take_mark(void *data, const struct tp_recorder_message *message)
{
	struct regions *regions = data;
	uint64_t time_ns = TP_MAX(message->time_ns, regions->start_ns);
	char text[TP_MARK_TEXT_SIZE] = "";
	const struct tp_mark mark = { TP_MIN(time_ns,
					     tp_clock_ns(CLOCK_MONOTONIC)),
				      TP_MARK_APPLICATION, text };

	memcpy(text, message->text, sizeof(text) - 1);
	regions->nr_missed += !store(regions, TP_RECORD_MARKS, &mark);
}

/* False if the region is not yet written, or has been overwritten. */
static bool copy_next(const struct caller *caller, struct tp_ring_region *copy)
{
	const struct tp_ring_region *region =
		&caller->ring->regions[caller->tail % TP_RING_REGIONS];
	uint32_t number = caller->tail + 1;

	if (__atomic_load_n(&region->number, __ATOMIC_ACQUIRE) != number)
		return false;
	memcpy(copy, region, sizeof(*copy));
	copy->name[sizeof(copy->name) - 1] = '\0';
	/* The copy is made before the number is read again. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return __atomic_load_n(&region->number, __ATOMIC_RELAXED) == number;
}

static void take_region(struct regions *regions, uint32_t pid,
			const struct tp_ring_region *told, struct quota *quota)
{
	const struct tp_settings *settings = regions->settings;
	const struct tp_region region = {
		.begin_ns = told->begin_ns,
		.duration_ns = told->end_ns - told->begin_ns,
		.pid = pid,
		.tid = told->tid ?: pid,
		.name = told->name,
	};
	bool overruns = settings->longer_than_ns &&
			region.duration_ns > settings->longer_than_ns &&
			!strcmp(region.name, settings->trigger_region);
	bool is_long = overruns || region.duration_ns >= quota->long_ns;

	regions->has_overrun |= overruns;
	if (quota->left > (is_long ? 0 : quota->nr_kept_for_long) &&
	    store(regions, TP_RECORD_REGIONS, &region))
		quota->left--;
	else
		regions->nr_missed++;
}

/* Of more regions than `share`, the slow ones are wanted most. */
static void read_ring(struct regions *regions, struct caller *caller,
		      uint32_t share, uint64_t elapsed_ns)
{
	uint32_t head = __atomic_load_n(&caller->ring->head, __ATOMIC_ACQUIRE);
	uint32_t count = TP_MIN(head - caller->tail, TP_RING_REGIONS);
	struct quota quota = { share, count > share ? share / 2 : 0,
			       elapsed_ns / (share / 2 + 1) };
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	struct tp_ring_region told;

	regions->nr_missed += head - caller->tail - count;
	for (caller->tail = head - count;
	     caller->tail != head && copy_next(caller, &told); caller->tail++)
		if (regions->start_ns <= told.begin_ns &&
		    told.begin_ns <= told.end_ns && told.end_ns <= now_ns)
			take_region(regions, caller->pid, &told, &quota);
}

/* Returns the time since the last collection. */
static uint64_t earn_credit(struct regions *regions)
{
	uint64_t last_ns = regions->collected_ns;
	uint64_t each_ns = (uint32_t)TP_NS_PER_S / regions->per_second;
	uint64_t credit;

	regions->collected_ns = tp_clock_ns(CLOCK_MONOTONIC);
	credit = regions->credit + regions->collected_ns / each_ns -
		 last_ns / each_ns;
	regions->credit = (uint32_t)TP_MIN(credit, (uint64_t)MOST_CREDIT_S *
							   regions->per_second);
	return regions->collected_ns - last_ns;
}

void regions_collect(struct regions *regions, const struct regions_sink *sink)
{
	uint64_t elapsed_ns;
	uint32_t nr_left;

	if (!regions)
		return;
	regions->sink = sink;
	elapsed_ns = earn_credit(regions);
	regions->is_lively =
		callers_answer(&regions->callers, take_mark, regions);
	nr_left = (uint32_t)regions->callers.list.count;
	regions->is_lively |= nr_left != 0;
	tp_vec_for_each(caller, &regions->callers.list) {
		uint32_t share = regions->credit / nr_left--;

		if (!caller->ring || caller->has_exited)
			continue;
		caller->has_exited =
			kill((pid_t)caller->pid, 0) && errno == ESRCH;
		caller_want(caller, LEASE_S);
		read_ring(regions, caller, share, elapsed_ns);
	}
}

void regions_forget_exited(struct regions *regions)
{
	if (!regions)
		return;
	tp_vec_for_each(caller, &regions->callers.list)
		if (caller->has_exited)
			caller_let_go(caller);
}

void regions_count_missed(struct regions *regions, struct tp_writer *writer)
{
	if (!regions || !regions->nr_missed)
		return;
	tp_writer_item(writer, TP_RECORD_REGIONS,
		       &(struct tp_region){ .nr_missed = regions->nr_missed });
	regions->nr_missed = 0;
}
