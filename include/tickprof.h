/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Names regions of your own program for a recording, and counts events over a
 * part of it; see libtickprof(3).
 */
#ifndef TICKPROF_H
#define TICKPROF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A region is a named stretch of one thread, such as a frame. Regions nest, and an
 * end closes the thread's latest open region of that name. A name's first 39
 * bytes are kept. With no recording, both do nothing. Not for signal handlers.
 */
void tickprof_region_begin(const char *name);
void tickprof_region_end(const char *name);

/*
 * Root first has to allow counting, with `tickctl counters on`.
 *
 * A counter belongs to a CPU, not to a thread: it also counts the interrupts
 * and the other threads that ran there. Give each thread a handle of its own.
 */
struct tickprof_handle;

enum tickprof_result {
	TICKPROF_ERROR = -1, /* errno says what */
	TICKPROF_OK = 0,
	/* No driver, no such event, or root has not allowed it. */
	TICKPROF_NO_COUNTER = 1,
	/* The thread is on another CPU than at its last call. */
	TICKPROF_CPU_CHANGED = 2
};

/*
 * `event` is "cycles", "instructions" or a name from `tickctl events`, in any
 * letter case. Unless the result is TICKPROF_OK, `*handle` is NULL.
 */
enum tickprof_result tickprof_open(struct tickprof_handle **handle,
				   const char *event);

/*
 * Sets `*count` to the events since tickprof_open(). After a change of CPU, the
 * events since the last call are unknown and are left out. A NULL handle gives
 * 0 and TICKPROF_NO_COUNTER, so code need not test for one.
 *
 * Many counters have 32 bits: read at least once in 2^32 events.
 */
enum tickprof_result tickprof_read(struct tickprof_handle *handle,
				   uint64_t *count);

/* NULL is harmless. */
void tickprof_close(struct tickprof_handle *handle);

#ifdef __cplusplus
}
#endif

#endif
