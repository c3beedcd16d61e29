// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/macros.h"
#include "lib/base/parse.h"

#define MAX_GENERATIONS 1024

/* The fields of a stat file, numbered as in proc(5). */
enum stat_field {
	STAT_PARENT = 4,
	STAT_USER_TIME = 14,
	STAT_SYSTEM_TIME,
	STAT_CHILDREN_USER_TIME,
	STAT_CHILDREN_SYSTEM_TIME,
	STAT_NR_THREADS = 20,
	STAT_START_TIME = 22,
	STAT_CODE_END = 27,
	NR_STAT_FIELDS
};

static uint64_t proc_tick_ns(void)
{
	return TP_NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
}

int tp_cpu_times(uint64_t times_ns[TP_NR_CPU_STATES])
{
	char line[256], *at = line + strlen("cpu");
	int err = tp_read_line("/proc/stat", line, sizeof(line));

	if (err || strncmp(line, "cpu ", strlen("cpu ")) != 0)
		return err ? err : -ENOENT;
	for (int state = 0; state < TP_NR_CPU_STATES; state++)
		times_ns[state] = proc_tick_ns() * strtoull(at, &at, 10);
	return 0;
}

/* musl's sysconf() counts only the CPUs that we may run on, so it comes second. */
static uint32_t count_cpus(const char *list_path, int sysconf_name)
{
	unsigned long first, last, count = 0;
	char line[256], *at = line;

	if (tp_read_line(list_path, line, sizeof(line))) {
		long guess = sysconf(sysconf_name);

		return (uint32_t)TP_MAX(guess, 1);
	}
	do {
		first = strtoul(at, &at, 10);
		last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
		count += last - first + 1;
	} while (*at++ == ',');
	return (uint32_t)count;
}

uint32_t tp_count_possible_cpus(void)
{
	return count_cpus("/sys/devices/system/cpu/possible",
			  _SC_NPROCESSORS_CONF);
}

uint32_t tp_count_online_cpus(void)
{
	return count_cpus("/sys/devices/system/cpu/online",
			  _SC_NPROCESSORS_ONLN);
}

bool tp_proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

/* "pid (comm) state parent ...", where comm may hold any byte. */
static int parse_stat(char *text, struct tp_task_stat *stat)
{
	uint64_t tick_ns = proc_tick_ns();
	char *comm = strchr(text, '('), *rest = strrchr(text, ')');
	uint64_t fields[NR_STAT_FIELDS];

	if (!comm || !rest || strlen(rest) < strlen(") S "))
		return -ESRCH;
	*rest = '\0';
	rest += strlen(") S ");
	for (int field = STAT_PARENT; field < NR_STAT_FIELDS; field++)
		fields[field] = strtoull(rest, &rest, 10);
	*stat = (struct tp_task_stat){
		.parent = (uint32_t)fields[STAT_PARENT],
		.nr_threads = (uint32_t)fields[STAT_NR_THREADS],
		.start_ns = tick_ns * fields[STAT_START_TIME],
		.cpu_ns = tick_ns *
			  (fields[STAT_USER_TIME] + fields[STAT_SYSTEM_TIME]),
		.children_cpu_ns =
			tick_ns * (fields[STAT_CHILDREN_USER_TIME] +
				   fields[STAT_CHILDREN_SYSTEM_TIME]),
		.code_end = fields[STAT_CODE_END],
	};
	snprintf(stat->comm, sizeof(stat->comm), "%.15s", comm + 1);
	return 0;
}

int tp_task_stat(uint32_t pid, uint32_t tid, struct tp_task_stat *stat)
{
	char path[64], text[512];
	ssize_t size;
	int fd;

	if (tid)
		snprintf(path, sizeof(path), "/proc/%u/task/%u/stat", pid, tid);
	else
		snprintf(path, sizeof(path), "/proc/%u/stat", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	size = tp_read_all(fd, text, sizeof(text) - 1);
	close(fd);
	if (size < 0)
		return (int)size;
	text[size] = '\0';
	return parse_stat(text, stat);
}

int tp_list_tasks(uint32_t pid, struct tp_task_ids *ids)
{
	struct tp_names names = { 0 };
	char path[64] = "/proc";
	uint32_t id;
	int err;

	if (pid)
		snprintf(path, sizeof(path), "/proc/%u/task", pid);
	err = tp_list_entries(AT_FDCWD, path, &names);
	tp_vec_for_each(name, &names.list)
		if (!tp_parse_u32(*name, INT32_MAX, &id) &&
		    !tp_vec_push(&ids->list, id))
			err = -ENOMEM;
	tp_names_free(&names);
	return err;
}

bool tp_pids_have(const struct tp_pids *pids, uint32_t pid)
{
	for (uint32_t i = 0; i < pids->count; i++)
		if (pids->items[i] == pid)
			return true;
	return false;
}

bool tp_descends_from(uint32_t pid, const struct tp_pids *ancestors)
{
	struct tp_task_stat stat = { 0 };

	for (int generation = 0; !tp_pids_have(ancestors, pid); generation++) {
		if (generation == MAX_GENERATIONS ||
		    tp_task_stat(pid, 0, &stat))
			return false;
		pid = stat.parent;
	}
	return true;
}
