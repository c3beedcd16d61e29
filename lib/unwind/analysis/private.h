/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The parts of the analysis, each built on those before it: the emulator,
 * frames, the marks on a function's code, the flow, and the quick try.
 */
#ifndef TP_UNWIND_ANALYSIS_PRIVATE_H
#define TP_UNWIND_ANALYSIS_PRIVATE_H

#include "lib/unwind/analysis/analysis.h"

/*
 * The emulator runs instructions on symbols instead of numbers. A value is known
 * as what some register held at the start, plus a constant.
 */

enum tp_value_kind {
	/* These two are followed by one for each enum tickprof_reg. */
	TP_VALUE_ORIGIN = 0, /* the register at the start, plus n */
	TP_VALUE_LOADED = TICKPROF_NR_REGS, /* the word at that address */
	TP_VALUE_UNKNOWN = 2 * TICKPROF_NR_REGS,
	TP_VALUE_CONST,
	TP_VALUE_CODE, /* the position n */
	TP_VALUE_LITERAL, /* the word at the position n */
	TP_VALUE_DEAD, /* the link register after a call */
};

struct tp_value {
	int32_t n;
	uint32_t kind;
};

struct tp_emulated_cpu {
	uint32_t known; /* a bit for each of regs[] that is set */
	uint32_t nr_cases; /* from the last comparison, or 0 */
	uint32_t last_address;
	struct tp_value slots[TICKPROF_NR_REGS]; /* where origins are saved */
	struct tp_value regs[32];
};

/* One straight run of instructions. Start it with tp_emulator_begin(). */
struct tp_emulator {
	struct tp_elf_code *code;
	struct tp_emulated_cpu state;
	/* The state as it would be if shadow_condition held. */
	struct tp_emulated_cpu shadow;
	uint32_t frame_regs; /* a bit for each of the isa's regs[] */
	uint8_t shadow_condition;
	uint8_t if_then;
};

/* What an instruction did, together with its delay slot. */
struct tp_move {
	struct tp_insn insn; /* its control and target are refined */
	uint32_t next;
	struct tp_emulated_cpu *taken; /* the state if control moves */
	struct tp_value via; /* where an indirect jump goes */
	bool goes_on; /* control may reach next at once */
	bool frame_changed; /* in the emulator's state */
	bool lowered_sp;
	bool stored_link;
	bool stored_dead_link; /* as only another function's prologue would */
};

/* Gives an instruction its condition from Thumb's IT, and advances that state. */
static inline void tp_apply_if_then(uint8_t *if_then, struct tp_insn *insn)
{
	uint32_t state = *if_then;

	if (state) {
		insn->condition = (uint8_t)(state >> 4);
		state = state & 7 ? (state & 0xe0) | (state << 1 & 0x1f) : 0;
	}
	*if_then = insn->if_then ? insn->if_then : (uint8_t)state;
}

/* Every register is unknown but for the origins, and nothing is saved. */
void tp_emulator_begin(struct tp_emulator *emulator, struct tp_elf_code *code);
/* Whether the next instruction may share a condition with those before it. */
static inline bool
tp_emulator_is_conditional(const struct tp_emulator *emulator)
{
	return emulator->if_then || emulator->shadow_condition != TP_ALWAYS;
}

/* Starts another run, and forgets all but the slots and the frame's registers. */
static inline void tp_emulator_restart(struct tp_emulator *emulator,
				       uint32_t nr_cases)
{
	emulator->shadow_condition = TP_ALWAYS;
	emulator->if_then = 0;
	emulator->state.known &= emulator->frame_regs;
	emulator->state.nr_cases = nr_cases;
	emulator->state.last_address = 0;
}

void tp_emulator_step(struct tp_emulator *emulator, uint32_t at,
		      struct tp_move *move);
/* The same, for the instruction that has been decoded into the move. */
void tp_emulator_execute(struct tp_emulator *emulator, uint32_t at,
			 struct tp_move *move);
/*
 * Runs an instruction that goes on to the next, while the emulator is not
 * conditional. Returns false, with nothing done, if it needs
 * tp_emulator_execute(). Any word of stack that it loads becomes unknown.
 */
bool tp_emulator_skim(struct tp_emulator *emulator, const struct tp_insn *insn);
/*
 * Passes the instructions that the isa calls plain, and returns where the next
 * is. It forgets all other registers, and takes the frame's to be left alone.
 */
uint32_t tp_emulator_pass_plain(struct tp_emulator *emulator, uint32_t at);

/* These two take a decoder's number for a register. */
static inline struct tp_value tp_cpu_reg(const struct tp_emulated_cpu *state,
					 unsigned int reg)
{
	if (reg < 32 && state->known >> reg & 1)
		return state->regs[reg];
	return (struct tp_value){ .kind = TP_VALUE_UNKNOWN };
}

static inline void tp_cpu_set_reg(struct tp_emulated_cpu *state,
				  unsigned int reg, struct tp_value value)
{
	if (reg < 32) {
		state->regs[reg] = value;
		state->known |= 1U << reg;
	}
}

/* And these two an enum tickprof_reg. */
static inline struct tp_value tp_cpu_get(const struct tp_emulated_cpu *state,
					 const struct tp_isa *isa,
					 unsigned int reg)
{
	return tp_cpu_reg(state, isa->regs[reg]);
}

static inline void tp_cpu_set(struct tp_emulated_cpu *state,
			      const struct tp_isa *isa, unsigned int reg,
			      struct tp_value value)
{
	tp_cpu_set_reg(state, isa->regs[reg], value);
}

/* Only a comparison that is tested as unsigned bounds a table's index. */
static inline void tp_cpu_branch(struct tp_emulated_cpu *state,
				 unsigned int condition)
{
	/* eq, ne, mi, pl, vs, vc, ge, lt, gt and le */
	const uint32_t signed_or_equal = 0x3cf3;

	if (signed_or_equal >> condition & 1)
		state->nr_cases = 0;
}

/* Whether the value may point into the stack. */
static inline bool tp_is_pointer(struct tp_value value)
{
	return value.kind < TP_VALUE_ORIGIN + TICKPROF_REG_LINK;
}

static inline bool tp_is_origin(struct tp_value value, unsigned int reg)
{
	return value.kind == TP_VALUE_ORIGIN + reg && !value.n;
}

/* The cases of a TP_CONTROL_TABLE. */
struct tp_cases {
	uint32_t table;
	uint32_t at; /* the next entry; afterwards, the end of the table */
	uint32_t limit; /* the lowest case so far that follows the table */
	uint32_t left;
	uint8_t kind;
};

struct tp_cases tp_cases_of(const struct tp_move *move);
bool tp_cases_next(struct tp_cases *cases, struct tp_elf_code *code,
		   uint32_t *target);

/* A stack frame at one instruction, measured from the CFA. */

#define TP_FRAME_UNKNOWN INT32_MIN
#define TP_FRAME_POINTERS TICKPROF_REG_LINK /* the registers before it */
#define TP_FRAME_LINK (1U << TICKPROF_REG_LINK)
/* Among the live registers: link_copy holds the return address. */
#define TP_FRAME_LINK_COPY (TP_BUILDS_BACK_CHAIN ? 1U << TICKPROF_NR_REGS : 0)

/* Indexed by enum tickprof_reg. */
struct tp_frame {
	int32_t points_at[TP_FRAME_POINTERS];
	int16_t slots[TICKPROF_NR_REGS]; /* or TICKPROF_SLOT_LOST */
	uint32_t live; /* a bit for each register that is still the caller's */
};

/* In these two the state's original sp is the CFA. */
void tp_frame_capture(struct tp_frame *frame,
		      const struct tp_emulated_cpu *state,
		      const struct tp_isa *isa);
void tp_frame_restore(const struct tp_frame *frame,
		      struct tp_emulated_cpu *state, const struct tp_isa *isa);

void tp_frame_from_rule(struct tp_frame *frame,
			const struct tickprof_rule *rule);
/* The kind is TICKPROF_RULE_NONE if no rule can say it. */
void tp_frame_to_rule(const struct tp_frame *frame, bool prefer_fp,
		      struct tickprof_rule *rule);

/* Keeps what holds in both frames. False if they contradict each other. */
bool tp_frame_meet(struct tp_frame *frame, const struct tp_frame *other);

/* Whether the frame is as at a function's start. */
static inline bool tp_frame_is_empty(const struct tp_frame *frame)
{
	return !frame->points_at[TICKPROF_REG_SP] &&
	       (frame->live & TP_FRAME_LINK);
}

/* Whether two frames differ in nothing but which registers are live. */
static inline bool tp_frame_same_places(const struct tp_frame *a,
					const struct tp_frame *b)
{
	return tp_load64(a->slots, false) == tp_load64(b->slots, false) &&
	       a->points_at[TICKPROF_REG_SP] == b->points_at[TICKPROF_REG_SP] &&
	       a->points_at[TICKPROF_REG_FP] == b->points_at[TICKPROF_REG_FP] &&
	       a->points_at[TICKPROF_REG_FP2] == b->points_at[TICKPROF_REG_FP2];
}

/* A bit for each register that has a slot. */
uint32_t tp_frame_saved(const struct tp_frame *frame);

static inline bool tp_frame_has_fp(const struct tp_frame *frame)
{
	return frame->points_at[TICKPROF_REG_FP] != TP_FRAME_UNKNOWN ||
	       frame->points_at[TICKPROF_REG_FP2] != TP_FRAME_UNKNOWN;
}

/* Marks say what is known of each halfword of a function, and can be undone. */

#define TP_MARKS_SPAN (128U * 1024)
#define TP_MARKS_MAX_UNDO 16384U

/* A mark is 0, the id of the frame where an instruction starts, or these. */
#define TP_MARK_LAST_FRAME 253
#define TP_MARK_INSIDE 254 /* the rest of an instruction */
#define TP_MARK_DATA 255

struct tp_code_mark {
	uint8_t id;
	uint8_t checkpoint;
};

/* What the marks from first to last were. */
struct tp_undo {
	uint16_t first, last;
	struct tp_code_mark mark;
};

/* All zeroes is ready for tp_marks_reset(). */
struct tp_marks {
	uint32_t base;
	uint32_t start, end; /* around all that has been marked */
	uint32_t nr_undos;
	uint8_t nr_frames;
	uint8_t checkpoint;
	struct tp_frame frames[TP_MARK_LAST_FRAME + 1];
	struct tp_undo undos[TP_MARKS_MAX_UNDO + 1]; /* from 1 */
	struct tp_code_mark marks[TP_MARKS_SPAN / 2];
};

static inline bool tp_marks_cover(const struct tp_marks *marks, uint32_t at)
{
	return at - marks->base < TP_MARKS_SPAN;
}

static inline uint8_t tp_marks_get(const struct tp_marks *marks, uint32_t at)
{
	return tp_marks_cover(marks, at) ?
		       marks->marks[(at - marks->base) / 2].id :
		       0;
}

/* Whether something that is marked was marked since the checkpoint. */
static inline bool tp_marks_is_new(const struct tp_marks *marks, uint32_t at)
{
	return marks->marks[(at - marks->base) / 2].checkpoint ==
	       marks->checkpoint;
}

static inline const struct tp_frame *
tp_marks_frame(const struct tp_marks *marks, uint8_t id)
{
	return &marks->frames[id];
}

static inline bool tp_marks_have_room(const struct tp_marks *marks)
{
	return marks->nr_undos < TP_MARKS_MAX_UNDO;
}

/* Forgets everything, and covers TP_MARKS_SPAN bytes from base. */
void tp_marks_reset(struct tp_marks *marks, uint32_t base);
void tp_marks_checkpoint(struct tp_marks *marks);
void tp_marks_roll_back(struct tp_marks *marks);

/* Returns a frame's id, or 0 if there are too many. */
uint8_t tp_marks_intern(struct tp_marks *marks, const struct tp_frame *frame);
/* Marks an instruction. False if it overlaps something else, or there is no room. */
bool tp_marks_code(struct tp_marks *marks, uint32_t start, uint32_t end,
		   uint8_t frame);
/* For a caller that has checked for room, and set marks that were 0 itself. */
void tp_marks_note_new(struct tp_marks *marks, uint32_t start, uint32_t end);
/* Leaves alone what is already marked. */
void tp_marks_data(struct tp_marks *marks, uint32_t start, uint32_t end);

void tp_marks_add_rules(const struct tp_marks *marks, uint32_t start,
			uint32_t end, bool prefer_fp, struct tp_rule_set *set);

/*
 * The flow follows all paths of a function from one instruction whose frame is
 * given, and so learns the frame at every other.
 *
 * The hard part is that a call may never return, and be followed by data or by
 * another function. So code is explored a segment at a time: all that can be
 * reached from one return address without passing another call. A segment that
 * contradicts what is known is undone.
 */

/* How far from its start a function is followed. */
#define TP_FLOW_REACH (112U * 1024)

enum tp_verdict {
	TP_FLOW_REFUTED, /* the given frame cannot be right */
	TP_FLOW_PLAUSIBLE,
	TP_FLOW_CONFIRMED, /* some path returned with sp restored */
};

/* Starts a query, with a new allowance of work for the runs in it. */
void tp_flow_begin(struct tp_flow *flow);
/* Calls seen() for each direct call, even on paths that are later undone. */
void tp_flow_watch_calls(struct tp_flow *flow,
			 void (*seen)(uint32_t target, void *context),
			 void *context);

enum tp_verdict tp_flow_run(struct tp_flow *flow, struct tp_elf_code *code,
			    uint32_t at, const struct tickprof_rule *rule);

/* The rest of the flow's functions are about its last run. */

/* Whether it saved the link and went on a good way, whatever the verdict. */
bool tp_flow_was_function(const struct tp_flow *flow);
/* Whether it came to a return without knowing sp, whatever the verdict. */
bool tp_flow_lost_sp(const struct tp_flow *flow);
bool tp_flow_reached(const struct tp_flow *flow, uint32_t at);
/* Whether an instruction that was reached starts here. */
bool tp_flow_ran(const struct tp_flow *flow, uint32_t at);
/*
 * Tries the frame of the function's body on code in or just after it that no
 * known path leads to, such as a case of a switch or an exception handler.
 * After a failure, the run's results must not be used.
 */
bool tp_flow_guess(struct tp_flow *flow, uint32_t at, bool or_after);
/* Adds the rules for what was reached. */
void tp_flow_add_rules(const struct tp_flow *flow, struct tp_rule_set *set);
/* Where the function that starts here ends, with the data that it reads. */
uint32_t tp_flow_extent(const struct tp_flow *flow, uint32_t from);

/* Prologues and epilogues. */

/* Whether the instruction here lowers sp, as one in a prologue does. */
bool tp_opens_frame(struct tp_elf_code *code, uint32_t at);
/* Moves *at back until that is so. False if it comes to the floor first. */
bool tp_previous_prologue(struct tp_elf_code *code, uint32_t floor,
			  uint32_t *at);
/* A prologue may lower sp in several steps. Finds the first of them. */
uint32_t tp_prologue_start(struct tp_elf_code *code, uint32_t at);
bool tp_saves_link(struct tp_elf_code *code, uint32_t at);
/* Whether this halfword may be the second half of a long instruction. */
bool tp_may_be_inside(struct tp_elf_code *code, uint32_t at);
/* Whether one of the last few instructions loads the word at or just after this. */
bool tp_is_literal(struct tp_elf_code *code, uint32_t at);

/* Whether the code before a jump copied the link to the register that it uses. */
bool tp_jumps_to_copy_of_link(struct tp_elf_code *code, uint32_t at,
			      unsigned int via);

enum tp_epilogue {
	TP_EPILOGUE_NONE,
	TP_EPILOGUE_GUESSED, /* an unknown jump was taken as the exit */
	TP_EPILOGUE_FOUND,
};

/*
 * Follows the code from here until it leaves the function. With @only_sure it
 * goes a short way, and passes no call, no loop and no jump that may be a switch.
 */
enum tp_epilogue tp_find_epilogue(struct tp_elf_code *code, uint32_t at,
				  bool exact, bool only_sure,
				  struct tickprof_rule *rule);

/*
 * Places say where the CFA, the return address and the caller's frame pointers
 * are at one instruction. They serve the reading of code backwards.
 */

struct tp_places {
	int32_t addend; /* to the word in at[TICKPROF_REG_SP], for the CFA */
	/* As in a rule, but that a register goes by its number, and not as LIVE. */
	int16_t at[TICKPROF_NR_REGS];
};

/* The places as a function is left, by a jump to the address in @via. */
void tp_places_at_exit(struct tp_places *places, const struct tp_isa *isa,
		       unsigned int via);
/*
 * Turns the places after an instruction into those before it. False if that
 * loses the CFA or the return address.
 */
bool tp_places_undo(struct tp_places *places, const struct tp_elf_code *code,
		    const struct tp_insn *insn);
/* Returns a bit for each register that the rule needs as it was sampled. */
uint32_t tp_places_to_rule(const struct tp_places *places,
			   const struct tp_isa *isa,
			   struct tickprof_rule *rule);

/* The quick try. */

/* A guess at the frame of a function's body. */
struct tp_body {
	struct tp_frame frame;
	/* All calls from start up to calls_end are known to be made with it. */
	uint32_t start, calls_end;
	bool uses_fp;
};

enum tp_proof {
	TP_PROOF_NONE,
	TP_PROOF_HERE,
	/* The path also made a call with the frame, and stayed in the function. */
	TP_PROOF_OF_BODY,
};

/*
 * Looks for a short path from here that takes the frame down exactly and leaves
 * the function, or comes with the frame unaltered to a known call, or with
 * @any_call to any. If there is one, gives the set the rule for the code on the
 * way, and sets uses_fp.
 */
enum tp_proof tp_prove(struct tp_elf_code *code, uint32_t at,
		       struct tp_body *body, bool any_call,
		       struct tp_rule_set *set);

#define TP_NR_RECENT 64U
#define TP_NR_LEAF_COUNTS 1024U

/* A prologue whose frame has been proved. */
struct tp_recent_function {
	struct tp_body body;
	const struct tp_isa *isa;
	uint32_t file;
	uint32_t prologue;
	uint32_t end; /* no other prologue lies before this */
	uint16_t nr_tries;
	/* It saved a list of registers, so no path saves more than another. */
	bool saves_at_once;
};

/* What spares the next try some work. All zeroes is empty. */
struct tp_recent {
	uint32_t next;
	struct tp_recent_function functions[TP_NR_RECENT];
	uint16_t leaf_tries[TP_NR_LEAF_COUNTS]; /* by position */
};

struct tp_recent *tp_flow_recent(struct tp_flow *flow);
struct tp_marks *tp_flow_marks(struct tp_flow *flow);

enum tp_quick_result {
	TP_QUICK_FAILED,
	TP_QUICK_DONE,
	TP_QUICK_HOT, /* done, but the function is by now worth learning whole */
};

/* The instruction that holds the query's key starts at @at. */
enum tp_quick_result tp_try_quickly(struct tp_recent *recent,
				    struct tp_elf_code *code,
				    const struct tp_rule_query *query,
				    uint32_t at, struct tp_rule_set *set);

#endif
