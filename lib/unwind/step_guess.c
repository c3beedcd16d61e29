// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules for code of which we know only that it should keep frame pointers. */
#include "lib/unwind/step_peek.h"

#define MAX_INSTRUCTIONS 128
#define MAX_FRAME_BYTES 0x7000
#define SMALLEST_PAGE 4096

/* The longest x86 function without a frame that is recognised as one. */
#define X86_LEAF_BYTES 512

const __u8 *tp_peek_fetch(struct tp_peek *peek, tp_word address,
			  unsigned int size)
{
	tp_word index = address - peek->buffer_start;

	if (index >= peek->buffer_size || peek->buffer_size - index < size) {
		/* Staying within a page, the read fails only if it must. */
		tp_word room = SMALLEST_PAGE - address % SMALLEST_PAGE;
		unsigned int want = room < TP_PEEK_BUFFER ? (unsigned int)room :
							    TP_PEEK_BUFFER;

		peek->buffer_size = 0;
		if (want < size ||
		    tp_step_read_code(peek->memory, address, peek->buffer,
				      want) != TP_STEP_YES) {
			/* The daemon's view of code may end within a page. */
			want = size;
			if (tp_step_read_code(peek->memory, address,
					      peek->buffer,
					      want) != TP_STEP_YES)
				return NULL;
		}
		peek->buffer_start = address;
		peek->buffer_size = want;
		index = 0;
	}
	return peek->buffer + index;
}

static void start_peek(struct tp_peek *peek, const struct tp_step_frame *frame,
		       struct tp_step_memory *memory)
{
	unsigned int i;

	peek->memory = memory;
	peek->pc = frame->pc;
	peek->exit = 0;
	peek->base = TICKPROF_REG_SP;
	peek->offset = 0;
	for (i = 0; i < TICKPROF_NR_REGS; i++)
		peek->loaded[i] = TP_PEEK_NOT_LOADED;
	peek->buffer_start = 0;
	peek->buffer_size = 0;
}

static enum tp_peek_verdict peek_one(struct tp_peek *peek,
				     const struct tp_step_frame *frame)
{
	switch (frame->abi) {
	case TICKPROF_ABI_ARM:
		return frame->flags & TP_STEP_THUMB ? tp_peek_thumb(peek) :
						      tp_peek_arm(peek);
	case TICKPROF_ABI_ARM64:
		return tp_peek_arm64(peek);
	case TICKPROF_ABI_RISCV64:
		return tp_peek_riscv64(peek);
	case TICKPROF_ABI_MIPS32:
		return tp_peek_mips(peek);
	default:
		return TP_PEEK_FRAMED;
	}
}

static bool is_untouched(const struct tp_peek *peek)
{
	return peek->base == TICKPROF_REG_SP && !peek->offset &&
	       peek->loaded[TICKPROF_REG_LINK] == TP_PEEK_NOT_LOADED;
}

static bool finds_no_frame(struct tp_peek *peek,
			   const struct tp_step_frame *frame)
{
	unsigned int i;

	for (i = 0; i < MAX_INSTRUCTIONS; i++) {
		enum tp_peek_verdict verdict = peek_one(peek, frame);
		bool stuck = verdict == TP_PEEK_DEAD_END;

		if (verdict == TP_PEEK_FRAMELESS || verdict == TP_PEEK_FRAMED)
			return verdict == TP_PEEK_FRAMELESS;
		/* Leave a loop, or a dead end, by a branch that we passed. */
		if ((stuck || peek->next <= peek->pc) &&
		    peek->exit > peek->pc && is_untouched(peek)) {
			peek->next = peek->exit;
			peek->exit = 0;
		} else if (stuck) {
			return false;
		}
		peek->pc = peek->next;
	}
	return false;
}

static int slot_from_peek(const struct tp_peek *peek, enum tickprof_reg reg,
			  int cfa_offset)
{
	int loaded = peek->loaded[reg];

	/* Below sp is what the path itself would have pushed. */
	if (loaded == TP_PEEK_NOT_LOADED ||
	    (peek->base == TICKPROF_REG_SP && loaded < 0))
		return TICKPROF_SLOT_LIVE;
	return loaded - cfa_offset;
}

static void rule_from_peek(const struct tp_peek *peek,
			   struct tickprof_rule *rule)
{
	int offset = peek->offset;
	struct tickprof_rule found;

	/* Within a prologue, this sp is only a bound on the caller's. */
	if (peek->base == TICKPROF_REG_SP && offset < 0)
		offset = 0;
	if (offset > MAX_FRAME_BYTES || offset < -MAX_FRAME_BYTES)
		return;
	found = tp_step_cfa_rule(
		peek->base, offset,
		slot_from_peek(peek, TICKPROF_REG_LINK, offset),
		slot_from_peek(peek, TICKPROF_REG_FP, offset),
		slot_from_peek(peek, TICKPROF_REG_FP2, offset));
	if (tp_step_rule_is_valid(&found))
		*rule = found;
}

/*
 * x86 code can't be decoded cheaply, so look back instead. The top of the
 * stack is the return address if it follows a call to just before the pc, and
 * no "mov %rsp, %rbp" lies in between.
 */
static bool x86_is_frameless_leaf(struct tp_peek *peek,
				  const struct tp_step_frame *frame)
{
	tp_word top, at;
	const __u8 *code;

	if (tp_step_read(peek->memory, frame->abi, frame->regs[TICKPROF_REG_SP],
			 &top) != TP_STEP_OK)
		return false;
	code = tp_peek_fetch(peek, top - 5, 5);
	if (!code || code[0] != 0xe8)
		return false;
	at = top + (tp_word)(__s32)tp_step_insn(code + 1);
	if (frame->pc - at > X86_LEAF_BYTES || (top > at && top <= frame->pc))
		return false;
	for (; at < frame->pc; at++) {
		code = tp_peek_fetch(peek, at, 2);
		if (!code || tp_step_half(code) == 0xe589)
			return false;
	}
	return true;
}

/* How many words lie on the stack, the return address included; or zero. */
static int x86_words_pushed(struct tp_peek *peek,
			    const struct tp_step_frame *frame)
{
	const __u8 *code = tp_peek_fetch(peek, frame->pc, 4);
	__u32 insn;

	if (!code)
		return 0;
	insn = tp_step_insn(code);
	/* mov %rsp, %rbp; mov %esp, %ebp */
	if ((insn & 0xffffff) == 0xe58948 || (insn & 0xffff) == 0xe589)
		return 2;
	/* push %rbp; ret; endbr; a PLT stub's jump */
	if (code[0] == 0x55 || code[0] == 0xc3 ||
	    (insn & 0xfeffffff) == 0xfa1e0ff3 || (insn & 0xffff) == 0x25ff)
		return 1;
	return x86_is_frameless_leaf(peek, frame);
}

void tp_step_guess_rule(const struct tp_step_frame *frame,
			struct tp_step_memory *memory,
			struct tickprof_rule *rule)
{
	int word = (int)tp_step_word_size(frame->abi);
	struct tp_peek peek;
	int words;

	*rule = (struct tickprof_rule){
		.kind = TICKPROF_RULE_FRAME_POINTER,
		.cfa_reg = frame->flags & TP_STEP_THUMB ? TICKPROF_REG_FP2 :
							  TICKPROF_REG_FP,
	};
	if (!(frame->flags & TP_STEP_EXACT))
		return;

	start_peek(&peek, frame, memory);
	if (!tp_step_is_x86(frame->abi)) {
		if (finds_no_frame(&peek, frame))
			rule_from_peek(&peek, rule);
		return;
	}
	words = x86_words_pushed(&peek, frame);
	if (words)
		*rule = tp_step_cfa_rule(TICKPROF_REG_SP, words * word, -word,
					 TICKPROF_SLOT_LIVE,
					 TICKPROF_SLOT_LIVE);
}
