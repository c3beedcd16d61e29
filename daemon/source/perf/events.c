// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/source/perf/perf.h"
#include "lib/base/io.h"
#include "lib/base/proc.h"
#include "lib/device/ration.h"

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
#define FORMAT_LOST (1U << 4)
#define EVERY_TASK (-1)
/* On a larger machine, sampling every CPU for one program disturbs too much. */
#define MAX_CPUS_TO_WATCH 16

#define LARGEST_RING (8U << 20)
#define SMALLEST_RING (128U << 10)
#define ALL_RINGS (64U << 20)
#define LARGEST_COPY (32U << 10)
#define SMALLEST_COPY (8U << 10)
#define COPIES_PER_RING 128
#define SAMPLES_PER_WAKEUP 8
#define PLAIN_SAMPLE_BYTES 1024

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static int list_family(struct tp_task_ids *threads,
		       const struct tp_pids *ancestors)
{
	struct tp_task_ids pids = { 0 };
	int err = tp_list_tasks(0, &pids);

	tp_vec_for_each(pid, &pids.list)
		if (tp_descends_from(*pid, ancestors) &&
		    tp_list_tasks(*pid, threads) == -ENOMEM)
			err = -ENOMEM;
	tp_vec_free(&pids.list);
	return err;
}

/* Drops one feature that the kernel may lack, or may refuse to this user. */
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
		    const struct tp_task_ids *threads)
{
	/* An event whose task has gone stays readable, so use edge triggering. */
	struct epoll_event watch = { .events = EPOLLIN | EPOLLET };
	int ring_fd = -1, err = 0;

	tp_vec_for_each(tid, &threads->list) {
		int fd = open_event(perf, (pid_t)*tid, cpu);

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

static int add_on_cpu(struct perf_source *perf, struct perf_event_attr *attr,
		      const struct tp_task_ids *threads, perf_fds *fds,
		      struct perf_ring ring)
{
	struct epoll_event watch = { .events = EPOLLIN | EPOLLET };
	/* A burst of stacks must not crowd out all else. */
	bool wants_ring = !attr->context_switch;

	tp_vec_for_each(tid, &threads->list) {
		int fd = (int)syscall(SYS_perf_event_open, attr, (pid_t)*tid,
				      (int)ring.cpu, -1, PERF_FLAG_FD_CLOEXEC);

		if (fd < 0 && errno == ESRCH)
			continue;
		if (fd < 0)
			return -errno;
		fds->items[fds->count++] = fd;
		if (wants_ring && !map_ring(perf, fd, ring.cpu)) {
			perf->rings.items[perf->rings.count - 1].is_for_stacks =
				true;
			ring.fd = fd;
		} else if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring.fd)) {
			return -errno;
		}
		wants_ring = false;
		if (epoll_ctl(perf->source.poll_fd, EPOLL_CTL_ADD, fd, &watch))
			return -errno;
	}
	return 0;
}

int perf_events_add(struct perf_source *perf, struct perf_event_attr *attr,
		    const struct tp_task_ids *threads, perf_fds *fds)
{
	size_t nr_rings = perf->rings.count;
	int err = 0;

	if (!tp_vec_reserve(fds, nr_rings * threads->list.count))
		return -ENOMEM;
	for (size_t i = 0; i < nr_rings && !err; i++)
		err = add_on_cpu(perf, attr, threads, fds,
				 perf->rings.items[i]);
	return err;
}

static void close_all(perf_fds *fds)
{
	tp_vec_for_each(fd, fds)
		close(*fd);
	tp_vec_free(fds);
}

void perf_events_close(struct perf_source *perf)
{
	tp_vec_for_each(ring, &perf->rings)
		munmap(ring->page, page_size() + perf->ring_bytes);
	tp_vec_free(&perf->rings);
	close_all(&perf->fds);
	close_all(&perf->family_clocks);
	close_all(&perf->waits.times.fds);
	close_all(&perf->waits.stacks.fds);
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

int perf_events_plan(struct perf_source *perf,
		     const struct tp_settings *settings,
		     const struct tp_log *log, struct tp_error *error)
{
	uint32_t nr_cpus = tp_count_possible_cpus();
	struct tp_ration ration;
	int err = tp_ration_plan(&ration, settings, nr_cpus, SMALLEST_RING,
				 error);

	if (err)
		return err;
	perf->planned_ring_bytes = (size_t)tp_ration_fit_ring(
		&ration, choose_ring_bytes(settings->ring_bytes, nr_cpus),
		settings->ring_bytes ? log : NULL);
	/* Then each CPU has two. */
	if (settings->wall && perf->planned_ring_bytes > SMALLEST_RING)
		perf->planned_ring_bytes /= 2;
	perf->source.max_nodes =
		TP_MIN(perf->source.max_nodes, ration.max_nodes);
	return 0;
}

static int open_all(struct perf_source *perf, const struct tp_task_ids *threads)
{
	uint32_t nr_cpus = tp_count_possible_cpus();
	int err;

	/* The kernel limits how much a user may lock. */
	for (perf->ring_bytes = perf->planned_ring_bytes;;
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
	if (err == -EPROTO)
		return tp_fail(error, err,
			       "--wall needs the driver, or Linux 4.17");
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
			       PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
			       PERF_SAMPLE_CALLCHAIN,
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
	if (!perf->source.unwinder)
		return;
	perf->attr.sample_type |=
		PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	perf->attr.sample_regs_user = perf_register_mask();
	perf->attr.exclude_callchain_user = 1;
}

static int open_on_cpus(struct perf_source *perf)
{
	uint32_t every_task = (uint32_t)EVERY_TASK;
	const struct tp_task_ids threads = { { &every_task, 1, 1 } };

	return open_all(perf, &threads);
}

/* Events that only count, to bound how many lost samples were the family's. */
static int open_family_clocks(struct perf_source *perf,
			      const struct tp_task_ids *threads)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.inherit = 1,
		.exclude_kernel = perf->attr.exclude_kernel,
	};

	if (!tp_vec_reserve(&perf->family_clocks, threads->list.count))
		return -ENOMEM;
	tp_vec_for_each(tid, &threads->list) {
		long fd = syscall(SYS_perf_event_open, &attr, (pid_t)*tid, -1,
				  -1, PERF_FLAG_FD_CLOEXEC);

		if (fd < 0 && errno != ESRCH)
			return -errno;
		if (fd >= 0)
			perf->family_clocks.items[perf->family_clocks.count++] =
				(int)fd;
	}
	return 0;
}

/*
 * An event that follows a task starts its period afresh in each child, and the
 * kernel drops it at a setuid exec. Events on the CPUs have neither flaw, so
 * where they are allowed we use them, and pick the family out ourselves.
 */
static int follow(struct perf_source *perf, const struct tp_settings *settings,
		  const struct source_target *target,
		  const struct tp_task_ids *threads)
{
	describe_event(perf, false, false);
	perf->attr.exclude_idle = 1;
	if (tp_count_possible_cpus() <= MAX_CPUS_TO_WATCH &&
	    !open_on_cpus(perf) && !open_family_clocks(perf, threads) &&
	    perf_tasks_follow(&perf->tasks, source_roots(settings, target),
			      target->reaper_pid))
		return 0;
	perf_events_close(perf);
	describe_event(perf, true, target->command_pid);
	return open_all(perf, threads);
}

int perf_events_open(struct perf_source *perf,
		     const struct tp_settings *settings,
		     const struct source_target *target, struct tp_error *error)
{
	bool everything = !target->command_pid && !settings->pids.count;
	struct tp_task_ids threads = { 0 };
	int err = 0;

	for (uint32_t i = 0; i < settings->pids.count; i++)
		if (kill((pid_t)settings->pids.items[i], 0) && errno == ESRCH)
			return explain_refusal(-ESRCH, settings->pids.items[i],
					       false, error);
	allow_many_files();
	if (everything) {
		perf->source.segment_flags |= TP_SEGMENT_SYSTEM_WIDE;
		describe_event(perf, false, false);
		err = tp_vec_push(&threads.list, (uint32_t)EVERY_TASK) ?
			      open_all(perf, &threads) :
			      -ENOMEM;
	} else if (settings->pids.count) {
		err = list_family(&threads, &settings->pids);
	} else if (!tp_vec_push(&threads.list, target->command_pid)) {
		err = -ENOMEM;
	}
	if (!everything && !err)
		err = follow(perf, settings, target, &threads);
	if (!err && settings->wall)
		err = perf_waits_open(perf, &threads, !everything,
				      target->command_pid);
	tp_vec_free(&threads.list);
	if (err)
		return explain_refusal(err, settings->pids.items[0], everything,
				       error);
	if (perf->attr.exclude_kernel)
		perf->source.segment_flags |= TP_SEGMENT_USER_ONLY;
	return 0;
}

/* An event reads as its count, and then perhaps its dropped records. */
static uint64_t sum_of_word(const perf_fds *fds, size_t index)
{
	uint64_t words[2], sum = 0;

	tp_vec_for_each(fd, fds)
		if (read(*fd, words, sizeof(words)) >
		    (ssize_t)(index * sizeof(*words)))
			sum += words[index];
	return sum;
}

uint64_t perf_events_dropped(const struct perf_source *perf)
{
	return sum_of_word(&perf->fds, 1);
}

uint64_t perf_events_due(const struct perf_source *perf)
{
	const perf_fds *clocks =
		perf->family_clocks.count ? &perf->family_clocks : &perf->fds;

	return sum_of_word(clocks, 0) / perf->source.period_ns;
}
