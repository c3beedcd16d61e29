/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A sampler, with one set of settings. A few may run at once. It knows nothing
 * of the device and needs no reader: whoever creates it can start it, and
 * samples and notes wait until someone collects them.
 *
 * It only owns its parts and connects them. None of them points back at it:
 *
 *   timer.h      decides when each CPU takes a sample, and with what weight
 *   wall.h       does the same for the threads that are off the CPU
 *   sample.h     builds the sample, with stack/, images/ and counter/
 *   buffer.h     holds it for the reader
 *   settings.h   is what the reader asked for, and all that follows from that
 */
#ifndef TP_SAMPLER_SAMPLER_H
#define TP_SAMPLER_SAMPLER_H

#include <linux/mutex.h>
#include <linux/notifier.h>

#include "kernel/images/images.h"
#include "kernel/sampler/wall.h"

struct tp_sampler {
	struct tp_sampler_settings settings;
	int permille; /* of a CPU, that it has claimed; 0 before that */
	struct tp_family followed; /* with no ancestor: every task */
	struct workqueue_struct *workers;
	struct tp_walker *walker;
	struct tp_images images;
	struct tp_buffers buffers;
	struct tp_timers timers;
	struct tp_wall *wall; /* while the timers run, if it is asked for */

	struct mutex run_lock; /* for the three flags, and calls on `timers` */
	bool started;
	bool suspended;
	bool timers_on;
	struct notifier_block power;
};

/*
 * Borrows `events`, which may be NULL. Returns an ERR_PTR on failure, as for
 * TICKPROF_IOC_CONFIGURE.
 */
struct tp_sampler *tp_sampler_create(const struct tickprof_config *asked,
				     struct tp_events *events);
void tp_sampler_destroy(struct tp_sampler *sampler);
int tp_sampler_run(struct tp_sampler *sampler, bool on);
/* TICKPROF_IOC_PACE. */
int tp_sampler_pace(struct tp_sampler *sampler, void __user *argument);
/* TICKPROF_IOC_SYNC. */
int tp_sampler_sync(struct tp_sampler *sampler);
/* TICKPROF_IOC_SETTLE. */
void tp_sampler_settle(struct tp_sampler *sampler);
/* TICKPROF_IOC_RELEASE_FILES. */
void tp_sampler_end_round(struct tp_sampler *sampler);

#endif
