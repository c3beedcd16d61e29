/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * With config.idle_hz, a CPU that stays idle "dozes": it is not sampled, and
 * its time is stored now and then as one sample with no stack. timer.c looks at
 * a dozing CPU whenever some other timer interrupts it, and these functions say
 * what has happened since the last look. They run with interrupts off.
 */
#ifndef TP_DOZE_H
#define TP_DOZE_H

#include <linux/sched.h>

#include "kernel/sampler/accounts.h"

/*
 * A CPU may doze through work that takes a 64th of its time. If the kernel does
 * not tell us that time, it may doze through 32 interrupts a second.
 */
#define TP_DOZE_MISSED_SHARE 64
#define TP_DOZE_NS_PER_INTERRUPT ((u32)NSEC_PER_SEC / 32)

struct tp_doze {
	struct tp_idle_meter meter;
	char comm[TASK_COMM_LEN]; /* the idle task's */
	u32 gap_ns; /* the mean time from one stored sample to the next */
	u64 stored_at;
	u64 missed_ns; /* work since then that was over before we looked */
	u64 unstored_ns; /* all such work that no sample stands for yet */
	u32 interrupts; /* the kernel's count at stored_at, plus the ticks since */
};

enum tp_doze_finding {
	TP_DOZE_IDLE,
	TP_DOZE_IDLE_LONG, /* for long enough to be worth storing */
	TP_DOZE_WORKING,
	TP_DOZE_MISSING_WORK, /* idle now, but busy too often between looks */
};

static inline void tp_doze_restart(struct tp_doze *doze, u64 now)
{
	doze->stored_at = now;
	doze->missed_ns = 0;
	doze->interrupts = tp_interrupt_count();
}

/* Call it from an interrupt of the idle task. */
static inline void tp_doze_begin(struct tp_doze *doze, u32 gap_ns, u64 now)
{
	tp_idle_meter_read(&doze->meter, now);
	memcpy(doze->comm, current->comm, sizeof(doze->comm));
	doze->gap_ns = gap_ns;
	tp_doze_restart(doze, now);
}

/* Ticks lie on a grid, and without high resolution every look is at one. */
static inline bool tp_doze_looks_at_tick(u64 now)
{
	return hrtimer_resolution >= TICK_NSEC ||
	       do_div(now, (u32)TICK_NSEC) < TICK_NSEC / 8;
}

static inline bool tp_doze_is_often_interrupted(struct tp_doze *doze, u64 now)
{
	s32 allowed = 2 + doze->gap_ns / TP_DOZE_NS_PER_INTERRUPT;

	if (tp_doze_looks_at_tick(now))
		doze->interrupts++;
	return (s32)(tp_interrupt_count() - doze->interrupts) > allowed;
}

/* Sets `idle_until` to when the running task began its work, or to `now`. */
static inline enum tp_doze_finding tp_doze_look(struct tp_doze *doze, u64 now,
						u64 *idle_until)
{
	struct tp_idle_reading time = tp_idle_meter_read(&doze->meter, now);

	*idle_until = now;
	if (!is_idle_task(current)) {
		/* A busy CPU ticks, so the work began within the last tick. */
		*idle_until -= time.known ?
				       time.awake_ns :
				       min_t(u64, time.awake_ns, TICK_NSEC);
		return TP_DOZE_WORKING;
	}
	if (!time.known)
		return tp_doze_is_often_interrupted(doze, now) ?
			       TP_DOZE_MISSING_WORK :
			       TP_DOZE_IDLE;
	doze->missed_ns += time.awake_ns;
	doze->unstored_ns += time.awake_ns;
	if (doze->missed_ns > doze->gap_ns / TP_DOZE_MISSED_SHARE)
		return TP_DOZE_MISSING_WORK;
	return now - doze->stored_at >= doze->gap_ns / 2 ? TP_DOZE_IDLE_LONG :
							   TP_DOZE_IDLE;
}

/* Of the `periods` about to be stored, returns how many were missed work. */
static inline u64 tp_doze_take_missed(struct tp_doze *doze, u64 now,
				      u64 periods, u32 period_ns)
{
	u64 missed = min(div_u64(doze->unstored_ns, period_ns), periods);

	doze->unstored_ns -= missed * period_ns;
	tp_doze_restart(doze, now);
	return missed;
}

#endif
