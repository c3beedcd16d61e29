// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks what the reader asked for, and works out all that follows from it. */
#include <asm/shmparam.h>
#include <linux/jiffies.h>
#include <linux/log2.h>
#include <linux/sizes.h>

#include "kernel/counter/events.h"
#include "kernel/session.h"

#define DEFAULT_HZ 1000
#define DEFAULT_DEPTH 256
#define DEFAULT_OVERHEAD_PERMILLE 100
#define KNOWN_FLAGS                                     \
	(TICKPROF_CONFIG_TICK | TICKPROF_CONFIG_RULES | \
	 TICKPROF_CONFIG_CHILDREN_ONLY | TICKPROF_CONFIG_BOOT)

static bool is_valid(const struct tickprof_config *config)
{
	if ((config->flags & TICKPROF_CONFIG_CHILDREN_ONLY) &&
	    !config->follow_pid)
		return false;
	if (config->ring_bytes && !is_power_of_2(config->ring_bytes))
		return false;
	return !(config->flags & ~KNOWN_FLAGS) &&
	       config->hz <= TICKPROF_MAX_HZ &&
	       config->idle_hz <= TICKPROF_MAX_HZ &&
	       config->depth <= TICKPROF_MAX_DEPTH &&
	       config->ring_bytes <= TICKPROF_MAX_RING_BYTES &&
	       config->max_overhead_permille <= 1000 &&
	       !memchr_inv(config->reserved, 0, sizeof(config->reserved));
}

static void choose_period(struct tp_session *session)
{
	struct tickprof_config *config = &session->config;
	u32 hz = config->hz ?: DEFAULT_HZ;

	/* Timers get their high resolution partway through the boot. */
	session->low_res = config->flags & TICKPROF_CONFIG_BOOT ?
				   !IS_ENABLED(CONFIG_HIGH_RES_TIMERS) :
				   tp_timers_are_low_res();
	if (session->low_res)
		config->flags |= TICKPROF_CONFIG_TICK;
	if (config->flags & TICKPROF_CONFIG_TICK) {
		u32 ticks = max(DIV_ROUND_CLOSEST((u32)HZ, hz), 1U);

		config->period_ns = ticks * (u32)TICK_NSEC;
	} else {
		config->period_ns = DIV_ROUND_CLOSEST((u32)NSEC_PER_SEC, hz);
	}
	config->hz = DIV_ROUND_CLOSEST((u32)NSEC_PER_SEC, config->period_ns);
}

/* How often the rate can be halved before the mean gap passes `limit_ns`. */
static u8 halvings_within(u32 period_ns, u64 limit_ns)
{
	u8 halvings = 0;

	while ((u64)period_ns << (halvings + 1) <= limit_ns)
		halvings++;
	return halvings;
}

static void choose_slowdowns(struct tp_session *session)
{
	struct tickprof_config *config = &session->config;
	/* At a lowered rate, one gap can be twice the mean. */
	u64 limit_ns = min_t(u64, tp_events_max_gap_ns(session->events) / 2,
			     NSEC_PER_SEC);

	if (!config->max_overhead_permille)
		config->max_overhead_permille = DEFAULT_OVERHEAD_PERMILLE;
	session->budget_ns =
		config->period_ns / 1000 * config->max_overhead_permille;
	session->max_slowdown = halvings_within(config->period_ns, limit_ns);
	if (!config->idle_hz)
		return;
	limit_ns = min_t(u64, limit_ns, (u32)NSEC_PER_SEC / config->idle_hz);
	session->idle_slowdown = halvings_within(config->period_ns, limit_ns);
	config->idle_hz = config->hz >> session->idle_slowdown;
}

static void choose_sizes(struct tp_session *session)
{
	struct tickprof_config *config = &session->config;
	u32 least;

	if (!config->depth)
		config->depth = DEFAULT_DEPTH;
	config->nr_weights = 1 + 2 * tp_events_count(session->events);
	session->max_sample_bytes =
		sizeof(struct tickprof_sample) +
		(config->nr_weights + config->depth) * sizeof(u64);

	if (!config->ring_bytes)
		config->ring_bytes = config->hz <= 2000	 ? SZ_256K :
				     config->hz <= 20000 ? SZ_1M :
							   SZ_2M;
	/* An empty ring takes the largest sample, wherever its head is. */
	least = roundup_pow_of_two(2 * session->max_sample_bytes);
	config->ring_bytes = max3(config->ring_bytes, least, (u32)PAGE_SIZE);
	config->ring_data_offset = PAGE_SIZE;
	/* Where caches alias, the reader's view must have the same colour. */
	config->ring_stride = ALIGN(PAGE_SIZE + config->ring_bytes, SHMLBA);
}

int tp_settings_apply(struct tp_session *session,
		      const struct tickprof_config *asked)
{
	if (!is_valid(asked))
		return -EINVAL;
	session->config = *asked;
	choose_period(session);
	choose_slowdowns(session);
	choose_sizes(session);
	if (!session->low_res)
		session->window_ns = tp_events_window_ns(session->events);
	return tp_events_check_period(session->events,
				      session->config.period_ns);
}
