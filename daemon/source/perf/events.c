// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/perf.h"
#include "lib/base/io.h"

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
#define FORMAT_LOST (1U << 4)
#define EVERY_TASK (-1)

#define LARGEST_RING (8U << 20)
#define SMALLEST_RING (128U << 10)
#define ALL_RINGS (64U << 20)
#define LARGEST_COPY (32U << 10)
#define SMALLEST_COPY (8U << 10)
#define COPIES_PER_RING 128
#define SAMPLES_PER_WAKEUP 8
#define PLAIN_SAMPLE_BYTES 1024

struct thread_list {
	TP_VEC(pid_t) ids;
};

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static pid_t parent_of(pid_t pid)
{
	char path[PATH_MAX], line[128];
	const char *name_end;

	if (tp_format_path(path, "/proc/%d/stat", (int)pid) ||
	    tp_read_line(path, line, sizeof(line)))
		return 0;
	/* "pid (name) state parent" */
	name_end = strrchr(line, ')');
	if (!name_end || strlen(name_end) < 4)
		return 0;
	return (pid_t)strtol(name_end + 4, NULL, 10);
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
	for (int depth = 0; pid > 0 && depth < 1024; depth++) {
		if (pid == ancestor)
			return true;
		pid = parent_of(pid);
	}
	return false;
}

static int add_threads_of(struct thread_list *threads, const char *pid)
{
	char path[PATH_MAX];
	struct tp_names names;
	int err = 0;

	if (tp_format_path(path, "/proc/%s/task", pid) ||
	    tp_list_dir(path, "", &names))
		return 0;
	tp_vec_for_each(name, &names.list)
		if (!tp_vec_push(&threads->ids, (pid_t)strtol(*name, NULL, 10)))
			err = -ENOMEM;
	tp_names_free(&names);
	return err;
}

static int list_family(struct thread_list *threads, pid_t ancestor)
{
	struct tp_names names;
	int err = tp_list_dir("/proc", "", &names);

	if (err)
		return err;
	tp_vec_for_each(name, &names.list)
		if (!err &&
		    descends_from((pid_t)strtol(*name, NULL, 10), ancestor))
			err = add_threads_of(threads, *name);
	tp_names_free(&names);
	return err;
}

/* Gives up one thing that this kernel or this user may be unable to have. */
static bool ask_for_less(struct perf_event_attr *attr, int err)
{
	if (err == EACCES || err == EPERM) {
		if (attr->exclude_kernel)
			return false;
		attr->exclude_kernel = 1;
		attr->exclude_callchain_kernel = 1;
		return true;
	}
	if (err != EINVAL && err != EOPNOTSUPP && err != ENOSYS)
		return false;
	if (attr->read_format) {
		attr->read_format = 0;
		return true;
	}
	if (!attr->sample_regs_user)
		return false;
	attr->sample_type &=
		~(uint64_t)(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	attr->sample_regs_user = 0;
	attr->sample_stack_user = 0;
	attr->exclude_callchain_user = 0;
	return true;
}

static int open_event(struct perf_source *perf, pid_t tid, uint32_t cpu)
{
	long fd;

	if (!tp_vec_reserve(&perf->fds, perf->fds.count + 1))
		return -ENOMEM;
	/* All events must give records of one shape. */
	do
		fd = syscall(SYS_perf_event_open, &perf->attr, tid, (int)cpu,
			     -1, PERF_FLAG_FD_CLOEXEC);
	while (fd < 0 && !perf->fds.count && ask_for_less(&perf->attr, errno));
	if (fd < 0)
		return -errno;
	perf->fds.items[perf->fds.count++] = (int)fd;
	return (int)fd;
}

static int map_ring(struct perf_source *perf, int fd, uint32_t cpu)
{
	struct perf_ring ring = { .fd = fd, .cpu = cpu };
	void *start;

	if (!tp_vec_reserve(&perf->rings, perf->rings.count + 1))
		return -ENOMEM;
	start = mmap(NULL, page_size() + perf->ring_bytes,
		     PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (start == MAP_FAILED)
		return -ENOBUFS;
	ring.page = start;
	ring.data = (uint8_t *)start + page_size();
	perf->rings.items[perf->rings.count++] = ring;
	return 0;
}

static int open_cpu(struct perf_source *perf, uint32_t cpu,
		    const struct thread_list *threads)
{
	/* An event whose task has gone is ready for ever, so watch for edges. */
	struct epoll_event watch = { .events = EPOLLIN | EPOLLET };
	int ring_fd = -1, err = 0;

	tp_vec_for_each(tid, &threads->ids) {
		int fd = open_event(perf, *tid, cpu);

		/* The thread has ended, or the CPU is offline. */
		if (fd == -ESRCH || fd == -ENODEV)
			continue;
		if (fd < 0)
			return fd;
		if (ring_fd < 0) {
			ring_fd = fd;
			err = map_ring(perf, fd, cpu);
		} else if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd)) {
			err = -errno;
		}
		if (err)
			return err;
		if (epoll_ctl(perf->source.poll_fd, EPOLL_CTL_ADD, fd, &watch))
			return -errno;
	}
	return 0;
}

void perf_events_close(struct perf_source *perf)
{
	tp_vec_for_each(ring, &perf->rings)
		munmap(ring->page, page_size() + perf->ring_bytes);
	tp_vec_for_each(fd, &perf->fds)
		close(*fd);
	tp_vec_free(&perf->rings);
	tp_vec_free(&perf->fds);
}

/* Each sample takes the whole size of its stack copy out of the ring. */
static void fit_to_ring(struct perf_source *perf)
{
	struct perf_event_attr *attr = &perf->attr;
	size_t copy = TP_MIN(perf->ring_bytes / COPIES_PER_RING, LARGEST_COPY);
	size_t sample = PLAIN_SAMPLE_BYTES;

	if (attr->sample_regs_user) {
		attr->sample_stack_user = (uint32_t)TP_MAX(copy, SMALLEST_COPY);
		sample = attr->sample_stack_user;
	}
	attr->wakeup_watermark = (uint32_t)TP_MIN(SAMPLES_PER_WAKEUP * sample,
						  perf->ring_bytes / 4);
}

static size_t choose_ring_bytes(uint64_t asked, uint32_t nr_cpus)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * page_size();
	uint64_t most = TP_MIN(memory / 64, ALL_RINGS) / nr_cpus;
	size_t bytes = SMALLEST_RING;

	while (asked ? bytes < asked :
		       bytes < LARGEST_RING && 2 * bytes <= most)
		bytes *= 2;
	return bytes;
}

static int open_all(struct perf_source *perf, uint64_t asked_bytes,
		    const struct thread_list *threads)
{
	uint32_t nr_cpus = (uint32_t)TP_MAX(sysconf(_SC_NPROCESSORS_CONF), 1);
	int err;

	/* The kernel limits how much a user may lock. */
	for (perf->ring_bytes = choose_ring_bytes(asked_bytes, nr_cpus);;
	     perf->ring_bytes /= 2) {
		fit_to_ring(perf);
		err = 0;
		for (uint32_t cpu = 0; cpu < nr_cpus && !err; cpu++)
			err = open_cpu(perf, cpu, threads);
		if (err != -ENOBUFS || perf->ring_bytes == SMALLEST_RING)
			return !err && !perf->rings.count ? -ESRCH : err;
		perf_events_close(perf);
	}
}

static int explain_refusal(int err, uint32_t pid, bool everything,
			   struct tp_error *error)
{
	char level[16] = "unknown";

	tp_read_line("/proc/sys/kernel/perf_event_paranoid", level,
		     sizeof(level));
	if (err == -ENOSYS || err == -ENOENT)
		return tp_fail(
			error, -ENODEV,
			"this kernel has no perf events (CONFIG_PERF_EVENTS); use --source driver");
	if (err == -EACCES || err == -EPERM)
		return tp_fail(
			error, err,
			"perf_event may not sample %s here (kernel.perf_event_paranoid is %s); run this as root, or set that to %d",
			everything ? "the whole system" : "that process", level,
			everything ? 0 : 2);
	if (err == -ESRCH)
		return tp_fail(error, err,
			       "there is no process %u; check --pid", pid);
	if (err == -ENOBUFS)
		return tp_fail(
			error, err,
			"cannot lock memory for perf_event's rings; raise `ulimit -l` or kernel.perf_event_mlock_kb");
	return tp_fail_errno(error, err, "cannot open perf_event's cpu-clock");
}

static void allow_many_files(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files))
		return;
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

static void describe_event(struct perf_source *perf, bool follows, bool on_exec)
{
	perf->attr = (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(perf->attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = perf->source.period_ns,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
		.read_format = FORMAT_LOST,
		.disabled = 1,
		.inherit = follows,
		.enable_on_exec = on_exec,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.watermark = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	if (!perf->unwinder)
		return;
	perf->attr.sample_type |=
		PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	perf->attr.sample_regs_user = perf_register_mask();
	perf->attr.exclude_callchain_user = 1;
}

int perf_events_open(struct perf_source *perf,
		     const struct tp_settings *settings,
		     const struct source_target *target, struct tp_error *error)
{
	bool everything = !target->command_pid && !settings->pid;
	struct thread_list threads = { 0 };
	int err = 0;

	describe_event(perf, !everything, target->command_pid);
	allow_many_files();
	if (settings->pid)
		err = list_family(&threads, (pid_t)settings->pid);
	else if (!tp_vec_push(&threads.ids, everything ?
						    EVERY_TASK :
						    (pid_t)target->command_pid))
		err = -ENOMEM;
	if (!err)
		err = open_all(perf, settings->ring_bytes, &threads);
	tp_vec_free(&threads.ids);
	if (err)
		return explain_refusal(err, settings->pid, everything, error);
	if (everything)
		perf->source.segment_flags |= TP_SEGMENT_SYSTEM_WIDE;
	if (perf->attr.exclude_kernel)
		perf->source.segment_flags |= TP_SEGMENT_USER_ONLY;
	return 0;
}

uint64_t perf_events_lost(const struct perf_source *perf)
{
	uint64_t count_and_lost[2], lost = 0;

	tp_vec_for_each(fd, &perf->fds)
		if (perf->attr.read_format &&
		    read(*fd, count_and_lost, sizeof(count_and_lost)) ==
			    sizeof(count_and_lost))
			lost += count_and_lost[1];
	return lost;
}
