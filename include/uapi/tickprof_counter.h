/* SPDX-License-Identifier: GPL-2.0-or-later WITH Linux-syscall-note */
/*
 * Counters. They have three kinds of user, who may run at the same time and
 * who share a hardware counter when they ask for the same thing:
 *
 *   SELECT  weights the samples of this open file by events;
 *   TALLY   keeps totals, for as long as the descriptor it returns is open;
 *   SHARE   lets any program read counters, through /dev/tickprof_counters.
 */
#ifndef _UAPI_TICKPROF_COUNTER_H
#define _UAPI_TICKPROF_COUNTER_H

#include "tickprof.h"

#define TICKPROF_SHARE_DEVICE_NAME "tickprof_counters"
#define TICKPROF_EVENT_NAME_SIZE 64
#define TICKPROF_MAX_MMIO_WRITES 8
#define TICKPROF_MIN_COUNTER_WIDTH 16

/*
 * Counters are numbered as in OProfile's tables:
 *   ARMV6         0 and 1; 2 counts cycles
 *   ARMV7, ARMV8  0 counts cycles; then from 1
 *   RISCV         0 counts cycles and 2 instructions; then SBI's numbers
 *   the others    from 0
 */
enum tickprof_pmu {
	TICKPROF_PMU_NONE,
	TICKPROF_PMU_ARMV6,
	TICKPROF_PMU_ARMV7,
	TICKPROF_PMU_ARMV8,
	TICKPROF_PMU_RISCV,
	TICKPROF_PMU_MIPS,
	TICKPROF_PMU_X86,
	TICKPROF_PMU_E500,
	TICKPROF_PMU_LOONGARCH,
};

#define TICKPROF_PMU_THROUGH_PERF 0x1 /* perf's driver owns it */
#define TICKPROF_PMU_FILTERS 0x2 /* it can tell kernel from user mode */
#define TICKPROF_PMU_KNOWS_EVENTS 0x4 /* common_events is valid */
#define TICKPROF_PMU_MIXED 0x8 /* Arm CPUs of several kinds; since 1.1 */

struct tickprof_counter_info {
	__u32 pmu; /* enum tickprof_pmu */
	__u32 flags;
	__u32 counters; /* a bit for each that all CPUs have */
	__u32 fixed_counters; /* those that count one event only */
	__u64 cpu_id; /* MIDR, PRId, PVR or marchid */
	__u64 common_events; /* a bit for each code below 64 that counts */
	__u64 clock_hz; /* of TICKPROF_COUNTER_CLOCK, or 0 without one */
	__u64 reserved[3];
};

enum tickprof_counter_source {
	TICKPROF_COUNTER_PMU,
	TICKPROF_COUNTER_CLOCK, /* the CPU's own, such as x86's TSC */
	TICKPROF_COUNTER_MMIO,
};

#define TICKPROF_COUNTER_NO_KERNEL 0x1
#define TICKPROF_COUNTER_NO_USER 0x2
#define TICKPROF_COUNTER_CYCLES 0x4 /* the code means cycles */
#define TICKPROF_COUNTER_INSTRUCTIONS 0x8
#define TICKPROF_COUNTER_DOWN 0x10 /* MMIO */
#define TICKPROF_COUNTER_BURSTY 0x20 /* MMIO: it may stand still */

/* On RISC-V, marks a value for mhpmevent, as against an SBI event number. */
#define TICKPROF_RISCV_RAW 0x80000000U

/* The bits in `mask` of a 32-bit register take `value`, until the end. */
struct tickprof_mmio_write {
	__u64 address;
	__u32 value;
	__u32 mask;
};

struct tickprof_mmio {
	__u64 address;
	__u64 max_hz; /* the fastest it can count */
	__u8 register_bits; /* 16, 32 or 64 */
	__u8 shift; /* the counter's lowest bit in the register */
	__u8 width;
	__u8 nr_writes;
	__u32 reserved;
	struct tickprof_mmio_write writes[TICKPROF_MAX_MMIO_WRITES];
};

/* The hardware counts both modes, so samples decide which is kept. */
#define TICKPROF_COUNTER_FILTERED_BY_SAMPLE 0x1

struct tickprof_counter {
	char name[TICKPROF_EVENT_NAME_SIZE]; /* for SHARE only */
	__u32 source; /* enum tickprof_counter_source */
	__u32 flags;
	__u32 code;
	__u32 unit_mask;
	__u32 allowed; /* a bit for each PMU counter that can count it */
	__u32 number; /* in: the one preferred; out: the one taken */
	struct tickprof_mmio mmio;
	/* Set by the driver: */
	__u64 wrap_ns; /* the least time that one wrap can take */
	__u32 result_flags;
	__u32 reserved;
};

#define TICKPROF_WINDOW_AUTO 0xffffffffU
#define TICKPROF_MIN_WINDOW_NS 1000

/*
 * Requests that take a set fail with `failed` naming the counter, or equal to
 * nr_counters when the fault is not one counter's:
 *
 *   ENODEV         the CPU has no such source
 *   ENOENT         the PMU does not count this event
 *   EBUSY          each counter that could is in use
 *   ENODATA        it was enabled, and did not advance
 *   EPERM          MMIO: no CAP_SYS_RAWIO, or the kernel is locked down
 *   EADDRNOTAVAIL  MMIO: an address is in RAM, or cannot be mapped
 *   ERANGE         period_ns is too long for wrap_ns, which is set
 *   EDOM           the window is too short, or too long for period_ns
 *   ETIME          a window needs high-resolution timers
 */
struct tickprof_counter_set {
	__u32 nr_counters;
	__u32 failed;
	__u32 period_ns; /* SELECT: the mean sampling period to come */
	__u32 window_ns; /* SELECT: 0 for none; out: the one chosen */
	__u32 interrupt_ns; /* SELECT, out: what one timer interrupt takes */
	__u32 readers; /* SHARE, out: programs that have the device open */
	__u32 pid; /* TALLY: a process, or 0 for the caller's descendants */
	__u32 reserved[3];
	struct tickprof_counter counters[TICKPROF_MAX_EVENTS];
};

/* Where a tally's timer found the CPU. */
enum tickprof_tally_part {
	TICKPROF_TALLY_USER, /* in a task that the set's `pid` chooses */
	TICKPROF_TALLY_KERNEL, /* the same, in kernel mode */
	TICKPROF_TALLY_OTHER,
	TICKPROF_NR_TALLY_PARTS
};

/* The sum of a counter's parts is exact; its division among them is not. */
struct tickprof_tally {
	__u64 elapsed_ns;
	__u64 samples[TICKPROF_NR_TALLY_PARTS];
	__u64 counts[TICKPROF_MAX_EVENTS][TICKPROF_NR_TALLY_PARTS];
	__u64 wraps[TICKPROF_MAX_EVENTS];
	/*
	 * Since 1.1; a read() need not have room for it. A bit for each counter
	 * that went unread for so long that whole wraps may be missing.
	 */
	__u32 maybe_low;
	__u32 reserved;
};

/* How a program reads a shared counter. */
enum tickprof_access {
	TICKPROF_ACCESS_IOCTL, /* TICKPROF_IOC_SHARED_READ */
	TICKPROF_ACCESS_ARM_CYCLES,
	TICKPROF_ACCESS_ARM_EVENT, /* `index` goes into PMSELR */
	TICKPROF_ACCESS_RISCV_CSR, /* CSR 0xc00 + `index` */
	TICKPROF_ACCESS_MIPS_COUNT,
	TICKPROF_ACCESS_X86_TSC,
	TICKPROF_ACCESS_CLOCK, /* any other CPU's own instruction for its clock */
};

struct tickprof_shared_counter {
	char name[TICKPROF_EVENT_NAME_SIZE]; /* in; any letter case */
	__u32 id;
	__u32 access; /* enum tickprof_access */
	__u32 index;
	__u32 width;
};

#define TICKPROF_ANY_CPU 0xffffffffU

struct tickprof_shared_reading {
	__u32 id; /* in */
	__u32 cpu; /* whose counter it is, or TICKPROF_ANY_CPU */
	__u64 value; /* 64 bits wide, and counting up */
};

#define TICKPROF_IOC_COUNTER_INFO \
	_IOR(TICKPROF_IOC_TYPE, 0x20, struct tickprof_counter_info)
/* Before TICKPROF_IOC_CONFIGURE. */
#define TICKPROF_IOC_COUNTER_SELECT \
	_IOWR(TICKPROF_IOC_TYPE, 0x21, struct tickprof_counter_set)
/*
 * Returns a descriptor. Each read() gives a struct tickprof_tally. The set may be
 * empty. ESRCH: there is no process `pid`.
 */
#define TICKPROF_IOC_COUNTER_TALLY \
	_IOWR(TICKPROF_IOC_TYPE, 0x22, struct tickprof_counter_set)
/*
 * Replaces the shared set, which outlasts the caller; an empty one turns
 * access off. A reader would fault if it lost access, so the old set stays
 * until the last of its readers has closed the device.
 */
#define TICKPROF_IOC_COUNTER_SHARE \
	_IOWR(TICKPROF_IOC_TYPE, 0x23, struct tickprof_counter_set)

/* On /dev/tickprof_counters, which opens only while a set is shared. */
#define TICKPROF_IOC_SHARED_FIND \
	_IOWR(TICKPROF_IOC_TYPE, 0x28, struct tickprof_shared_counter)
#define TICKPROF_IOC_SHARED_READ \
	_IOWR(TICKPROF_IOC_TYPE, 0x29, struct tickprof_shared_reading)

#endif
