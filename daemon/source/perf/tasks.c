// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/source/perf/perf.h"
#include "daemon/source/process.h"
#include "lib/base/intern.h"
#include "lib/base/io.h"
#include "lib/base/proc.h"
#include "portable/script_name.h"

/* The table grows this large only if exit records were lost. */
#define MAX_TASKS 65536
/* A task runs on in the kernel for a little after its exit record. */
#define ROUNDS_AFTER_EXIT 4

struct perf_space {
	uint32_t users;
	bool known; /* since its exec, or from /proc */
	uint32_t nr_losses; /* at the time that it became known */
	bool awaits_program; /* an exec maps the program before all else */
	uint32_t application;
	struct mappings mappings;
	uint32_t told_round; /* 0: its command line has not been read */
	char interpreter
		[TICKPROF_COMM_SIZE]; /* both are empty but for a script */
	char script[TICKPROF_COMM_SIZE];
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

static void release(struct perf_task *task)
{
	use_space(task, NULL);
	free(task->absence.stack);
}

static void forget_all(struct perf_tasks *tasks)
{
	tp_vec_for_each(task, &tasks->by_tid)
		release(task);
	tp_vec_free(&tasks->by_tid);
}

void perf_tasks_free(struct perf_tasks *tasks)
{
	forget_all(tasks);
	perf_files_free(&tasks->files);
}

static size_t position_of(const struct perf_tasks *tasks, uint32_t tid)
{
	return tp_vec_bisect(task, &tasks->by_tid, task->tid < tid);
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

static bool is_in_family(const struct perf_tasks *tasks, uint32_t pid)
{
	if (pid == tasks->ancestors.items[0] && tasks->children_only)
		return false;
	return !tasks->ancestors.count ||
	       tp_descends_from(pid, &tasks->ancestors);
}

/* `leader` is the process's first thread, or NULL for that thread itself. */
static struct perf_task *look_up(struct perf_tasks *tasks, uint32_t pid,
				 uint32_t tid, const struct perf_task *leader)
{
	bool followed = leader ? leader->followed : is_in_family(tasks, pid);
	struct perf_task *task =
		add(tasks, pid, tid, leader ? leader->space : NULL);
	struct tp_task_stat stat;

	if (!task)
		return NULL;
	task->followed = followed;
	if (followed && tid && !tp_task_stat(pid, tid, &stat)) {
		set_name(task, stat.comm);
		task->parent = stat.parent;
	} else {
		set_name(task, tid ? "[unknown]" : "swapper");
		task->parent = 0;
	}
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
	return look_up(tasks, pid, tid, leader);
}

bool perf_tasks_follow(struct perf_tasks *tasks, struct tp_pids ancestors,
		       bool children_only)
{
	struct tp_task_ids pids = { 0 };
	struct tp_task_stat stat;

	if (!tp_proc_is_ours() || tp_task_stat(ancestors.items[0], 0, &stat))
		return false;
	tasks->ancestors = ancestors;
	tasks->children_only = children_only;
	/* List the family now: an orphan no longer shows whose child it was. */
	tp_list_tasks(0, &pids);
	tp_vec_for_each(pid, &pids.list)
		if (is_in_family(tasks, *pid))
			perf_tasks_get(tasks, *pid, *pid);
	tp_vec_free(&pids.list);
	return true;
}

static void add_mapping(struct perf_tasks *tasks, struct perf_space *space,
			const struct perf_mapping *told, bool is_program)
{
	struct tickprof_mapping mapping = {
		.start = told->start,
		.end = told->end,
		.image = perf_files_image(&tasks->files, told),
		.offset = told->inode ? told->offset : 0,
	};

	if (is_program)
		space->application = mapping.image;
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
	mapping->is_written = line[2] == 'w' && line[4] == 's';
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
	char line[PATH_MAX + 128], program[PATH_MAX];
	ssize_t length;
	FILE *maps;

	task->space->known = true;
	task->space->nr_losses = tasks->nr_losses;
	snprintf(line, sizeof(line), "/proc/%u/task/%u/exe", task->pid,
		 task->tid);
	length = readlink(line, program, sizeof(program) - 1);
	program[TP_MAX(length, 0)] = '\0';
	snprintf(line, sizeof(line), "/proc/%u/task/%u/maps", task->pid,
		 task->tid);
	maps = fopen(line, "re");
	if (!maps)
		return;
	while (fgets(line, sizeof(line), maps))
		if (parse_maps_line(line, &mapping))
			add_mapping(tasks, task->space, &mapping,
				    *program && !strcmp(mapping.name, program));
	fclose(maps);
}

const struct mappings *perf_task_mappings(struct perf_tasks *tasks,
					  struct perf_task *task, uint64_t pc)
{
	struct perf_space *space = task ? task->space : NULL;

	if (!space || !task->followed)
		return NULL;
	if (!space->known || (pc && space->nr_losses != tasks->nr_losses &&
			      !mappings_find(&space->mappings, pc)))
		read_maps(tasks, task);
	return &space->mappings;
}

uint32_t perf_task_application(const struct perf_task *task)
{
	return task && task->space ? task->space->application : 0;
}

/* perf_event gives no arguments, and /proc has them only while the program runs. */
static size_t read_arguments(const struct perf_task *task, char *line)
{
	struct tp_task_stat stat;
	ssize_t size = 0;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/cmdline", task->pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	size = read(fd, line, TICKPROF_MAX_ARGUMENT_BYTES);
	close(fd);
	if (size < 0 || tp_task_stat(task->pid, task->tid, &stat) ||
	    strcmp(stat.comm, task->comm) != 0)
		return 0;
	return (size_t)size;
}

/* Returns how many bytes of the arguments it has read into `line`. */
static size_t find_script(const struct perf_tasks *tasks,
			  const struct perf_task *task, char *line)
{
	const char *flags = tp_interpreter_flags(task->comm);
	struct perf_space *space = task->space;
	size_t size = 0;

	if (!space->told_round && (flags || tasks->tells_arguments))
		size = read_arguments(task, line);
	if (size && flags)
		tp_find_script_name(line, size, flags, space->script);
	if (size && flags && space->script[0])
		memcpy(space->interpreter, task->comm, TICKPROF_COMM_SIZE);
	return size;
}

const char *perf_task_introduce(struct perf_tasks *tasks,
				const struct perf_task *task,
				const struct source_sink *sink)
{
	struct perf_space *space = task->space;

	if (!space || !task->pid)
		return task->comm;
	if (space->told_round != tasks->round) {
		union {
			struct tickprof_process head;
			char bytes[sizeof(struct tickprof_process) +
				   TICKPROF_MAX_ARGUMENT_BYTES];
		} record = { .head = { .header.size = sizeof(record),
				       .pid = task->pid } };
		size_t size = find_script(tasks, task,
					  record.bytes + sizeof(record.head));
		const struct perf_task *child = task;

		record.head.argument_bytes =
			tasks->tells_arguments ? (uint32_t)size : 0;
		memcpy(record.head.script, space->script, TICKPROF_COMM_SIZE);
		memcpy(record.head.interpreter, space->interpreter,
		       TICKPROF_COMM_SIZE);
		for (int i = 0; child && i < TICKPROF_NR_FOREBEARS; i++) {
			record.head.forebears[i] = child->parent;
			child = find(tasks, child->parent);
		}
		source_tell_process(sink, &record.head);
		space->told_round = tasks->round;
	}
	return space->script[0] && !strcmp(task->comm, space->interpreter) ?
		       space->script :
		       task->comm;
}

void perf_tasks_fork(struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
		     uint32_t parent_pid, uint32_t parent_tid)
{
	struct perf_task *task = perf_tasks_get(tasks, parent_pid, parent_tid);
	struct perf_task parent;

	if (!task || !task->space || tid == parent_tid)
		return;
	perf_task_mappings(tasks, task, 0);
	parent = *task;
	/* The task that we replace may be all that holds the parent's space. */
	parent.space->users++;
	task = add(tasks, pid, tid, pid == parent_pid ? parent.space : NULL);
	if (task) {
		set_name(task, parent.comm);
		task->parent = pid == parent_pid ? parent.parent : parent_pid;
		task->followed = parent.followed ||
				 (tp_pids_have(&tasks->ancestors, parent_pid) &&
				  pid != parent_pid);
	}
	if (task && task->space && pid != parent_pid && parent.followed) {
		memcpy(task->space->script, parent.space->script,
		       TICKPROF_COMM_SIZE);
		memcpy(task->space->interpreter, parent.space->interpreter,
		       TICKPROF_COMM_SIZE);
		task->space->application = parent.space->application;
		task->space->known = !mappings_copy(&task->space->mappings,
						    &parent.space->mappings);
		task->space->nr_losses = parent.space->nr_losses;
	}
	use_space(&parent, NULL);
}

void perf_tasks_rename(struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
		       const char *comm, bool exec)
{
	struct perf_task *task = perf_tasks_get(tasks, pid, tid);

	if (!task)
		return;
	set_name(task, comm);
	if (exec)
		add(tasks, pid, tid, NULL);
	/* BusyBox starts as "exe", and only then says that it is a shell. */
	if (task->space && tp_interpreter_flags(task->comm))
		task->space->told_round = 0;
	if (exec && task->space) {
		task->space->awaits_program = true;
		task->space->known = true;
		task->space->nr_losses = tasks->nr_losses;
	}
}

void perf_tasks_map(struct perf_tasks *tasks, uint32_t tid,
		    const struct perf_mapping *mapping)
{
	struct perf_task *task = perf_tasks_get(tasks, mapping->pid, tid);
	/* Some programs are given an executable stack first. */
	bool is_file = mapping->inode;

	if (!perf_task_mappings(tasks, task, 0))
		return;
	add_mapping(tasks, task->space, mapping,
		    is_file && task->space->awaits_program);
	task->space->awaits_program &= !is_file;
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
			release(task);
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
		failed |= tp_keys_add(&mapped, task->space->application,
				      &unused) < 0;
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
