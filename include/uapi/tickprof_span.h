/* SPDX-License-Identifier: GPL-2.0-or-later WITH Linux-syscall-note */
/* Spans: the time from one of the kernel's tracepoints to its partner. */
#ifndef _UAPI_TICKPROF_SPAN_H
#define _UAPI_TICKPROF_SPAN_H

#include "tickprof.h"

#define TICKPROF_SPAN_NAME_SIZE 32
#define TICKPROF_MAX_SPAN_ROWS 1024

enum tickprof_span_kind {
	TICKPROF_SPAN_IRQ,
	TICKPROF_SPAN_SOFTIRQ,
	TICKPROF_SPAN_SYSCALL,
	TICKPROF_SPAN_KVM,
	TICKPROF_NR_SPAN_KINDS
};

/* What else the kernel said of a VM exit. */
enum tickprof_span_detail {
	TICKPROF_DETAIL_NONE,
	TICKPROF_DETAIL_MMIO_READ,
	TICKPROF_DETAIL_MMIO_WRITE,
	TICKPROF_DETAIL_PORT_READ,
	TICKPROF_DETAIL_PORT_WRITE,
	TICKPROF_DETAIL_HYPERCALL,
	TICKPROF_DETAIL_IDLE,
	TICKPROF_DETAIL_SPIN,
	TICKPROF_NR_DETAILS
};

/*
 * In a reason, this marks the second of two ranges: an x86 vector as against an
 * IRQ number, or a VM exit by an interrupt or an error as against by a trap.
 */
#define TICKPROF_REASON_OTHER_RANGE 0x10000000U

/* For system calls and VM exits: only those of the caller's descendants. */
#define TICKPROF_SPANS_CHILDREN_ONLY 0x1

struct tickprof_span_config {
	__u32 kind; /* enum tickprof_span_kind */
	__u32 flags;
	__u32 pid; /* in place of that flag: only those of this process */
	__u32 reserved[5];
};

struct tickprof_span_row {
	__u32 reason; /* the number of the IRQ, softirq, call or exit */
	__u16 abi; /* enum tickprof_abi, where that gives `reason` its meaning */
	__u16 detail; /* enum tickprof_span_detail */
	__u64 count;
	__u64 total_ns;
	__u64 max_ns;
	char name[TICKPROF_SPAN_NAME_SIZE]; /* an interrupt handler's */
};

struct tickprof_spans {
	__u64 elapsed_ns;
	__u64 lost; /* for want of room */
	__u64 unfinished; /* begun and not ended, so in no row */
	__u32 nr_rows;
	__u32 reserved[5];
	struct tickprof_span_row rows[];
};

/*
 * Starts timing, and returns a descriptor. The first read() ends it. Each
 * gives a struct tickprof_spans, and needs room for the most rows there can be.
 *
 *   ENOTTY      the driver was built without spans
 *   EOPNOTSUPP  the kernel has no tracepoints
 *   ENOENT      it lacks those of this kind
 *   ESRCH       there is no process `pid`
 */
#define TICKPROF_IOC_SPANS \
	_IOW(TICKPROF_IOC_TYPE, 0x30, struct tickprof_span_config)

#endif
