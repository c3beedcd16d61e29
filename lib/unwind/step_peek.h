/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A short look ahead from a sampled pc, for tp_step_guess_rule(). It follows
 * one path until that shows where the return address is. Unlike the daemon's
 * analysis it is small and brief enough for an interrupt, and often gives up.
 */
#ifndef TP_UNWIND_STEP_PEEK_H
#define TP_UNWIND_STEP_PEEK_H

#include "lib/unwind/step_private.h"

#define TP_PEEK_BUFFER 64
#define TP_PEEK_NOT_LOADED (-0x7fffffff)

enum tp_peek_verdict {
	TP_PEEK_GO_ON,
	/* A return or a prologue: what has been loaded so far is the answer. */
	TP_PEEK_FRAMELESS,
	/* A call, or something that only a function with a frame does. */
	TP_PEEK_FRAMED,
	/* This path can't be followed, though another may be. */
	TP_PEEK_DEAD_END,
};

struct tp_peek {
	struct tp_step_memory *memory;
	tp_word pc; /* of the instruction being decoded */
	tp_word next; /* a decoder sets it, to the target if it jumps */
	tp_word exit; /* the furthest target of a conditional branch */
	/* sp is now the sampled value of this register, plus the offset. */
	enum tickprof_reg base;
	int offset;
	/* The offsets from base at which the path has loaded each register. */
	int loaded[TICKPROF_NR_REGS];
	tp_word buffer_start;
	unsigned int buffer_size;
	__u8 buffer[TP_PEEK_BUFFER];
};

/* Returns @size bytes of code, good until the next fetch; or NULL. */
const __u8 *tp_peek_fetch(struct tp_peek *peek, tp_word address,
			  unsigned int size);

enum tp_peek_verdict tp_peek_arm(struct tp_peek *peek);
enum tp_peek_verdict tp_peek_thumb(struct tp_peek *peek);
enum tp_peek_verdict tp_peek_arm64(struct tp_peek *peek);
enum tp_peek_verdict tp_peek_riscv64(struct tp_peek *peek);
enum tp_peek_verdict tp_peek_mips(struct tp_peek *peek);

static inline __u32 tp_peek_bits(__u32 insn, unsigned int low,
				 unsigned int width)
{
	return insn >> low & ((1U << width) - 1);
}

/* Sign-extends the low @width bits. */
static inline int tp_peek_signed(__u32 value, unsigned int width)
{
	__u32 sign = 1U << (width - 1);

	return (int)(tp_peek_bits(value, 0, width) ^ sign) - (int)sign;
}

static inline enum tp_peek_verdict tp_peek_branch(struct tp_peek *peek,
						  int distance, bool always)
{
	tp_word target = peek->pc + (tp_word)distance;

	if (always)
		peek->next = target;
	else if (target > peek->exit)
		peek->exit = target;
	return TP_PEEK_GO_ON;
}

static inline enum tp_peek_verdict tp_peek_move_sp(struct tp_peek *peek,
						   int distance)
{
	peek->offset += distance;
	return TP_PEEK_GO_ON;
}

static inline enum tp_peek_verdict tp_peek_load(struct tp_peek *peek,
						enum tickprof_reg reg,
						int from_sp)
{
	peek->loaded[reg] = peek->offset + from_sp;
	return TP_PEEK_GO_ON;
}

#endif
