// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory of the rings, its mapping, and waking the reader. */
#include <linux/vmalloc.h>

#include "kernel/compat/compat.h"
#include "kernel/session.h"

static void wake_from_worker(struct work_struct *work)
{
	wake_up_interruptible(
		&container_of(work, struct tp_session, wake_work)->wait);
}

void tp_buffers_wake_reader(struct tp_session *session)
{
	WRITE_ONCE(session->reader_waiting, false);
	/* There, a wait queue's lock can sleep. */
	if (TP_PREEMPT_RT)
		queue_work(session->workers, &session->wake_work);
	else
		wake_up_interruptible(&session->wait);
}

static bool fits_in_memory(const struct tickprof_config *config)
{
	u64 pages = (u64)num_possible_cpus() * (config->ring_bytes / PAGE_SIZE);

	return pages <= totalram_pages() / 4;
}

int tp_buffers_create(struct tp_session *session)
{
	const struct tickprof_config *config = &session->config;
	unsigned int number;

	INIT_WORK(&session->wake_work, wake_from_worker);
	if (!fits_in_memory(config))
		return -ENOMEM;
	for_each_possible_cpu(number) {
		struct tp_ring *ring =
			&per_cpu_ptr(session->cpus, number)->ring;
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

void tp_buffers_destroy(struct tp_session *session)
{
	unsigned int number;

	for_each_possible_cpu(number)
		vfree(per_cpu_ptr(session->cpus, number)->ring.page);
}

int tp_buffers_map(struct tp_session *session, struct vm_area_struct *vma)
{
	unsigned long stride = session->config.ring_stride / PAGE_SIZE;
	unsigned long number = vma->vm_pgoff / stride;

	if (vma->vm_pgoff % stride || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (number >= nr_cpu_ids || !cpu_possible(number))
		return -ENXIO;
	/* A child's mapping would keep sampling on after the reader died. */
	vm_flags_set(vma, VM_DONTCOPY);
	return remap_vmalloc_range(
		vma, per_cpu_ptr(session->cpus, number)->ring.page, 0);
}

bool tp_buffers_are_filling(struct tp_session *session)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct tp_ring *ring =
			&per_cpu_ptr(session->cpus, number)->ring;
		u32 used = READ_ONCE(ring->head) - READ_ONCE(ring->page->tail);

		if (tp_buffer_is_filling(ring, used))
			return true;
	}
	return false;
}

bool tp_buffers_hold_copy(struct tp_session *session)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct tp_cpu *cpu = per_cpu_ptr(session->cpus, number);
		u32 ahead = READ_ONCE(cpu->copy_end) -
			    READ_ONCE(cpu->ring.page->tail);

		/* The second test rejects a copy from before a wrap. */
		if (ahead && ahead <= READ_ONCE(cpu->ring.head) -
					      READ_ONCE(cpu->ring.page->tail))
			return true;
	}
	return false;
}
