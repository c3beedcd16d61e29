// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/audit/census.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#include "lib/base/io.h"
#include "lib/base/macros.h"

#define MAX_PASSES 4
/* Each thread costs a file in /proc. A process with more is counted as a whole. */
#define MAX_THREADS 32

/* What has happened to the followed processes since the last census. */
struct changes {
	bool unsettled; /* in this pass, a process exited or was waited for */
	int64_t exited_ns; /* the time of exited processes that no balance has */
	uint32_t nr_pids_used; /* by new processes and threads, anywhere */
	uint32_t nr_born; /* of all processes, followed or not */
	uint32_t nr_exited;
	uint32_t last_exited;
};

bool census_is_possible(void)
{
	uint64_t before_ns = tp_clock_ns(CLOCK_THREAD_CPUTIME_ID);

	if (!tp_proc_is_ours())
		return false;
	/* A coarse clock may step once meanwhile, but not twice. */
	for (int step = 0; step < 2; step++) {
		uint64_t now_ns = before_ns;

		for (int tries = 0; now_ns == before_ns && tries < 64; tries++)
			now_ns = tp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
		if (now_ns == before_ns)
			return false;
		before_ns = now_ns;
	}
	return true;
}

static uint32_t read_last_pid(void)
{
	const char *last_field;
	char line[128];

	if (tp_read_line("/proc/loadavg", line, sizeof(line)))
		return 0;
	last_field = strrchr(line, ' ');
	return last_field ? (uint32_t)strtoul(last_field, NULL, 10) : 0;
}

static struct census_process *find_process(const struct census *census,
					   uint32_t pid)
{
	uint32_t index = tp_keys_find(&census->pids, pid);

	return index < census->processes.count ?
		       &census->processes.items[index] :
		       NULL;
}

static struct census_thread *find_thread(const struct census_process *process,
					 uint32_t tid)
{
	tp_vec_for_each(thread, &process->threads)
		if (thread->tid == tid)
			return thread;
	return NULL;
}

struct balance *census_balance(struct census *census, uint32_t pid,
			       uint32_t tid)
{
	struct census_process *process = find_process(census, pid);
	struct census_thread *thread;

	if (!process)
		return &census->exited;
	if (!process->followed)
		return NULL;
	thread = find_thread(process, tid);
	return thread && thread->counted ? &thread->balance : &process->balance;
}

/* What is still open of `part` is settled with `whole` from now on. */
static void merge_balance(struct balance *whole, const struct balance *part)
{
	whole->ran_ns += part->ran_ns;
	whole->sampled_ns += part->sampled_ns;
}

static void forget_exited_threads(struct census_process *process)
{
	size_t kept = 0;

	tp_vec_for_each(thread, &process->threads) {
		if (thread->alive)
			process->threads.items[kept++] = *thread;
		else
			merge_balance(&process->balance, &thread->balance);
	}
	process->threads.count = kept;
}

/* Moves a thread's share of `process_ran_ns` out of the process's balance. */
static int count_thread(struct census_process *process, uint32_t tid,
			int64_t process_ran_ns)
{
	struct census_thread *thread = find_thread(process, tid);
	/* Until now, the first thread's time has gone to the process. */
	bool has_past = !thread && tid == process->pid && process->cpu_ns;
	struct tp_task_stat stat;
	int64_t ran_ns;

	if (tp_task_stat(process->pid, tid, &stat))
		return 0;
	if (!thread && !tp_vec_push(&process->threads,
				    (struct census_thread){ .tid = tid }))
		return -ENOMEM;
	thread = find_thread(process, tid);
	ran_ns = (int64_t)(stat.cpu_ns - thread->stat.cpu_ns);
	/* An exec in another thread gives that thread the first one's id. */
	thread->counted = !has_past && ran_ns >= 0 &&
			  ran_ns <= process_ran_ns + CENSUS_ROUNDING_NS;
	if (thread->counted) {
		thread->balance.ran_ns += ran_ns;
		process->balance.ran_ns -= ran_ns;
	}
	thread->stat = stat;
	thread->alive = true;
	return 0;
}

/*
 * If one thread has exited, and no task has been started, then the time that the
 * living threads do not explain is known to be that one's.
 */
static bool credit_exited_thread(struct census_process *process,
				 int64_t unexplained_ns)
{
	struct census_thread *exited = NULL;

	tp_vec_for_each(thread, &process->threads) {
		if (thread->alive ? !thread->counted : !!exited)
			return false;
		if (!thread->alive)
			exited = thread;
	}
	if (!exited)
		return false;
	exited->counted = true;
	exited->balance.ran_ns += unexplained_ns;
	process->balance.ran_ns -= unexplained_ns;
	return true;
}

/* `ran_ns` is the process's latest time, which its own balance has got. */
static int count_threads(struct census_process *process, int64_t ran_ns,
			 const struct changes *changes)
{
	struct tp_task_ids tids = { 0 };
	int err = tp_list_tasks(process->pid, &tids) == -ENOMEM ? -ENOMEM : 0;
	int64_t before_ns;

	forget_exited_threads(process);
	before_ns = process->balance.ran_ns - ran_ns;
	tp_vec_for_each(thread, &process->threads)
		thread->alive = false;
	tp_vec_for_each(tid, &tids.list)
		if (!err)
			err = count_thread(process, *tid, ran_ns);
	tp_vec_free(&tids.list);
	if (changes->nr_pids_used != changes->nr_born ||
	    !credit_exited_thread(process, process->balance.ran_ns - before_ns))
		forget_exited_threads(process);
	return err;
}

static void forget_threads(struct census_process *process)
{
	tp_vec_for_each(thread, &process->threads)
		thread->alive = false;
	forget_exited_threads(process);
}

/* Its parent's count now has all of its time, also what we have counted. */
static void note_exit(struct census_process *process, struct changes *changes)
{
	process->alive = false;
	forget_threads(process);
	if (!process->followed)
		return;
	changes->exited_ns -=
		(int64_t)(process->cpu_ns + process->stat.children_cpu_ns);
	changes->last_exited = process->pid;
	changes->nr_exited++;
	changes->unsettled = true;
}

static int count_process(const struct census *census,
			 struct census_process *process,
			 struct changes *changes)
{
	struct tp_task_stat stat;
	uint64_t cpu_ns;
	int64_t ran_ns;
	int err = 0;

	if (tp_read_clock(process->clock, &cpu_ns)) {
		note_exit(process, changes);
		return 0;
	}
	/* This spares most processes the far dearer reading of their stat. */
	if (!process->followed || cpu_ns == process->cpu_ns)
		return 0;
	if (tp_task_stat(process->pid, 0, &stat) ||
	    stat.start_ns != process->stat.start_ns) {
		note_exit(process, changes);
		return 0;
	}
	ran_ns = (int64_t)(cpu_ns - process->cpu_ns);
	process->threaded |= stat.nr_threads > 1;
	if (!census->without_root || process->pid != census->roots.items[0]) {
		process->balance.ran_ns += ran_ns;
		if (stat.nr_threads > MAX_THREADS)
			forget_threads(process);
		else if (process->threaded)
			err = count_threads(process, ran_ns, changes);
	}
	if (stat.children_cpu_ns != process->stat.children_cpu_ns) {
		changes->exited_ns += (int64_t)(stat.children_cpu_ns -
						process->stat.children_cpu_ns);
		changes->unsettled = true;
	}
	process->cpu_ns = cpu_ns;
	process->stat = stat;
	return err;
}

/* An orphan stays followed, and so do its children. */
static bool is_followed(const struct census *census, uint32_t pid,
			uint32_t parent_pid)
{
	const struct census_process *parent = find_process(census, parent_pid);

	if (!census->roots.count || tp_pids_have(&census->roots, pid))
		return true;
	return parent ? parent->followed :
			tp_descends_from(parent_pid, &census->roots);
}

static int add_process(struct census *census, uint32_t pid,
		       struct changes *changes)
{
	struct census_process process = { .pid = pid, .alive = true };
	uint32_t index;

	if (find_process(census, pid) || tp_task_stat(pid, 0, &process.stat) ||
	    clock_getcpuclockid((pid_t)pid, &process.clock))
		return 0;
	process.stat.children_cpu_ns = 0;
	process.followed = is_followed(census, pid, process.stat.parent);
	if (!tp_vec_reserve(&census->processes, census->processes.count + 1) ||
	    tp_keys_add(&census->pids, pid, &index) < 0)
		return -ENOMEM;
	census->processes.items[census->processes.count++] = process;
	changes->nr_born++;
	return 0;
}

static int add_new_processes(struct census *census, struct changes *changes)
{
	struct tp_task_ids pids = { 0 };
	int err = tp_list_tasks(0, &pids);

	tp_vec_for_each(pid, &pids.list)
		if (!err)
			err = add_process(census, *pid, changes);
	tp_vec_free(&pids.list);
	return err;
}

/* Keeps the living, and the process `spared` too. */
static void forget_exited(struct census *census, uint32_t spared)
{
	size_t kept = 0;
	uint32_t index;

	tp_keys_clear(&census->pids);
	tp_vec_for_each(process, &census->processes) {
		if ((process->alive || process->pid == spared) &&
		    tp_keys_add(&census->pids, process->pid, &index) > 0) {
			census->processes.items[kept++] = *process;
			continue;
		}
		merge_balance(&census->exited, &process->balance);
		tp_vec_free(&process->threads);
	}
	census->processes.count = kept;
}

/*
 * If one process has exited, and no other can have come and gone unnoticed,
 * then the time that parents have gained is known to be that one's.
 */
static void credit_exited(struct census *census, const struct changes *changes)
{
	bool known = changes->nr_exited == 1 &&
		     changes->nr_pids_used == changes->nr_born;
	uint32_t owner = known ? changes->last_exited : 0;

	forget_exited(census, owner);
	/* A loss means that a parent did not wait, or is not followed. */
	if (changes->exited_ns >= -CENSUS_ROUNDING_NS)
		census_balance(census, owner, 0)->ran_ns += changes->exited_ns;
}

int census_take(struct census *census)
{
	uint32_t last_pid = read_last_pid();
	struct changes changes = {
		.unsettled = true,
		.nr_pids_used = last_pid - census->last_pid,
	};
	int err = 0;

	forget_exited(census, 0);
	if (!last_pid || changes.nr_pids_used)
		err = add_new_processes(census, &changes);
	/* A child must be counted either as alive or in its parent, not twice. */
	for (int pass = 0; pass < MAX_PASSES && changes.unsettled; pass++) {
		changes.unsettled = false;
		tp_vec_for_each(process, &census->processes)
			if (!err && process->alive)
				err = count_process(census, process, &changes);
	}
	credit_exited(census, &changes);
	census->last_pid = last_pid;
	return err;
}

void census_free(struct census *census)
{
	tp_vec_for_each(process, &census->processes)
		tp_vec_free(&process->threads);
	tp_vec_free(&census->processes);
	tp_keys_free(&census->pids);
}
