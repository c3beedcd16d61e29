// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/store/scribe.h"

#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/store/private.h"
#include "lib/base/io.h"

/* How long a write may take and still give its own result. */
#define PATIENCE_NS (50 * TP_NS_PER_MS)
/* Minutes of samples, at the default rate. */
#define MAX_UNWRITTEN (512U << 10)
#define MAX_JOBS 4096
#define STACK_BYTES (32U << 10)

enum job_kind {
	JOB_APPEND,
	JOB_SYNC,
	JOB_CLOSE
};

struct scribe_job {
	struct scribe_job *next;
	enum job_kind kind;
	int fd;
	int *result; /* NULL: a failure goes to the scribe's `error` */
	const void *bytes;
	size_t size;
};

static int carry_out(const struct scribe_job *job)
{
	if (job->kind == JOB_APPEND)
		return disk_append(job->fd, job->bytes, job->size);
	if (job->kind == JOB_SYNC)
		return disk_sync(job->fd);
	close(job->fd);
	return 0;
}

static void note_outcome(struct scribe *scribe, const struct scribe_job *job,
			 int err)
{
	if (job->result)
		*job->result = err;
	else if (!scribe->error)
		scribe->error = err;
}

static bool is_needless(const struct scribe *scribe,
			const struct scribe_job *job)
{
	if (job->kind == JOB_APPEND)
		return scribe->error;
	if (job->kind != JOB_SYNC || job->result)
		return false;
	/* One sync serves for all the flushes that piled up behind a slow one. */
	for (struct scribe_job *later = job->next; later; later = later->next)
		if (later->kind == JOB_SYNC && later->fd == job->fd &&
		    !later->result)
			return true;
	return false;
}

static void do_first_job(struct scribe *scribe)
{
	struct scribe_job *job = scribe->first;

	if (!is_needless(scribe, job)) {
		int err;

		pthread_mutex_unlock(&scribe->lock);
		err = carry_out(job);
		pthread_mutex_lock(&scribe->lock);
		note_outcome(scribe, job, err);
	}
	scribe->first = job->next;
	scribe->nr_jobs--;
	scribe->unwritten -= job->size;
	job->next = scribe->done;
	scribe->done = job;
	pthread_cond_broadcast(&scribe->changed);
}

static void *serve(void *data)
{
	struct scribe *scribe = data;

	pthread_mutex_lock(&scribe->lock);
	while (!scribe->ending) {
		if (scribe->first)
			do_first_job(scribe);
		else
			pthread_cond_wait(&scribe->changed, &scribe->lock);
	}
	pthread_mutex_unlock(&scribe->lock);
	return NULL;
}

/* On a kernel without CONFIG_FUTEX, libc aborts when a thread has to wait. */
static bool threads_can_wait(void)
{
#ifdef SYS_futex
	uint32_t word = 0;

	return syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1) >= 0;
#else
	return true;
#endif
}

static void start(struct scribe *scribe)
{
	pthread_condattr_t monotonic;
	pthread_attr_t small_stack;

	pthread_mutex_init(&scribe->lock, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&scribe->changed, &monotonic);
	pthread_attr_init(&small_stack);
	pthread_attr_setstacksize(&small_stack,
				  (size_t)PTHREAD_STACK_MIN + STACK_BYTES);
	scribe->running =
		!pthread_create(&scribe->thread, &small_stack, serve, scribe);
	pthread_attr_destroy(&small_stack);
}

static void lock(struct scribe *scribe)
{
	if (scribe->running)
		pthread_mutex_lock(&scribe->lock);
}

/* A free() in the thread would have libc reserve a second heap for it. */
static void unlock(struct scribe *scribe)
{
	while (scribe->done) {
		struct scribe_job *job = scribe->done;

		scribe->done = job->next;
		free(job);
	}
	if (scribe->running)
		pthread_mutex_unlock(&scribe->lock);
}

static void await_idle(struct scribe *scribe)
{
	while (scribe->first)
		pthread_cond_wait(&scribe->changed, &scribe->lock);
}

static void await_idle_briefly(struct scribe *scribe)
{
	uint64_t end_ns = tp_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
	const struct timespec end = {
		.tv_sec = (time_t)(end_ns / TP_NS_PER_S),
		.tv_nsec = (long)(end_ns % TP_NS_PER_S),
	};

	while (scribe->first &&
	       !pthread_cond_timedwait(&scribe->changed, &scribe->lock, &end))
		continue;
}

/* Takes the lock. With no thread or no memory, the job is done here and now. */
static void submit(struct scribe *scribe, const struct scribe_job *wanted)
{
	struct scribe_job *job = NULL;

	if (!scribe->running && threads_can_wait())
		start(scribe);
	if (scribe->running)
		job = malloc(sizeof(*job) + wanted->size);
	lock(scribe);
	if (!job) {
		await_idle(scribe);
		if (!is_needless(scribe, wanted))
			note_outcome(scribe, wanted, carry_out(wanted));
		return;
	}
	*job = *wanted;
	if (wanted->size)
		job->bytes = memcpy(job + 1, wanted->bytes, wanted->size);
	while (scribe->unwritten > MAX_UNWRITTEN || scribe->nr_jobs > MAX_JOBS)
		pthread_cond_wait(&scribe->changed, &scribe->lock);
	*(scribe->first ? &scribe->last->next : &scribe->first) = job;
	scribe->last = job;
	scribe->nr_jobs++;
	scribe->unwritten += job->size;
	pthread_cond_broadcast(&scribe->changed);
}

/* Drops the lock. A failure is reported once, after all that it made needless. */
static int take_error(struct scribe *scribe)
{
	int err = scribe->error;

	if (err)
		await_idle(scribe);
	scribe->error = 0;
	unlock(scribe);
	return err;
}

int scribe_append(struct scribe *scribe, int fd, const void *bytes, size_t size)
{
	submit(scribe, &(struct scribe_job){ .kind = JOB_APPEND,
					     .fd = fd,
					     .bytes = bytes,
					     .size = size });
	if (scribe->nr_jobs == 1)
		await_idle_briefly(scribe);
	return take_error(scribe);
}

int scribe_sync(struct scribe *scribe, int fd, bool wait)
{
	submit(scribe, &(struct scribe_job){ .kind = JOB_SYNC, .fd = fd });
	if (wait)
		await_idle(scribe);
	return take_error(scribe);
}

void scribe_sync_apart(struct scribe *scribe, int fd, int *result)
{
	struct scribe_job job = { .kind = JOB_SYNC, .fd = fd };

	job.result = result;
	submit(scribe, &job);
	unlock(scribe);
}

void scribe_close(struct scribe *scribe, int fd)
{
	submit(scribe, &(struct scribe_job){ .kind = JOB_CLOSE, .fd = fd });
	unlock(scribe);
}

bool scribe_is_idle(struct scribe *scribe)
{
	bool idle;

	lock(scribe);
	idle = !scribe->first;
	unlock(scribe);
	return idle;
}

size_t scribe_unwritten(struct scribe *scribe)
{
	size_t bytes;

	lock(scribe);
	bytes = scribe->unwritten;
	unlock(scribe);
	return bytes;
}

void scribe_wait(struct scribe *scribe)
{
	lock(scribe);
	await_idle(scribe);
	unlock(scribe);
}

void scribe_free(struct scribe *scribe)
{
	if (!scribe->running)
		return;
	lock(scribe);
	await_idle(scribe);
	scribe->ending = true;
	pthread_cond_broadcast(&scribe->changed);
	unlock(scribe);
	pthread_join(scribe->thread, NULL);
	pthread_cond_destroy(&scribe->changed);
	pthread_mutex_destroy(&scribe->lock);
	scribe->running = false;
}
