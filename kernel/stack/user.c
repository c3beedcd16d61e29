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
#include "kernel/images/registry.h"
#include "kernel/stack/rules.h"
#include "kernel/stack/walker.h"
#include "portable/step/quick.h"

/* A program's entry point makes its call within this many bytes. */
#define ENTRY_POINT_BYTES 128

/* Lay a new trail after so many missed frames. It costs about 50 steps. */
#define MAX_MISSED_FRAMES 1000

/* A step's result when only the daemon can finish the walk. */
#define ASK_THE_DAEMON TICKPROF_NR_ENDS
/* And when it has not been taken, but the frame has become a known one. */
#define NOW_KNOWN (TICKPROF_NR_ENDS + 1)

static u32 image_of(u64 frame)
{
	return (frame >> TICKPROF_FRAME_IMAGE_SHIFT) &
	       TICKPROF_FRAME_IMAGE_MASK;
}

/* Only such a frame means the same code in every task, and can be cached. */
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

	/*
	 * Unreadable code in a file may be paged out, or in flash, so accept
	 * it. Unreadable anonymous memory may be a device, which holds no code.
	 */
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

	/*
	 * A return address is looked up less one, which for a signal trampoline
	 * finds the rule of whatever lies before it. So test for one
	 * regardless.
	 */
	if ((!taught || !exact) &&
	    tp_step_find_signal_rule(frame, memory, rule))
		return TP_STEP_OK;
	if (!exact && !(taught && rule->kind == TICKPROF_RULE_OUTERMOST) &&
	    !may_follow_call(cpu, encoded))
		return TICKPROF_END_BAD_FRAME;
	if (taught)
		return TP_STEP_OK;
	/* The helper page is in no file, and the look ahead can leave all of it. */
	if (rules &&
	    (is_in_image(encoded) ? image_of(encoded) != TP_IMAGE_HELPERS :
				    encoded & TICKPROF_FRAME_RAW))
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

static noinline void remember(struct tp_cpu_walker *cpu, u64 encoded,
			      const struct tickprof_rule *rule)
{
	struct tp_known_pair *pair = tp_known_pair_for(cpu, encoded);

	/*
	 * A return address recurs far more often than a pc, so no pc displaces
	 * it.
	 */
	if (encoded & TICKPROF_FRAME_EXACT && pair->newer.frame &&
	    !(pair->newer.frame & TICKPROF_FRAME_EXACT)) {
		pair->older.frame = encoded;
		set_rule(&pair->older, rule, cpu->frame.abi);
		return;
	}
	pair->older = pair->newer;
	pair->newer.frame = encoded;
	set_rule(&pair->newer, rule, cpu->frame.abi);
}

/* A function's frame record always has one layout, so keep the rule found. */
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

/*
 * Checks and pushes the frame that the walk has reached, and steps out of it.
 */
static int walk_one(struct tp_rules *rules, struct tp_cpu_walker *cpu,
		    struct tp_stack *stack)
{
	struct tp_step_frame *frame = &cpu->frame;
	struct tp_known_frame *known, once;
	int result = TP_STEP_OK;
	u64 encoded;

	if (stack->nr_frames == stack->max_frames)
		return TICKPROF_END_DEPTH;
	if (!tp_user_view_find_code(&cpu->view, frame->pc))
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
		/* Most sampled pcs come this way, so spare them the general step. */
		if (result == TP_STEP_OK && is_in_image(encoded)) {
			remember(cpu, encoded, &once.rule);
			return NOW_KNOWN;
		}
		known = &once;
	}
	/* No call lies before a trampoline, so it is named as a pc is. */
	if (result == TP_STEP_OK && tp_step_rule_is_trampoline(&known->rule))
		encoded |= TICKPROF_FRAME_EXACT;
	stack->frames[stack->nr_frames++] = encoded;
	if (result != TP_STEP_OK)
		return result;
	if (known->rule.kind == TICKPROF_RULE_FRAME_POINTER)
		return step_by_record(cpu, known);
	/* The trail was checked against the stack that this step leaves. */
	if (known->rule.kind == TICKPROF_RULE_GOROUTINE)
		cpu->trail_sp = TP_TRAIL_NOWHERE;
	return tp_step(frame, &known->rule, &cpu->view.memory);
}

/* Always constant, so that the compiler makes a loop for each kind of task. */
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
	if (!tp_user_view_find_code(&cpu->view, pc))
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
	const struct task_kind native = {
		sizeof(long), IS_ENABLED(CONFIG_ARM) || IS_ENABLED(CONFIG_MIPS)
	};
	const struct task_kind compat = { 4, IS_ENABLED(CONFIG_ARM64) };

	if (!IS_ENABLED(CONFIG_COMPAT) ||
	    tp_step_word_size(cpu->frame.abi) == sizeof(long))
		walk_known(cpu, stack, native);
	else
		walk_known(cpu, stack, compat);
}

/* Notes that the trail's next step, or its outermost frame, is in `code`. */
static bool use_range(struct tp_thread_trail *thread,
		      const struct tp_code_range *code)
{
	unsigned int i = 0;

	while (i < thread->nr_ranges &&
	       thread->ranges[i].code.start != code->start)
		i++;
	if (i == TP_TRAIL_RANGES)
		return false;
	if (i == thread->nr_ranges)
		thread->ranges[thread->nr_ranges++].code = *code;
	thread->ranges[i].last_step = thread->trail.nr_steps;
	return true;
}

static bool complete_trail(struct tp_cpu_walker *cpu,
			   struct tp_thread_trail *thread)
{
	const struct tp_trail *trail = &thread->trail;
	const struct tp_known_frame *known;
	u64 encoded;

	if (!tp_user_view_find_code(&cpu->view, trail->end.pc))
		return false;
	encoded = encode(&cpu->view.code, trail->end.pc,
			 trail->end.flags & TP_STEP_THUMB);
	thread->frames[trail->nr_steps] = encoded;
	known = tp_known_find(cpu, encoded);
	return known && known->rule.kind == TICKPROF_RULE_OUTERMOST &&
	       use_range(thread, &cpu->view.code);
}

/*
 * Records the quick steps that lie ahead as a trail, then restores the frame.
 */
static noinline void lay_trail(struct tp_rules *rules,
			       struct tp_cpu_walker *cpu,
			       struct tp_thread_trail *thread)
{
	struct tp_step_frame start = cpu->frame, from;
	struct tp_trail *trail = &thread->trail;
	u64 encoded;
	struct tp_stack one = { .frames = &encoded, .max_frames = 1 };
	int result;

	thread->serial = ++cpu->last_serial ?: ++cpu->last_serial;
	thread->nr_missed = 0;
	thread->generation = 0;
	thread->nr_ranges = 0;
	trail->nr_steps = 0;
	cpu->trail_sp = TP_TRAIL_NOWHERE;
	do
		result = walk_one(rules, cpu, &one);
	while (result == NOW_KNOWN);
	if (result == TP_STEP_OK && !(cpu->frame.flags & TP_STEP_EXACT)) {
		for (;;) {
			from = cpu->frame;
			one.nr_frames = 0;
			walk_known_frames(cpu, &one);
			if (!one.nr_frames ||
			    trail->nr_steps == TP_TRAIL_STEPS ||
			    !use_range(thread, &cpu->view.code))
				break;
			thread->frames[trail->nr_steps] = encoded;
			tp_trail_add(trail, &from,
				     &tp_known_find(cpu, encoded)->rule);
		}
		tp_trail_finish(trail, &from, &cpu->reach);
		thread->complete = complete_trail(cpu, thread);
	}
	cpu->frame = start;
}

static bool has_same_code(struct tp_thread_trail *thread, int from,
			  struct tp_user_view *view)
{
	bool permanent = true;
	unsigned int i;

	if (thread->generation == view->space->generation &&
	    from >= thread->steady_from)
		return true;
	for (i = 0; i < thread->nr_ranges; i++) {
		const struct tp_code_range *code = &thread->ranges[i].code;

		if (thread->ranges[i].last_step < from)
			continue;
		if (!tp_user_view_find_code(view, code->start) ||
		    view->code.start != code->start ||
		    view->code.size != code->size ||
		    view->code.frame != code->frame)
			return false;
		permanent &= view->code.permanent;
	}
	if (permanent && tp_space_is_steady(view->space)) {
		thread->generation = view->space->generation;
		thread->steady_from = from;
	}
	return true;
}

/*
 * If the walk is on the trail, takes it to the end. Returns whether that
 * completes the stack.
 */
static bool follow_trail(struct tp_cpu_walker *cpu,
			 struct tp_thread_trail *thread, struct tp_stack *stack)
{
	struct tp_trail *trail = &thread->trail;
	int from = tp_trail_meet(trail, &cpu->frame, &cpu->trail_sp);
	unsigned int count = trail->nr_steps - from + thread->complete;

	if (from < 0 || count > stack->max_frames - stack->nr_frames ||
	    !has_same_code(thread, from, &cpu->view))
		return false;
	if (thread->complete) {
		if (cpu->last_outer.trail == thread->serial)
			cpu->nr_shared = min(count, cpu->last_outer.count);
		cpu->outer = (struct tp_outer_frames){ thread->serial, count };
		count -= cpu->nr_shared;
	}
	if (count)
		memcpy(stack->frames + stack->nr_frames, thread->frames + from,
		       count * sizeof(u64));
	stack->nr_frames += count;
	thread->nr_missed -= count;
	tp_trail_follow(trail, &cpu->frame);
	return thread->complete;
}

/*
 * How much stack to read at first: to the trail's end, or as far as last time.
 */
static unsigned long bytes_to_read(const struct tp_cpu_walker *cpu,
				   const struct tp_thread_trail *thread)
{
	const struct tp_trail *trail = &thread->trail;
	unsigned long to_end = trail->end.regs[TICKPROF_REG_SP] -
			       cpu->frame.regs[TICKPROF_REG_SP];

	if (unlikely(thread->nr_missed > MAX_MISSED_FRAMES))
		return TP_WINDOW_BYTES;
	return trail->nr_steps && to_end < TP_WINDOW_BYTES ? to_end :
							     cpu->last_extent;
}

static int walk_all(struct tp_rules *rules, struct tp_cpu_walker *cpu,
		    struct tp_stack *stack)
{
	struct tp_thread_trail *thread =
		&cpu->trails[cpu->view.space->task->pid &
			     (TP_TRAILS_PER_CPU - 1)];
	struct tp_step_frame *frame = &cpu->frame;
	const unsigned long *sp = &frame->regs[TICKPROF_REG_SP];
	unsigned int kernel_frames = stack->nr_frames;
	struct tp_user_view *view = &cpu->view;
	int result;

	tp_user_view_enter_stack(view, *sp, bytes_to_read(cpu, thread));
	if (unlikely(thread->nr_missed > MAX_MISSED_FRAMES))
		lay_trail(rules, cpu, thread);
	cpu->trail_sp = tp_trail_check(&thread->trail, frame, &view->memory);

	for (;;) {
		walk_known_frames(cpu, stack);
		if (*sp >= cpu->trail_sp && cpu->trail_sp != TP_TRAIL_NOWHERE) {
			if (!follow_trail(cpu, thread, stack))
				continue;
			result = TICKPROF_END_COMPLETE;
			break;
		}
		result = walk_one(rules, cpu, stack);
		if (result == NOW_KNOWN)
			continue;
		if (result != TP_STEP_OK)
			break;
		/* After a signal frame, the walk may go on in another stack. */
		if (unlikely(frame->flags & TP_STEP_EXACT)) {
			cpu->trail_sp = TP_TRAIL_NOWHERE;
			tp_user_view_enter_stack(view, *sp, cpu->last_extent);
		}
	}
	thread->nr_missed += stack->nr_frames - kernel_frames;
	cpu->last_extent = *sp - view->floor;
	return result;
}

/* A sample needs a frame, even if its pc is nowhere or can't be stepped. */
static void push_bare_pc(struct tp_cpu_walker *cpu, struct tp_stack *stack)
{
	unsigned long pc = cpu->frame.pc;
	u64 encoded = TICKPROF_FRAME_ANON | (pc & TICKPROF_FRAME_ADDRESS_MASK);

	if (tp_user_view_find_code(&cpu->view, pc))
		encoded = encode(&cpu->view.code, pc, false);
	stack->frames[stack->nr_frames++] = encoded | TICKPROF_FRAME_EXACT;
}

unsigned int tp_walk_user(struct tp_walker *walker, struct tp_space *space,
			  struct pt_regs *user_regs, struct tp_stack *stack,
			  struct tp_outer_frames *outer)
{
	struct tp_cpu_walker *cpu = this_cpu_ptr(walker->cpus);
	int result = TICKPROF_END_NO_RULE;
	bool can_step;

	cpu->last_outer = *outer;
	cpu->outer.trail = 0;
	cpu->nr_shared = 0;
	tp_arch_user_frame(user_regs, &cpu->frame);
	tp_user_view_open(&cpu->view, space, cpu->frame.pc);
	tp_arch_show_registers(user_regs, &cpu->view.memory);
	can_step = cpu->frame.abi != TICKPROF_ABI_OTHER;
	if (can_step)
		result = walk_all(walker->rules, cpu, stack);
	if (!stack->nr_frames ||
	    (!can_step && stack->nr_frames < stack->max_frames))
		push_bare_pc(cpu, stack);

	if (result == ASK_THE_DAEMON) {
		stack->copy_size = tp_plan_copy(cpu, walker->copy_bytes);
		result = TICKPROF_END_NO_RULE;
	}
	stack->end = result;
	*outer = cpu->outer;
	return cpu->nr_shared;
}
