/* SPDX-License-Identifier: GPL-2.0-or-later WITH Linux-syscall-note */
/*
 * Samples of the boot. A driver that is built in, and given tickprof.boot=1,
 * samples with no reader. TICKPROF_IOC_CONFIGURE with TICKPROF_CONFIG_BOOT stops
 * that, and hands its rings and notes over to the caller, once. It fails with
 * EOPNOTSUPP in a module, and with ENODATA if there is nothing to hand over.
 */
#ifndef _UAPI_TICKPROF_BOOT_H
#define _UAPI_TICKPROF_BOOT_H

#include "tickprof.h"

#define TICKPROF_MAX_MARKS 256
#define TICKPROF_MARK_NAME_SIZE 40
#define TICKPROF_MARK_UNTIMED (~0ULL) /* the CPU had no counter to read yet */

struct tickprof_mark {
	__u64 time_ns; /* since the first mark that has a time */
	char name[TICKPROF_MARK_NAME_SIZE];
};

struct tickprof_boot {
	__u64 marks; /* in: the address of TICKPROF_MAX_MARKS of them */
	__u64 start_ns; /* of sampling, in CLOCK_MONOTONIC */
	__u64 end_ns;
	__u32 nr_marks;
	__u32 nr_dropped_marks;
};

#define TICKPROF_IOC_BOOT _IOWR(TICKPROF_IOC_TYPE, 0x40, struct tickprof_boot)

#endif
