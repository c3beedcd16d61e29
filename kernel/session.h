/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sampler, with one set of settings. At most one exists. It knows nothing
 * of the device and needs no reader: whoever creates it can start it, and
 * samples and notes wait until someone collects them.
 */
#ifndef TP_SESSION_H
#define TP_SESSION_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/percpu.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "kernel/note.h"
#include "kernel/ring.h"
#include "kernel/schedule.h"
#include "kernel/space.h"

struct tp_events;
struct tp_walker;

/* Only this CPU's timer changes it while sampling. */
struct tp_cpu {
	struct hrtimer timer;
	struct tp_session *session;
	struct tp_schedule schedule;
	struct tp_costs costs;
	u32 late_ns;
	u8 until_review;
	u8 throttle; /* the slowdown that the cost calls for */
	u8 idle_run; /* samples in a row that found the CPU idle */
	bool opening_window; /* the next interrupt is not a sample */
	struct tp_ring ring;
	u32 copy_end; /* the ring's head after the last stack copy */
	struct tp_space space;
};

struct tp_session {
	/* Fixed once created. */
	struct tickprof_config config;
	u32 max_sample_bytes; /* without a stack copy */
	u32 window_ns;
	u32 budget_ns; /* of each period */
	u8 max_slowdown;
	u8 idle_slowdown;
	bool low_res;
	struct pid *followed; /* NULL: everything */
	struct tp_events *events; /* the creator's; may be NULL */
	struct tp_walker *walker;
	struct tp_files *files;
	struct tp_maps *maps;
	struct tp_layouts *layouts;
	struct tp_cpu __percpu *cpus;
	struct workqueue_struct *workers;

	bool reader_waiting; /* set by poll(), cleared by the first to wake it */
	wait_queue_head_t wait;
	struct work_struct wake_work;
	struct tp_notes notes;
	atomic_t last_image;

	struct mutex run_lock; /* for the three flags */
	bool started;
	bool suspended;
	bool timers_on;
	struct hlist_node hotplug;
	struct notifier_block power;
};

/*
 * Settles `config`, and takes `events` on loan. Returns an ERR_PTR on failure:
 * -EBUSY if there is a session already.
 */
struct tp_session *tp_session_create(struct tickprof_config *config,
				     struct tp_events *events);
void tp_session_destroy(struct tp_session *session);
int tp_session_run(struct tp_session *session, bool on);
/* Returns once the notes for all samples so far are queued. */
int tp_session_sync(struct tp_session *session);

/* The images that every session has. */
enum {
	TP_IMAGE_KERNEL = 1,
	TP_IMAGE_GENERATED,
	TP_IMAGE_VDSO,
	TP_IMAGE_COMPAT_VDSO,
	TP_IMAGE_SIGPAGE,
	TP_IMAGE_LAST_FIXED = TP_IMAGE_SIGPAGE
};

/* From any context. Returns TICKPROF_IMAGE_UNKNOWN once ids have run out. */
u32 tp_session_new_image(struct tp_session *session);

/* settings.c */
int tp_settings_apply(struct tp_session *session,
		      const struct tickprof_config *asked);

/* timer.c */
int tp_timers_init(void);
void tp_timers_exit(void);
bool tp_timers_are_low_res(void);
int tp_timers_start(struct tp_session *session);
void tp_timers_stop(struct tp_session *session);

/* sample.c: the caller has latched the events. `regs` may be NULL. */
void tp_sample_take(struct tp_cpu *cpu, struct pt_regs *regs, u64 now,
		    u64 periods, enum tickprof_context context);

/* buffer.c */
int tp_buffers_create(struct tp_session *session);
void tp_buffers_destroy(struct tp_session *session);
int tp_buffers_map(struct tp_session *session, struct vm_area_struct *vma);
bool tp_buffers_are_filling(struct tp_session *session);
bool tp_buffers_hold_copy(struct tp_session *session);
/* From the timer interrupt. */
void tp_buffers_wake_reader(struct tp_session *session);

static inline bool tp_buffer_is_filling(const struct tp_ring *ring, u32 used)
{
	return used >= ring->size / 4;
}

/* device.c */
int tp_device_init(void);
void tp_device_exit(void);

#endif
