// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Signal frames. A handler returns to a trampoline, known by its two or three
 * instructions. There the interrupted registers lie at fixed offsets from sp.
 */
#include "lib/unwind/step_private.h"

#define TRAMPOLINE_BYTES 9

#define ARM_MODE_MASK 0x1f
#define ARM_MODE_USER 0x10
#define ARM_THUMB_BIT 0x20

/* Without SVE state, arm64 puts a frame record this far above the frame. */
#define ARM64_SIGNAL_FRAME_SIZE 4688

struct trampoline {
	__u8 abi;
	bool realtime;
	__u8 size;
	__u8 second; /* where the system call is, if sp has not moved by then */
	__u8 code[TRAMPOLINE_BYTES];
};

/* clang-format off */
static const struct trampoline trampolines[] = {
	/* mov r7, #number; svc 0. The kernel's own repeats the number. */
	{ TICKPROF_ABI_ARM, false, 8, 4, { 0x77, 0x70, 0xa0, 0xe3, 0, 0, 0, 0xef } },
	{ TICKPROF_ABI_ARM, true, 8, 4, { 0xad, 0x70, 0xa0, 0xe3, 0, 0, 0, 0xef } },
	{ TICKPROF_ABI_ARM, false, 8, 4, { 0x77, 0x70, 0xa0, 0xe3, 0x77, 0, 0x90, 0xef } },
	{ TICKPROF_ABI_ARM, true, 8, 4, { 0xad, 0x70, 0xa0, 0xe3, 0xad, 0, 0x90, 0xef } },
	/* The same in Thumb, with movs and with mov.w. */
	{ TICKPROF_ABI_ARM, false, 4, 2, { 0x77, 0x27, 0, 0xdf } },
	{ TICKPROF_ABI_ARM, true, 4, 2, { 0xad, 0x27, 0, 0xdf } },
	{ TICKPROF_ABI_ARM, false, 6, 4, { 0x4f, 0xf0, 0x77, 0x07, 0, 0xdf } },
	{ TICKPROF_ABI_ARM, true, 6, 4, { 0x4f, 0xf0, 0xad, 0x07, 0, 0xdf } },
	/* mov x8, #139; svc 0 */
	{ TICKPROF_ABI_ARM64, true, 8, 4, { 0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4 } },
	/* li a7, 139; ecall */
	{ TICKPROF_ABI_RISCV64, true, 8, 4, { 0x93, 0x08, 0xb0, 0x08, 0x73, 0, 0, 0 } },
	{ TICKPROF_ABI_RISCV32, true, 8, 4, { 0x93, 0x08, 0xb0, 0x08, 0x73, 0, 0, 0 } },
	/* li v0, 4119 or 4193; syscall. Big-endian, then little. */
	{ TICKPROF_ABI_MIPS32, false, 8, 4, { 0x24, 0x02, 0x10, 0x17, 0, 0, 0, 0x0c } },
	{ TICKPROF_ABI_MIPS32, true, 8, 4, { 0x24, 0x02, 0x10, 0x61, 0, 0, 0, 0x0c } },
	{ TICKPROF_ABI_MIPS32, false, 8, 4, { 0x17, 0x10, 0x02, 0x24, 0x0c, 0, 0, 0 } },
	{ TICKPROF_ABI_MIPS32, true, 8, 4, { 0x61, 0x10, 0x02, 0x24, 0x0c, 0, 0, 0 } },
	/* mov $15, %rax or %eax; syscall */
	{ TICKPROF_ABI_X86_64, true, 9, 7, { 0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05 } },
	{ TICKPROF_ABI_X86_64, true, 7, 5, { 0xb8, 0x0f, 0, 0, 0, 0x0f, 0x05 } },
	/* pop %eax, in the first only; mov $number, %eax; int $0x80 */
	{ TICKPROF_ABI_I386, false, 8, 0, { 0x58, 0xb8, 0x77, 0, 0, 0, 0xcd, 0x80 } },
	{ TICKPROF_ABI_I386, true, 7, 5, { 0xb8, 0xad, 0, 0, 0, 0xcd, 0x80 } },
};
/* clang-format on */

/* Byte offsets within the saved registers. Negative if there is none. */
struct context_layout {
	__s16 plain; /* of the saved registers, from sp in the trampoline */
	__s16 realtime;
	__s16 pc;
	__s16 regs[TICKPROF_NR_REGS];
};

#define ARM_CPSR 64

/* MIPS32 saves each register in 64 bits. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define MIPS_LOW(offset) ((offset) + 4)
#else
#define MIPS_LOW(offset) (offset)
#endif
#define MIPS_SAVED(n) MIPS_LOW(8 + 8 * (n))

static const struct context_layout context_layouts[] = {
	[TICKPROF_ABI_OTHER] = { -1, -1, 0, { 0 } },
	[TICKPROF_ABI_ARM] = { 32, 160, 60, { 52, 44, 28, 56 } },
	[TICKPROF_ABI_ARM64] = { -1, 312, 256, { 248, 232, -1, 240 } },
	[TICKPROF_ABI_RISCV64] = { -1, 304, 0, { 16, 64, -1, 8 } },
	[TICKPROF_ABI_RISCV32] = { -1, 288, 0, { 8, 32, -1, 4 } },
	[TICKPROF_ABI_MIPS32] = { 32,
				  184,
				  MIPS_LOW(0),
				  { MIPS_SAVED(29), MIPS_SAVED(30), -1,
				    MIPS_SAVED(31) } },
	[TICKPROF_ABI_X86_64] = { -1, 40, 128, { 120, 80, 88, -1 } },
	[TICKPROF_ABI_I386] = { 4, 160, 56, { 28, 24, 32, -1 } },
};

static bool starts_at(const struct trampoline *trampoline, const __u8 *code)
{
	return code[0] == trampoline->code[0] &&
	       !memcmp(code, trampoline->code, trampoline->size);
}

/* A sampled pc may also be at the system call, or just past it. */
static bool is_inside(const struct trampoline *trampoline, const __u8 *at_pc)
{
	return trampoline->second &&
	       (starts_at(trampoline, at_pc - trampoline->second) ||
		starts_at(trampoline, at_pc - trampoline->size));
}

bool tp_step_find_signal_rule(const struct tp_step_frame *frame,
			      struct tp_step_memory *memory,
			      struct tickprof_rule *rule)
{
	unsigned int size = frame->abi == TICKPROF_ABI_X86_64 ? 9 : 8;
	bool exact = frame->flags & TP_STEP_EXACT;
	__u8 code[2 * TRAMPOLINE_BYTES] = { 0 };
	__u8 *at_pc = code + TRAMPOLINE_BYTES;
	unsigned int i;

	if (tp_step_read_code(memory, frame->pc, at_pc, size) != TP_STEP_YES)
		return false;
	exact = exact && tp_step_read_code(memory, frame->pc - size,
					   at_pc - size, size) == TP_STEP_YES;

	for (i = 0; i < TP_STEP_COUNT(trampolines); i++) {
		const struct trampoline *trampoline = &trampolines[i];

		if (trampoline->abi != frame->abi)
			continue;
		if (starts_at(trampoline, at_pc) ||
		    (exact && is_inside(trampoline, at_pc))) {
			*rule = (struct tickprof_rule){
				.kind = trampoline->realtime ?
						TICKPROF_RULE_RT_SIGNAL :
						TICKPROF_RULE_SIGNAL,
			};
			return true;
		}
	}
	return false;
}

static int read_thumb_state(struct tp_step_frame *saved, tp_word context,
			    struct tp_step_memory *memory)
{
	tp_word cpsr;
	int result;

	result = tp_step_read(memory, saved->abi, context + ARM_CPSR, &cpsr);
	if (result != TP_STEP_OK)
		return result;
	if ((cpsr & ARM_MODE_MASK) != ARM_MODE_USER)
		return TICKPROF_END_BAD_FRAME;
	if (cpsr & ARM_THUMB_BIT)
		saved->flags |= TP_STEP_THUMB;
	return TP_STEP_OK;
}

/* @fp is what the saved frame pointer must be, or zero if that isn't known. */
static int restore_context(struct tp_step_frame *frame, tp_word context,
			   tp_word fp, struct tp_step_memory *memory)
{
	const struct context_layout *layout = &context_layouts[frame->abi];
	struct tp_step_frame saved = {
		.abi = frame->abi,
		.flags = TP_STEP_EXACT,
		.address_bits = frame->address_bits,
	};
	int result = TP_STEP_OK;
	unsigned int i;

	for (i = 0; i < TICKPROF_NR_REGS && result == TP_STEP_OK; i++) {
		if (layout->regs[i] >= 0)
			result =
				tp_step_read(memory, frame->abi,
					     context + (tp_word)layout->regs[i],
					     &saved.regs[i]);
	}
	if (result == TP_STEP_OK)
		result = tp_step_read(memory, frame->abi,
				      context + (tp_word)layout->pc, &saved.pc);
	if (result == TP_STEP_OK && frame->abi == TICKPROF_ABI_ARM)
		result = read_thumb_state(&saved, context, memory);
	if (result != TP_STEP_OK)
		return result;
	if (!saved.pc || !saved.regs[TICKPROF_REG_SP] ||
	    (fp && fp != saved.regs[TICKPROF_REG_FP]))
		return TICKPROF_END_BAD_FRAME;
	*frame = saved;
	return TP_STEP_OK;
}

/*
 * arm64 alone changes the frame pointer for a handler: it points at a record
 * of the old one. That also locates the signal frame when sp is not known.
 */
static int leave_arm64_handler(struct tp_step_frame *frame, tp_word offset,
			       struct tp_step_memory *memory)
{
	tp_word record = frame->regs[TICKPROF_REG_FP];
	tp_word sp = frame->regs[TICKPROF_REG_SP];
	tp_word fp = 0;

	if (record &&
	    tp_step_read(memory, frame->abi, record, &fp) != TP_STEP_OK)
		fp = 0;
	if (!(frame->flags & TP_STEP_LOOSE_SP) &&
	    restore_context(frame, sp + offset, fp, memory) == TP_STEP_OK)
		return TP_STEP_OK;
	if (!fp || record < sp + ARM64_SIGNAL_FRAME_SIZE)
		return TICKPROF_END_BAD_FRAME;
	return restore_context(frame, record - ARM64_SIGNAL_FRAME_SIZE + offset,
			       fp, memory);
}

int tp_step_out_of_signal(struct tp_step_frame *frame, bool realtime,
			  struct tp_step_memory *memory)
{
	int offset;

	if (frame->abi >= TP_STEP_COUNT(context_layouts))
		return TICKPROF_END_NO_RULE;
	offset = realtime ? context_layouts[frame->abi].realtime :
			    context_layouts[frame->abi].plain;
	if (offset < 0)
		return TICKPROF_END_NO_RULE;
	if (frame->abi == TICKPROF_ABI_ARM64)
		return leave_arm64_handler(frame, (tp_word)offset, memory);
	return restore_context(frame,
			       frame->regs[TICKPROF_REG_SP] + (tp_word)offset,
			       frame->regs[TICKPROF_REG_FP], memory);
}
