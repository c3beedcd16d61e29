/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of the CPU we run on, and tests of it. */
#ifndef TP_EVENTS_MACHINE_H
#define TP_EVENTS_MACHINE_H

#include "include/uapi/tickprof_counter.h"
#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct tp_machine {
	/* If not, `info` holds only guesses at `pmu` and `cpu_id`. */
	bool probed;
	struct tickprof_counter_info info;
	const char *arch; /* TP_CPU_FAMILY, such as "arm" */
	struct tp_buffer cpuinfo; /* ends in a NUL, if not empty */
	struct tp_buffer compatible; /* the device tree root's list */
};

/* Every part that is not NULL or 0 must hold. */
struct tp_machine_test {
	const char *arch;
	const char *pmu;
	const char *cpuinfo;
	const char *compatible;
	uint64_t id;
	uint64_t id_mask;
};

/* Asks the driver too, unless `driver_fd` is negative. */
int tp_machine_read(struct tp_machine *machine, int driver_fd,
		    struct tp_error *error);
void tp_machine_free(struct tp_machine *machine);
bool tp_machine_passes(const struct tp_machine *machine,
		       const struct tp_machine_test *test);
/* "armv7" for TICKPROF_PMU_ARMV7, and so on; NULL past the last. */
const char *tp_pmu_name(uint32_t pmu);

#endif
