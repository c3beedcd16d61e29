// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/vmalloc.h>

#include "kernel/compat/compat.h"
#include "kernel/sampler/buffer.h"

static void wake_from_worker(struct work_struct *work)
{
	wake_up_interruptible(
		&container_of(work, struct tp_buffers, wake_work)->wait);
}

/*
 * A hard timer's callback may take only raw locks. A wait queue's lock is not
 * one: it can sleep on PREEMPT_RT, and lockdep holds every kernel to that rule.
 */
void tp_buffers_wake_reader(struct tp_buffers *buffers)
{
	WRITE_ONCE(buffers->reader_waiting, false);
	queue_work(buffers->workers, &buffers->wake_work);
}

static bool fits_in_memory(const struct tickprof_config *config)
{
	u64 pages = (u64)num_possible_cpus() * (config->ring_bytes / PAGE_SIZE);

	return pages <= totalram_pages() / 4;
}

int tp_buffers_init(struct tp_buffers *buffers,
		    struct tp_cpu_buffer __percpu *cpus,
		    const struct tickprof_config *config,
		    struct workqueue_struct *workers)
{
	unsigned int number;

	buffers->cpus = cpus;
	buffers->workers = workers;
	init_waitqueue_head(&buffers->wait);
	INIT_WORK(&buffers->wake_work, wake_from_worker);
	if (!fits_in_memory(config))
		return -ENOMEM;
	for_each_possible_cpu(number) {
		struct tp_ring *ring =
			&per_cpu_ptr(buffers->cpus, number)->ring;
		void *memory = vmalloc_user(config->ring_data_offset +
					    config->ring_bytes);

		if (!memory)
			return -ENOMEM;
		ring->page = memory;
		ring->data = memory + config->ring_data_offset;
		ring->size = config->ring_bytes;
	}
	return 0;
}

void tp_buffers_destroy(struct tp_buffers *buffers)
{
	unsigned int number;

	if (!buffers->cpus)
		return;
	for_each_possible_cpu(number)
		vfree(per_cpu_ptr(buffers->cpus, number)->ring.page);
}

int tp_buffers_map(struct tp_buffers *buffers,
		   const struct tickprof_config *config,
		   struct vm_area_struct *vma)
{
	unsigned long stride = config->ring_stride / PAGE_SIZE;
	unsigned long number = vma->vm_pgoff / stride;

	if (vma->vm_pgoff % stride || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (number >= nr_cpu_ids || !cpu_possible(number))
		return -ENXIO;
	/* A child's mapping would keep sampling on after the reader died. */
	vm_flags_set(vma, VM_DONTCOPY);
	return remap_vmalloc_range(
		vma, per_cpu_ptr(buffers->cpus, number)->ring.page, 0);
}

static bool any_is_filling(struct tp_buffers *buffers)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct tp_ring *ring =
			&per_cpu_ptr(buffers->cpus, number)->ring;
		u32 used = READ_ONCE(ring->head) - READ_ONCE(ring->page->tail);

		if (tp_buffer_is_filling(ring, used))
			return true;
	}
	return false;
}

bool tp_buffers_poll(struct tp_buffers *buffers, struct file *file,
		     poll_table *table)
{
	poll_wait(file, &buffers->wait, table);
	WRITE_ONCE(buffers->reader_waiting, true);
	/* A sample that misses the flag leaves the wake-up to the next one. */
	return any_is_filling(buffers);
}
