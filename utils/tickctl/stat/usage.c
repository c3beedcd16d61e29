// SPDX-License-Identifier: GPL-2.0-or-later
/* `tickctl stat`: CPU time, context switches and page faults. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/device/device.h"
#include "utils/tickctl/stat/stat.h"

/* Without a pidfd, only asking the driver shows that the process has ended. */
#define LOOK_EVERY_NS (50 * TP_NS_PER_MS)

int usage_hold_process(struct stat_run *run, struct tp_error *error)
{
	struct tickprof_usage usage = { .pid = run->pid };
	struct tickprof_info info;

	run->process_fd = tp_device_open(&info, error);
	if (run->process_fd < 0)
		return run->process_fd;
	if (ioctl(run->process_fd, TICKPROF_IOC_USAGE, &usage))
		return tp_fail_errno(error, -errno, "--pid %u", run->pid);
	return 0;
}

static uint64_t to_ns(const struct timeval *time)
{
	return (uint64_t)time->tv_sec * TP_NS_PER_S +
	       (uint64_t)time->tv_usec * TP_NS_PER_US;
}

static void read_usage(const struct stat_run *run, struct tickprof_usage *usage)
{
	struct rusage children;

	*usage = (struct tickprof_usage){ 0 };
	if (run->pid) {
		ioctl(run->process_fd, TICKPROF_IOC_USAGE, usage);
		return;
	}
	/* A child counts once it is reaped, and we adopt the command's orphans. */
	while (waitpid(-1, NULL, WNOHANG) > 0)
		continue;
	getrusage(RUSAGE_CHILDREN, &children);
	usage->cpu_ns = to_ns(&children.ru_utime) + to_ns(&children.ru_stime);
	usage->voluntary_switches = (unsigned long)children.ru_nvcsw;
	usage->involuntary_switches = (unsigned long)children.ru_nivcsw;
	usage->minor_faults = (unsigned long)children.ru_minflt;
	usage->major_faults = (unsigned long)children.ru_majflt;
}

void usage_begin(struct stat_run *run)
{
	read_usage(run, &run->usage);
}

/* A 32-bit kernel's count may have wrapped. */
static uint64_t gain(uint64_t before, uint64_t after)
{
	return after < before ? (uint32_t)(after - before) : after - before;
}

void usage_end(struct stat_run *run)
{
	struct tickprof_usage *usage = &run->usage, now;

	read_usage(run, &now);
	usage->cpu_ns = now.cpu_ns - usage->cpu_ns;
	usage->voluntary_switches =
		gain(usage->voluntary_switches, now.voluntary_switches);
	usage->involuntary_switches =
		gain(usage->involuntary_switches, now.involuntary_switches);
	usage->minor_faults = gain(usage->minor_faults, now.minor_faults);
	usage->major_faults = gain(usage->major_faults, now.major_faults);
}

void usage_await_process(struct stat_run *run, uint64_t deadline_ns)
{
	struct pollfd end = { .fd = watch_process(run->pid), .events = POLLIN };
	struct tickprof_usage usage;

	for (;;) {
		uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);

		read_usage(run, &usage);
		if (usage.ended || run->child.ended || now_ns >= deadline_ns)
			break;
		child_wait_for(&run->child, &end, 1,
			       TP_MIN(deadline_ns, now_ns + LOOK_EVERY_NS));
	}
	if (end.fd >= 0)
		close(end.fd);
}

static void print_pair(FILE *out, const char *what, uint64_t usual,
		       uint64_t notable, const char *kind)
{
	char all[GROUPED_SIZE], part[GROUPED_SIZE];

	fprintf(out, "%s: %s, of which %s %s.\n", what,
		spell_grouped(usual + notable, all),
		spell_grouped(notable, part), kind);
}

void usage_print_text(const struct stat_run *run, uint64_t elapsed_ns)
{
	const struct tickprof_usage *usage = &run->usage;

	if (!stat_subject(run))
		return;
	fprintf(run->out, "CPU time: %.6f s, or %.1f%% of one CPU.\n",
		stat_ratio(usage->cpu_ns, TP_NS_PER_S, 1),
		stat_ratio(usage->cpu_ns, elapsed_ns, 100));
	print_pair(run->out, "Context switches", usage->voluntary_switches,
		   usage->involuntary_switches, "involuntary");
	print_pair(run->out, "Page faults", usage->minor_faults,
		   usage->major_faults, "major");
}

void usage_print_json(const struct stat_run *run, struct json *json)
{
	const struct tickprof_usage *usage = &run->usage;

	if (!stat_subject(run)) {
		json_string(json, "usage", NULL);
		return;
	}
	json_begin_object(json, "usage");
	json_uint(json, "cpu_ns", usage->cpu_ns);
	json_uint(json, "voluntary_switches", usage->voluntary_switches);
	json_uint(json, "involuntary_switches", usage->involuntary_switches);
	json_uint(json, "minor_faults", usage->minor_faults);
	json_uint(json, "major_faults", usage->major_faults);
	json_end_object(json);
}
