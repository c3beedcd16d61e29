/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One step up a stack, from a function's registers to its caller's. The driver
 * and the daemon compile this same code, so it allocates nothing and reaches
 * memory only through struct tp_step_memory. Words are in native byte order.
 */
#ifndef TP_STEP_STEP_H
#define TP_STEP_STEP_H

#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <string.h>
#endif

#include "portable/arch/arch.h"

/* A step's result is this, or the enum tickprof_stack_end that ends a walk. */
#define TP_STEP_OK (-1)

#define TP_STEP_THUMB TICKPROF_COPY_THUMB
#define TP_STEP_EXACT TICKPROF_COPY_EXACT
#define TP_STEP_LOOSE_SP TICKPROF_COPY_LOOSE_SP

struct tp_step_frame {
	tp_word pc; /* without the Thumb bit */
	tp_word regs[TICKPROF_NR_REGS]; /* zero where unknown */
	__u8 abi; /* enum tickprof_abi */
	__u8 flags; /* TP_STEP_THUMB and the like */
	__u8 address_bits; /* as in struct tickprof_stack_copy */
};

enum tp_step_answer {
	TP_STEP_NO,
	TP_STEP_YES,
	TP_STEP_CANNOT_TELL,
};

/* Embed this in a larger structure to give the callbacks their context. */
struct tp_step_memory {
	/* The window: size bytes of stack, from the address start. */
	const __u8 *bytes;
	tp_word start;
	tp_word size;
	/* An address up to which the stack is known to extend. */
	tp_word limit;
	/*
	 * Moves the window to cover a word, and returns a step's result. If
	 * NULL, a read outside the window gives TICKPROF_END_COPY_SHORT.
	 */
	int (*move)(struct tp_step_memory *memory, tp_word address);
	/*
	 * Copies code. The answer is NO unless all of it is in executable
	 * memory. If NULL, the answer is always CANNOT_TELL.
	 */
	enum tp_step_answer (*read_code)(struct tp_step_memory *memory,
					 tp_word address, void *to,
					 unsigned int size);
	/*
	 * Turns to the memory that holds an address, so that move() can reach
	 * it. NULL if there is only one stack to be read.
	 */
	void (*enter)(struct tp_step_memory *memory, tp_word address);
	/*
	 * The general registers as they were sampled: longs in the driver, and
	 * elsewhere words of the ABI. Past a signal frame there are none.
	 */
	const __u8 *registers;
	unsigned int registers_size;
};

static inline unsigned int tp_step_word_size(unsigned int abi)
{
#ifdef __KERNEL__
	/* This is on the warm path, and the driver meets two ABIs at most. */
	return abi == TP_CPU_ABI_32 ? 4 : sizeof(long);
#else
	return tp_arch_of(abi)->word_size;
#endif
}

/* What a stack copy that has TICKPROF_COPY_REGISTERS ends with. */
static inline unsigned int tp_step_copied_registers_size(unsigned int abi)
{
	return tp_arch_of(abi)->nr_copied_regs * tp_step_word_size(abi);
}

static inline bool tp_step_rule_is_signal(const struct tickprof_rule *rule)
{
	return rule->kind == TICKPROF_RULE_SIGNAL ||
	       rule->kind == TICKPROF_RULE_RT_SIGNAL;
}

/* No call need lie before such code, so its frame is named as a pc is. */
static inline bool tp_step_rule_is_trampoline(const struct tickprof_rule *rule)
{
	return tp_step_rule_is_signal(rule) ||
	       rule->kind == TICKPROF_RULE_COROUTINE;
}

static inline bool tp_step_has_back_chain(const struct tp_step_frame *frame)
{
	return TP_BUILDS_BACK_CHAIN &&
	       tp_isa_has_back_chain(tp_arch_of(frame->abi)->isa);
}

static inline bool tp_step_returns_by_fp2(const struct tickprof_rule *rule)
{
	return TP_BUILDS_BACK_CHAIN &&
	       rule->return_slot == TICKPROF_SLOT_IN_FP2;
}

/* The address under which the rule for this frame is filed. */
static inline tp_word tp_step_rule_address(const struct tp_step_frame *frame)
{
	return frame->flags & TP_STEP_EXACT ? frame->pc : frame->pc - 1;
}

/*
 * Turns @frame into its caller's, or leaves it alone and says why not. A step
 * never goes down the stack, except out of a signal frame or into a goroutine,
 * and may stay level: callers must still bound the depth. They also check that
 * the new pc is code, and may ask tp_step_follows_call().
 *
 * A return address of zero is BAD_FRAME. Only OUTERMOST and COROUTINE give
 * COMPLETE, and a frame pointer or a back chain of zero in an ABI that ends the
 * chain so.
 */
int tp_step(struct tp_step_frame *frame, const struct tickprof_rule *rule,
	    struct tp_step_memory *memory);

/* Reads one word of stack, and returns a step's result. */
int tp_step_read(struct tp_step_memory *memory, unsigned int abi,
		 tp_word address, tp_word *value);

/* The same for a rule's place. Leaves @value alone if that is LIVE. */
int tp_step_read_place(const struct tp_step_frame *frame, int place,
		       tp_word cfa, struct tp_step_memory *memory,
		       tp_word *value);

/* Sets the frame's pc and Thumb state from a return address. */
void tp_step_set_return(struct tp_step_frame *frame, tp_word address);

/* Whether a rule is well formed. tp_step() is memory-safe with any rule. */
bool tp_step_rule_is_valid(const struct tickprof_rule *rule);

/*
 * Replaces a FRAME_POINTER rule with the CFA rule for the layout of this
 * frame's record, which holds whenever the same pc is met again.
 */
int tp_step_resolve_record(const struct tp_step_frame *frame,
			   struct tickprof_rule *rule,
			   struct tp_step_memory *memory);

/* Whether the instruction before the frame's pc is a call. */
enum tp_step_answer tp_step_follows_call(const struct tp_step_frame *frame,
					 struct tp_step_memory *memory);

/* If the frame's pc is in a signal's or a coroutine's trampoline, fills in @rule. */
bool tp_step_find_signal_rule(const struct tp_step_frame *frame,
			      struct tp_step_memory *memory,
			      struct tickprof_rule *rule);

/*
 * The rule for code that is taken to keep frame pointers. For an exact pc it
 * looks a few instructions ahead, to tell whether the function has a record of
 * its own just now: a leaf, a prologue or an epilogue may not. FRAME_POINTER
 * means that it has, or that the look ahead found nothing.
 */
void tp_step_guess_rule(const struct tp_step_frame *frame,
			struct tp_step_memory *memory,
			struct tickprof_rule *rule);

/* The stacks of one thread of a Go program. */
struct tp_step_goroutines {
	tp_word running_end; /* of the stack that the frame is on */
	/* If that is a system stack, the goroutine that it works for; or zeros. */
	tp_word waiting, waiting_sp, waiting_end;
};

/*
 * Finds them with no rule, from Go's own register. False if that does not lead to
 * the runtime's records. It may turn the memory away from the stack.
 */
bool tp_step_find_goroutines(const struct tp_step_frame *frame,
			     struct tp_step_memory *memory,
			     struct tp_step_goroutines *found);

/* Ends a GOROUTINE step, given the @sp at which the goroutine stopped. */
int tp_step_resume_goroutine(struct tp_step_frame *frame,
			     const struct tickprof_rule *rule, tp_word sp,
			     struct tp_step_memory *memory);

/* Sets up a walk over a copy, which must outlive it. Clears the callbacks. */
void tp_step_from_copy(const struct tickprof_stack_copy *copy,
		       struct tp_step_frame *frame,
		       struct tp_step_memory *memory);

#endif
