// SPDX-License-Identifier: GPL-2.0-or-later
/* A measurement of spans lives as long as its descriptor. */
#include <linux/anon_inodes.h>
#include <linux/ktime.h>
#include <linux/overflow.h>
#include <linux/slab.h>

#include "kernel/span/span.h"
#include "kernel/span/private.h"

static const struct {
	const struct tp_hook *hooks;
	bool per_task;
} kinds[TICKPROF_NR_SPAN_KINDS] = {
	[TICKPROF_SPAN_IRQ] = { tp_irq_hooks, false },
	[TICKPROF_SPAN_SOFTIRQ] = { tp_softirq_hooks, false },
	[TICKPROF_SPAN_SYSCALL] = { tp_syscall_hooks, true },
	[TICKPROF_SPAN_KVM] = { tp_kvm_hooks, true },
};

static void free_spans(struct tp_spans *spans)
{
	unsigned int cpu;

	tp_spans_detach(spans);
	if (spans->cpus)
		for_each_possible_cpu(cpu)
			kvfree(spans->cpus[cpu]);
	kfree(spans->cpus);
	kvfree(spans->tasks);
	put_pid(spans->subject.process);
	kfree(spans);
}

static ssize_t spans_read(struct file *file, char __user *buffer, size_t size,
			  loff_t *offset)
{
	struct tp_spans *spans = file->private_data;
	struct tickprof_spans *result;
	size_t room = struct_size(result, rows, TICKPROF_MAX_SPAN_ROWS);
	ssize_t length;

	if (size < room)
		return -EINVAL;
	result = kvzalloc(room, GFP_KERNEL);
	if (!result)
		return -ENOMEM;
	mutex_lock(&spans->mutex);
	if (!spans->end_ns)
		spans->end_ns = ktime_get_ns();
	tp_spans_detach(spans);
	mutex_unlock(&spans->mutex);
	result->elapsed_ns = spans->end_ns - spans->start_ns;
	tp_spans_merge(spans, result);
	length = struct_size(result, rows, result->nr_rows);
	if (copy_to_user(buffer, result, length))
		length = -EFAULT;
	kvfree(result);
	return length;
}

static int spans_release(struct inode *inode, struct file *file)
{
	free_spans(file->private_data);
	return 0;
}

static const struct file_operations spans_operations = {
	.owner = THIS_MODULE,
	.read = spans_read,
	.release = spans_release,
};

static int alloc_tables(struct tp_spans *spans, bool per_task)
{
	unsigned int cpu;

	spans->cpus =
		kcalloc(nr_cpu_ids, sizeof(struct tp_span_cpu *), GFP_KERNEL);
	if (!spans->cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		spans->cpus[cpu] =
			kvzalloc(sizeof(struct tp_span_cpu), GFP_KERNEL);
		if (!spans->cpus[cpu])
			return -ENOMEM;
	}
	if (!per_task)
		return 0;
	spans->tasks = kvcalloc(BIT(TP_SPAN_TASK_BITS), sizeof(*spans->tasks),
				GFP_KERNEL);
	return spans->tasks ? 0 : -ENOMEM;
}

long tp_spans_ioctl(void __user *argument)
{
	struct tickprof_span_config config;
	struct tp_spans *spans;
	int result = 0;

	if (copy_from_user(&config, argument, sizeof(config)))
		return -EFAULT;
	if (config.kind >= TICKPROF_NR_SPAN_KINDS ||
	    (config.flags & ~TICKPROF_SPANS_CHILDREN_ONLY) ||
	    (config.flags && config.pid) ||
	    memchr_inv(config.reserved, 0, sizeof(config.reserved)))
		return -EINVAL;
	spans = kzalloc(sizeof(*spans), GFP_KERNEL);
	if (!spans)
		return -ENOMEM;
	mutex_init(&spans->mutex);
	tp_spans_observe_vm(spans);
	if (config.pid || config.flags & TICKPROF_SPANS_CHILDREN_ONLY)
		result = tp_subject_choose(&spans->subject, config.pid);
	if (!result)
		result = alloc_tables(spans, kinds[config.kind].per_task);
	if (!result)
		result = tp_spans_attach(spans, kinds[config.kind].hooks);
	spans->start_ns = ktime_get_ns();
	if (!result)
		result = anon_inode_getfd("[tickprof-spans]", &spans_operations,
					  spans, O_RDONLY | O_CLOEXEC);
	if (result < 0)
		free_spans(spans);
	return result;
}
