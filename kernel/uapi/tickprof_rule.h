/* SPDX-License-Identifier: GPL-2.0-or-later WITH Linux-syscall-note */
/*
 * User stacks without frame pointers. The driver caches rules for stepping out
 * of ranges of code. On a miss it hands the reader a copy of the stack; the
 * reader finishes that walk, and teaches the driver the rules that it used.
 */
#ifndef _UAPI_TICKPROF_RULE_H
#define _UAPI_TICKPROF_RULE_H

#include "tickprof.h"

/* The registers that a walk tracks. */
enum tickprof_reg {
	TICKPROF_REG_SP,
	TICKPROF_REG_FP, /* r11, x29, s0, s8, rbp */
	TICKPROF_REG_FP2, /* r7, Thumb's frame register */
	TICKPROF_REG_LINK,
	TICKPROF_NR_REGS
};

enum tickprof_rule_kind {
	TICKPROF_RULE_NONE, /* known to be unknown: cut the stack here */
	TICKPROF_RULE_CFA,
	TICKPROF_RULE_FRAME_POINTER,
	TICKPROF_RULE_SIGNAL, /* a signal's return trampoline */
	TICKPROF_RULE_OUTERMOST,
};

/* In place of an offset: the value is still in its register, or is gone. */
#define TICKPROF_SLOT_LIVE 0x7fff
#define TICKPROF_SLOT_LOST 0x7ffe

/* CFA = cfa_reg + cfa_offset is the caller's sp. Slots are relative to it. */
struct tickprof_rule {
	__s32 cfa_offset;
	__s16 return_slot;
	__s16 fp_slot;
	__s16 fp2_slot;
	__u8 kind;
	__u8 cfa_reg;
};

/*
 * A rule for the offsets [start, end) of an image. A pc is looked up as it is,
 * and a return address less one.
 */
struct tickprof_rule_range {
	__u32 image;
	__u32 start;
	__u32 end;
	struct tickprof_rule rule;
};

struct tickprof_rule_batch {
	__u64 ranges; /* the address of an array of tickprof_rule_range */
	__u32 nr_ranges;
	__u32 reserved;
};

#define TICKPROF_COPY_THUMB 0x1
#define TICKPROF_COPY_EXACT 0x2 /* pc is not a return address */

/* Where the driver's walk stopped: pc is the sample's last frame. */
struct tickprof_stack_copy {
	__u64 pc;
	__u64 regs[TICKPROF_NR_REGS];
	__u8 valid_regs; /* a bit for each */
	__u8 abi;
	__u16 flags;
	__u32 size;
	__u8 bytes[]; /* from sp upwards */
};

#define TICKPROF_IOC_TEACH \
	_IOW(TICKPROF_IOC_TYPE, 0x10, struct tickprof_rule_batch)

#endif
