/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory of the rings, its mapping, and waking the reader. */
#ifndef TP_SAMPLER_BUFFER_H
#define TP_SAMPLER_BUFFER_H

#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/poll.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "portable/ring.h"

/* While sampling, only its CPU changes it, with interrupts off. */
struct tp_cpu_buffer {
	struct tp_ring ring;
};

struct tp_buffers {
	struct tp_cpu_buffer __percpu *cpus;
	bool reader_waiting; /* set by poll(), cleared by the first to wake it */
	wait_queue_head_t wait;
	struct workqueue_struct *workers;
	struct work_struct wake_work;
};

/*
 * Borrows the all-zero `cpus`, and `workers`. Destroy `buffers` even after a
 * failure, but only once the workers are done.
 */
int tp_buffers_init(struct tp_buffers *buffers,
		    struct tp_cpu_buffer __percpu *cpus,
		    const struct tickprof_config *config,
		    struct workqueue_struct *workers);
/* Also takes one that is all zeros. */
void tp_buffers_destroy(struct tp_buffers *buffers);

int tp_buffers_map(struct tp_buffers *buffers,
		   const struct tickprof_config *config,
		   struct vm_area_struct *vma);
/* Waits on `wait`. Returns whether a ring is filling. */
bool tp_buffers_poll(struct tp_buffers *buffers, struct file *file,
		     poll_table *table);

/* With interrupts off. */
void tp_buffers_wake_reader(struct tp_buffers *buffers);

static inline bool tp_buffer_is_filling(const struct tp_ring *ring, u32 used)
{
	return used >= ring->size / 4;
}

#endif
