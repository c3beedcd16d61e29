// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Totals for `tickctl stat`. Without perf nothing tells us of a task switch, so
 * the totals cover every task, and a timer estimates the command's part.
 */
#include <linux/anon_inodes.h>
#include <linux/cpu.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/random.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>

#include "kernel/counter/private.h"
#include "kernel/task/family.h"
#include "portable/schedule.h"

#define PERIOD_NS NSEC_PER_MSEC

struct tally_cpu {
	struct hrtimer timer;
	struct tally *tally;
	struct tp_schedule schedule;
	u64 previous[TICKPROF_MAX_EVENTS];
	u64 samples[TICKPROF_NR_TALLY_PARTS];
	u64 counts[TICKPROF_MAX_EVENTS][TICKPROF_NR_TALLY_PARTS];
};

struct tally {
	struct hlist_node hotplug;
	struct tp_counter_set set;
	struct tally_cpu __percpu *cpus;
	struct tp_subject subject;
	/* Taken with the first reading, since a CPU may be slow to start. */
	u64 start_ns;
	u64 first_wraps[TICKPROF_MAX_EVENTS];
	int first_overdue[TICKPROF_MAX_EVENTS];
};

static int hotplug_state;

static void credit(struct tally_cpu *cpu, enum tickprof_tally_part part,
		   bool user_mode)
{
	const struct tp_counter_set *set = &cpu->tally->set;
	unsigned int i;

	for (i = 0; i < set->count; i++) {
		u64 total = tp_counter_read(set->counters[i]);

		if (tp_counter_set_wants(set, i, user_mode))
			cpu->counts[i][part] += total - cpu->previous[i];
		cpu->previous[i] = total;
	}
}

static enum hrtimer_restart timer_expired(struct hrtimer *timer)
{
	struct tally_cpu *cpu = container_of(timer, struct tally_cpu, timer);
	enum tickprof_tally_part part = TICKPROF_TALLY_OTHER;
	struct pt_regs *regs = get_irq_regs();
	bool user = regs && user_mode(regs);

	if (tp_subject_has_current(&cpu->tally->subject))
		part = user ? TICKPROF_TALLY_USER : TICKPROF_TALLY_KERNEL;
	cpu->samples[part]++;
	credit(cpu, part, user);
	tp_schedule_advance(&cpu->schedule, ktime_get_ns(), 0);
	hrtimer_set_expires(timer, ns_to_ktime(cpu->schedule.expiry));
	return HRTIMER_RESTART;
}

static int start_cpu(unsigned int number, struct hlist_node *node)
{
	struct tally *tally = container_of(node, struct tally, hotplug);
	struct tally_cpu *cpu = per_cpu_ptr(tally->cpus, number);
	unsigned long flags;

	cpu->tally = tally;
	tp_schedule_start(&cpu->schedule, ktime_get_ns(), PERIOD_NS, true,
			  get_random_u32());
	hrtimer_setup(&cpu->timer, timer_expired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_HARD);
	local_irq_save(flags);
	if (!tally->start_ns)
		tally->start_ns = ktime_get_ns();
	tp_counter_set_read(&tally->set, cpu->previous);
	hrtimer_start(&cpu->timer, ns_to_ktime(cpu->schedule.expiry),
		      HRTIMER_MODE_ABS_PINNED_HARD);
	local_irq_restore(flags);
	return 0;
}

static int stop_cpu(unsigned int number, struct hlist_node *node)
{
	struct tally *tally = container_of(node, struct tally, hotplug);
	struct tally_cpu *cpu = per_cpu_ptr(tally->cpus, number);
	unsigned long flags;

	hrtimer_cancel(&cpu->timer);
	local_irq_save(flags);
	credit(cpu, TICKPROF_TALLY_OTHER, false);
	local_irq_restore(flags);
	return 0;
}

struct collection {
	struct tally *tally;
	struct tickprof_tally sums;
};

static void collect_cpu(struct collection *collection, unsigned int number)
{
	const struct tally *tally = collection->tally;
	const struct tally_cpu *cpu = per_cpu_ptr(tally->cpus, number);
	struct tickprof_tally *sums = &collection->sums;
	unsigned int i, part;

	for (part = 0; part < TICKPROF_NR_TALLY_PARTS; part++) {
		sums->samples[part] += cpu->samples[part];
		for (i = 0; i < tally->set.count; i++)
			sums->counts[i][part] += cpu->counts[i][part];
	}
}

static void collect_here(void *data)
{
	struct collection *collection = data;
	struct tally *tally = collection->tally;

	collection->sums.elapsed_ns = ktime_get_ns() - tally->start_ns;
	credit(this_cpu_ptr(tally->cpus), TICKPROF_TALLY_OTHER, false);
	collect_cpu(collection, smp_processor_id());
}

/* For information only, so a torn reading does no harm. */
static u64 count_wraps(const struct tp_counter *counter)
{
	u64 wraps = data_race(counter->sum.wraps);
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		wraps += data_race(per_cpu_ptr(counter->cpus, cpu)->sum.wraps);
	return wraps;
}

static ssize_t tally_read(struct file *file, char __user *buffer, size_t size,
			  loff_t *offset)
{
	struct tally *tally = file->private_data;
	struct collection collection = { .tally = tally };
	unsigned int cpu, i;

	if (size < offsetof(struct tickprof_tally, maybe_low))
		return -EINVAL;
	size = min(size, sizeof(collection.sums));
	cpus_read_lock();
	for_each_possible_cpu(cpu)
		if (smp_call_function_single(cpu, collect_here, &collection,
					     true))
			collect_cpu(&collection, cpu);
	cpus_read_unlock();
	for (i = 0; i < tally->set.count; i++) {
		const struct tp_counter *counter = tally->set.counters[i];

		collection.sums.wraps[i] =
			count_wraps(counter) - tally->first_wraps[i];
		if (atomic_read(&counter->nr_overdue) !=
		    tally->first_overdue[i])
			collection.sums.maybe_low |= BIT(i);
	}
	if (copy_to_user(buffer, &collection.sums, size))
		return -EFAULT;
	return size;
}

static void free_tally(struct tally *tally)
{
	if (!tally)
		return;
	if (!hlist_unhashed(&tally->hotplug))
		cpuhp_state_remove_instance(hotplug_state, &tally->hotplug);
	tp_counter_set_put(&tally->set);
	put_pid(tally->subject.process);
	free_percpu(tally->cpus);
	kfree(tally);
}

static int tally_release(struct inode *inode, struct file *file)
{
	free_tally(file->private_data);
	return 0;
}

static const struct file_operations tally_operations = {
	.owner = THIS_MODULE,
	.read = tally_read,
	.release = tally_release,
};

static int start_tally(struct tally *tally,
		       struct tickprof_counter_set *request)
{
	unsigned int i;
	int error = tp_subject_choose(&tally->subject, request->pid);

	if (error)
		return error;
	tally->cpus = alloc_percpu(struct tally_cpu);
	if (!tally->cpus)
		return -ENOMEM;
	error = tp_counter_set_get(&tally->set, request);
	if (error)
		return error;
	for (i = 0; i < tally->set.count; i++) {
		const struct tp_counter *counter = tally->set.counters[i];

		tally->first_wraps[i] = count_wraps(counter);
		tally->first_overdue[i] = atomic_read(&counter->nr_overdue);
	}
	return cpuhp_state_add_instance(hotplug_state, &tally->hotplug);
}

long tp_tally_ioctl(void __user *argument)
{
	struct tickprof_counter_set *request = tp_request_fetch(argument);
	struct tally *tally;
	int result;

	if (IS_ERR(request))
		return PTR_ERR(request);
	tally = kzalloc(sizeof(*tally), GFP_KERNEL);
	result = tally ? start_tally(tally, request) : -ENOMEM;
	result = tp_request_answer(request, argument, result);
	if (!result)
		result = anon_inode_getfd("[tickprof-tally]", &tally_operations,
					  tally, O_RDONLY | O_CLOEXEC);
	if (result < 0)
		free_tally(tally);
	return result;
}

int tp_tally_init(void)
{
	hotplug_state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN,
						"tickprof/tally:online",
						start_cpu, stop_cpu);
	return min(hotplug_state, 0);
}

void tp_tally_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
