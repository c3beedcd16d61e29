// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorts the tasks that a loader adds into processes. */
#include <errno.h>

#include "host/profile/private.h"

static uint32_t intern_process(struct tp_profile *profile,
			       const struct tp_profile_process *process)
{
	const uint64_t key[] = {
		(uintptr_t)process->name,
		tp_key_pair(process->pid, process->application),
	};

	return tp_intern_push(&profile->priv->process_ids, key, sizeof(key),
			      &profile->processes, *process);
}

static bool may_run(const struct tp_profile_process *process,
		    uint32_t application)
{
	return process->application == application ||
	       process->application == TP_NONE || application == TP_NONE;
}

/*
 * Several processes may have had one pid. Returns the one that a task belongs
 * to, or TP_NONE if an exec began a new one. Tasks arrive in no strict order,
 * so the owner need not be the latest.
 */
static uint32_t find_owner(const struct tp_profile *profile, uint32_t latest,
			   bool leads, const struct tp_profile_process *wanted)
{
	for (uint32_t at = latest; at != TP_NONE;) {
		const struct tp_profile_process *process =
			&profile->processes.items[at];
		bool same_program = wanted->application != TP_NONE &&
				    process->application == wanted->application;

		if (may_run(process, wanted->application) &&
		    (!leads || process->name == wanted->name ||
		     ((at == latest || same_program) && !process->has_leader)))
			return at;
		at = process->earlier;
	}
	return TP_NONE;
}

/*
 * A process is named after its first thread, or until that one is sampled,
 * after any other. Idle tasks all have pid 0, so they are told apart by name.
 */
static uint32_t find_process(struct tp_profile *profile, uint32_t tid,
			     struct tp_profile_process wanted)
{
	/* [unseen] time has tid 0 and the process's name, like a leader. */
	bool leads = tid == wanted.pid || !tid;
	struct tp_profile_process *process;
	uint32_t *latest, owner;

	if (!wanted.pid)
		return intern_process(profile, &wanted);
	latest = tp_map_at(&profile->priv->process_of_pid, wanted.pid);
	if (!latest)
		return TP_NONE;
	owner = find_owner(profile, *latest, leads, &wanted);
	if (owner == TP_NONE) {
		wanted.earlier = *latest;
		owner = *latest = intern_process(profile, &wanted);
	}
	if (owner == TP_NONE)
		return TP_NONE;
	process = &profile->processes.items[owner];
	if (leads)
		process->name = wanted.name;
	process->has_leader |= leads;
	if (process->application == TP_NONE)
		process->application = wanted.application;
	/* If the program is unknown, later threads join this leader. */
	if (tid == wanted.pid && process->application == TP_NONE)
		*latest = owner;
	return owner;
}

uint32_t tp_profile_add_task(struct tp_profile *profile,
			     const struct tp_task *task, uint32_t application)
{
	const struct tp_profile_process process = {
		.name = tp_profile_string(profile, task->comm),
		.pid = task->pid,
		.earlier = TP_NONE,
		.application = application == TP_NONE ?
				       TP_NONE :
				       profile->images.items[application].build,
	};
	struct tp_profile_task new = { .comm = process.name, .tid = task->tid };
	uint64_t key[2];

	if (!new.comm)
		return TP_NONE;
	new.process = find_process(profile, task->tid, process);
	if (new.process == TP_NONE)
		return TP_NONE;
	key[0] = (uintptr_t) new.comm;
	key[1] = tp_key_pair(new.tid, new.process);
	return tp_intern_push(&profile->priv->task_ids, key, sizeof(key),
			      &profile->tasks, new);
}

int tp_profile_add_lineage(struct tp_profile *profile,
			   const struct tp_process *process)
{
	struct tp_lineage new = { *process, profile->priv->run };
	struct tp_process *copy = &new.recorded;

	copy->script = tp_profile_string(profile, process->script);
	copy->interpreter = tp_profile_string(profile, process->interpreter);
	copy->arguments = tp_profile_string(profile, process->arguments);
	return copy->script && copy->interpreter && copy->arguments &&
			       tp_vec_push(&profile->lineages, new) ?
		       0 :
		       -ENOMEM;
}

int tp_profile_find_interpreters(struct tp_profile *profile)
{
	TP_VEC(const char *) interpreters = { 0 };
	struct tp_intern ids = { 0 };
	int err = 0;

	tp_vec_for_each(lineage, &profile->lineages) {
		const struct tp_process *told = &lineage->recorded;
		const uint64_t key[] = { (uintptr_t)told->script, told->pid };

		if (*told->script &&
		    tp_intern_push(&ids, key, sizeof(key), &interpreters,
				   told->interpreter) == TP_NONE)
			err = -ENOMEM;
	}
	tp_vec_for_each(process, &profile->processes) {
		const uint64_t key[] = { (uintptr_t)process->name,
					 process->pid };
		uint32_t id = tp_intern_find(&ids, key, sizeof(key));

		if (id < interpreters.count)
			process->interpreter = interpreters.items[id];
	}
	tp_intern_free(&ids);
	tp_vec_free(&interpreters);
	return err;
}

static bool has_thread(const struct tp_keys *threads, uint32_t pid,
		       uint32_t tid)
{
	return tp_keys_find(threads, tp_key_pair(pid, tid)) != TP_NOT_FOUND;
}

int tp_profile_check_regions(struct tp_profile *profile)
{
	/* Each is there twice: under its pid, and under TP_NONE. */
	struct tp_keys threads = { 0 };
	uint32_t unused;
	int err = 0;

	if (!profile->regions.count)
		return 0;
	tp_vec_for_each(task, &profile->tasks) {
		uint32_t pid = profile->processes.items[task->process].pid;

		if (tp_keys_add(&threads, tp_key_pair(pid, task->tid),
				&unused) < 0 ||
		    tp_keys_add(&threads, tp_key_pair(TP_NONE, task->tid),
				&unused) < 0)
			err = -ENOMEM;
	}
	tp_vec_for_each(region, &profile->regions)
		if (has_thread(&threads, TP_NONE, region->tid) &&
		    !has_thread(&threads, region->pid, region->tid))
			region->tid = TP_NONE;
	tp_keys_free(&threads);
	return err;
}
