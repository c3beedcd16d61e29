/* SPDX-License-Identifier: GPL-2.0-or-later WITH Linux-syscall-note */
/*
 * Samples of the boot. A driver that is built in, and given tickprof.boot=1,
 * samples with no reader. TICKPROF_IOC_CONFIGURE with TICKPROF_CONFIG_BOOT stops
 * that, and lends its rings and notes to the caller until it closes the device.
 * Each caller reads them from the start, until one of them has stored them and
 * calls TICKPROF_IOC_BOOT_DONE. Both calls fail with EOPNOTSUPP in a module, with
 * ENODATA if there are no such samples, and with EBUSY while they are lent.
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

/* What is to become of the samples: */
#define TICKPROF_BOOT_FREE 0
#define TICKPROF_BOOT_YIELD \
	1 /* kept until another recording needs the driver */

/* Needs no configuration. Its argument is one of the two above. */
#define TICKPROF_IOC_BOOT_DONE _IO(TICKPROF_IOC_TYPE, 0x41)

#endif
