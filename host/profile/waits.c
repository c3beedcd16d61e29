// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Time off the CPU. A board stores a wait of seconds as one sum, at its end. Each
 * view takes a row to lie within its slice, so such a sum becomes many rows.
 */
#include <errno.h>

#include "host/profile/private.h"
#include "lib/base/text.h"

/* Where each sample has its own time, a wait gets a row this often, at most. */
#define UNSLICED_STEP_NS (2 * TP_NS_PER_MS)
/* A glimpse of more periods comes from a look that was late, after one long delay. */
#define MAX_GLIMPSE_PERIODS 16
/* About 200 MB. With more, waits get a row only in every few slices. */
#define MAX_NEW_ROWS (8U << 20)
/* A thread slept throughout if it had one wait, for this much of the time. */
#define THROUGHOUT_PERCENT 95

static const struct tp_origin *origin_of(const struct tp_profile *profile,
					 const struct tp_profile_row *row)
{
	return &profile->origins.items[row->origin];
}

static uint64_t period_of(const struct tp_profile *profile,
			  const struct tp_profile_row *row)
{
	return profile->runs.items[origin_of(profile, row)->run]
		.settings.period_ns;
}

static uint64_t slice_of(const struct tp_profile *profile,
			 const struct tp_profile_row *row)
{
	return profile->slicings.items[origin_of(profile, row)->slicing]
		.slice_ns;
}

/* Between the rows of a long wait; 0 for a row that needs no others. */
static uint64_t step_of(const struct tp_profile *profile,
			const struct tp_profile_row *row)
{
	const struct tp_origin *origin = origin_of(profile, row);
	uint64_t step_ns =
		slice_of(profile, row) ?:
			TP_MAX(period_of(profile, row), UNSLICED_STEP_NS);

	/* The thread may have run just before, so only this instant is sure. */
	if (origin->flags & TICKPROF_SAMPLE_GLIMPSE &&
	    row->periods <= MAX_GLIMPSE_PERIODS)
		return 0;
	return !tp_kind_of(origin->context)->is_cpu_time &&
			       row->periods * period_of(profile, row) >
				       step_ns ?
		       step_ns :
		       0;
}

/*
 * The wait ended somewhere in its slice, so that one keeps half a step of it. With
 * a time of its own, it stands for samples then and at each period before. None of
 * those may move back, or it could leave the wait for the region before it.
 */
static int spread_row(struct tp_profile *profile, size_t index,
		      uint64_t step_ns)
{
	struct tp_profile_row piece = profile->rows.items[index];
	const struct tp_profile_run *run =
		&profile->runs.items[origin_of(profile, &piece)->run];
	uint64_t start_ns = run->settings.start_ns - run->zero_ns;
	uint64_t period_ns = run->settings.period_ns;
	uint64_t covered_ns = slice_of(profile, &piece) ?
				      step_ns / 2 :
				      step_ns + period_ns - 1;
	uint32_t all = piece.periods, given = 0;
	bool is_repeat =
		tp_kind_of(origin_of(profile, &piece)->context)->is_repeat;

	piece.samples = 0;
	for (;; covered_ns += step_ns) {
		uint32_t until = (uint32_t)TP_MIN(covered_ns / period_ns, all);

		/* A wake-up also stands for what was rotated out of its wait. */
		if (piece.time_ns <= start_ns && is_repeat)
			all = until;
		else if (piece.time_ns <= start_ns)
			until = all;
		profile->rows.items[index].periods = until - given;
		given = until;
		if (given == all)
			return 0;
		piece.time_ns -= TP_MIN(step_ns, piece.time_ns - start_ns);
		index = profile->rows.count;
		if (!tp_vec_push(&profile->rows, piece))
			return -ENOMEM;
	}
}

static int spread_waits(struct tp_profile *profile)
{
	size_t count = profile->rows.count;
	uint64_t nr_new = 0;
	int err = 0;

	tp_vec_for_each(row, &profile->rows) {
		uint64_t step_ns = step_of(profile, row);

		if (step_ns)
			nr_new += row->periods * period_of(profile, row) /
				  step_ns;
	}
	for (size_t i = 0; !err && i < count; i++) {
		uint64_t step_ns = step_of(profile, &profile->rows.items[i]);

		if (step_ns)
			err = spread_row(profile, i,
					 step_ns * (1 + nr_new / MAX_NEW_ROWS));
	}
	return err;
}

static int find_sleepers(struct tp_profile *profile)
{
	struct life {
		uint64_t waiting_ns;
		uint32_t stack; /* of that time */
		bool was_awake;
	} *lives = tp_new_array(profile->tasks.count, sizeof(*lives));
	uint64_t least_ns =
		profile->account.duration_ns / 100 * THROUGHOUT_PERCENT;

	if (!lives)
		return -ENOMEM;
	tp_vec_for_each(row, &profile->rows) {
		const struct tp_origin *origin = origin_of(profile, row);
		struct life *life = &lives[origin->task];

		if (tp_kind_of(origin->context)->is_repeat)
			continue;
		/* It may have run too briefly for a sample, between two waits. */
		life->was_awake |=
			origin->context != TICKPROF_CONTEXT_WAITING ||
			(life->waiting_ns && life->stack != row->stack);
		life->stack = row->stack;
		life->waiting_ns += row->periods * period_of(profile, row);
	}
	for (size_t i = 0; i < profile->tasks.count; i++)
		profile->tasks.items[i].slept_throughout =
			!lives[i].was_awake && lives[i].waiting_ns > least_ns;
	free(lives);
	return 0;
}

int tp_profile_settle_waits(struct tp_profile *profile)
{
	size_t nr_wall = 0;

	tp_vec_for_each(run, &profile->runs)
		nr_wall += !!(run->settings.flags & TP_SEGMENT_WALL);
	profile->is_wall = nr_wall && nr_wall == profile->runs.count;
	return nr_wall ? find_sleepers(profile) ?: spread_waits(profile) : 0;
}

static bool names_waker(const struct tp_profile *profile, uint32_t frame)
{
	const struct tp_image *image =
		&profile->images.items[profile->frames.items[frame].image]
			 .recorded;

	return image->kind == TICKPROF_IMAGE_NONE &&
	       tp_starts_with(image->name, TP_WAKER_PREFIX);
}

/* `frames` are innermost first. False: out of memory. */
static bool extend(struct tp_profile *profile, uint32_t *stack,
		   const uint32_t *frames, size_t count)
{
	while (count--) {
		*stack = tp_profile_add_stack(profile, *stack, frames[count]);
		if (*stack == TP_NONE)
			return false;
	}
	return true;
}

int tp_profile_turn_wake_up(struct tp_profile *profile,
			    struct tp_profile_sum *sum)
{
	uint32_t frames[TICKPROF_MAX_DEPTH + 1];
	size_t count = 0, name = 0;

	for (uint32_t stack = sum->stack;
	     stack != TP_NONE && count < TICKPROF_MAX_DEPTH;
	     stack = tp_stack_parent(profile, stack))
		frames[count++] = tp_stack_frame(profile, stack);
	while (name < count && !names_waker(profile, frames[name]))
		name++;
	/* Without the name, nothing tells the two stacks apart. */
	sum->stack = TP_NONE;
	if (name == count)
		return 0;
	/* It is the waker's stack that was cut, so the mark goes there. */
	if (sum->origin.stack_end != TICKPROF_END_COMPLETE)
		frames[count++] =
			tp_profile_add_pseudo_frame(profile, "[truncated]");
	sum->origin.stack_end = TICKPROF_END_COMPLETE;
	if (!extend(profile, &sum->stack, frames, name) ||
	    !extend(profile, &sum->stack, frames + name, 1) ||
	    !extend(profile, &sum->stack, frames + name + 1, count - name - 1))
		return -ENOMEM;
	return 0;
}
