// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/device/device.h"
#include "lib/device/trust.h"
#include "lib/events/selection.h"
#include "utils/common/message.h"
#include "utils/tickctl/verbs.h"

enum grade {
	GOOD,
	LACK,
	FAULT
};

struct doctor {
	struct tp_settings settings;
	struct tickprof_info info;
	int fd;
	bool failed;
};

static void TP_PRINTF(4, 5) say(struct doctor *doctor, enum grade grade,
				const char *subject, const char *format, ...)
{
	static const char *const words[] = { "ok", "lack", "FAIL" };
	char text[2 * TP_MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	printf("%-5s %-9s %s\n", words[grade], subject,
	       tp_make_printable(text));
	doctor->failed |= grade == FAULT;
}

static void check_kernel(struct doctor *doctor)
{
	struct utsname name = { 0 };

	uname(&name);
	if (access("/proc/self", F_OK) || access("/sys/kernel", F_OK))
		say(doctor, LACK, "kernel",
		    "/proc or /sys is not mounted, so the kernel's build id, module sections and the board's state go unrecorded; mount both");
	else
		say(doctor, GOOD, "kernel", "Linux %s on %s", name.release,
		    name.machine);
}

static void check_daemon(struct doctor *doctor)
{
	struct tp_error error;
	char path[PATH_MAX];
	int err = tp_find_program(path, "tickprofd", &error);

	if (err)
		say(doctor, FAULT, "daemon", "%s",
		    err == -ENOENT ?
			    "there is no tickprofd; it belongs in the same folder as tickctl" :
			    error.text);
}

static void check_driver(struct doctor *doctor)
{
	struct tp_error error;

	doctor->fd = tp_device_open(&doctor->info, &error);
	if (doctor->fd >= 0)
		say(doctor, GOOD, "driver", "loaded, with interface %u.%u",
		    doctor->info.abi_major, doctor->info.abi_minor);
	else if (doctor->fd == -EBUSY)
		say(doctor, LACK, "driver",
		    "in use, so timers, stacks and counters are not checked; end the recording first");
	else
		say(doctor, FAULT, "driver", "%s", error.text);
}

/* Only `record` can do without the driver. */
static void check_perf(struct doctor *doctor, bool needed)
{
	enum grade bad = needed ? FAULT : LACK;
	char line[16];
	long level;

	if (tp_read_line("/proc/sys/kernel/perf_event_paranoid", line,
			 sizeof(line))) {
		say(doctor, bad, "perf",
		    "absent, so `record` has nothing to fall back on; CONFIG_PERF_EVENTS adds it");
		return;
	}
	level = geteuid() ? strtol(line, NULL, 10) : -1;
	if (level > 2)
		say(doctor, bad, "perf",
		    "closed to this user; run as root, or set kernel.perf_event_paranoid to 2 or less");
	else if (level > 0)
		say(doctor, LACK, "perf",
		    "`record` can sample only this user's commands%s; run as root, or set kernel.perf_event_paranoid to 0",
		    level > 1 ? ", and not the kernel under them" : "");
	else
		say(doctor, GOOD, "perf",
		    "`record` can use it, without counters");
}

static void check_features(struct doctor *doctor)
{
	static const struct {
		uint32_t feature;
		const char *subject, *with, *without;
	} checks[] = {
		{ TICKPROF_FEATURE_HIGH_RES, "timers",
		  "high resolution, so any rate and no lock-step",
		  "only the kernel's tick: the rate is HZ, periodic work can hide between ticks, and events get no window; CONFIG_HIGH_RES_TIMERS mends it" },
		{ TICKPROF_FEATURE_KALLSYMS, "kallsyms",
		  "kernel functions are named on the board",
		  "absent: kernel functions get names only from a vmlinux on the host, and modules none; CONFIG_KALLSYMS mends it" },
		{ TICKPROF_FEATURE_KERNEL_STACKS, "stacks",
		  "kernel stacks can be walked",
		  "kernel samples have no callers; CONFIG_FRAME_POINTER or CONFIG_STACKTRACE mends it, and on MIPS CONFIG_KALLSYMS" },
		{ TICKPROF_FEATURE_USER_STACKS, "stacks",
		  "user stacks can be walked",
		  "user samples have no callers, as the driver has no port to this architecture" },
		{ TICKPROF_FEATURE_SPANS, "spans",
		  "`tickctl stat --spans` has its tracepoints",
		  "no tracepoints, which only `tickctl stat --spans` needs; CONFIG_FTRACE with CONFIG_FTRACE_SYSCALLS adds them" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		bool has = doctor->info.features & checks[i].feature;

		say(doctor, has ? GOOD : LACK, checks[i].subject, "%s",
		    has ? checks[i].with : checks[i].without);
	}
}

static void check_pmu(struct doctor *doctor, struct tp_selection *selection)
{
	const struct tickprof_counter_info *pmu = tp_selection_pmu(selection);
	uint32_t frozen = tp_selection_find_frozen(selection);
	int count = __builtin_popcount(pmu->counters);
	const char *kind = tp_pmu_name(pmu->pmu);

	if (!frozen)
		say(doctor, GOOD, "counters",
		    "%d, in a PMU of kind %s; `tickctl events` lists the events",
		    count, kind);
	else
		say(doctor, LACK, "counters",
		    "%d of the %d in a PMU of kind %s do not advance, so their events are refused; firmware, a hypervisor or an emulator may forbid counting%s",
		    __builtin_popcount(frozen), count, kind,
		    pmu->pmu == TICKPROF_PMU_ARMV7 ?
			    "; if Linux runs in the Secure state, add secure-reg-access to the device tree's PMU" :
			    "");
}

static void check_counters(struct doctor *doctor)
{
	const char *dirs[TP_SETTINGS_MAX_EVENTS_DIRS];
	const struct tickprof_counter_info *pmu;
	struct tp_selection selection;
	struct tp_error error;
	int err;

	for (size_t i = 0; i < ARRAY_SIZE(dirs); i++)
		dirs[i] = doctor->settings.events_dirs[i];
	err = tp_selection_open(&selection, doctor->fd, dirs,
				doctor->settings.nr_events_dirs, &error);
	pmu = tp_selection_pmu(&selection);
	if (err)
		say(doctor, LACK, "counters", "%s", error.text);
	else if (pmu && pmu->counters)
		check_pmu(doctor, &selection);
	else
		say(doctor, LACK, "counters",
		    "no PMU, so profiles show time but no cache misses or the like; `tickctl events` lists what else counts, and --events-dir adds a SoC's own");
	tp_selection_close(&selection);
}

static void check_addresses(struct doctor *doctor)
{
	char line[16];

	if (!tp_read_line("/proc/sys/kernel/kptr_restrict", line,
			  sizeof(line)) &&
	    !strcmp(line, "2"))
		say(doctor, LACK, "kallsyms",
		    "kernel.kptr_restrict is 2, which hides where modules lie, so they get no source lines, and hides all kernel names from --source perf; set it to 1");
}

/* Finds the folder, or the nearest one above it that exists. */
static int examine_folder(const char *folder, struct statfs *status)
{
	char path[PATH_MAX];
	char *slash;

	tp_format_path(path, "%s", folder);
	while (statfs(path, status)) {
		slash = strrchr(path, '/');
		if (errno != ENOENT || !slash || !path[1])
			return -errno;
		slash[slash == path] = 0;
	}
	return faccessat(AT_FDCWD, path, W_OK | X_OK, 0) ? -errno : 0;
}

static void check_session(struct doctor *doctor)
{
	const char *folder = doctor->settings.session_dir;
	uint64_t cap = doctor->settings.max_size, room;
	char room_text[24], cap_text[24];
	struct statfs status;
	int err = examine_folder(folder, &status);

	if (err) {
		say(doctor,
		    doctor->settings.source == TP_SOURCE_PERF ? LACK : FAULT,
		    "session",
		    "cannot write in %s: %s; `tickctl start` needs another --session-dir, or --ram",
		    folder, strerror(-err));
		return;
	}
	room = (uint64_t)status.f_bavail * (uint64_t)status.f_bsize;
	if (status.f_blocks && room < cap)
		say(doctor, LACK, "session",
		    "%s has %s free, and a session may grow to %s; lower --max-size, or choose another --session-dir",
		    folder, spell_size(room, room_text),
		    spell_size(cap, cap_text));
	else if (status.f_type == TMPFS_MAGIC || !status.f_blocks)
		say(doctor, LACK, "session",
		    "%s is in memory, so samples do not outlast a reboot; --session-dir can name a folder on flash",
		    folder);
	else
		say(doctor, GOOD, "session", "%s has %s free", folder,
		    spell_size(room, room_text));
}

static int run(void *settings, const struct tp_arguments *arguments)
{
	struct doctor doctor = { .settings = *(struct tp_settings *)settings,
				 .fd = -1 };
	bool perf_only = doctor.settings.source == TP_SOURCE_PERF;

	check_kernel(&doctor);
	check_daemon(&doctor);
	if (!perf_only)
		check_driver(&doctor);
	if (doctor.fd >= 0) {
		check_features(&doctor);
		check_counters(&doctor);
		close(doctor.fd);
	} else if (doctor.fd != -EBUSY) {
		check_perf(&doctor, perf_only);
	}
	check_addresses(&doctor);
	check_session(&doctor);
	return doctor.failed;
}

const struct verb doctor_verb = {
	.command.name = "tickctl doctor",
	.command.synopsis = "[SETTINGS]",
	.command.description =
		"Checks the kernel, the driver, timers, counters, names and the session folder,\n"
		"and says what each lack costs and what mends it. It loads the driver, unless\n"
		"given --source perf. Exits with 1 if something would stop a recording.\n",
	.command.examples = "  tickctl doctor --session-dir /data/tickprof\n",
	.command.options = only_settings,
	.summary = "check what this board can do, and what it lacks",
	.options_size = sizeof(struct tp_settings),
	.run = run,
};
