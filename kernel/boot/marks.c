// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Marks hold a raw count, since ktime_get() hangs before timekeeping_init().
 * They become times when they are read.
 */
/* lint-flags: -UMODULE -DCONFIG_TICKPROF */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/kernel.h>
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/uaccess.h>

#include "kernel/boot/mark.h"
#include "kernel/boot/marks.h"
#include "kernel/compat/early_counter.h"
#include "portable/counter_arith.h"

#define CALIBRATION_MS 10

struct mark {
	u64 count;
	unsigned long jiffies;
	char name[TICKPROF_MARK_NAME_SIZE];
};

struct instant {
	u64 count;
	u64 time_ns;
};

static struct mark marks[TICKPROF_MAX_MARKS];
static atomic_t nr_asked;
static bool closed;

void notrace tickprof_mark(const char *name)
{
	unsigned int index, i;

	if (READ_ONCE(closed))
		return;
	index = atomic_inc_return(&nr_asked) - 1;
	if (index >= ARRAY_SIZE(marks))
		return;
	/*
	 * Copy by hand: this early in the boot, string functions may not work.
	 */
	for (i = 0; i < TICKPROF_MARK_NAME_SIZE - 1 && name[i]; i++)
		WRITE_ONCE(marks[index].name[i], name[i]);
	marks[index].jiffies = jiffies;
	marks[index].count = tp_early_count();
}

void tp_marks_close(void)
{
	WRITE_ONCE(closed, true);
}

static struct instant now(void)
{
	struct instant instant;
	unsigned long flags;

	local_irq_save(flags);
	instant.count = tp_early_count();
	instant.time_ns = ktime_get_ns();
	local_irq_restore(flags);
	return instant;
}

/*
 * Spins on one CPU, as some counters stand still in idle and some are per CPU.
 */
static struct instant measure_rate(void)
{
	struct instant before, after;

	preempt_disable();
	before = now();
	mdelay(CALIBRATION_MS);
	after = now();
	preempt_enable();
	after.count = (after.count - before.count) & TP_EARLY_COUNT_MASK;
	after.time_ns -= before.time_ns;
	return after;
}

static u64 counts_to_ns(u64 counts, const struct instant *rate)
{
	u64 rest, whole = div64_u64_rem(counts, rate->count, &rest);

	return whole * rate->time_ns +
	       div64_u64(rest * rate->time_ns, rate->count);
}

/* A narrow counter can wrap during a long stage. The ticks tell how often. */
static u64 counts_between(const struct mark *first, const struct mark *second,
			  const struct instant *rate)
{
	u64 step = (second->count - first->count) & TP_EARLY_COUNT_MASK;
	u64 ms = jiffies_to_msecs(second->jiffies - first->jiffies);

	/* Marks that raced on two CPUs can be out of order: count no time. */
	if ((s64)step < 0 || time_before(second->jiffies, first->jiffies))
		return 0;
	return tp_count_with_wraps(
		step, TP_EARLY_COUNT_MASK,
		ms * div64_u64(rate->count * NSEC_PER_MSEC, rate->time_ns));
}

int tp_marks_read(struct tickprof_boot *boot)
{
	struct tickprof_mark __user *to = u64_to_user_ptr(boot->marks);
	const struct instant rate = measure_rate();
	const struct mark *last = NULL;
	unsigned int asked, i;
	u64 counts = 0;

	tp_marks_close();
	asked = atomic_read(&nr_asked);
	boot->nr_marks = min_t(unsigned int, asked, ARRAY_SIZE(marks));
	boot->nr_dropped_marks = asked - boot->nr_marks;
	for (i = 0; i < boot->nr_marks; i++) {
		struct tickprof_mark mark = { .time_ns =
						      TICKPROF_MARK_UNTIMED };

		memcpy(mark.name, marks[i].name, sizeof(mark.name));
		if (marks[i].count && rate.count && rate.time_ns) {
			if (last)
				counts +=
					counts_between(last, &marks[i], &rate);
			mark.time_ns = counts_to_ns(counts, &rate);
			last = &marks[i];
		}
		if (copy_to_user(to + i, &mark, sizeof(mark)))
			return -EFAULT;
	}
	return 0;
}
