// SPDX-License-Identifier: GPL-2.0-or-later
/* A walker's memory, and the ioctl that teaches it. */
#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "kernel/compat/compat.h"
#include "kernel/stack/rules.h"
#include "kernel/stack/walker.h"

#define DEFAULT_CACHE_BYTES SZ_512K
#define MIN_CACHE_BYTES SZ_32K
#define MAX_CACHE_BYTES SZ_16M

#define DEFAULT_COPY_BYTES SZ_64K
#define MIN_COPY_BYTES SZ_512
#define MAX_COPY_BYTES SZ_64K

#define MIN_KNOWN_PAIRS 2
#define MAX_KNOWN_PAIRS 512

#define RANGES_AT_ONCE 16U

static u32 settle(u32 asked, u32 usual, u32 least, u32 most)
{
	return asked ? clamp(asked, least, most) : usual;
}

/* The known frames of all CPUs take at most a quarter of `cache_bytes`. */
static unsigned int known_pairs_per_cpu(u32 cache_bytes)
{
	unsigned int pairs = cache_bytes / 4 / num_possible_cpus() /
			     sizeof(struct tp_known_pair);

	return rounddown_pow_of_two(
		clamp_t(unsigned int, pairs, MIN_KNOWN_PAIRS, MAX_KNOWN_PAIRS));
}

static bool init_cpus(struct tp_walker *walker, unsigned int pairs)
{
	unsigned int i;

	walker->cpus = alloc_percpu(struct tp_cpu_walker);
	if (!walker->cpus)
		return false;
	for_each_possible_cpu(i) {
		struct tp_cpu_walker *cpu = per_cpu_ptr(walker->cpus, i);

		cpu->known_mask = pairs - 1;
		cpu->known = vzalloc(array_size(pairs, sizeof(*cpu->known)));
		cpu->trails = kvcalloc(TP_TRAILS_PER_CPU, sizeof(*cpu->trails),
				       GFP_KERNEL);
		if (!cpu->known || !cpu->trails ||
		    !tp_user_view_init(&cpu->view))
			return false;
	}
	return true;
}

struct tp_walker *tp_walker_create(struct tickprof_config *config)
{
	struct tp_walker *walker = kzalloc(sizeof(*walker), GFP_KERNEL);
	size_t known_bytes, rest = MIN_CACHE_BYTES / 2;
	unsigned int pairs;

	if (!walker)
		return ERR_PTR(-ENOMEM);
	config->rule_cache_bytes =
		settle(config->rule_cache_bytes, DEFAULT_CACHE_BYTES,
		       MIN_CACHE_BYTES, MAX_CACHE_BYTES);
	config->copy_bytes =
		settle(round_up(config->copy_bytes, 8), DEFAULT_COPY_BYTES,
		       MIN_COPY_BYTES, MAX_COPY_BYTES);
	/* If no copy fitted, the daemon would never learn the code. */
	config->copy_bytes = min(config->copy_bytes, config->ring_bytes / 4);
	walker->copy_bytes = config->copy_bytes;

	pairs = known_pairs_per_cpu(config->rule_cache_bytes);
	if (!init_cpus(walker, pairs))
		goto no_memory;
	if (!(config->flags & TICKPROF_CONFIG_RULES))
		return walker;

	known_bytes = PAGE_ALIGN(pairs * sizeof(struct tp_known_pair)) *
		      num_possible_cpus();
	if (config->rule_cache_bytes > known_bytes + rest)
		rest = config->rule_cache_bytes - known_bytes;
	walker->rules = tp_rules_create(rest);
	if (!walker->rules)
		goto no_memory;
	return walker;

no_memory:
	tp_walker_destroy(walker);
	return ERR_PTR(-ENOMEM);
}

void tp_walker_destroy(struct tp_walker *walker)
{
	unsigned int i;

	if (!walker)
		return;
	tp_rules_destroy(walker->rules);
	if (walker->cpus) {
		for_each_possible_cpu(i) {
			struct tp_cpu_walker *cpu =
				per_cpu_ptr(walker->cpus, i);

			vfree(cpu->known);
			kvfree(cpu->trails);
			tp_user_view_free(&cpu->view);
		}
	}
	free_percpu(walker->cpus);
	kfree(walker);
}

int tp_walker_teach(struct tp_walker *walker, const void __user *argument)
{
	const struct tickprof_rule_range __user *ranges;
	struct tickprof_rule_batch batch;
	unsigned int i;

	if (copy_from_user(&batch, argument, sizeof(batch)))
		return -EFAULT;
	if (!walker->rules || batch.reserved ||
	    batch.nr_ranges > TICKPROF_MAX_RULE_BATCH)
		return -EINVAL;

	ranges = u64_to_user_ptr(batch.ranges);
	for (i = 0; i < batch.nr_ranges; i += RANGES_AT_ONCE) {
		unsigned int count = min(batch.nr_ranges - i, RANGES_AT_ONCE);
		struct tickprof_rule_range some[RANGES_AT_ONCE];
		int error;

		if (copy_from_user(some, &ranges[i], count * sizeof(*some)))
			return -EFAULT;
		error = tp_rules_add(walker->rules, some, count);
		if (error)
			return error;
		cond_resched();
	}
	return 0;
}
