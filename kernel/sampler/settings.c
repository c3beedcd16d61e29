// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks what the reader asked for, and works out all that follows from it. */
#include <asm/shmparam.h>
#include <linux/jiffies.h>
#include <linux/log2.h>
#include <linux/sizes.h>

#include "kernel/counter/events.h"
#include "kernel/sampler/settings.h"

#define DEFAULT_HZ 1000
#define DEFAULT_DEPTH 256
#define DEFAULT_OVERHEAD_PERMILLE 100
#define KNOWN_FLAGS                                             \
	(TICKPROF_CONFIG_TICK | TICKPROF_CONFIG_RULES |         \
	 TICKPROF_CONFIG_CHILDREN_ONLY | TICKPROF_CONFIG_BOOT | \
	 TICKPROF_CONFIG_WALL | TICKPROF_CONFIG_ARGUMENTS)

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

static void choose_period(struct tp_sampler_settings *settings)
{
	struct tickprof_config *config = &settings->config;
	u32 hz = config->hz ?: DEFAULT_HZ;

	/* Timers get their high resolution partway through the boot. */
	settings->low_res = config->flags & TICKPROF_CONFIG_BOOT ?
				    !IS_ENABLED(CONFIG_HIGH_RES_TIMERS) :
				    tp_timers_are_low_res();
	if (settings->low_res)
		config->flags |= TICKPROF_CONFIG_TICK;
	if (config->flags & TICKPROF_CONFIG_TICK) {
		u32 ticks = max(DIV_ROUND_CLOSEST((u32)HZ, hz), 1U);

		config->period_ns = ticks * (u32)TICK_NSEC;
	} else {
		config->period_ns = DIV_ROUND_CLOSEST((u32)NSEC_PER_SEC, hz);
	}
	config->hz = DIV_ROUND_CLOSEST((u32)NSEC_PER_SEC, config->period_ns);
}

static void choose_lower_rates(struct tp_sampler_settings *settings,
			       const struct tp_events *events)
{
	struct tickprof_config *config = &settings->config;
	/* At a lowered rate, one gap can be twice the mean. */
	u64 limit_ns =
		min_t(u64, tp_events_max_gap_ns(events) / 2, NSEC_PER_SEC);

	if (!config->max_overhead_permille)
		config->max_overhead_permille = DEFAULT_OVERHEAD_PERMILLE;
	settings->budget_ns =
		config->period_ns / 1000 * config->max_overhead_permille;
	settings->max_stride = max((u32)limit_ns / config->period_ns, 1U);
	if (!config->idle_hz)
		return;
	limit_ns = min_t(u64, limit_ns, (u32)NSEC_PER_SEC / config->idle_hz);
	if (limit_ns >= 2 * (u64)config->period_ns)
		settings->doze_gap_ns = limit_ns;
	config->idle_hz = (u32)NSEC_PER_SEC /
			  (settings->doze_gap_ns ?: config->period_ns);
}

static void choose_sizes(struct tp_sampler_settings *settings,
			 const struct tp_events *events)
{
	struct tickprof_config *config = &settings->config;
	u32 least;

	if (!config->depth)
		config->depth = DEFAULT_DEPTH;
	config->nr_weights = 1 + 2 * tp_events_count(events);
	settings->max_sample_bytes =
		sizeof(struct tickprof_sample) +
		(config->nr_weights + config->depth) * sizeof(u64);

	if (!config->ring_bytes)
		config->ring_bytes = config->hz <= 2000	 ? SZ_256K :
				     config->hz <= 20000 ? SZ_1M :
							   SZ_2M;
	/* An empty ring takes the largest sample, wherever its head is. */
	least = roundup_pow_of_two(2 * settings->max_sample_bytes);
	config->ring_bytes = max3(config->ring_bytes, least, (u32)PAGE_SIZE);
	/* In a ring that can spare it, that leaves room for a small stack copy. */
	settings->max_sample_bytes =
		max(settings->max_sample_bytes,
		    min_t(u32, config->ring_bytes / 64, SZ_4K));
	config->ring_data_offset = PAGE_SIZE;
	/* Where caches alias, the reader's view must have the same colour. */
	config->ring_stride = ALIGN(PAGE_SIZE + config->ring_bytes, SHMLBA);
}

int tp_settings_choose(struct tp_sampler_settings *settings,
		       const struct tickprof_config *asked,
		       const struct tp_events *events)
{
	if (!is_valid(asked))
		return -EINVAL;
	settings->config = *asked;
	choose_period(settings);
	choose_lower_rates(settings, events);
	choose_sizes(settings, events);
	if (!settings->low_res)
		settings->window_ns = tp_events_window_ns(events);
	return tp_events_check_period(events, settings->config.period_ns);
}
