// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Rules for code of which we know only that it should keep frame pointers.
 *
 * A sampled function may have no record just now, so look ahead from its pc,
 * along one path, until that shows where the return address is. Unlike the
 * daemon's analysis this is brief enough for an interrupt, and often gives up.
 */
#include "portable/step/private.h"

#define MAX_INSTRUCTIONS 128
#define MAX_FRAME_BYTES 0x7000
/* How far a prologue may run between making the frame and saving the link. */
#define MAX_PROLOGUE_BYTES 128
#define SMALLEST_PAGE 4096
#define BUFFER_BYTES 64
#define NOT_LOADED (-0x7fffffff)

enum sighting {
	NOTHING_YET,
	/* A return or a prologue: what has been loaded so far is the answer. */
	FRAMELESS,
	/* A call, or something that only a function with a frame does. */
	FRAMED,
	/* This path can't be followed, though another may be. */
	DEAD_END,
};

struct peek {
	struct tp_code_reader reader; /* first, so that fetch() can cast */
	struct tp_step_memory *memory;
	const struct tp_arch *arch;
	const struct tp_isa *isa;
	bool has_fp_records; /* code of this isa chains TICKPROF_REG_FP */
	tp_word pc; /* of the instruction being decoded */
	tp_word next;
	tp_word exit; /* the furthest target of a conditional branch */
	/* sp is now the sampled value of this register, plus the offset. */
	enum tickprof_reg base;
	int offset;
	/* The offsets from base at which the path has loaded each register. */
	int loaded[TICKPROF_NR_REGS];
	tp_word buffer_start;
	unsigned int buffer_size;
	/* A decoder takes four bytes, even of the last halfword. */
	__u8 buffer[BUFFER_BYTES + 2];
};

static bool read_buffer(struct peek *peek, tp_word address, unsigned int size)
{
	bool read = tp_step_read_code(peek->memory, address, peek->buffer,
				      size) == TP_STEP_YES;

	peek->buffer_start = address;
	peek->buffer_size = read ? size : 0;
	peek->buffer[size] = peek->buffer[size + 1] = 0;
	return read;
}

static bool refill(struct peek *peek, tp_word address, unsigned int size)
{
	/* Staying within a page, the read fails only if it must. */
	unsigned int room =
		SMALLEST_PAGE - (unsigned int)address % SMALLEST_PAGE;

	if (room > BUFFER_BYTES)
		room = BUFFER_BYTES;
	/* The daemon's view of code may end within a page, so try the least. */
	return (room > size && read_buffer(peek, address, room)) ||
	       read_buffer(peek, address, size);
}

static inline const __u8 *fetch(struct tp_code_reader *reader, tp_word address,
				unsigned int size)
{
	struct peek *peek = (struct peek *)reader;
	tp_word index = address - peek->buffer_start;

	if (index < peek->buffer_size && peek->buffer_size - index >= size)
		return peek->buffer + index;
	return refill(peek, address, size) ? peek->buffer : NULL;
}

static bool decode(struct peek *peek, tp_word address, struct tp_insn *insn)
{
	const struct tp_isa *isa = peek->isa;
	const __u8 *code = fetch(&peek->reader, address, 4);
	unsigned int available = code ? 4 : isa->unit;

	if (!code)
		code = fetch(&peek->reader, address, available);
	if (!code)
		return false;
	tp_isa_decode(isa, tp_step_bits(peek->arch, isa, code), (__u32)address,
		      insn);
	return insn->size <= available;
}

static enum sighting move_sp(struct peek *peek, int distance)
{
	/* The caller's record will be loose too, so its sp does not matter. */
	if (peek->arch->records_are_loose)
		return NOTHING_YET;
	if (distance > MAX_FRAME_BYTES || distance < -MAX_FRAME_BYTES)
		return FRAMED;
	peek->offset += distance;
	return NOTHING_YET;
}

/* Whether a prologue is pointing the frame pointer at its record. */
static bool sets_up_fp(const struct peek *peek, const struct tp_insn *insn)
{
	const struct tp_isa *isa = peek->isa;

	if (!peek->has_fp_records || insn->dst != isa->regs[TICKPROF_REG_FP])
		return false;
	/* The CFA that follows from the record must lie above sp. */
	if (insn->base == isa->regs[TICKPROF_REG_SP])
		return insn->value > -peek->arch->records->cfa;
	return tp_reg_bit(insn->base) & isa->sp_copies && insn->value < 0;
}

static enum sighting see_addition(struct peek *peek, const struct tp_insn *insn)
{
	const __u8 *regs = peek->isa->regs;

	if (insn->dst != regs[TICKPROF_REG_SP])
		return sets_up_fp(peek, insn) ? FRAMELESS : NOTHING_YET;
	if (insn->base == regs[TICKPROF_REG_SP] ||
	    peek->arch->records_are_loose)
		return move_sp(peek, insn->value);
	if (insn->base != regs[TICKPROF_REG_FP] || !peek->has_fp_records)
		return FRAMED;
	peek->base = TICKPROF_REG_FP;
	peek->offset = 0;
	return move_sp(peek, insn->value);
}

/* @store saves the link register, and makes a frame or follows what made one. */
static enum sighting see_prologue(struct peek *peek,
				  const struct tp_insn *store)
{
	const struct tp_isa *isa = peek->isa;
	struct tp_insn insn;

	/* A step by the caller's record does not need its exact sp. */
	if ((peek->arch->records && !peek->arch->kernel_lacks_records) ||
	    store->writeback < 0)
		return FRAMELESS;
	for (unsigned int back = isa->unit; back <= MAX_PROLOGUE_BYTES;
	     back += isa->unit) {
		if (decode(peek, peek->pc - back, &insn) &&
		    insn.op == TP_OP_ADD && tp_insn_lowers_sp(&insn, isa)) {
			peek->offset -= insn.value;
			return FRAMELESS;
		}
	}
	return DEAD_END;
}

static enum sighting see_store(struct peek *peek, const struct tp_insn *insn)
{
	const struct tp_isa *isa = peek->isa;
	bool saves_link = tp_insn_stores(insn, isa->regs[TICKPROF_REG_LINK]);

	/* Tell a prologue from a spill of data that is in the link register. */
	if (isa->spills_link && insn->writeback >= 0)
		saves_link = false;
	if (peek->arch->records_are_loose &&
	    !tp_insn_stores(insn, isa->regs[TICKPROF_REG_FP]))
		saves_link = false;
	return saves_link ? see_prologue(peek, insn) :
			    move_sp(peek, insn->writeback);
}

/* If the load sets the register @number, notes it as the place of @reg. */
static void note_load(struct peek *peek, const struct tp_insn *insn,
		      unsigned int number, enum tickprof_reg reg)
{
	__u32 mask = tp_reg_bit(number);
	int index = insn->second == number;

	if (!(tp_insn_transfers(insn) & mask))
		return;
	index += tp_count_regs(insn->list & (mask - 1));
	peek->loaded[reg] =
		peek->offset + insn->value + index * peek->arch->word_size;
}

static enum sighting see_load(struct peek *peek, const struct tp_insn *insn)
{
	const __u8 *regs = peek->isa->regs;
	__u32 loaded = tp_insn_transfers(insn);

	if (peek->arch->records_are_loose)
		return loaded & tp_reg_bit(regs[TICKPROF_REG_LINK]) ?
			       FRAMED :
			       NOTHING_YET;
	if (loaded & tp_reg_bit(regs[TICKPROF_REG_SP]))
		return FRAMED;
	for (unsigned int reg = TICKPROF_REG_FP; reg < TICKPROF_NR_REGS; reg++)
		note_load(peek, insn, regs[reg], reg);
	if (insn->control == TP_CONTROL_RETURN)
		note_load(peek, insn, insn->via, TICKPROF_REG_LINK);
	return move_sp(peek, insn->writeback);
}

/* An instruction's effect on the frame. Its condition is taken to hold. */
static inline enum sighting see_effect(struct peek *peek,
				       const struct tp_insn *insn)
{
	unsigned int sp = peek->isa->regs[TICKPROF_REG_SP];

	if (insn->op == TP_OP_ADD)
		return see_addition(peek, insn);
	if (insn->op == TP_OP_STORE && insn->base == sp)
		return see_store(peek, insn);
	if (insn->op == TP_OP_LOAD && insn->base == sp)
		return see_load(peek, insn);
	if (tp_insn_writes(insn) >> sp & 1 && !peek->arch->records_are_loose)
		return FRAMED;
	return NOTHING_YET;
}

static enum sighting see_control(struct peek *peek, const struct tp_insn *insn)
{
	const struct tp_isa *isa = peek->isa;
	__s32 distance = (__s32)(insn->target - (__u32)peek->pc);
	tp_word target = peek->pc + (tp_word)distance;

	switch (insn->control) {
	case TP_CONTROL_CALL:
		return FRAMED;
	case TP_CONTROL_JUMP:
		if (insn->condition == TP_ALWAYS)
			peek->next = target;
		else if (target > peek->exit)
			peek->exit = target;
		return NOTHING_YET;
	case TP_CONTROL_RETURN:
		if (insn->via == isa->regs[TICKPROF_REG_LINK] ||
		    (insn->writeback &&
		     insn->base == isa->regs[TICKPROF_REG_SP]))
			return FRAMELESS;
		return DEAD_END;
	case TP_CONTROL_TAIL:
		return FRAMELESS;
	default:
		if (tp_reg_bit(insn->via) & isa->tail_regs)
			return FRAMELESS;
		return insn->condition == TP_ALWAYS ? DEAD_END : NOTHING_YET;
	}
}

/* Looks at the instruction at the pc, with its delay slot, and sets next. */
static enum sighting see_one(struct peek *peek)
{
	struct tp_insn insn, slot;
	enum sighting sighting;

	if (!decode(peek, peek->pc, &insn))
		return DEAD_END;
	if (insn.links_ahead)
		return FRAMED;
	if (insn.delayed) {
		peek->pc += insn.size;
		if (!decode(peek, peek->pc, &slot) ||
		    slot.control > TP_CONTROL_SYSCALL)
			return DEAD_END;
	}
	peek->next = peek->pc + (insn.delayed ? slot.size : insn.size);
	sighting = see_effect(peek, insn.delayed ? &slot : &insn);
	if (sighting != NOTHING_YET || insn.control <= TP_CONTROL_SYSCALL)
		return sighting;
	return see_control(peek, &insn);
}

/* Passes the plain instructions that are in the buffer, and counts them. */
static unsigned int skip_plain(struct peek *peek)
{
	const struct tp_isa *isa = peek->isa;
	const __u8 *start = fetch(&peek->reader, peek->pc, 4), *code = start;
	const __u8 *end = peek->buffer + peek->buffer_size;
	unsigned int count = 0, size;

	if (!start || !isa->size_if_plain)
		return 0;
	while (end - code >= 4 && (size = isa->size_if_plain(tp_step_bits(
					   peek->arch, isa, code)))) {
		code += size;
		count++;
	}
	peek->pc += (tp_word)(code - start);
	return count;
}

static bool is_untouched(const struct peek *peek)
{
	return peek->base == TICKPROF_REG_SP && !peek->offset &&
	       peek->loaded[TICKPROF_REG_LINK] == NOT_LOADED;
}

static bool finds_no_frame(struct peek *peek)
{
	for (unsigned int i = 0; (i += skip_plain(peek)) < MAX_INSTRUCTIONS;
	     i++) {
		enum sighting sighting = see_one(peek);
		bool stuck = sighting == DEAD_END;

		if (sighting == FRAMELESS || sighting == FRAMED)
			return sighting == FRAMELESS;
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

static int slot_of(const struct peek *peek, enum tickprof_reg reg,
		   int cfa_offset)
{
	int loaded = peek->loaded[reg];

	/* Below sp is what the path itself would have pushed. */
	if (loaded == NOT_LOADED ||
	    (peek->base == TICKPROF_REG_SP && loaded < 0))
		return TICKPROF_SLOT_LIVE;
	return loaded - cfa_offset;
}

static void guess_by_decoder(struct peek *peek, struct tickprof_rule *rule)
{
	struct tickprof_rule found;
	int offset;

	peek->exit = 0;
	peek->base = TICKPROF_REG_SP;
	peek->offset = 0;
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		peek->loaded[reg] = NOT_LOADED;
	if (peek->pc & (peek->isa->unit - 1U) || !finds_no_frame(peek))
		return;

	offset = peek->offset;
	/* Within a prologue, this sp is only a bound on the caller's. */
	if (peek->base == TICKPROF_REG_SP && offset < 0)
		offset = 0;
	if (offset > MAX_FRAME_BYTES || offset < -MAX_FRAME_BYTES)
		return;
	found = tp_step_cfa_rule(peek->base, offset,
				 slot_of(peek, TICKPROF_REG_LINK, offset),
				 slot_of(peek, TICKPROF_REG_FP, offset),
				 slot_of(peek, TICKPROF_REG_FP2, offset));
	if (tp_step_rule_is_valid(&found))
		*rule = found;
}

static void guess_by_patterns(struct peek *peek,
			      const struct tp_step_frame *frame,
			      struct tickprof_rule *rule)
{
	int word = peek->arch->word_size, words;
	tp_word top = 0;

	tp_step_read(peek->memory, frame->abi, frame->regs[TICKPROF_REG_SP],
		     &top);
	words = peek->arch->patterns->words_pushed(&peek->reader, frame->pc,
						   top);
	if (words)
		*rule = tp_step_cfa_rule(TICKPROF_REG_SP, words * word, -word,
					 TICKPROF_SLOT_LIVE,
					 TICKPROF_SLOT_LIVE);
}

void tp_step_guess_rule(const struct tp_step_frame *frame,
			struct tp_step_memory *memory,
			struct tickprof_rule *rule)
{
	bool thumb = frame->flags & TP_STEP_THUMB;
	struct peek peek;

	if (tp_step_has_back_chain(frame)) {
		tp_step_guess_by_back_chain(frame, memory, rule);
		return;
	}
	*rule = (struct tickprof_rule){
		.kind = TICKPROF_RULE_FRAME_POINTER,
		.cfa_reg = thumb ? TICKPROF_REG_FP2 : TICKPROF_REG_FP,
	};
	if (!(frame->flags & TP_STEP_EXACT))
		return;

	peek.reader.fetch = fetch;
	peek.memory = memory;
	peek.arch = tp_arch_of(frame->abi);
	peek.isa = tp_step_isa(peek.arch, frame);
	peek.has_fp_records = peek.arch->records && !thumb;
	peek.pc = frame->pc;
	peek.buffer_start = 0;
	peek.buffer_size = 0;
	if (peek.isa)
		guess_by_decoder(&peek, rule);
	else if (peek.arch->patterns)
		guess_by_patterns(&peek, frame, rule);
}
