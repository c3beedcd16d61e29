// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/capability.h>
#include <linux/compat.h>
#include <linux/miscdevice.h>
#include <linux/poll.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "kernel/boot/boot.h"
#include "kernel/compat/compat.h"
#include "kernel/counter/events.h"
#include "kernel/device.h"
#include "kernel/images/file.h"
#include "kernel/images/text.h"
#include "kernel/sampler/sampler.h"
#include "kernel/span/span.h"
#include "kernel/stack/walk.h"
#include "kernel/task/usage.h"

#define IS_COUNTER_COMMAND(command) ((_IOC_NR(command) & 0xf0) == 0x20)

struct client {
	struct mutex setup_lock; /* for setting these three */
	struct task_struct *measured; /* by TICKPROF_IOC_USAGE */
	struct tp_events *events;
	struct tp_sampler *sampler; /* set once, and kept until release */
};

/* Takes no lock: mmap() calls it under the mmap lock, which setup may need. */
static struct tp_sampler *sampler_of(struct file *file)
{
	struct client *client = file->private_data;

	return smp_load_acquire(&client->sampler);
}

static long get_info(void __user *argument)
{
	struct tickprof_info info = {
		.abi_major = TICKPROF_ABI_MAJOR,
		.abi_minor = TICKPROF_ABI_MINOR,
		.features = tp_walk_features() | TP_SPAN_FEATURES,
		.nr_cpus = nr_cpu_ids,
		.tick_ns = TICK_NSEC,
		.word_size = sizeof(long),
		.anchor_address = (unsigned long)&init_task,
	};

	if (!tp_timers_are_low_res())
		info.features |= TICKPROF_FEATURE_HIGH_RES;
	if (IS_ENABLED(CONFIG_KALLSYMS))
		info.features |= TICKPROF_FEATURE_KALLSYMS;
	if (TP_PREEMPT_RT)
		info.features |= TICKPROF_FEATURE_PREEMPT_RT;
	return copy_to_user(argument, &info, sizeof(info)) ? -EFAULT : 0;
}

static long select_events(struct client *client, void __user *argument)
{
	struct tp_events *events;

	tp_events_free(client->events);
	client->events = NULL;
	events = tp_events_select(argument);
	if (IS_ERR(events))
		return PTR_ERR(events);
	client->events = events;
	return 0;
}

static bool is_of_boot(const struct tp_sampler *sampler)
{
	return sampler->settings.config.flags & TICKPROF_CONFIG_BOOT;
}

static struct tp_sampler *get_sampler(const struct tickprof_config *config,
				      struct tp_events *events)
{
	if (config->flags & TICKPROF_CONFIG_BOOT)
		return tp_boot_lend();
	tp_boot_make_way();
	return tp_sampler_create(config, events);
}

static void put_sampler(struct tp_sampler *sampler)
{
	if (is_of_boot(sampler))
		tp_boot_take_back();
	else
		tp_sampler_destroy(sampler);
}

static long configure(struct client *client, void __user *argument)
{
	struct tickprof_config config;
	struct tp_sampler *sampler;

	if (copy_from_user(&config, argument, sizeof(config)))
		return -EFAULT;
	sampler = get_sampler(&config, client->events);
	if (IS_ERR(sampler))
		return PTR_ERR(sampler);
	if (copy_to_user(argument, &sampler->settings.config, sizeof(config))) {
		put_sampler(sampler);
		return -EFAULT;
	}
	/* Pairs with sampler_of(). */
	smp_store_release(&client->sampler, sampler);
	return 0;
}

static long set_up(struct client *client, unsigned int command,
		   void __user *argument)
{
	long result;

	if (mutex_lock_killable(&client->setup_lock))
		return -EINTR;
	if (command == TICKPROF_IOC_USAGE)
		result = tp_usage_ioctl(&client->measured, argument);
	else if (client->sampler)
		result = -EALREADY;
	else if (command == TICKPROF_IOC_CONFIGURE)
		result = configure(client, argument);
	else
		result = select_events(client, argument);
	mutex_unlock(&client->setup_lock);
	return result;
}

static long name_function(struct tp_sampler *sampler, void __user *argument)
{
	struct tickprof_name_query query;
	int error;

	if (copy_from_user(&query, argument, sizeof(query)))
		return -EFAULT;
	error = query.reserved ? -EINVAL :
				 tp_text_name(sampler->images.modules, &query);
	if (error)
		return error;
	return copy_to_user(argument, &query, sizeof(query)) ? -EFAULT : 0;
}

static long sampler_ioctl(struct tp_sampler *sampler, unsigned int command,
			  unsigned long value)
{
	void __user *argument = (void __user *)value;

	switch (command) {
	case TICKPROF_IOC_START:
		if (is_of_boot(sampler))
			return -EINVAL;
		return tp_sampler_run(sampler, true);
	case TICKPROF_IOC_STOP:
		return tp_sampler_run(sampler, false);
	case TICKPROF_IOC_PACE:
		return tp_sampler_pace(sampler, argument);
	case TICKPROF_IOC_SYNC:
		return tp_sampler_sync(sampler);
	case TICKPROF_IOC_SETTLE:
		tp_sampler_settle(sampler);
		return 0;
	case TICKPROF_IOC_NAME:
		return name_function(sampler, argument);
	case TICKPROF_IOC_OPEN_IMAGE:
		if (value >= TICKPROF_IMAGE_FIRST_PRIVATE)
			return -ENOENT;
		return tp_files_open(sampler->images.files, value);
	case TICKPROF_IOC_RELEASE_FILES:
		tp_sampler_end_round(sampler);
		return 0;
	case TICKPROF_IOC_WANT_IMAGE:
		tp_files_want(sampler->images.files, value);
		return 0;
	case TICKPROF_IOC_FORGET_FILES:
		tp_files_forget(sampler->images.files);
		return 0;
	case TICKPROF_IOC_FOLLOW:
		return tp_family_adopt(&sampler->followed, value);
	case TICKPROF_IOC_BOOT:
		return tp_boot_ioctl(argument);
	case TICKPROF_IOC_TEACH:
		return tp_walker_teach(sampler->walker, argument);
	}
	return -ENOTTY;
}

static long device_ioctl(struct file *file, unsigned int command,
			 unsigned long value)
{
	struct tp_sampler *sampler = sampler_of(file);
	void __user *argument = (void __user *)value;

	if (_IOC_TYPE(command) != TICKPROF_IOC_TYPE)
		return -ENOTTY;
	if (command == TICKPROF_IOC_INFO)
		return get_info(argument);
	if (command == TICKPROF_IOC_CONFIGURE ||
	    command == TICKPROF_IOC_USAGE ||
	    command == TICKPROF_IOC_COUNTER_SELECT)
		return set_up(file->private_data, command, argument);
	if (IS_COUNTER_COMMAND(command))
		return tp_counters_ioctl(command, argument);
	if (command == TICKPROF_IOC_SPANS)
		return tp_spans_ioctl(argument);
	if (command == TICKPROF_IOC_BOOT_DONE)
		return tp_boot_done(value);
	return sampler ? sampler_ioctl(sampler, command, value) : -EBADFD;
}

static ssize_t device_read(struct file *file, char __user *to, size_t room,
			   loff_t *position)
{
	struct tp_sampler *sampler = sampler_of(file);

	if (!sampler)
		return -EBADFD;
	return tp_notes_read(&sampler->images.registry.notes, to, room);
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct tp_sampler *sampler = sampler_of(file);

	if (!sampler)
		return EPOLLERR;
	if (tp_buffers_poll(&sampler->buffers, file, table) ||
	    READ_ONCE(sampler->images.registry.notes.round_is_due))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct tp_sampler *sampler = sampler_of(file);

	if (!sampler)
		return -EBADFD;
	return tp_buffers_map(&sampler->buffers, &sampler->settings.config,
			      vma);
}

static int device_open(struct inode *inode, struct file *file)
{
	struct client *client;

	/* Samples show every process's stack, whatever the node's mode. */
	if (!capable(CAP_SYS_ADMIN) || tp_locked_down())
		return -EPERM;
	client = kzalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	mutex_init(&client->setup_lock);
	file->private_data = client;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	if (client->sampler)
		put_sampler(client->sampler);
	tp_events_free(client->events);
	if (client->measured)
		put_task_struct(client->measured);
	kfree(client);
	return 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.poll = device_poll,
	.mmap = device_mmap,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = TICKPROF_DEVICE_NAME,
	.fops = &operations,
	.mode = 0600,
};

int tp_device_init(void)
{
	return misc_register(&device);
}

void tp_device_exit(void)
{
	misc_deregister(&device);
}
