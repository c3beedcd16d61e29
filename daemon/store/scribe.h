/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes and syncs in a thread of its own, in order, so that a slow disk or pipe
 * does not keep the daemon from its rings.
 *
 * A write that finishes promptly gives its own result. Otherwise its failure
 * comes from a later call, and the writes queued behind it are dropped, so that
 * a file never has a hole. Calls return 0 or a negative errno.
 */
#ifndef TICKPROFD_SCRIBE_H
#define TICKPROFD_SCRIBE_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct scribe_job;

/* All zeroes is ready for use. Only one thread may call it. */
struct scribe {
	bool running; /* the thread, the lock and the condition exist */
	pthread_t thread;
	pthread_mutex_t lock; /* for all below */
	pthread_cond_t changed;
	struct scribe_job *first; /* stays queued until it is done */
	struct scribe_job *last;
	struct scribe_job *done; /* for the caller to free */
	size_t nr_jobs;
	size_t unwritten; /* bytes */
	int error; /* not yet reported */
	bool ending;
};

/* As disk_append(). It blocks only if much is waiting already. */
int scribe_append(struct scribe *scribe, int fd, const void *bytes,
		  size_t size);
/* As disk_sync(). With `wait`, all that was asked so far is done on return. */
int scribe_sync(struct scribe *scribe, int fd, bool wait);
/* A sync whose outcome goes only to `result`. Read that once it is idle. */
void scribe_sync_apart(struct scribe *scribe, int fd, int *result);
void scribe_close(struct scribe *scribe, int fd);

bool scribe_is_idle(struct scribe *scribe);
size_t scribe_unwritten(struct scribe *scribe);
void scribe_wait(struct scribe *scribe);
/* Waits, and ends the thread. */
void scribe_free(struct scribe *scribe);

#endif
