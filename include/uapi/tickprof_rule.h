/* SPDX-License-Identifier: GPL-2.0-or-later WITH Linux-syscall-note */
/*
 * User stacks without frame pointers. The driver caches rules for stepping out
 * of ranges of code. On a miss it hands the reader a copy of the stack; the
 * reader finishes that walk, and teaches the driver the rules that it used.
 */
#ifndef _UAPI_TICKPROF_RULE_H
#define _UAPI_TICKPROF_RULE_H

#include "tickprof.h"

/* The registers that a walk tracks. One whose value is unknown holds zero. */
enum tickprof_reg {
	TICKPROF_REG_SP,
	TICKPROF_REG_FP, /* r11, x29, s0, s8, r31, fp, rbp, ebp */
	TICKPROF_REG_FP2, /* r7 on 32-bit Arm, r0 on PowerPC, rbx on x86 */
	TICKPROF_REG_LINK,
	TICKPROF_NR_REGS
};

/* A kind leaves zero in the fields that it does not use. */
enum tickprof_rule_kind {
	TICKPROF_RULE_NONE, /* known to be unknown: cut the stack here */
	TICKPROF_RULE_CFA,
	/*
	 * cfa_reg points to a frame record, in any layout of the ABI. Taught
	 * for a range, it holds for the return addresses there and not for a
	 * sampled pc, which may be in a prologue.
	 */
	TICKPROF_RULE_FRAME_POINTER,
	TICKPROF_RULE_SIGNAL, /* the trampoline that calls sigreturn */
	TICKPROF_RULE_OUTERMOST,
	TICKPROF_RULE_RT_SIGNAL, /* the one that calls rt_sigreturn */
	/*
	 * For realigned stacks: the CFA is the word at cfa_reg + cfa_offset.
	 * fp_slot and fp2_slot are relative to cfa_reg.
	 */
	TICKPROF_RULE_CFA_INDIRECT,
	/* As CFA, but the caller's sp may lie anywhere above the result. */
	TICKPROF_RULE_CFA_LOOSE,
	/* Where a coroutine's function returns to. The stack is complete. */
	TICKPROF_RULE_COROUTINE,
	/*
	 * As CFA, for assembly: each slot may be any place, and cfa_offset is a
	 * TICKPROF_PLACE_PLUS() that gives the CFA.
	 */
	TICKPROF_RULE_PLACES,
	/*
	 * For a routine that builds its caller's frame, and leaves the link
	 * register alone. The caller is taken to be at a pc: that of the call, or
	 * the return address. return_slot is the place of the return address.
	 */
	TICKPROF_RULE_BEFORE_CALL,
	TICKPROF_RULE_AFTER_CALL,
	/*
	 * For a call that Go makes on a thread's system stack. As CFA, from the
	 * sp at which the goroutine stopped. fp_slot is the place of a pointer to
	 * that goroutine, if fp2_slot is LOST. Otherwise it points to the thread's
	 * own, and fp2_slot is where a thread notes its current goroutine.
	 */
	TICKPROF_RULE_GOROUTINE,
	TICKPROF_NR_RULE_KINDS
};

/* In place of an offset: the value is still in its register, or is gone. */
#define TICKPROF_SLOT_LIVE 0x7fff
#define TICKPROF_SLOT_LOST 0x7ffe
/* Of a return address on PowerPC: it is in TICKPROF_REG_FP2, on its way. */
#define TICKPROF_SLOT_IN_FP2 0x7ffd

/*
 * A place is a slot, or one of these two. A register has the value that it had
 * when the sample was taken, and goes by its number in the instruction set.
 */
#define TICKPROF_PLACE_AT_SP(offset) ((offset) + 1)
#define TICKPROF_PLACE_IN_REG(number) (4 * (number) + 2)
/* The word in a place, or in cfa_reg if that is LIVE, plus a 16-bit addend. */
#define TICKPROF_PLACE_PLUS(place, addend) ((place) << 16 | ((addend)&0xffff))

/*
 * CFA = cfa_reg + cfa_offset is the caller's sp. Slots are relative to it, and
 * are multiples of 4. A LIVE return_slot means the link register.
 */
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
 * and a return address less one, both without the Thumb bit. Where ranges of
 * very different sizes overlap, the narrower wins.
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

#define TICKPROF_MAX_RULE_BATCH 4096

#define TICKPROF_COPY_THUMB 0x1
#define TICKPROF_COPY_EXACT 0x2 /* pc is not a return address */
#define TICKPROF_COPY_LOOSE_SP 0x4 /* the true sp may be higher */
#define TICKPROF_COPY_TWO_STACKS 0x8 /* see struct tickprof_second_stack */
/*
 * The last bytes are no stack, but the general registers as they were sampled,
 * in words of the ABI: 16 on 32-bit Arm, and otherwise 32.
 */
#define TICKPROF_COPY_REGISTERS 0x10

/*
 * Where the driver's walk stopped: pc is the sample's last frame. If that is a
 * return address, nothing has yet checked that it follows a call. The sample's
 * stack_end is NO_RULE.
 *
 * The bytes are followed by `nr_mappings` of struct tickprof_mapping, in order:
 * all the code that the registers and the bytes pointed into at that instant,
 * and perhaps more. If there are none, the sample names a MAPS note instead.
 */
struct tickprof_stack_copy {
	__u64 pc;
	__u64 regs[TICKPROF_NR_REGS];
	__u8 abi;
	__u8 flags;
	__u8 address_bits; /* above these a return address is signed; or 0 */
	__u8 nr_mappings;
	__u32 size; /* a multiple of 8 */
	__u8 bytes[]; /* from sp upwards */
};

/*
 * A copy of an alternate signal stack goes on with `size` bytes of the stack that
 * the signal interrupted, and a copy of Go's system stack with those of the
 * goroutine that it works for. Then comes this, and then any registers. The copy's
 * own size counts them all.
 */
struct tickprof_second_stack {
	__u64 start; /* the address of those bytes */
	__u32 size; /* a multiple of 8 */
	/* The low half of the address of that goroutine, which stopped at `start`. */
	__u32 goroutine;
};

/* Fails with EINVAL, and teaches nothing more, at the first invalid range. */
#define TICKPROF_IOC_TEACH \
	_IOW(TICKPROF_IOC_TYPE, 0x10, struct tickprof_rule_batch)

#endif
