// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Signal frames. A handler returns to a trampoline, known by its two or three
 * instructions. There the interrupted registers lie at fixed offsets from sp.
 * A coroutine's function returns to a trampoline too, where its stack ends.
 */
#include "portable/step/private.h"

static bool starts_at(const struct tp_trampoline *trampoline, const __u8 *code)
{
	return code[0] == trampoline->code[0] &&
	       !memcmp(code, trampoline->code, trampoline->size);
}

/* A sampled pc may also be at the system call, or just past it. */
static bool is_inside(const struct tp_trampoline *trampoline, const __u8 *at_pc)
{
	return trampoline->syscall &&
	       (starts_at(trampoline, at_pc - trampoline->syscall) ||
		starts_at(trampoline, at_pc - trampoline->size));
}

/* @at_pc has the code at the frame's return address. */
static bool ends_coroutine(const struct tp_step_frame *frame,
			   struct tp_step_memory *memory, __u8 *at_pc)
{
	const struct tp_coroutine_end *end =
		&tp_arch_of(frame->abi)->coroutine_end;
	unsigned int back = end->call_size;

	if (!end->size ||
	    memcmp(at_pc, end->code + back, end->size - back) != 0)
		return false;
	/* Compilers write such code too, but reach it only by returning to it. */
	if (!back)
		return tp_step_follows_call(frame, memory) == TP_STEP_NO;
	return tp_step_read_code(memory, frame->pc - back, at_pc, back) ==
		       TP_STEP_YES &&
	       !memcmp(at_pc, end->code, back);
}

bool tp_step_find_signal_rule(const struct tp_step_frame *frame,
			      struct tp_step_memory *memory,
			      struct tickprof_rule *rule)
{
	const struct tp_trampoline *trampoline =
		tp_arch_of(frame->abi)->signal.trampolines;
	unsigned int size = trampoline ? trampoline->size : 0;
	bool exact = frame->flags & TP_STEP_EXACT;
	__u8 code[2 * TP_TRAMPOLINE_BYTES] = { 0 };
	__u8 *at_pc = code + TP_TRAMPOLINE_BYTES;

	if (!size ||
	    tp_step_read_code(memory, frame->pc, at_pc, size) != TP_STEP_YES)
		return false;
	exact = exact && tp_step_read_code(memory, frame->pc - size,
					   at_pc - size, size) == TP_STEP_YES;

	for (; trampoline->size; trampoline++) {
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
	if (frame->flags & TP_STEP_EXACT ||
	    !ends_coroutine(frame, memory, at_pc))
		return false;
	*rule = (struct tickprof_rule){ .kind = TICKPROF_RULE_COROUTINE };
	return true;
}

static int read_status(const struct tp_signal_layout *layout,
		       struct tp_step_frame *saved, tp_word context,
		       struct tp_step_memory *memory)
{
	tp_word status;
	int result;

	result = tp_step_read(memory, saved->abi,
			      context + (tp_word)layout->status, &status);
	if (result != TP_STEP_OK)
		return result;
	if ((status & layout->mode_mask) != layout->user_mode)
		return TICKPROF_END_BAD_FRAME;
	if (status & layout->compact_bit)
		saved->flags |= TP_STEP_THUMB;
	return TP_STEP_OK;
}

/* @fp is what the saved frame pointer must be, or zero if that isn't known. */
static int restore_context(struct tp_step_frame *frame, tp_word context,
			   tp_word fp, struct tp_step_memory *memory)
{
	const struct tp_signal_layout *layout = &tp_arch_of(frame->abi)->signal;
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
	if (result == TP_STEP_OK && layout->status)
		result = read_status(layout, &saved, context, memory);
	if (result != TP_STEP_OK)
		return result;
	/* Without a status register, the pc tells which isa was running. */
	if (!layout->status && saved.pc & 1 &&
	    tp_arch_of(frame->abi)->compact_isa) {
		saved.pc--;
		saved.flags |= TP_STEP_THUMB;
	}
	if (!saved.pc || !saved.regs[TICKPROF_REG_SP] ||
	    (fp && fp != saved.regs[TICKPROF_REG_FP]))
		return TICKPROF_END_BAD_FRAME;
	*frame = saved;
	memory->registers_size = 0;
	return TP_STEP_OK;
}

/*
 * The kernel has pointed the handler's frame pointer at a record of the old one,
 * @height bytes above the signal frame. That locates the frame if sp is loose.
 */
static int leave_by_record(struct tp_step_frame *frame, tp_word offset,
			   tp_word height, struct tp_step_memory *memory)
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
	if (!fp || record < sp + height)
		return TICKPROF_END_BAD_FRAME;
	return restore_context(frame, record - height + offset, fp, memory);
}

int tp_step_out_of_signal(struct tp_step_frame *frame, bool realtime,
			  struct tp_step_memory *memory)
{
	const struct tp_signal_layout *layout = &tp_arch_of(frame->abi)->signal;
	int offset = realtime ? layout->realtime : layout->plain;

	if (!offset)
		return TICKPROF_END_NO_RULE;
	if (layout->record)
		return leave_by_record(frame, (tp_word)offset, layout->record,
				       memory);
	return restore_context(frame,
			       frame->regs[TICKPROF_REG_SP] + (tp_word)offset,
			       frame->regs[TICKPROF_REG_FP], memory);
}
