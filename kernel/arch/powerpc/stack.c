// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit PowerPC: the back chain, which the kernel always keeps. */
#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"

/* The words at the bottom of a frame. Only entry code's have the last two. */
struct frame_header {
	struct frame_header *back_chain;
	unsigned long callees_link;
	unsigned long marker;
	unsigned long unused;
	struct pt_regs regs;
};

/* Before Linux 5.13, most entries left r14 to r31 unsaved, and said so here. */
#define TRAP_PARTIAL_REGS 1

#define READ_PC 0x429f0005 /* bcl 20, 31, .+4 */
#define MOVE_FROM_LINK 0x7c0802a6 /* mflr */
#define TARGET_FIELD 0x03e00000
/* In instructions, from the mflr to just past the bcl. */
#define MAX_LINK_DISTANCE 8
#define MAX_LEAF_BYTES 512

const u32 tp_arch_features =
	TICKPROF_FEATURE_KERNEL_STACKS | TICKPROF_FEATURE_USER_STACKS;

static void load_regs(const struct pt_regs *regs, struct tp_step_frame *frame)
{
	frame->pc = regs->nip;
	frame->regs[TICKPROF_REG_SP] = regs->gpr[1];
	frame->regs[TICKPROF_REG_FP] =
		regs->trap & TRAP_PARTIAL_REGS ? 0 : regs->gpr[31];
	frame->regs[TICKPROF_REG_FP2] = regs->gpr[0];
	frame->regs[TICKPROF_REG_LINK] = regs->link;
	frame->abi = TICKPROF_ABI_POWERPC32;
	frame->flags = TP_STEP_EXACT;
	frame->address_bits = 0;
}

/*
 * Position-independent code reads the pc into the link register. A leaf keeps its
 * return address meanwhile in whichever register it moved it to just before.
 */
static unsigned long true_link(const struct pt_regs *regs)
{
	const u32 __user *code = (const u32 __user *)regs->link;
	unsigned long first = regs->link - 4 * MAX_LINK_DISTANCE;
	unsigned long link = regs->link;
	u32 word;

	/* The sampled page is safe to read even in a device. */
	if (regs->nip - link > MAX_LEAF_BYTES || link % 4 || !current->mm ||
	    (first ^ regs->nip) & PAGE_MASK)
		return link;
	pagefault_disable();
	if (!__get_user(word, code - 1) && word == READ_PC) {
		for (int back = 2; back <= MAX_LINK_DISTANCE; back++) {
			if (__get_user(word, code - back) ||
			    (word & ~TARGET_FIELD) != MOVE_FROM_LINK)
				continue;
			link = regs->gpr[(word & TARGET_FIELD) >> 21];
			break;
		}
	}
	pagefault_enable();
	return link;
}

/* The saved sp is at the frame of _switch(), whose caller is the first of note. */
void tp_arch_saved_regs(struct task_struct *task, struct pt_regs *regs)
{
	const struct frame_header *own = (void *)task->thread.ksp;

	regs->gpr[1] = (unsigned long)own->back_chain;
	regs->nip = own->back_chain->callees_link;
}

void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame)
{
	load_regs(regs, frame);
	frame->regs[TICKPROF_REG_LINK] = true_link(regs);
}

static void load(const struct pt_regs *regs, struct tp_step_frame *frame)
{
	const struct frame_header *header = (void *)regs->gpr[1];

	load_regs(regs, frame);
	/* Entry code may itself be interrupted. Leave it as if it had called. */
	if (object_is_on_stack(header) && header->back_chain == header + 1 &&
	    header->marker == STACK_FRAME_REGS_MARKER)
		frame->flags = 0;
}

/* Entry code marks its frame, and chains it to the interrupted sp. */
static struct pt_regs *entry_regs(const struct tp_step_frame *frame,
				  struct tp_step_memory *memory)
{
	struct frame_header *header = (void *)frame->regs[TICKPROF_REG_SP];
	struct pt_regs *regs = &header->regs;
	unsigned long above = (unsigned long)(regs + 1);

	if (regs == tp_outermost_regs(memory))
		return regs;
	if (tp_kernel_stack_word(memory, &header->marker) !=
		    STACK_FRAME_REGS_MARKER ||
	    tp_kernel_stack_word(memory, &header->back_chain) != above ||
	    tp_kernel_stack_word(memory, &regs->gpr[1]) != above)
		return NULL;
	return regs;
}

static struct frame_header *follow_chain(struct frame_header *header,
					 struct tp_step_memory *memory)
{
	return (void *)tp_kernel_stack_word(memory, &header->back_chain);
}

static bool step(struct tp_step_frame *frame, struct tp_step_memory *memory)
{
	struct frame_header *own = (void *)frame->regs[TICKPROF_REG_SP];
	struct frame_header *callers = follow_chain(own, memory);
	unsigned long link;

	/*
	 * The function that moved to an IRQ stack has a frame on each, so its
	 * return address lies one link further.
	 */
	if (!tp_on_task_stack(memory, (unsigned long)own) &&
	    tp_on_task_stack(memory, (unsigned long)callers)) {
		own = callers;
		callers = follow_chain(own, memory);
	}
	if (callers <= own)
		return false;
	link = tp_kernel_stack_word(memory, &callers->callees_link);
	if (!link)
		return false;
	tp_step_set_return(frame, link);
	frame->regs[TICKPROF_REG_SP] = (unsigned long)callers;
	return true;
}

TP_WALK_KERNEL_BY_STEPS(load, entry_regs, step)
