// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/perf_tasks.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/intern.h"
#include "lib/base/io.h"

/* Only exits that were lost can take the table this far. */
#define MAX_TASKS 65536
/* A task runs on in the kernel for a little after its exit is told. */
#define ROUNDS_AFTER_EXIT 4

struct perf_space {
	uint32_t users;
	bool known; /* since its exec, or from /proc */
	uint32_t nr_losses; /* at the time that it became known */
	struct mappings mappings;
};

void perf_tasks_init(struct perf_tasks *tasks, struct images *images)
{
	tasks->round = 1;
	perf_files_init(&tasks->files, images);
}

static void use_space(struct perf_task *task, struct perf_space *space)
{
	if (space)
		space->users++;
	if (task->space && !--task->space->users) {
		mappings_clear(&task->space->mappings);
		free(task->space);
	}
	task->space = space;
}

static void forget_all(struct perf_tasks *tasks)
{
	tp_vec_for_each(task, &tasks->by_tid)
		use_space(task, NULL);
	tp_vec_free(&tasks->by_tid);
}

void perf_tasks_free(struct perf_tasks *tasks)
{
	forget_all(tasks);
	perf_files_free(&tasks->files);
}

static size_t position_of(const struct perf_tasks *tasks, uint32_t tid)
{
	size_t low = 0, high = tasks->by_tid.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (tasks->by_tid.items[middle].tid < tid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct perf_task *find(const struct perf_tasks *tasks, uint32_t tid)
{
	size_t at = position_of(tasks, tid);

	if (at == tasks->by_tid.count || tasks->by_tid.items[at].tid != tid)
		return NULL;
	return &tasks->by_tid.items[at];
}

/* Replaces any earlier task of that id. With no `space`, it gets a new one. */
static struct perf_task *add(struct perf_tasks *tasks, uint32_t pid,
			     uint32_t tid, struct perf_space *space)
{
	struct perf_task *task = find(tasks, tid);

	if (!task) {
		size_t at = position_of(tasks, tid);

		if (!tp_vec_reserve(&tasks->by_tid, tasks->by_tid.count + 1))
			return NULL;
		task = &tasks->by_tid.items[at];
		memmove(task + 1, task,
			(tasks->by_tid.count++ - at) * sizeof(*task));
		*task = (struct perf_task){ .tid = tid };
	}
	task->pid = pid;
	task->exit_round = 0;
	use_space(task, space ? space : calloc(1, sizeof(*space)));
	return task;
}

static void set_name(struct perf_task *task, const char *comm)
{
	snprintf(task->comm, sizeof(task->comm), "%.15s", comm);
}

static struct perf_task *look_up(struct perf_tasks *tasks, uint32_t pid,
				 uint32_t tid, struct perf_space *space)
{
	struct perf_task *task = add(tasks, pid, tid, space);
	char path[PATH_MAX];

	if (task && (tp_format_path(path, "/proc/%u/task/%u/comm", pid, tid) ||
		     tp_read_line(path, task->comm, sizeof(task->comm))))
		set_name(task, tid ? "[unknown]" : "swapper");
	return task;
}

struct perf_task *perf_tasks_get(struct perf_tasks *tasks, uint32_t pid,
				 uint32_t tid)
{
	struct perf_task *task = find(tasks, tid), *leader;

	if (task && task->pid == pid)
		return task;
	leader = find(tasks, pid);
	if (!leader || leader->pid != pid)
		leader = look_up(tasks, pid, pid, NULL);
	if (!leader || pid == tid)
		return leader;
	return look_up(tasks, pid, tid, leader->space);
}

static void add_mapping(struct perf_tasks *tasks, struct perf_space *space,
			const struct perf_mapping *told)
{
	struct tickprof_mapping mapping = {
		.start = told->start,
		.end = told->end,
		.image = perf_files_image(&tasks->files, told),
		.offset = told->inode ? told->offset : 0,
	};

	mappings_insert(&space->mappings, &mapping);
}

/* "start-end r-xp offset major:minor inode   name" */
static bool parse_maps_line(char *line, struct perf_mapping *mapping)
{
	line[strcspn(line, "\n")] = '\0';
	mapping->start = strtoull(line, &line, 16);
	if (*line != '-')
		return false;
	mapping->end = strtoull(line + 1, &line, 16);
	if (strnlen(line, 6) < 6 || line[3] != 'x')
		return false;
	mapping->offset = strtoull(line + 6, &line, 16);
	mapping->major = (uint32_t)strtoul(line, &line, 16);
	if (*line != ':')
		return false;
	mapping->minor = (uint32_t)strtoul(line + 1, &line, 16);
	mapping->inode = strtoull(line, &line, 10);
	mapping->name = line + strspn(line, " ");
	return true;
}

static void read_maps(struct perf_tasks *tasks, struct perf_task *task)
{
	struct perf_mapping mapping = { .pid = task->pid };
	char line[PATH_MAX + 128];
	FILE *maps;

	task->space->known = true;
	task->space->nr_losses = tasks->nr_losses;
	snprintf(line, sizeof(line), "/proc/%u/task/%u/maps", task->pid,
		 task->tid);
	maps = fopen(line, "re");
	if (!maps)
		return;
	while (fgets(line, sizeof(line), maps))
		if (parse_maps_line(line, &mapping))
			add_mapping(tasks, task->space, &mapping);
	fclose(maps);
}

const struct mappings *perf_task_mappings(struct perf_tasks *tasks,
					  struct perf_task *task, uint64_t pc)
{
	struct perf_space *space = task ? task->space : NULL;

	if (!space)
		return NULL;
	if (!space->known || (pc && space->nr_losses != tasks->nr_losses &&
			      !mappings_find(&space->mappings, pc)))
		read_maps(tasks, task);
	return &space->mappings;
}

void perf_tasks_fork(struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
		     uint32_t parent_pid, uint32_t parent_tid)
{
	struct perf_task *task = perf_tasks_get(tasks, parent_pid, parent_tid);
	struct perf_task parent;

	if (!perf_task_mappings(tasks, task, 0) || tid == parent_tid)
		return;
	parent = *task;
	/* The task that we replace may be all that holds the parent's space. */
	parent.space->users++;
	task = add(tasks, pid, tid, pid == parent_pid ? parent.space : NULL);
	if (task)
		set_name(task, parent.comm);
	if (task && task->space && pid != parent_pid) {
		task->space->known = !mappings_copy(&task->space->mappings,
						    &parent.space->mappings);
		task->space->nr_losses = parent.space->nr_losses;
	}
	use_space(&parent, NULL);
}

void perf_tasks_rename(struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
		       const char *comm, bool exec)
{
	struct perf_task *task = exec ? add(tasks, pid, tid, NULL) :
					perf_tasks_get(tasks, pid, tid);

	if (!task)
		return;
	set_name(task, comm);
	if (exec && task->space) {
		task->space->known = true;
		task->space->nr_losses = tasks->nr_losses;
	}
}

void perf_tasks_map(struct perf_tasks *tasks, uint32_t tid,
		    const struct perf_mapping *mapping)
{
	struct perf_task *task = perf_tasks_get(tasks, mapping->pid, tid);

	if (perf_task_mappings(tasks, task, 0))
		add_mapping(tasks, task->space, mapping);
}

void perf_tasks_exit(struct perf_tasks *tasks, uint32_t tid)
{
	struct perf_task *task = find(tasks, tid);

	if (task)
		task->exit_round = tasks->round;
	tasks->have_exits = true;
}

void perf_tasks_doubt(struct perf_tasks *tasks)
{
	tasks->nr_losses++;
}

static void forget_exited(struct perf_tasks *tasks)
{
	size_t kept = 0;

	tasks->have_exits = false;
	tp_vec_for_each(task, &tasks->by_tid) {
		if (task->exit_round &&
		    tasks->round - task->exit_round >= ROUNDS_AFTER_EXIT) {
			use_space(task, NULL);
			continue;
		}
		tasks->have_exits |= task->exit_round != 0;
		tasks->by_tid.items[kept++] = *task;
	}
	tasks->by_tid.count = kept;
}

static void forget_unmapped_files(struct perf_tasks *tasks)
{
	struct tp_keys mapped = { 0 };
	bool failed = false;
	uint32_t unused;

	tp_vec_for_each(task, &tasks->by_tid) {
		if (!task->space)
			continue;
		tp_vec_for_each(mapping, &task->space->mappings)
			failed |= tp_keys_add(&mapped, mapping->image,
					      &unused) < 0;
	}
	if (!failed)
		perf_files_prune(&tasks->files, &mapped);
	tp_keys_free(&mapped);
}

void perf_tasks_end_round(struct perf_tasks *tasks)
{
	if (tasks->by_tid.count > MAX_TASKS)
		forget_all(tasks);
	if (tasks->have_exits)
		forget_exited(tasks);
	if (images_want_pruning(tasks->files.images))
		forget_unmapped_files(tasks);
	tasks->round++;
}
