// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tables and exported symbols give some functions' starts. Between those, the
 * code is followed: where one function's flow ends, the next begins.
 */
#include "lib/unwind/analysis/function.h"

#include <errno.h>

#include "lib/base/macros.h"
#include "lib/base/vec.h"
#include "lib/unwind/analysis/private.h"
#include "lib/unwind/tables/tables.h"

#define MAX_FUNCTIONS (1U << 22)
/* The index may do one query's worth of work for this many bytes of code. */
#define BYTES_PER_ALLOWANCE 1024U

struct function {
	uint32_t start;
	uint32_t end; /* 0 if it is not known */
};

struct tp_function_index {
	struct tp_elf *elf;
	TP_VEC(struct function) functions;
	TP_VEC(uint32_t) calls; /* the targets seen by the run in progress */
	uint32_t next_allowance;
	bool has_decoder;
	bool failed;
};

static void add(struct tp_function_index *index, uint32_t start, uint32_t end)
{
	if (index->functions.count < MAX_FUNCTIONS &&
	    !tp_vec_push(&index->functions, (struct function){ start, end }))
		index->failed = true;
}

static void add_address(struct tp_function_index *index, uint64_t address,
			uint64_t size)
{
	uint64_t offset;

	address = tp_plain_address(index->elf, address);
	if (!tp_elf_address_to_offset(index->elf, address, &offset) &&
	    offset <= UINT32_MAX && size <= UINT32_MAX - offset)
		add(index, (uint32_t)offset,
		    size ? (uint32_t)(offset + size) : 0);
}

static int add_symbol(const struct tp_elf_symbol *symbol, void *context)
{
	if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
		add_address(context, symbol->address, symbol->size);
	return 0;
}

static void add_table(struct tp_function_index *index,
		      const struct tp_cfi_table *table)
{
	struct tp_stream rest = table->all;
	uint32_t budget = MAX_FUNCTIONS;
	struct tp_fde fde = { 0 };

	while (tp_cfi_next(table, &rest, &budget, &fde))
		add_address(index, fde.start, fde.end - fde.start);
}

static void add_declared(struct tp_function_index *index)
{
	struct tp_elf *elf = index->elf;
	struct tp_cfi_table table;
	uint32_t address;

	if (tp_cfi_eh_frame(elf, &table))
		add_table(index, &table);
	if (tp_cfi_debug_frame(elf, &table))
		add_table(index, &table);
	for (uint32_t i = 0;
	     i < MAX_FUNCTIONS && tp_exidx_start(elf, i, &address); i++)
		add_address(index, address, 0);
	tp_elf_for_each_dynamic_symbol(elf, add_symbol, index);
	if (tp_elf_header(elf)->entry)
		add_address(index, tp_elf_header(elf)->entry, 0);
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return a->start != b->start ? TP_COMPARE(a->start, b->start) :
				      TP_COMPARE(b->end, a->end);
}

/* Sorts, and drops any start that lies inside a function of known size. */
static void tidy(struct tp_function_index *index)
{
	uint32_t floor = 0;
	size_t kept = 0;

	tp_vec_sort(&index->functions, compare_functions);
	tp_vec_for_each(function, &index->functions) {
		if (function->start < floor)
			continue;
		floor = TP_MAX(function->end, function->start + 1);
		index->functions.items[kept++] = *function;
	}
	index->functions.count = kept;
}

static void note_call(uint32_t target, void *context)
{
	struct tp_function_index *index = context;

	if (!tp_vec_push(&index->calls, target))
		index->failed = true;
}

static bool open_code(struct tp_function_index *index, uint32_t at,
		      struct tp_elf_code *code)
{
	bool thumb = tp_elf_code_looks_like_thumb(index->elf, at);

	return !tp_elf_code_init(code, index->elf, at, thumb) && code->isa;
}

static enum tp_verdict follow(struct tp_function_index *index,
			      struct tp_flow *flow, struct tp_elf_code *code,
			      uint32_t at)
{
	if (at >= index->next_allowance) {
		tp_flow_begin(flow);
		index->next_allowance = at + BYTES_PER_ALLOWANCE;
	}
	return tp_flow_run(flow, code, at, &tp_rule_frameless);
}

/* Where the function that starts here ends, or 0 if none does. */
static uint32_t measure(struct tp_function_index *index, struct tp_flow *flow,
			struct tp_elf_code *code, uint32_t at)
{
	enum tp_verdict verdict;
	uint32_t end;

	index->calls.count = 0;
	verdict = follow(index, flow, code, at);
	if (verdict == TP_FLOW_REFUTED || !tp_flow_reached(flow, at))
		return 0;
	end = tp_flow_extent(flow, at);
	/* Thumb-1 reaches the far parts of a long function by calling them. */
	tp_vec_for_each(target, &index->calls)
		if (verdict == TP_FLOW_CONFIRMED && *target - at >= end - at)
			add(index, *target, 0);
	return end;
}

static void sweep(struct tp_function_index *index, struct tp_flow *flow,
		  uint32_t at, uint32_t end)
{
	bool in_step = true; /* the last function ended just here */
	struct tp_insn insn;
	struct tp_elf_code code;

	while (at < end && open_code(index, at, &code)) {
		uint32_t next = 0;

		tp_elf_code_decode(&code, at, &insn);
		if (insn.padding) {
			at += insn.size;
			continue;
		}
		if (in_step || tp_opens_frame(&code, at))
			next = measure(index, flow, &code, at);
		in_step = next > at;
		if (in_step)
			add(index, at, 0);
		at = in_step ? next : at + 2;
	}
}

/* Follows the code between the declared functions that lie in this range. */
static void sweep_range(struct tp_function_index *index, struct tp_flow *flow,
			size_t nr_declared, uint32_t at, uint32_t end)
{
	for (size_t i = 0; i < nr_declared; i++) {
		struct function declared = index->functions.items[i];

		if (declared.start < at || declared.start >= end)
			continue;
		sweep(index, flow, at, declared.start);
		at = TP_MAX(declared.start, declared.end);
	}
	if (at < end)
		sweep(index, flow, at, end);
}

static int add_found(struct tp_function_index *index)
{
	size_t nr_declared = index->functions.count, nr_segments;
	const struct tp_elf_segment *segments =
		tp_elf_segments(index->elf, &nr_segments);
	uint64_t size = tp_elf_header(index->elf)->file_size, done = 0;
	struct tp_flow *flow = tp_flow_new();
	struct tp_elf_section text;
	bool has_text = !tp_elf_find_section(index->elf, ".text", &text);
	struct tp_elf_code code;

	if (!flow)
		return -ENOMEM;
	tp_flow_watch_calls(flow, note_call, index);
	for (size_t i = 0; i < nr_segments; i++) {
		uint64_t start = TP_MAX(segments[i].offset, done);
		uint64_t end = segments[i].offset + segments[i].file_size;

		if (has_text) {
			start = TP_MAX(start, text.offset);
			end = TP_MIN(end, text.offset + text.size);
		}
		if (segments[i].type != PT_LOAD || start >= end || end > size ||
		    end > UINT32_MAX ||
		    !open_code(index, (uint32_t)start, &code))
			continue;
		index->has_decoder = true;
		sweep_range(index, flow, nr_declared, (uint32_t)start,
			    (uint32_t)end);
		add(index, (uint32_t)end, (uint32_t)end); /* a fence */
		done = end;
	}
	tp_flow_free(flow);
	return 0;
}

int tp_function_index_new(struct tp_elf *elf, struct tp_function_index **result)
{
	struct tp_function_index *index = calloc(1, sizeof(*index));
	int err;

	if (!index)
		return -ENOMEM;
	index->elf = elf;
	add_declared(index);
	tidy(index);
	err = add_found(index);
	tidy(index);
	tp_vec_free(&index->calls);
	if (err || index->failed) {
		tp_function_index_free(index);
		return -ENOMEM;
	}
	*result = index;
	return 0;
}

void tp_function_index_free(struct tp_function_index *index)
{
	if (index)
		tp_vec_free(&index->functions);
	free(index);
}

int tp_function_start(struct tp_function_index *index, uint64_t offset,
		      uint64_t *start)
{
	size_t next =
		tp_vec_bisect(known, &index->functions, known->start <= offset);
	const struct function *function;

	if (!next)
		return -ENOENT;
	function = &index->functions.items[next - 1];
	if (function->end ?
		    offset >= function->end :
		    !index->has_decoder || next == index->functions.count)
		return -ENOENT;
	*start = function->start;
	return 0;
}

/* A set holds only the ranges around its key, so a large function takes several. */
static void visit_rules(const struct tp_flow *flow, uint32_t start,
			uint32_t bias,
			void (*visit)(const struct tickprof_rule_range *range,
				      void *context),
			void *context)
{
	struct tp_rule_set set;
	uint32_t done = 0;

	for (set.key = start;; set.key = done) {
		set.count = 0;
		tp_flow_add_rules(flow, &set);
		if (!set.count || set.ranges[set.count - 1].end <= done)
			return;
		for (size_t i = 0; i < set.count; i++) {
			struct tickprof_rule_range range = set.ranges[i];

			if (range.start < done)
				continue;
			done = range.end;
			range.start += bias;
			range.end += bias;
			visit(&range, context);
		}
		if (set.count < TP_MAX_RULE_RANGES)
			return;
	}
}

int tp_function_for_each_rule(
	struct tp_function_index *index,
	void (*visit)(const struct tickprof_rule_range *range, void *context),
	void *context)
{
	struct tp_flow *flow = tp_flow_new();
	struct tp_elf_code code;

	if (!flow)
		return -ENOMEM;
	index->next_allowance = 0;
	tp_vec_for_each(function, &index->functions)
		if (open_code(index, function->start, &code) &&
		    follow(index, flow, &code, function->start) ==
			    TP_FLOW_CONFIRMED)
			visit_rules(flow, function->start, code.bias, visit,
				    context);
	tp_flow_free(flow);
	return 0;
}
