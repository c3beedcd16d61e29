// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * 64-bit LoongArch. The kernel keeps no frame pointers, and the unwinder that
 * it exports may be one that only guesses. So a function's frame is read from
 * its prologue: the nearest earlier save of ra, and the addi.d before that.
 */
#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"
#include "kernel/images/text.h"

#include <asm/irq.h>

/* These four have a constant in bits 21 to 10. */
#define WITHOUT_CONSTANT 0xffc003ff
#define ADD_TO_SP 0x02c00063
#define SET_FP_FROM_SP 0x02c00076
#define LOAD_RA 0x28c00061
#define STORE_RA 0x29c00061
#define RETURN 0x4c000020
#define IS_JUMP(word) ((word) >> 26 == 0x14)

#define BLOCK_BYTES 256
#define MAX_FUNCTION_BYTES 16384
#define MAX_PROLOGUE_BYTES 256
/* How far RANDOMIZE_KSTACK_OFFSET lowers sp in a system call, at the most. */
#define MAX_RANDOM_OFFSET 1056

const u32 tp_arch_features =
	TICKPROF_FEATURE_KERNEL_STACKS | TICKPROF_FEATURE_USER_STACKS;

struct code {
	unsigned long start; /* of the block that words[] holds */
	u32 words[BLOCK_BYTES / 4];
};

struct prologue {
	unsigned long save; /* the address of the instruction that saves ra */
	int ra_offset;
	int frame_size;
	int fp_offset; /* the first at which fp is pointed into the frame, or 0 */
	/* A function could end between there and the pc. */
	bool may_be_anothers;
};

static void load(const struct pt_regs *regs, struct tp_step_frame *frame)
{
	frame->pc = regs->csr_era;
	frame->regs[TICKPROF_REG_SP] = regs->regs[3];
	frame->regs[TICKPROF_REG_FP] = regs->regs[22];
	frame->regs[TICKPROF_REG_FP2] = 0;
	frame->regs[TICKPROF_REG_LINK] = regs->regs[1];
	frame->abi = TICKPROF_ABI_LOONGARCH64;
	frame->flags = TP_STEP_EXACT;
	frame->address_bits = 0;
}

void tp_arch_saved_regs(struct task_struct *task, struct pt_regs *regs)
{
	regs->csr_era = task->thread.reg01;
	regs->regs[3] = task->thread.reg03;
	regs->regs[22] = task->thread.reg22;
}

void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame)
{
	load(regs, frame);
}

/*
 * Entry code calls its handler with sp at the saved registers. An interrupt's
 * handler then moves to the top of the IRQ stack, and leaves their address there.
 */
static struct pt_regs *entry_regs(const struct tp_step_frame *frame,
				  struct tp_step_memory *memory)
{
	unsigned long sp = frame->regs[TICKPROF_REG_SP];
	struct pt_regs *regs = (void *)sp;

	if (!tp_on_task_stack(memory, (unsigned long)regs) &&
	    sp % IRQ_STACK_SIZE == IRQ_STACK_START)
		regs = (void *)tp_kernel_stack_word(memory, regs);
	if (regs == tp_outermost_regs(memory))
		return regs;
	if (tp_kernel_stack_word(memory, &regs->regs[3]) !=
		    (unsigned long)(regs + 1) ||
	    !tp_kernel_text(tp_kernel_stack_word(memory, &regs->csr_era)))
		return NULL;
	return regs;
}

/* Zero, which is no instruction, beyond the kernel's code. */
static u32 word_at(struct code *code, unsigned long address)
{
	unsigned long start = round_down(address, BLOCK_BYTES);

	if (start != code->start) {
		if (!tp_kernel_text(address) ||
		    copy_from_kernel_nofault(code->words, (void *)start,
					     BLOCK_BYTES))
			return 0;
		code->start = start;
	}
	return code->words[address % BLOCK_BYTES / 4];
}

static int constant_of(u32 word)
{
	return sign_extend32(word >> 10, 11);
}

/* Whether bl, or a jirl that sets ra, is just before the address. */
static bool follows_call(struct code *code, unsigned long address)
{
	u32 word = word_at(code, address - 4);

	return word >> 26 == 0x15 || (word & 0xfc00001f) == 0x4c000001;
}

static void note_fp(u32 word, struct prologue *prologue)
{
	if ((word & WITHOUT_CONSTANT) == SET_FP_FROM_SP)
		prologue->fp_offset = constant_of(word);
}

static bool find_save(struct code *code, unsigned long pc,
		      struct prologue *prologue)
{
	*prologue = (struct prologue){ 0 };
	for (unsigned long at = pc - 4; pc - at < MAX_FUNCTION_BYTES; at -= 4) {
		u32 word = word_at(code, at);

		if ((word & WITHOUT_CONSTANT) == STORE_RA) {
			prologue->save = at;
			prologue->ra_offset = constant_of(word);
			return true;
		}
		if (!word)
			break;
		note_fp(word, prologue);
		prologue->may_be_anothers |= word == RETURN || IS_JUMP(word);
	}
	return false;
}

static bool find_frame_size(struct code *code, struct prologue *prologue)
{
	for (int back = 4; back <= MAX_PROLOGUE_BYTES; back += 4) {
		u32 word = word_at(code, prologue->save - back);

		note_fp(word, prologue);
		/* An early return may lie between the two. */
		if ((word & WITHOUT_CONSTANT) == ADD_TO_SP &&
		    constant_of(word) < 0) {
			prologue->frame_size = -constant_of(word);
			return prologue->ra_offset < prologue->frame_size;
		}
	}
	return false;
}

/* Whether the next epilogue, before any other prologue, has another frame. */
static bool is_contradicted(struct code *code, unsigned long pc,
			    const struct prologue *prologue)
{
	for (unsigned long at = pc; at - pc < MAX_FUNCTION_BYTES; at += 4) {
		u32 word = word_at(code, at);

		if ((word & WITHOUT_CONSTANT) == LOAD_RA)
			return constant_of(word) != prologue->ra_offset;
		if (!word || (word & WITHOUT_CONSTANT) == STORE_RA)
			break;
	}
	return false;
}

/*
 * A sampled function may be a leaf, which has no prologue. If the prologue is
 * its own, ra holds the saved address, or one that a call of its own has left.
 */
static bool link_agrees(struct code *code, unsigned long link,
			unsigned long saved, const struct prologue *prologue)
{
	struct prologue links;

	return link == saved ||
	       (link - prologue->save < MAX_FUNCTION_BYTES &&
		find_save(code, link, &links) && links.save == prologue->save);
}

/*
 * Where sp was when the prologue had run. A function that keeps a frame
 * pointer may have moved it since. In the kernel that is the one which starts a
 * system call, and its frame lies just below the task's registers.
 */
static unsigned long bottom_of_frame(struct tp_step_memory *memory,
				     unsigned long sp,
				     const struct prologue *prologue)
{
	unsigned long outermost =
		(unsigned long)tp_outermost_regs(memory) - prologue->frame_size;

	if (prologue->fp_offset != prologue->frame_size)
		return sp;
	return outermost - sp <= MAX_RANDOM_OFFSET ? outermost : sp;
}

static bool step(struct tp_step_frame *frame, struct tp_step_memory *memory)
{
	unsigned long sp, saved;
	struct prologue prologue;
	struct pt_regs *regs;
	struct code code;

	code.start = 0;
	if (!find_save(&code, frame->pc, &prologue) ||
	    !find_frame_size(&code, &prologue))
		return false;
	sp = bottom_of_frame(memory, frame->regs[TICKPROF_REG_SP], &prologue);
	saved = tp_kernel_stack_word(memory, (void *)sp + prologue.ra_offset);
	if (!saved || saved % 4)
		return false;
	if (prologue.may_be_anothers &&
	    (frame->flags & TP_STEP_EXACT ?
		     !link_agrees(&code, frame->regs[TICKPROF_REG_LINK], saved,
				  &prologue) :
		     is_contradicted(&code, frame->pc, &prologue)))
		return false;
	if (tp_kernel_text(saved) && !follows_call(&code, saved))
		return false;
	tp_step_set_return(frame, saved);
	frame->regs[TICKPROF_REG_SP] = sp + prologue.frame_size;
	frame->regs[TICKPROF_REG_LINK] = 0;
	/* Most entry code runs from a copy, which has no name. Leave it out. */
	regs = tp_kernel_text(saved) ? NULL : entry_regs(frame, memory);
	if (regs && !user_mode(regs))
		load(regs, frame);
	return true;
}

TP_WALK_KERNEL_BY_STEPS(load, entry_regs, step)
