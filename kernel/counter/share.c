// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The device behind libtickprof. Anyone may open it, but only while root shares
 * a set of counters, and it can do no more than find and read those. An open
 * file keeps its set running and readable from user mode.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "kernel/counter/private.h"

struct share {
	unsigned int references;
	struct tp_counter_set set;
	char names[TICKPROF_MAX_EVENTS][TICKPROF_EVENT_NAME_SIZE];
};

/* Guards these, and every share's references. */
static DEFINE_MUTEX(share_mutex);
static struct share *offered;
static unsigned int readers;

static void expose(struct share *share, bool exposed)
{
	unsigned int i;

	for (i = 0; i < share->set.count; i++)
		tp_counter_expose(share->set.counters[i], exposed);
}

static void put_share(struct share *share)
{
	lockdep_assert_held(&share_mutex);
	if (!share || --share->references)
		return;
	expose(share, false);
	tp_counter_set_put(&share->set);
	kfree(share);
}

static int offer(struct tickprof_counter_set *request)
{
	struct share *share = kzalloc(sizeof(*share), GFP_KERNEL);
	unsigned int i;
	int error;

	if (!share)
		return -ENOMEM;
	error = tp_counter_set_get(&share->set, request);
	if (error) {
		kfree(share);
		return error;
	}
	share->references = 1;
	expose(share, true);
	for (i = 0; i < share->set.count; i++)
		strscpy(share->names[i], request->counters[i].name,
			sizeof(share->names[i]));
	offered = share;
	return 0;
}

long tp_share_ioctl(void __user *argument)
{
	struct tickprof_counter_set *request = tp_request_fetch(argument);
	int error = 0;

	if (IS_ERR(request))
		return PTR_ERR(request);
	mutex_lock(&share_mutex);
	/* Drop the old set first, since the new one may need its counters. */
	put_share(offered);
	offered = NULL;
	if (request->nr_counters)
		error = offer(request);
	request->readers = readers;
	mutex_unlock(&share_mutex);
	return tp_request_answer(request, argument, error);
}

static bool is_called(const struct share *share, unsigned int index,
		      const char *name)
{
	u32 flags = share->set.counters[index]->config.flags;

	return !strcasecmp(name, share->names[index]) ||
	       ((flags & TICKPROF_COUNTER_CYCLES) &&
		!strcasecmp(name, "cycles")) ||
	       ((flags & TICKPROF_COUNTER_INSTRUCTIONS) &&
		!strcasecmp(name, "instructions"));
}

static long find_ioctl(const struct share *share, void __user *argument)
{
	struct tickprof_shared_counter query;
	const struct tp_counter *counter;

	if (copy_from_user(&query, argument, sizeof(query)))
		return -EFAULT;
	query.name[sizeof(query.name) - 1] = '\0';
	for (query.id = 0; query.id < share->set.count; query.id++)
		if (is_called(share, query.id, query.name))
			break;
	if (query.id == share->set.count)
		return -ENOENT;
	counter = share->set.counters[query.id];
	query.access = counter->access;
	query.index = counter->access_index;
	query.width =
		counter->access == TICKPROF_ACCESS_IOCTL ? 64 : counter->width;
	return copy_to_user(argument, &query, sizeof(query)) ? -EFAULT : 0;
}

static long read_ioctl(const struct share *share, void __user *argument)
{
	struct tickprof_shared_reading reading;
	struct tp_counter *counter;

	if (copy_from_user(&reading, argument, sizeof(reading)))
		return -EFAULT;
	if (reading.id >= share->set.count)
		return -EINVAL;
	counter = share->set.counters[array_index_nospec(reading.id,
							 TICKPROF_MAX_EVENTS)];
	local_irq_disable();
	reading.value = tp_counter_read(counter);
	reading.cpu = smp_processor_id();
	if (counter->backend->system_wide) {
		raw_spin_lock(&counter->lock);
		reading.value = counter->sum.total;
		raw_spin_unlock(&counter->lock);
		reading.cpu = TICKPROF_ANY_CPU;
	}
	local_irq_enable();
	return copy_to_user(argument, &reading, sizeof(reading)) ? -EFAULT : 0;
}

static long device_ioctl(struct file *file, unsigned int command,
			 unsigned long argument)
{
	switch (command) {
	case TICKPROF_IOC_SHARED_FIND:
		return find_ioctl(file->private_data, (void __user *)argument);
	case TICKPROF_IOC_SHARED_READ:
		return read_ioctl(file->private_data, (void __user *)argument);
	default:
		return -ENOTTY;
	}
}

static int device_open(struct inode *inode, struct file *file)
{
	int error = -EACCES;

	mutex_lock(&share_mutex);
	if (offered) {
		offered->references++;
		readers++;
		file->private_data = offered;
		error = nonseekable_open(inode, file);
	}
	mutex_unlock(&share_mutex);
	return error;
}

static int device_release(struct inode *inode, struct file *file)
{
	mutex_lock(&share_mutex);
	readers--;
	put_share(file->private_data);
	mutex_unlock(&share_mutex);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = TICKPROF_SHARE_DEVICE_NAME,
	.fops = &device_operations,
	.mode = 0444,
};

int tp_share_init(void)
{
	return misc_register(&device);
}

void tp_share_exit(void)
{
	misc_deregister(&device);
	mutex_lock(&share_mutex);
	put_share(offered);
	offered = NULL;
	mutex_unlock(&share_mutex);
}
