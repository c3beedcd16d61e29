// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/slab.h>
#include <linux/suspend.h>
#include <linux/uaccess.h>

#include "kernel/compat/compat.h"
#include "kernel/images/file.h"
#include "kernel/sampler/sampler.h"
#include "kernel/stack/walk.h"

#define WHOLE_CPU_PERMILLE 1000

/* Of the samplers that exist. */
static atomic_t nr_samplers, claimed_permille;

/*
 * Each sampler throttles only itself, so their budgets must fit one CPU together.
 * The boot's claims it all: nobody should overlook that its samples are waiting.
 * free_sampler() undoes this, even after a failure.
 */
static int claim_room(struct tp_sampler *sampler)
{
	const struct tickprof_config *config = &sampler->settings.config;
	int count = atomic_inc_return(&nr_samplers), permille;

	sampler->permille = config->flags & TICKPROF_CONFIG_BOOT ?
				    WHOLE_CPU_PERMILLE :
				    config->max_overhead_permille;
	permille = atomic_add_return(sampler->permille, &claimed_permille);
	return count > TICKPROF_MAX_SAMPLERS || permille > WHOLE_CPU_PERMILLE ?
		       -EBUSY :
		       0;
}

static u64 end_for_new_run(const struct tickprof_config *config)
{
	if (!config->duration_ms)
		return U64_MAX;
	return ktime_get_ns() + (u64)config->duration_ms * NSEC_PER_MSEC;
}

static void stop_sampling(struct tp_sampler *sampler)
{
	tp_wall_stop(sampler->wall);
	sampler->wall = NULL;
	tp_timers_stop(&sampler->timers);
}

static int start_sampling(struct tp_sampler *sampler)
{
	int error = tp_timers_start(&sampler->timers);

	if (error || !(sampler->settings.config.flags & TICKPROF_CONFIG_WALL))
		return error;
	sampler->wall = tp_wall_start(&sampler->timers,
				      &sampler->images.registry.worker_ns);
	if (sampler->wall)
		return 0;
	stop_sampling(sampler);
	return -ENOMEM;
}

/* Sets one of the flags that decide whether the timers run. */
static int set_run_flag(struct tp_sampler *sampler, bool *flag, bool value)
{
	int error = 0;
	bool wanted;

	mutex_lock(&sampler->run_lock);
	if (!sampler->started)
		sampler->timers.end_ns =
			end_for_new_run(&sampler->settings.config);
	*flag = value;
	wanted = sampler->started && !sampler->suspended;
	if (wanted && !sampler->timers_on)
		error = start_sampling(sampler);
	else if (!wanted && sampler->timers_on)
		stop_sampling(sampler);
	sampler->timers_on = wanted && !error;
	mutex_unlock(&sampler->run_lock);
	return error;
}

int tp_sampler_run(struct tp_sampler *sampler, bool on)
{
	return set_run_flag(sampler, &sampler->started, on);
}

int tp_sampler_pace(struct tp_sampler *sampler, void __user *argument)
{
	struct tickprof_pace pace;

	if (copy_from_user(&pace, argument, sizeof(pace)))
		return -EFAULT;
	if (pace.reserved)
		return -EINVAL;
	mutex_lock(&sampler->run_lock);
	tp_timers_pace(&sampler->timers, &pace);
	mutex_unlock(&sampler->run_lock);
	pace.worker_ns = atomic64_xchg(&sampler->images.registry.worker_ns, 0);
	return copy_to_user(argument, &pace, sizeof(pace)) ? -EFAULT : 0;
}

/* Reading a counter whose device has been suspended could hang the bus. */
static int power_changed(struct notifier_block *block, unsigned long event,
			 void *unused)
{
	struct tp_sampler *sampler =
		container_of(block, struct tp_sampler, power);

	switch (event) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		set_run_flag(sampler, &sampler->suspended, true);
		break;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		set_run_flag(sampler, &sampler->suspended, false);
		break;
	}
	return NOTIFY_DONE;
}

void tp_sampler_settle(struct tp_sampler *sampler)
{
	mutex_lock(&sampler->run_lock);
	if (sampler->wall)
		tp_wall_settle(sampler->wall);
	mutex_unlock(&sampler->run_lock);
}

int tp_sampler_sync(struct tp_sampler *sampler)
{
	mutex_lock(&sampler->run_lock);
	tp_timers_release_withheld(&sampler->timers);
	mutex_unlock(&sampler->run_lock);
	tp_images_sync(&sampler->images);
	tp_flush_aliased_caches();
	return 0;
}

/*
 * A copy that came after the reader took the heads is not in this round, and yet
 * SYNC may have cancelled the call that it made. So call again.
 */
void tp_sampler_end_round(struct tp_sampler *sampler)
{
	unsigned int number;

	tp_files_release(sampler->images.files);
	for_each_possible_cpu(number)
		if (tp_writer_has_unread_copy(
			    &per_cpu_ptr(sampler->timers.cpus, number)->writer))
			tp_files_call_reader(sampler->images.files, false);
}

static int find_followed(struct tp_sampler *sampler)
{
	const struct tickprof_config *config = &sampler->settings.config;

	if (!config->follow_pid)
		return 0;
	return tp_family_follow(&sampler->followed, config->follow_pid,
				config->flags & TICKPROF_CONFIG_CHILDREN_ONLY);
}

static int create_parts(struct tp_sampler *sampler)
{
	struct tickprof_config *config = &sampler->settings.config;
	struct tp_walker *walker;
	int error = claim_room(sampler) ?: find_followed(sampler);

	if (error)
		return error;
	walker = tp_walker_create(config);
	if (IS_ERR(walker))
		return PTR_ERR(walker);
	sampler->walker = walker;

	/* Workers hold files and address spaces, so they should not wait. */
	sampler->workers =
		alloc_workqueue("tickprof", WQ_UNBOUND | WQ_HIGHPRI, 0);
	sampler->timers.cpus = alloc_percpu(struct tp_cpu);
	if (!sampler->workers || !sampler->timers.cpus)
		return -ENOMEM;
	error = tp_buffers_init(&sampler->buffers,
				&sampler->timers.cpus->writer.buffer, config,
				sampler->workers);
	if (error)
		return error;
	/* Last, because free_sampler() leaves the images to its caller. */
	return tp_images_init(&sampler->images, sampler->workers,
			      &sampler->buffers.wait);
}

static void connect_cpu(struct tp_sampler *sampler, struct tp_cpu *cpu,
			struct tp_events *events)
{
	const struct tp_sampler_settings *settings = &sampler->settings;
	struct tp_writer *writer = &cpu->writer;

	cpu->settings = settings;
	if (sampler->followed.ancestor)
		cpu->followed = &sampler->followed;
	writer->thinning = &cpu->thinning;
	writer->max_sample_bytes = settings->max_sample_bytes;
	writer->nr_weights = settings->config.nr_weights;
	writer->depth = settings->config.depth;
	writer->buffers = &sampler->buffers;
	writer->events = events;
	writer->walker = sampler->walker;
	writer->modules = sampler->images.modules;
	writer->processes.tells_arguments =
		settings->config.flags & TICKPROF_CONFIG_ARGUMENTS;
	/* The boot's rings are read from their start, perhaps more than once. */
	tp_thinning_init(&cpu->thinning, &writer->buffer.ring,
			 !(settings->config.flags & TICKPROF_CONFIG_BOOT),
			 writer->max_sample_bytes, writer->nr_weights);
	/* At a low rate, samples are too few to give up for their copies. */
	if (settings->config.period_ns > 2 * NSEC_PER_MSEC)
		cpu->thinning.bare_stride = 0;
	tp_images_init_space(&sampler->images, &writer->space);
}

static void free_sampler(struct tp_sampler *sampler)
{
	if (sampler->workers)
		destroy_workqueue(sampler->workers);
	tp_buffers_destroy(&sampler->buffers);
	free_percpu(sampler->timers.cpus);
	tp_walker_destroy(sampler->walker);
	tp_family_release(&sampler->followed);
	if (sampler->permille) {
		atomic_sub(sampler->permille, &claimed_permille);
		atomic_dec(&nr_samplers);
	}
	kfree(sampler);
}

struct tp_sampler *tp_sampler_create(const struct tickprof_config *asked,
				     struct tp_events *events)
{
	struct tp_sampler *sampler = kzalloc(sizeof(*sampler), GFP_KERNEL);
	unsigned int number;
	int error;

	if (!sampler)
		return ERR_PTR(-ENOMEM);
	error = tp_settings_choose(&sampler->settings, asked, events);
	if (!error)
		error = create_parts(sampler);
	if (error) {
		free_sampler(sampler);
		return ERR_PTR(error);
	}
	for_each_possible_cpu(number)
		connect_cpu(sampler, per_cpu_ptr(sampler->timers.cpus, number),
			    events);
	mutex_init(&sampler->run_lock);
	sampler->power.notifier_call = power_changed;
	register_pm_notifier(&sampler->power);
	return sampler;
}

void tp_sampler_destroy(struct tp_sampler *sampler)
{
	unregister_pm_notifier(&sampler->power);
	tp_sampler_run(sampler, false);
	tp_images_destroy(&sampler->images);
	free_sampler(sampler);
}
