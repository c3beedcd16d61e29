// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/events/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/base/io.h"
#include "portable/arch/list.h"

#define MAX_CPUINFO_SIZE (1 << 20)
#define MAX_COMPATIBLE_SIZE 4096

#define PMU_NAME(pmu, name) [pmu] = (name),

const char *tp_pmu_name(uint32_t pmu)
{
	static const char *const names[] = { [TICKPROF_PMU_NONE] = "none",
					     TP_FOR_EACH_PMU(PMU_NAME) };

	return pmu < ARRAY_SIZE(names) ? names[pmu] : NULL;
}

static const char *cpuinfo_of(const struct tp_machine *machine)
{
	return machine->cpuinfo.size ? (const char *)machine->cpuinfo.data : "";
}

static uint64_t cpuinfo_number(const char *cpuinfo, const char *key)
{
	const char *line = strstr(cpuinfo, key);
	const char *colon = line ? strchr(line, ':') : NULL;

	return colon ? strtoull(colon + 1, NULL, 0) : 0;
}

/* Only Arm's /proc/cpuinfo has these lines. */
static void guess_from_cpuinfo(struct tp_machine *machine)
{
	const char *cpuinfo = cpuinfo_of(machine);
	uint64_t architecture = cpuinfo_number(cpuinfo, "CPU architecture");

	machine->info.cpu_id = cpuinfo_number(cpuinfo, "CPU implementer")
				       << 24 |
			       cpuinfo_number(cpuinfo, "CPU part") << 4;
	if (architecture >= 7)
		machine->info.pmu = architecture == 7 ? TICKPROF_PMU_ARMV7 :
							TICKPROF_PMU_ARMV8;
}

int tp_machine_read(struct tp_machine *machine, int driver_fd,
		    struct tp_error *error)
{
	*machine = (struct tp_machine){ .arch = TP_CPU_FAMILY };
	/* Either file may be missing; then every test of its contents fails. */
	if (tp_read_file("/proc/cpuinfo", MAX_CPUINFO_SIZE, &machine->cpuinfo))
		tp_buffer_free(&machine->cpuinfo);
	if (tp_read_file("/sys/firmware/devicetree/base/compatible",
			 MAX_COMPATIBLE_SIZE, &machine->compatible))
		tp_buffer_free(&machine->compatible);
	if (driver_fd < 0) {
		guess_from_cpuinfo(machine);
		return 0;
	}
	if (ioctl(driver_fd, TICKPROF_IOC_COUNTER_INFO, &machine->info))
		return tp_fail_errno(error, -errno,
				     "cannot ask the driver about counters");
	machine->probed = true;
	return 0;
}

void tp_machine_free(struct tp_machine *machine)
{
	tp_buffer_free(&machine->cpuinfo);
	tp_buffer_free(&machine->compatible);
}

static bool is_compatible(const struct tp_machine *machine, const char *name)
{
	const char *list = (const char *)machine->compatible.data;

	for (size_t at = 0; at < machine->compatible.size;
	     at += strlen(list + at) + 1)
		if (!strcmp(list + at, name))
			return true;
	return false;
}

bool tp_machine_passes(const struct tp_machine *machine,
		       const struct tp_machine_test *test)
{
	const char *pmu = tp_pmu_name(machine->info.pmu);

	if (test->arch && strcasecmp(test->arch, machine->arch) != 0)
		return false;
	if (test->pmu && (!pmu || strcasecmp(test->pmu, pmu) != 0))
		return false;
	if (test->cpuinfo && !strstr(cpuinfo_of(machine), test->cpuinfo))
		return false;
	if (test->compatible && !is_compatible(machine, test->compatible))
		return false;
	return !((machine->info.cpu_id ^ test->id) & test->id_mask);
}
