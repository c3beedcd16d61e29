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

/* Laying a trail costs about as much as walking a twentieth of these. */
#define MAX_MISSED_FRAMES 1000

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

static bool may_follow_call(struct tp_cpu_walker *cpu, u64 encoded)
{
	enum tp_step_answer answer =
		tp_step_follows_call(&cpu->frame, &cpu->view.memory);

	/* A file's page may be absent, or in flash. A device's has no code. */
	if (answer == TP_STEP_CANNOT_TELL && encoded & TICKPROF_FRAME_ANON)
		return false;
	return answer != TP_STEP_NO;
}

/* For a frame that this CPU does not know. Returns a step's result. */
static noinline int find_rule(struct tp_rules *rules, struct tp_cpu_walker *cpu,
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
	    !may_follow_call(cpu, encoded))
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
	known->span = tp_step_rule_span(rule, tp_step_word_size(abi),
					known->frame & TICKPROF_FRAME_EXACT);
}

static noinline struct tp_known_frame *
remember(struct tp_cpu_walker *cpu, u64 encoded,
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
		once.frame = encoded;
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

/* Constants, so that each kind of task gets a loop with nothing to spare. */
struct task_kind {
	unsigned int word_size;
	bool has_thumb;
};

/*
 * Does what walk_one() would, if the frame is known and its rule is plain.
 * @address is the frame's on the way in and its caller's on the way out.
 */
static __always_inline bool walk_one_known(struct tp_cpu_walker *cpu,
					   struct task_kind kind, bool exact,
					   unsigned long *address, u64 *out)
{
	const struct tp_code_range *code = &cpu->view.code;
	unsigned long thumb = kind.has_thumb ? *address & 1 : 0;
	unsigned long pc = *address - thumb;
	const struct tp_known_frame *known;
	u32 upper, lower;
	u64 encoded;

	if (IS_ENABLED(CONFIG_ARM64) && kind.word_size == 8)
		pc &= BIT(cpu->frame.address_bits) - 1;
	if (!tp_view_find_code(&cpu->view, pc))
		return false;
	/* Only frames in images are known, and their offsets never carry. */
	lower = lower_32_bits(code->frame) + (pc - code->start);
	upper = upper_32_bits(code->frame) |
		thumb * upper_32_bits(TICKPROF_FRAME_THUMB) |
		exact * upper_32_bits(TICKPROF_FRAME_EXACT);
	encoded = (u64)upper << 32 | lower;

	known = tp_known_find(cpu, encoded);
	if (unlikely(!known || !tp_step_quick(&cpu->frame, &known->rule,
					      known->span, &cpu->reach,
					      kind.word_size, exact, address)))
		return false;
	*out = encoded;
	return true;
}

/* Most of a warm walk is spent here. */
static __always_inline void walk_known(struct tp_cpu_walker *cpu,
				       struct tp_stack *stack,
				       struct task_kind kind)
{
	struct tp_step_frame *frame = &cpu->frame;
	unsigned long address = frame->pc | (frame->flags & TP_STEP_THUMB);
	u64 *out = stack->frames + stack->nr_frames;
	u64 *end = stack->frames + stack->max_frames;

	if (out == end || !tp_step_find_reach(&cpu->reach, &cpu->view.memory,
					      frame->regs[TICKPROF_REG_SP]))
		return;
	if (frame->flags & TP_STEP_EXACT) {
		if (!walk_one_known(cpu, kind, true, &address, out++))
			return;
		frame->regs[TICKPROF_REG_LINK] = 0;
	}
	while (out != end && frame->regs[TICKPROF_REG_SP] < cpu->trail_sp &&
	       walk_one_known(cpu, kind, false, &address, out))
		out++;
	stack->nr_frames = out - stack->frames;
	tp_step_set_return(frame, address);
}

static noinline void walk_known_frames(struct tp_cpu_walker *cpu,
				       struct tp_stack *stack)
{
	const struct task_kind native = { sizeof(long),
					  IS_ENABLED(CONFIG_ARM) };
	const struct task_kind compat = { 4, IS_ENABLED(CONFIG_ARM64) };

	if (!IS_ENABLED(CONFIG_COMPAT) ||
	    tp_step_word_size(cpu->frame.abi) == sizeof(long))
		walk_known(cpu, stack, native);
	else
		walk_known(cpu, stack, compat);
}

static void complete_trail(struct tp_cpu_walker *cpu, struct tp_trail *trail)
{
	const struct tp_known_frame *known;
	u64 encoded;

	if (!tp_view_find_code(&cpu->view, trail->end.pc))
		return;
	encoded = encode(&cpu->view.code, trail->end.pc,
			 trail->end.flags & TP_STEP_THUMB);
	known = tp_known_find(cpu, encoded);
	if (known && known->rule.kind == TICKPROF_RULE_OUTERMOST)
		tp_trail_complete(trail, encoded, &cpu->view.code);
}

/* Goes ahead of the walk for as long as the steps are quick, and comes back. */
static noinline void lay_trail(struct tp_rules *rules,
			       struct tp_cpu_walker *cpu,
			       struct tp_trail *trail)
{
	struct tp_step_frame start = cpu->frame, from;
	u64 encoded;
	struct tp_stack one = { .frames = &encoded, .max_frames = 1 };

	tp_trail_clear(trail);
	cpu->trail_sp = TP_TRAIL_NOWHERE;
	if (walk_one(rules, cpu, &one) == TP_STEP_OK &&
	    !(cpu->frame.flags & TP_STEP_EXACT)) {
		do {
			from = cpu->frame;
			one.nr_frames = 0;
			walk_known_frames(cpu, &one);
		} while (one.nr_frames &&
			 tp_trail_add(trail, &from,
				      &tp_known_find(cpu, encoded)->rule,
				      encoded, &cpu->view.code));
		tp_trail_finish(trail, &from, &cpu->reach);
		complete_trail(cpu, trail);
	}
	cpu->frame = start;
}

/* A trail that is in use ends where the stack's next large gap begins. */
static unsigned long bytes_to_read(const struct tp_cpu_walker *cpu,
				   const struct tp_trail *trail)
{
	unsigned long to_end = trail->end.regs[TICKPROF_REG_SP] -
			       cpu->frame.regs[TICKPROF_REG_SP];

	if (unlikely(trail->nr_missed > MAX_MISSED_FRAMES))
		return TP_VIEW_BYTES;
	return trail->nr_steps && to_end < TP_VIEW_BYTES ? to_end :
							   cpu->last_extent;
}

static int walk_all(struct tp_rules *rules, struct tp_cpu_walker *cpu,
		    struct tp_stack *stack)
{
	struct tp_trail *trail =
		&cpu->trails[current->pid & (TP_TRAILS_PER_CPU - 1)];
	struct tp_step_frame *frame = &cpu->frame;
	const unsigned long *sp = &frame->regs[TICKPROF_REG_SP];
	unsigned int kernel_frames = stack->nr_frames;
	struct tp_view *view = &cpu->view;
	int result;

	tp_view_enter_stack(view, *sp, bytes_to_read(cpu, trail));
	if (unlikely(trail->nr_missed > MAX_MISSED_FRAMES))
		lay_trail(rules, cpu, trail);
	cpu->trail_sp = tp_trail_check(trail, frame, &view->memory);

	for (;;) {
		walk_known_frames(cpu, stack);
		if (*sp >= cpu->trail_sp && cpu->trail_sp != TP_TRAIL_NOWHERE) {
			cpu->trail_sp =
				tp_trail_follow(trail, view, frame, stack);
			if (cpu->trail_sp != TP_TRAIL_COMPLETE)
				continue;
			result = TICKPROF_END_COMPLETE;
			break;
		}
		result = walk_one(rules, cpu, stack);
		if (result != TP_STEP_OK)
			break;
		/* After a signal frame, the walk may go on in another stack. */
		if (unlikely(frame->flags & TP_STEP_EXACT)) {
			cpu->trail_sp = TP_TRAIL_NOWHERE;
			tp_view_enter_stack(view, *sp, cpu->last_extent);
		}
	}
	trail->nr_missed += stack->nr_frames - kernel_frames;
	cpu->last_extent = *sp - view->floor;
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
