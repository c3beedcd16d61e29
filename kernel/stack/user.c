// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The user's part of a stack. The first time a CPU meets a frame, it finds the
 * rule (taught by the daemon, or guessed from frame pointers) and checks that
 * the address is one that a call leaves. After that the frame is known, and
 * costs one hash probe and a few loads.
 */
#include <linux/auxvec.h>

#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"
#include "kernel/stack/rules.h"
#include "kernel/stack/walker.h"
#include "lib/unwind/step_quick.h"

/* A program's entry point makes its call within this many bytes. */
#define ENTRY_POINT_BYTES 128

/* What the rest of a walk comes to, when only the daemon can tell. */
#define ASK_THE_DAEMON TICKPROF_NR_ENDS

static u32 image_of(u64 frame)
{
	return (frame >> TICKPROF_FRAME_IMAGE_SHIFT) &
	       TICKPROF_FRAME_IMAGE_MASK;
}

/* Any other frame means different code in different tasks. */
static bool is_in_image(u64 frame)
{
	return !(frame & (TICKPROF_FRAME_ANON | TICKPROF_FRAME_RAW)) &&
	       image_of(frame) != TICKPROF_IMAGE_UNKNOWN;
}

static u64 encode(const struct tp_code_range *code, unsigned long pc,
		  bool thumb)
{
	return (code->frame + (pc - code->start)) |
	       (thumb ? TICKPROF_FRAME_THUMB : 0);
}

static unsigned long auxv_word(unsigned int word_size, unsigned int index)
{
	const void *auxv = current->mm->saved_auxv;

	return word_size == sizeof(long) ?
		       ((const unsigned long *)auxv)[index] :
		       ((const u32 *)auxv)[index];
}

static bool is_entry_point(const struct tp_step_frame *frame)
{
	unsigned int word_size = tp_step_word_size(frame->abi);
	unsigned int i;

	if (frame->regs[TICKPROF_REG_FP] || frame->flags & TP_STEP_EXACT)
		return false;
	for (i = 0; i + 1 < ARRAY_SIZE(current->mm->saved_auxv); i += 2) {
		if (auxv_word(word_size, i) == AT_ENTRY)
			return frame->pc - auxv_word(word_size, i + 1) <
			       ENTRY_POINT_BYTES;
	}
	return false;
}

static void guess_rule(struct tp_cpu_walker *cpu, struct tickprof_rule *rule)
{
	if (is_entry_point(&cpu->frame))
		*rule = (struct tickprof_rule){
			.kind = TICKPROF_RULE_OUTERMOST
		};
	else
		tp_step_guess_rule(&cpu->frame, &cpu->view.memory, rule);
}

/* For a frame that this CPU does not know. Returns a step's result. */
static int find_rule(struct tp_rules *rules, struct tp_cpu_walker *cpu,
		     u64 encoded, struct tickprof_rule *rule)
{
	const struct tp_step_frame *frame = &cpu->frame;
	struct tp_step_memory *memory = &cpu->view.memory;
	bool exact = frame->flags & TP_STEP_EXACT;
	bool taught =
		rules && is_in_image(encoded) &&
		tp_rules_find(rules, image_of(encoded),
			      lower_32_bits(encoded) - !exact, exact, rule);

	/* A trampoline's address less one may be in any function's range. */
	if ((!taught || !exact) &&
	    tp_step_find_signal_rule(frame, memory, rule))
		return TP_STEP_OK;
	if (!exact && !(taught && rule->kind == TICKPROF_RULE_OUTERMOST) &&
	    tp_step_follows_call(frame, memory) == TP_STEP_NO)
		return TICKPROF_END_BAD_FRAME;
	if (taught)
		return TP_STEP_OK;
	if (rules && (is_in_image(encoded) || encoded & TICKPROF_FRAME_RAW))
		return ASK_THE_DAEMON;
	guess_rule(cpu, rule);
	return TP_STEP_OK;
}

static void set_rule(struct tp_known_frame *known,
		     const struct tickprof_rule *rule, unsigned int abi)
{
	known->rule = *rule;
	known->plain = tp_step_rule_is_plain(rule, tp_step_word_size(abi));
}

static struct tp_known_frame *remember(struct tp_cpu_walker *cpu, u64 encoded,
				       const struct tickprof_rule *rule)
{
	struct tp_known_pair *pair = tp_known_pair_for(cpu, encoded);

	/* Return addresses come round far more often than any one pc. */
	if (encoded & TICKPROF_FRAME_EXACT && pair->newer.frame &&
	    !(pair->newer.frame & TICKPROF_FRAME_EXACT)) {
		pair->older.frame = encoded;
		set_rule(&pair->older, rule, cpu->frame.abi);
		return &pair->older;
	}
	pair->older = pair->newer;
	pair->newer.frame = encoded;
	set_rule(&pair->newer, rule, cpu->frame.abi);
	return &pair->newer;
}

/* A function's record has the same layout every time, so keep the answer. */
static int step_by_record(struct tp_cpu_walker *cpu,
			  struct tp_known_frame *known)
{
	struct tickprof_rule rule = known->rule;
	int result;

	result = tp_step_resolve_record(&cpu->frame, &rule, &cpu->view.memory);
	if (result == TP_STEP_OK)
		result = tp_step(&cpu->frame, &rule, &cpu->view.memory);
	if (result == TP_STEP_OK)
		set_rule(known, &rule, cpu->frame.abi);
	return result;
}

/* Pushes the frame that the walk has reached, if it is real, and leaves it. */
static int walk_one(struct tp_rules *rules, struct tp_cpu_walker *cpu,
		    struct tp_stack *stack)
{
	struct tp_step_frame *frame = &cpu->frame;
	struct tp_known_frame *known, once;
	int result = TP_STEP_OK;
	u64 encoded;

	if (stack->nr_frames == stack->max_frames)
		return TICKPROF_END_DEPTH;
	if (!tp_view_find_code(&cpu->view, frame->pc))
		return TICKPROF_END_BAD_FRAME;
	encoded = encode(&cpu->view.code, frame->pc,
			 frame->flags & TP_STEP_THUMB);
	if (frame->flags & TP_STEP_EXACT)
		encoded |= TICKPROF_FRAME_EXACT;

	known = tp_known_find(cpu, encoded);
	if (unlikely(!known)) {
		result = find_rule(rules, cpu, encoded, &once.rule);
		if (result == TICKPROF_END_BAD_FRAME)
			return result;
		known = result == TP_STEP_OK && is_in_image(encoded) ?
				remember(cpu, encoded, &once.rule) :
				&once;
	}
	/* No call lies before a trampoline, so it is named as a pc is. */
	if (result == TP_STEP_OK && tp_step_rule_is_signal(&known->rule))
		encoded |= TICKPROF_FRAME_EXACT;
	stack->frames[stack->nr_frames++] = encoded;
	if (result != TP_STEP_OK)
		return result;
	if (known->rule.kind == TICKPROF_RULE_FRAME_POINTER)
		return step_by_record(cpu, known);
	return tp_step(frame, &known->rule, &cpu->view.memory);
}

/*
 * Does what walk_one() would, for as long as the frames are known return
 * addresses with plain rules. Most of a warm walk is spent here, so @word_size
 * and @has_thumb are constants.
 */
static __always_inline void walk_known(struct tp_cpu_walker *cpu,
				       struct tp_stack *stack,
				       unsigned int word_size, bool has_thumb)
{
	struct tp_step_frame *frame = &cpu->frame;
	u64 *out = stack->frames + stack->nr_frames;
	u64 *end = stack->frames + stack->max_frames;
	unsigned long mask = ~0UL;
	struct tp_step_cursor cursor = {
		.return_address = frame->pc | !!(frame->flags & TP_STEP_THUMB),
		.sp = frame->regs[TICKPROF_REG_SP],
		.fp = frame->regs[TICKPROF_REG_FP],
		.fp2 = frame->regs[TICKPROF_REG_FP2],
		.loose_sp = frame->flags & TP_STEP_LOOSE_SP,
	};

	if (word_size == 8 && frame->address_bits)
		mask = BIT(frame->address_bits) - 1;
	for (; out != end; out++) {
		unsigned long thumb = has_thumb ? cursor.return_address & 1 : 0;
		unsigned long pc = (cursor.return_address & mask) - thumb;
		const struct tp_known_frame *known;
		u64 encoded;

		if (!tp_view_find_code(&cpu->view, pc))
			break;
		encoded = encode(&cpu->view.code, pc, thumb);
		known = tp_known_find(cpu, encoded);
		if (!known || !known->plain ||
		    !tp_step_quick(&cursor, &known->rule, &cpu->view.memory,
				   word_size))
			break;
		*out = encoded;
	}

	stack->nr_frames = out - stack->frames;
	frame->flags = cursor.loose_sp ? TP_STEP_LOOSE_SP : 0;
	tp_step_set_return(frame, cursor.return_address);
	frame->regs[TICKPROF_REG_SP] = cursor.sp;
	frame->regs[TICKPROF_REG_FP] = cursor.fp;
	frame->regs[TICKPROF_REG_FP2] = cursor.fp2;
}

static noinline void walk_known_frames(struct tp_cpu_walker *cpu,
				       struct tp_stack *stack)
{
	if (!IS_ENABLED(CONFIG_COMPAT) ||
	    tp_step_word_size(cpu->frame.abi) == sizeof(long))
		walk_known(cpu, stack, sizeof(long), IS_ENABLED(CONFIG_ARM));
	else
		walk_known(cpu, stack, 4, IS_ENABLED(CONFIG_ARM64));
}

static int walk_all(struct tp_rules *rules, struct tp_cpu_walker *cpu,
		    struct tp_stack *stack)
{
	const unsigned long *sp = &cpu->frame.regs[TICKPROF_REG_SP];
	int result;

	/* After a signal frame, the walk may go on in another stack. */
	do {
		unsigned long first_sp = *sp;

		tp_view_enter_stack(&cpu->view, first_sp, cpu->last_extent);
		while ((result = walk_one(rules, cpu, stack)) == TP_STEP_OK &&
		       !(cpu->frame.flags & TP_STEP_EXACT))
			walk_known_frames(cpu, stack);
		if (result != TP_STEP_OK)
			cpu->last_extent = *sp - first_sp;
	} while (result == TP_STEP_OK);
	return result;
}

static unsigned int bytes_to_copy(const struct tp_walker *walker,
				  const struct tp_cpu_walker *cpu)
{
	unsigned long sp = cpu->frame.regs[TICKPROF_REG_SP];
	unsigned long end = cpu->view.memory.limit;

	if (sp >= end)
		return 0;
	return min_t(unsigned long, round_down(end - sp, 8),
		     walker->copy_bytes);
}

/* A sample needs a frame, even if its pc is nowhere or can't be stepped. */
static void push_bare_pc(struct tp_cpu_walker *cpu, struct tp_stack *stack)
{
	unsigned long pc = cpu->frame.pc;
	u64 encoded = TICKPROF_FRAME_ANON | (pc & TICKPROF_FRAME_ADDRESS_MASK);

	if (tp_view_find_code(&cpu->view, pc))
		encoded = encode(&cpu->view.code, pc, false);
	stack->frames[stack->nr_frames++] = encoded | TICKPROF_FRAME_EXACT;
}

void tp_walk_user(struct tp_walker *walker, struct tp_space *space,
		  struct pt_regs *user_regs, struct tp_stack *stack)
{
	struct tp_cpu_walker *cpu = this_cpu_ptr(walker->cpus);
	int result = TICKPROF_END_NO_RULE;
	bool can_step;

	tp_arch_user_frame(user_regs, &cpu->frame);
	tp_view_open(&cpu->view, space, cpu->frame.pc);
	can_step = cpu->frame.abi != TICKPROF_ABI_OTHER;
	if (can_step)
		result = walk_all(walker->rules, cpu, stack);
	if (!stack->nr_frames ||
	    (!can_step && stack->nr_frames < stack->max_frames))
		push_bare_pc(cpu, stack);

	if (result == ASK_THE_DAEMON) {
		cpu->copy_bytes = bytes_to_copy(walker, cpu);
		stack->copy_size =
			sizeof(struct tickprof_stack_copy) + cpu->copy_bytes;
		result = TICKPROF_END_NO_RULE;
	}
	stack->end = result;
}

unsigned int tp_walk_copy_stack(struct tp_walker *walker,
				struct tickprof_stack_copy *to)
{
	const struct tp_cpu_walker *cpu = this_cpu_ptr(walker->cpus);
	const struct tp_step_frame *frame = &cpu->frame;
	unsigned int size = cpu->copy_bytes;
	unsigned int i;

	to->pc = frame->pc;
	for (i = 0; i < TICKPROF_NR_REGS; i++)
		to->regs[i] = frame->regs[i];
	to->abi = frame->abi;
	to->flags = frame->flags;
	to->address_bits = frame->address_bits;
	to->reserved = 0;
	to->size = size;
	tp_view_copy_stack(frame->regs[TICKPROF_REG_SP], to->bytes, size);
	return sizeof(*to) + size;
}
