/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counter arithmetic. It is pure, and user space compiles it too. */
#ifndef TP_COUNTER_ARITH_H
#define TP_COUNTER_ARITH_H

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/math64.h>
#define TP_COUNTER_DIVIDE(a, b) div64_u64(a, b)
#else
#include <stdbool.h>
#define TP_COUNTER_DIVIDE(a, b) ((a) / (b))
#endif

#define TP_COUNTER_SECOND_NS 1000000000ULL
/* Longer wrap times are all the same to us, and are reported as this. */
#define TP_COUNTER_NEVER_NS (86400 * TP_COUNTER_SECOND_NS)
#define TP_COUNTER_MAX_HZ 1000000000000ULL
#define TP_DEFAULT_WINDOW_NS 20000U

static inline __u64 tp_counter_mask(unsigned int width)
{
	return ~0ULL >> (64 - width);
}

/* A 64-bit total that follows a narrower counter, which counts up. */
struct tp_counter_sum {
	__u64 raw;
	__u64 total;
	__u64 wraps;
};

/* The counter's bits of a register, turned so that they count up. */
static inline __u64 tp_counter_extract(__u64 value, unsigned int shift,
				       unsigned int width, bool down)
{
	return ((down ? ~value : value) >> shift) & tp_counter_mask(width);
}

/* Returns what was added. It is right if less than one wrap has passed. */
static inline __u64 tp_counter_advance(struct tp_counter_sum *sum, __u64 raw,
				       unsigned int width)
{
	__u64 delta = (raw - sum->raw) & tp_counter_mask(width);

	sum->wraps += raw < sum->raw;
	sum->raw = raw;
	sum->total += delta;
	return delta;
}

/* `max_hz` is from 1 to TP_COUNTER_MAX_HZ. The result errs on the low side. */
static inline __u64 tp_counter_wrap_ns(unsigned int width, __u64 max_hz)
{
	__u64 range = tp_counter_mask(width);
	__u64 seconds = TP_COUNTER_DIVIDE(range, max_hz);
	__u64 rest = range - seconds * max_hz;

	if (seconds >= TP_COUNTER_NEVER_NS / TP_COUNTER_SECOND_NS)
		return TP_COUNTER_NEVER_NS;
	if (rest > ~0ULL / TP_COUNTER_SECOND_NS)
		return seconds * TP_COUNTER_SECOND_NS +
		       TP_COUNTER_DIVIDE(rest * 1000000, max_hz) * 1000;
	return seconds * TP_COUNTER_SECOND_NS +
	       TP_COUNTER_DIVIDE(rest * TP_COUNTER_SECOND_NS, max_hz);
}

/* Half of the wrap time is left for jitter and for late interrupts. */
static inline __u64 tp_counter_longest_period_ns(__u64 wrap_ns)
{
	return wrap_ns / 2;
}

static inline __u64 tp_counter_lowest_hz(__u64 wrap_ns)
{
	__u64 period_ns = tp_counter_longest_period_ns(wrap_ns);

	if (!period_ns)
		return TP_COUNTER_SECOND_NS;
	return TP_COUNTER_DIVIDE(TP_COUNTER_SECOND_NS + period_ns - 1,
				 period_ns);
}

/* A window has to be mostly the interrupted code's, and has to be short. */
static inline __u64 tp_window_shortest_ns(__u32 interrupt_ns)
{
	return 2ULL * interrupt_ns;
}

static inline __u32 tp_window_longest_ns(__u32 period_ns)
{
	return period_ns / 4;
}

/* 0 if no width is sensible. */
static inline __u32 tp_window_default_ns(__u32 period_ns, __u32 interrupt_ns)
{
	__u64 window_ns = 2 * tp_window_shortest_ns(interrupt_ns);

	if (window_ns < TP_DEFAULT_WINDOW_NS)
		window_ns = TP_DEFAULT_WINDOW_NS;
	if (window_ns > tp_window_longest_ns(period_ns))
		return 0;
	return (__u32)window_ns;
}

/* Whether both of a window's interrupts came close enough to their times. */
static inline bool tp_window_held(__u64 elapsed_ns, __u32 window_ns)
{
	return elapsed_ns >= window_ns / 2 && elapsed_ns <= 2ULL * window_ns;
}

/* One window speaks for all the periods since the last sample. */
static inline __u64 tp_window_weight(__u64 delta, __u64 own_events,
				     __u64 periods)
{
	return delta > own_events ? (delta - own_events) * periods : 0;
}

/* In place of a window that did not hold: its share of the whole delta. */
static inline __u64 tp_window_share(__u64 full, __u32 window_ns,
				    __u32 period_ns)
{
	__u64 whole = TP_COUNTER_DIVIDE(full, (__u64)period_ns);
	__u64 rest = full - whole * period_ns;

	return whole * window_ns +
	       TP_COUNTER_DIVIDE(rest * window_ns, (__u64)period_ns);
}

/* Adds to `delta` the whole wraps that bring it nearest to a rough `estimate`. */
static inline __u64 tp_count_with_wraps(__u64 delta, __u64 mask, __u64 estimate)
{
	if (estimate <= delta || estimate - delta <= mask / 2)
		return delta;
	return delta + ((estimate - delta + mask / 2) & ~mask);
}

#endif
