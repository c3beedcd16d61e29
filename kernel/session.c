// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/pid.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "kernel/compat/compat.h"
#include "kernel/file.h"
#include "kernel/layout.h"
#include "kernel/maps.h"
#include "kernel/session.h"
#include "kernel/text.h"

static atomic_t session_exists;

u32 tp_session_new_image(struct tp_session *session)
{
	int last = atomic_read(&session->last_image);

	do {
		if (last == TICKPROF_IMAGE_FIRST_PRIVATE - 1)
			return TICKPROF_IMAGE_UNKNOWN;
	} while (!atomic_try_cmpxchg(&session->last_image, &last, last + 1));
	return last + 1;
}

/* Sets one of the flags that decide whether the timers run. */
static int set_run_flag(struct tp_session *session, bool *flag, bool value)
{
	int error = 0;
	bool wanted;

	mutex_lock(&session->run_lock);
	*flag = value;
	wanted = session->started && !session->suspended;
	if (wanted && !session->timers_on)
		error = tp_timers_start(session);
	else if (!wanted && session->timers_on)
		tp_timers_stop(session);
	session->timers_on = wanted && !error;
	mutex_unlock(&session->run_lock);
	return error;
}

int tp_session_run(struct tp_session *session, bool on)
{
	return set_run_flag(session, &session->started, on);
}

/* Reading a counter whose device has been suspended could hang the bus. */
static int power_changed(struct notifier_block *block, unsigned long event,
			 void *unused)
{
	struct tp_session *session =
		container_of(block, struct tp_session, power);

	switch (event) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		set_run_flag(session, &session->suspended, true);
		break;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		set_run_flag(session, &session->suspended, false);
		break;
	}
	return NOTIFY_DONE;
}

int tp_session_sync(struct tp_session *session)
{
	/* Mappings first: they can bring new files to light. */
	int error = tp_maps_sync(session->maps);

	if (error)
		return error;
	tp_files_sync(session->files);
	tp_modules_sync();
	tp_flush_aliased_caches();
	return 0;
}

static int find_followed(struct tp_session *session)
{
	struct task_struct *task;

	if (!session->config.follow_pid)
		return 0;
	if (session->config.follow_pid > INT_MAX)
		return -ESRCH;
	rcu_read_lock();
	task = pid_task(find_vpid(session->config.follow_pid), PIDTYPE_PID);
	if (task)
		session->followed = get_pid(task_tgid(task));
	rcu_read_unlock();
	return session->followed ? 0 : -ESRCH;
}

static int create_parts(struct tp_session *session)
{
	struct tp_walker *walker;
	int error = find_followed(session);

	if (error)
		return error;
	walker = tp_walker_create(&session->config);
	if (IS_ERR(walker))
		return PTR_ERR(walker);
	session->walker = walker;

	/* Workers hold files and address spaces, so they should not wait. */
	session->workers =
		alloc_workqueue("tickprof", WQ_UNBOUND | WQ_HIGHPRI, 0);
	session->files = tp_files_create(session);
	session->maps = tp_maps_create(session);
	session->layouts = tp_layouts_create();
	session->cpus = alloc_percpu(struct tp_cpu);
	if (!session->workers || !session->files || !session->maps ||
	    !session->layouts || !session->cpus)
		return -ENOMEM;
	return tp_buffers_create(session);
}

/* Each part may queue work for those that follow it. */
static void free_session(struct tp_session *session)
{
	tp_maps_destroy(session->maps);
	tp_files_destroy(session->files);
	if (session->workers)
		destroy_workqueue(session->workers);
	tp_layouts_destroy(session->layouts);
	if (session->cpus)
		tp_buffers_destroy(session);
	free_percpu(session->cpus);
	tp_walker_destroy(session->walker);
	tp_notes_destroy(&session->notes);
	put_pid(session->followed);
	kfree(session);
}

static struct tp_session *new_session(struct tickprof_config *config,
				      struct tp_events *events)
{
	struct tp_session *session = kzalloc(sizeof(*session), GFP_KERNEL);
	int error;

	if (!session)
		return ERR_PTR(-ENOMEM);
	session->events = events;
	session->power.notifier_call = power_changed;
	atomic_set(&session->last_image, TP_IMAGE_LAST_FIXED);
	mutex_init(&session->run_lock);
	init_waitqueue_head(&session->wait);
	tp_notes_init(&session->notes, &session->wait);

	error = tp_settings_apply(session, config);
	if (!error)
		error = create_parts(session);
	if (!error)
		error = tp_text_watch(session);
	if (error) {
		free_session(session);
		return ERR_PTR(error);
	}
	register_pm_notifier(&session->power);
	*config = session->config;
	return session;
}

struct tp_session *tp_session_create(struct tickprof_config *config,
				     struct tp_events *events)
{
	struct tp_session *session;

	if (atomic_xchg(&session_exists, 1))
		return ERR_PTR(-EBUSY);
	session = new_session(config, events);
	if (IS_ERR(session))
		atomic_set_release(&session_exists, 0);
	return session;
}

void tp_session_destroy(struct tp_session *session)
{
	unregister_pm_notifier(&session->power);
	tp_session_run(session, false);
	tp_modules_unwatch();
	free_session(session);
	atomic_set_release(&session_exists, 0);
}
