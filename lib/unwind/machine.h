/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs instructions on symbols instead of numbers. A value is known as what
 * some register held at the start, plus a constant.
 */
#ifndef TP_UNWIND_MACHINE_H
#define TP_UNWIND_MACHINE_H

#include "lib/unwind/code.h"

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

struct tp_machine {
	uint32_t known; /* a bit for each of regs[] that is set */
	uint32_t nr_cases; /* from the last comparison, or 0 */
	uint32_t last_address;
	struct tp_value slots[TICKPROF_NR_REGS]; /* where origins are saved */
	struct tp_value regs[32];
};

/* One straight run of instructions. Start it with tp_walk_begin(). */
struct tp_walk {
	struct tp_code *code;
	struct tp_machine machine;
	/* The machine as it would be if shadow_condition held. */
	struct tp_machine shadow;
	uint32_t frame_regs; /* a bit for each of the isa's regs[] */
	uint8_t shadow_condition;
	uint8_t if_then;
};

/* What an instruction did, together with its delay slot. */
struct tp_move {
	struct tp_insn insn; /* its control and target are refined */
	uint32_t next;
	struct tp_machine *taken; /* the machine if control moves */
	struct tp_value via; /* where an indirect jump goes */
	bool goes_on; /* control may reach next at once */
	bool frame_changed; /* in the walk's machine */
	bool lowered_sp;
	bool stored_link;
	bool stored_dead_link; /* as only another function's prologue would */
};

/* Every register is unknown but for the origins, and nothing is saved. */
void tp_walk_begin(struct tp_walk *walk, struct tp_code *code);
void tp_walk_step(struct tp_walk *walk, uint32_t at, struct tp_move *move);

/* These two take an enum tickprof_reg. */
struct tp_value tp_machine_get(const struct tp_machine *machine,
			       const struct tp_isa *isa, unsigned int reg);
void tp_machine_set(struct tp_machine *machine, const struct tp_isa *isa,
		    unsigned int reg, struct tp_value value);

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
bool tp_cases_next(struct tp_cases *cases, struct tp_code *code,
		   uint32_t *target);

#endif
