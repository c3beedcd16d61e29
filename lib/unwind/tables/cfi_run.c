// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs the program of an FDE, for the few registers that a walk tracks. */
#include "lib/base/macros.h"
#include "lib/unwind/tables/tables.h"

#define MAX_OPERATIONS 200000U
#define MAX_REMEMBERED 8

enum {
	CFA_NOP = 0x00,
	CFA_ADVANCE_1 = 0x02,
	CFA_ADVANCE_2,
	CFA_ADVANCE_4,
	CFA_OFFSET_EXTENDED,
	CFA_RESTORE_EXTENDED,
	CFA_UNDEFINED,
	CFA_SAME_VALUE,
	CFA_REGISTER,
	CFA_REMEMBER,
	CFA_RECALL,
	CFA_DEFINE,
	CFA_DEFINE_REGISTER,
	CFA_DEFINE_OFFSET,
	CFA_DEFINE_EXPRESSION,
	CFA_EXPRESSION,
	CFA_OFFSET_SIGNED,
	CFA_DEFINE_SIGNED,
	CFA_DEFINE_OFFSET_SIGNED,
	CFA_VALUE_OFFSET,
	CFA_VALUE_OFFSET_SIGNED,
	CFA_VALUE_EXPRESSION,
	CFA_NEGATE_SIGNING = 0x2d,
	CFA_ARGS_SIZE,
	CFA_ADVANCE = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
};

enum {
	OP_DEREF = 0x06,
	OP_AND = 0x1a,
	OP_LIT0 = 0x30,
	OP_BREG0 = 0x70,
};

enum place {
	PLACE_SAME,
	PLACE_FROM_CFA,
	PLACE_FROM_FP,
	PLACE_LINK_COPY,
	PLACE_UNDEFINED,
	PLACE_ELSEWHERE,
};

enum cfa_form {
	FORM_PLAIN,
	FORM_INDIRECT,
	FORM_PLT,
	FORM_OTHER
};

struct saved {
	enum place place;
	int64_t offset;
};

struct row {
	enum cfa_form form;
	uint64_t cfa_column;
	int64_t cfa_offset;
	uint32_t plt_push_end; /* in each stub of 16 bytes */
	struct saved regs[TICKPROF_NR_REGS];
};

struct run {
	const struct tp_fde *fde;
	const uint8_t
		*columns; /* by enum tickprof_reg; the CIE gives the last */
	struct tp_stream program;
	uint64_t address;
	uint32_t budget;
	struct row row, initial, remembered[MAX_REMEMBERED];
	size_t nr_remembered;
	void (*emit)(uint64_t start, uint64_t end,
		     const struct tickprof_rule *rule, void *context);
	void *context;
};

/* Returns TICKPROF_NR_REGS for a column that is not tracked. */
static uint8_t reg_of(const struct run *run, uint64_t column)
{
	uint8_t reg = 0;

	if (column == run->fde->cie.return_column)
		return TICKPROF_REG_LINK;
	while (reg < TICKPROF_REG_LINK && run->columns[reg] != column)
		reg++;
	return reg == TICKPROF_REG_LINK ? TICKPROF_NR_REGS : reg;
}

static int16_t slot_of(const struct saved *saved, enum place wanted)
{
	if (saved->place == PLACE_SAME)
		return TICKPROF_SLOT_LIVE;
	if (TP_BUILDS_BACK_CHAIN && saved->place == PLACE_LINK_COPY)
		return TICKPROF_SLOT_IN_FP2;
	if (saved->place != wanted)
		return TICKPROF_SLOT_LOST;
	return tp_rule_slot(saved->offset);
}

static struct tickprof_rule make_rule(const struct run *run)
{
	const struct row *row = &run->row;
	const struct saved *link = &row->regs[TICKPROF_REG_LINK];
	bool indirect = row->form == FORM_INDIRECT;
	enum place place = indirect ? PLACE_FROM_FP : PLACE_FROM_CFA;
	struct tickprof_rule rule = {
		.kind = indirect ? TICKPROF_RULE_CFA_INDIRECT :
				   TICKPROF_RULE_CFA,
		.cfa_reg = reg_of(run, row->cfa_column),
		.cfa_offset = (int32_t)row->cfa_offset,
		.return_slot = slot_of(link, PLACE_FROM_CFA),
		.fp_slot = slot_of(&row->regs[TICKPROF_REG_FP], place),
		.fp2_slot = slot_of(&row->regs[TICKPROF_REG_FP2], place),
	};

	if (link->place == PLACE_UNDEFINED)
		return (struct tickprof_rule){
			.kind = TICKPROF_RULE_OUTERMOST
		};
	if (row->form == FORM_OTHER || rule.cfa_reg >= TICKPROF_REG_LINK ||
	    (indirect && rule.cfa_reg != TICKPROF_REG_FP) ||
	    rule.cfa_offset != row->cfa_offset ||
	    rule.return_slot == TICKPROF_SLOT_LOST ||
	    (rule.return_slot == TICKPROF_SLOT_LIVE &&
	     run->fde->cie.return_column != run->columns[TICKPROF_REG_LINK]) ||
	    row->regs[TICKPROF_REG_SP].place == PLACE_ELSEWHERE ||
	    run->fde->cie.is_signal)
		return (struct tickprof_rule){ .kind = TICKPROF_RULE_NONE };
	return rule;
}

/* Each stub of an x86 PLT pushes a word, part of the way through. */
static void emit_plt(struct run *run, uint64_t end, struct tickprof_rule rule)
{
	struct tickprof_rule pushed = rule;

	pushed.cfa_offset *= 2;
	for (uint64_t stub = run->address; stub + 16 <= end && run->budget;
	     stub += 16, run->budget--) {
		uint64_t split = stub + run->row.plt_push_end;

		run->emit(stub, split, &rule, run->context);
		run->emit(split, stub + 16, &pushed, run->context);
	}
}

static void advance(struct run *run, uint64_t distance)
{
	uint64_t end =
		run->address + TP_MIN(distance, run->fde->end - run->address);
	struct tickprof_rule rule = make_rule(run);

	if (run->row.form == FORM_PLT)
		emit_plt(run, end, rule);
	else if (end > run->address)
		run->emit(run->address, end, &rule, run->context);
	run->address = end;
}

static void save(struct run *run, uint64_t column, enum place place,
		 int64_t offset)
{
	uint8_t reg = reg_of(run, column);

	if (reg < TICKPROF_NR_REGS)
		run->row.regs[reg] = (struct saved){ place, offset };
}

static void restore(struct run *run, uint64_t column)
{
	uint8_t reg = reg_of(run, column);

	if (reg < TICKPROF_NR_REGS)
		run->row.regs[reg] = run->initial.regs[reg];
}

static int64_t scaled(struct run *run, bool is_signed)
{
	uint64_t value = is_signed ? (uint64_t)tp_stream_sleb(&run->program) :
				     tp_stream_uleb(&run->program);

	return (int64_t)(value * (uint64_t)(int64_t)run->fde->cie.data_scale);
}

/* Splits off an expression, and reads the register and offset it starts with. */
static struct tp_stream expression(struct run *run, uint64_t *column,
				   int64_t *offset)
{
	struct tp_stream rest =
		tp_stream_take(&run->program, tp_stream_uleb(&run->program));

	*column = tp_stream_uint(&rest, 1) - OP_BREG0;
	*offset = tp_stream_sleb(&rest);
	rest.failed |= *column >= 32;
	return rest;
}

/* Compilers and linkers write only these few shapes. */
static void define_by_expression(struct run *run)
{
	struct row *row = &run->row;
	struct tp_stream rest =
		expression(run, &row->cfa_column, &row->cfa_offset);
	uint8_t ops[9];
	size_t size = 0;

	while (size < sizeof(ops) && tp_stream_has_more(&rest))
		ops[size++] = (uint8_t)tp_stream_uint(&rest, 1);
	row->form = FORM_OTHER;
	if (rest.failed || tp_stream_has_more(&rest))
		return;
	if (!size) {
		row->form = FORM_PLAIN;
	} else if (size == 1 && ops[0] == OP_DEREF) {
		row->form = FORM_INDIRECT;
	} else if (size == 9 && ops[2] == OP_LIT0 + 15 && ops[3] == OP_AND &&
		   (ops[4] & 0xf0) == OP_LIT0 && !(run->address % 16) &&
		   (row->cfa_offset == 4 || row->cfa_offset == 8)) {
		row->form = FORM_PLT;
		row->plt_push_end = ops[4] & 0x0f;
	}
}

static void save_by_expression(struct run *run, uint64_t column, bool is_value)
{
	uint64_t base;
	int64_t offset;
	struct tp_stream rest = expression(run, &base, &offset);
	bool from_fp = !is_value && !rest.failed &&
		       !tp_stream_has_more(&rest) &&
		       reg_of(run, base) == TICKPROF_REG_FP;

	save(run, column, from_fp ? PLACE_FROM_FP : PLACE_ELSEWHERE, offset);
}

static void save_in_register(struct run *run, uint64_t column, uint64_t holder)
{
	enum place place = holder == column ? PLACE_SAME : PLACE_ELSEWHERE;

	if (TP_BUILDS_BACK_CHAIN && column == run->fde->cie.return_column) {
		const struct tp_isa *isa =
			tp_arch_of_file(run->program.elf)->isa;

		/* From any other holder, the driver has moved it to the link. */
		if (tp_isa_has_back_chain(isa))
			place = holder == isa->link_copy ? PLACE_LINK_COPY :
							   PLACE_SAME;
	}
	save(run, column, place, 0);
}

static void run_register_op(struct run *run, uint8_t op)
{
	uint64_t column = tp_stream_uleb(&run->program);

	switch (op) {
	case CFA_OFFSET_EXTENDED:
	case CFA_OFFSET_SIGNED:
		save(run, column, PLACE_FROM_CFA,
		     scaled(run, op == CFA_OFFSET_SIGNED));
		break;
	case CFA_RESTORE_EXTENDED:
		restore(run, column);
		break;
	case CFA_UNDEFINED:
		save(run, column, PLACE_UNDEFINED, 0);
		break;
	case CFA_SAME_VALUE:
		save(run, column, PLACE_SAME, 0);
		break;
	case CFA_REGISTER:
		save_in_register(run, column, tp_stream_uleb(&run->program));
		break;
	case CFA_VALUE_OFFSET:
	case CFA_VALUE_OFFSET_SIGNED:
		save(run, column, PLACE_ELSEWHERE,
		     scaled(run, op == CFA_VALUE_OFFSET_SIGNED));
		break;
	case CFA_EXPRESSION:
	case CFA_VALUE_EXPRESSION:
		save_by_expression(run, column, op == CFA_VALUE_EXPRESSION);
		break;
	default:
		run->program.failed = true;
	}
}

static void run_cfa_op(struct run *run, uint8_t op)
{
	struct row *row = &run->row;

	if (op != CFA_DEFINE_OFFSET && op != CFA_DEFINE_OFFSET_SIGNED) {
		row->cfa_column = tp_stream_uleb(&run->program);
		row->form = FORM_PLAIN;
	} else if (row->form != FORM_PLAIN) {
		row->form = FORM_OTHER;
	}
	if (op == CFA_DEFINE || op == CFA_DEFINE_OFFSET)
		row->cfa_offset = (int64_t)tp_stream_uleb(&run->program);
	else if (op != CFA_DEFINE_REGISTER)
		row->cfa_offset = scaled(run, true);
}

static void run_extended_op(struct run *run, uint8_t op)
{
	struct tp_stream *program = &run->program;

	switch (op) {
	case CFA_NOP:
	case CFA_NEGATE_SIGNING: /* the stepper strips every return address */
		break;
	case CFA_ARGS_SIZE:
		tp_stream_uleb(program);
		break;
	case CFA_ADVANCE_1:
	case CFA_ADVANCE_2:
	case CFA_ADVANCE_4:
		advance(run,
			run->fde->cie.code_scale *
				tp_stream_uint(program,
					       1U << (op - CFA_ADVANCE_1)));
		break;
	case CFA_REMEMBER:
		if (run->nr_remembered < MAX_REMEMBERED)
			run->remembered[run->nr_remembered++] = run->row;
		else
			program->failed = true;
		break;
	case CFA_RECALL:
		if (run->nr_remembered)
			run->row = run->remembered[--run->nr_remembered];
		else
			program->failed = true;
		break;
	case CFA_DEFINE:
	case CFA_DEFINE_REGISTER:
	case CFA_DEFINE_OFFSET:
	case CFA_DEFINE_SIGNED:
	case CFA_DEFINE_OFFSET_SIGNED:
		run_cfa_op(run, op);
		break;
	case CFA_DEFINE_EXPRESSION:
		define_by_expression(run);
		break;
	default:
		run_register_op(run, op);
	}
}

static bool run_program(struct run *run, const struct tp_stream *program)
{
	run->program = *program;
	while (tp_stream_has_more(&run->program)) {
		uint8_t op = (uint8_t)tp_stream_uint(&run->program, 1);
		uint64_t operand = op & 0x3f;

		if (!run->budget)
			return false;
		run->budget--;
		if (op >= CFA_RESTORE)
			restore(run, operand);
		else if (op >= CFA_OFFSET)
			save(run, operand, PLACE_FROM_CFA, scaled(run, false));
		else if (op >= CFA_ADVANCE)
			advance(run, operand * run->fde->cie.code_scale);
		else
			run_extended_op(run, op);
	}
	return !run->program.failed;
}

void tp_cfi_run(const struct tp_fde *fde,
		void (*row)(uint64_t start, uint64_t end,
			    const struct tickprof_rule *rule, void *context),
		void *context)
{
	const struct tp_arch *arch = tp_arch_of_file(fde->program.elf);
	struct run run = {
		.fde = fde,
		.columns = arch->dwarf_regs,
		.address = fde->start,
		.budget = MAX_OPERATIONS,
		.row.form = FORM_OTHER,
		.emit = row,
		.context = context,
	};

	if (!arch->elf_machine || !run_program(&run, &fde->cie.program))
		return;
	run.initial = run.row;
	if (run_program(&run, &fde->program))
		advance(&run, UINT64_MAX);
}
