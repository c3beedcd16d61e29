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
#define NR_RANKS 240U

/* What one ring may store in one collection. */
struct quota {
	uint32_t left;
	uint32_t nr_kept_for_long; /* of those */
	uint16_t kept_for_rank[NR_RANKS]; /* the same places, by rank_of() */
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

/* Rises with the duration: eight ranks to each doubling, from 1 us to 4 minutes. */
static uint32_t rank_of(const struct tp_ring_region *region)
{
	uint64_t ticks = (region->end_ns - region->begin_ns) >> 6;
	uint32_t length = (uint32_t)TP_MAX(TP_MIN(ticks, UINT32_MAX), 8U);
	uint32_t shift = 28U - (uint32_t)__builtin_clz(length);

	return 8 * shift + (length >> shift);
}

/* The longest of the next `count` regions get half of the quota. */
static void keep_places(struct quota *quota, const struct caller *caller,
			uint32_t count)
{
	uint32_t most = (quota->left + 1) / 2;
	uint16_t *kept = quota->kept_for_rank;

	while (count--)
		kept[rank_of(&caller->ring->regions[(caller->tail + count) %
						    TP_RING_REGIONS])]++;
	for (uint32_t rank = NR_RANKS; rank--;) {
		kept[rank] = (uint16_t)TP_MIN(kept[rank],
					      most - quota->nr_kept_for_long);
		quota->nr_kept_for_long += kept[rank];
	}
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
	uint16_t *kept = &quota->kept_for_rank[rank_of(told)];
	bool fits;

	if (*kept) {
		--*kept;
		quota->nr_kept_for_long--;
	}
	fits = quota->left > quota->nr_kept_for_long;
	quota->left -= fits;
	/* A snapshot must hold the region that it is taken for. */
	fits |= overruns && !regions->has_overrun;
	regions->has_overrun |= overruns;
	regions->nr_missed +=
		!fits || !store(regions, TP_RECORD_REGIONS, &region);
}

/* A glance that spares most of a flood from being copied and checked. */
static bool is_hopeless(const struct regions *regions,
			const struct caller *caller, const struct quota *quota)
{
	const struct tp_ring_region *next =
		&caller->ring->regions[caller->tail % TP_RING_REGIONS];
	uint64_t trigger_ns = regions->settings->longer_than_ns;

	return quota->left <= quota->nr_kept_for_long &&
	       !quota->kept_for_rank[rank_of(next)] &&
	       (!trigger_ns || next->end_ns - next->begin_ns <= trigger_ns);
}

static uint32_t nr_unread(const struct caller *caller)
{
	return caller->ring && !caller->has_exited ?
		       __atomic_load_n(&caller->ring->head, __ATOMIC_ACQUIRE) -
			       caller->tail :
		       0;
}

static void read_ring(struct regions *regions, struct caller *caller,
		      uint32_t share)
{
	/* Asked first, so that all which it wrote is there to read. */
	bool has_exited = kill((pid_t)caller->pid, 0) && errno == ESRCH;
	uint32_t unread = nr_unread(caller);
	uint32_t count = TP_MIN(unread, TP_RING_REGIONS);
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	struct tp_ring_region told;
	struct quota quota = { .left = share };

	regions->nr_missed += unread - count;
	caller->tail += unread - count;
	if (count > share)
		keep_places(&quota, caller, count);
	for (; count--; caller->tail++) {
		bool is_passed_over = is_hopeless(regions, caller, &quota);

		if (!is_passed_over && copy_next(caller, &told)) {
			if (regions->start_ns <= told.begin_ns &&
			    told.begin_ns <= told.end_ns &&
			    told.end_ns <= now_ns)
				take_region(regions, caller->pid, &told,
					    &quota);
		} else if (is_passed_over || has_exited ||
			   nr_unread(caller) > TP_RING_REGIONS) {
			regions->nr_missed++;
		} else {
			break; /* its writer has yet to finish it */
		}
	}
	caller->has_exited = has_exited;
}

static void earn_credit(struct regions *regions)
{
	uint64_t last_ns = regions->collected_ns;
	uint64_t each_ns = (uint32_t)TP_NS_PER_S / regions->per_second;
	uint64_t credit;

	regions->collected_ns = tp_clock_ns(CLOCK_MONOTONIC);
	credit = regions->credit + regions->collected_ns / each_ns -
		 last_ns / each_ns;
	regions->credit = (uint32_t)TP_MIN(credit, (uint64_t)MOST_CREDIT_S *
							   regions->per_second);
}

void regions_collect(struct regions *regions, const struct regions_sink *sink)
{
	uint32_t nr_left = 0;

	if (!regions)
		return;
	regions->sink = sink;
	earn_credit(regions);
	regions->is_lively =
		callers_answer(&regions->callers, take_mark, regions);
	regions->is_lively |= regions->callers.list.count != 0;
	regions->nr_missed += regions->callers.nr_refused;
	regions->callers.nr_refused = 0;
	tp_vec_for_each(caller, &regions->callers.list)
		nr_left += nr_unread(caller) != 0;
	tp_vec_for_each(caller, &regions->callers.list) {
		/* Half is saved, since the next collection may come at once. */
		uint32_t share = regions->credit / 2 / (nr_left ?: 1);

		if (!caller->ring || caller->has_exited)
			continue;
		nr_left -= nr_left && nr_unread(caller);
		caller_want(caller, LEASE_S);
		read_ring(regions, caller, share);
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
