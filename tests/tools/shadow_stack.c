// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Single-steps a program under qemu-user, and holds our walk at each instruction
 * against a shadow stack of the calls that the program has made. The shadow
 * stack comes from the registers alone, with no table and none of our decoders.
 *
 * usage: shadow_stack [OPTION...] QEMU [OPTION...] PROGRAM...
 *   -v  list on standard error where walks went wrong or were cut
 *   -w  ask for whole functions, as the daemon does in hot code
 *   -b ADDRESS  check only one call of this function, and no frame above its
 *       caller
 *   -s ADDRESS  let each call of this function run to its return, unchecked
 *   -p STEPS  after so many through code already seen, let the innermost
 *       function run to its return
 *
 * It prints the number of points, of distinct instructions among them, and of
 * walks that were complete and right, cut and right so far, cut after a wrong
 * frame, and complete but wrong.
 */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/intern.h"
#include "lib/base/macros.h"
#include "lib/unwind/go.h"
#include "lib/unwind/rules.h"
#include "tests/tools/guest.h"

#define MAX_DEPTH 1024
#define RISCV_T0 5
/* A greater rise of sp is a change of stacks, and not a longjmp(). */
#define MAX_LONG_JUMP (1U << 20)

enum outcome {
	COMPLETE,
	CUT,
	CUT_AND_WRONG,
	COMPLETE_BUT_WRONG,
	NR_OUTCOMES
};

static const char *const outcome_names[] = { "complete", "cut", "cut and wrong",
					     "complete but wrong" };

struct call {
	uint64_t returns_to, sp;
	bool is_millicode;
};

static struct guest guest;
static struct call calls[MAX_DEPTH];
static size_t depth;
static bool verbose, whole_functions, knows_all_calls = true;
static struct tp_flow *flow;
static struct tp_keys seen_pcs, reported, skipped;
/* The rule that was taught first for each byte of code, as in the daemon. */
static struct tp_keys ruled_bytes;
static TP_VEC(struct tickprof_rule) rules;

static bool add_key(struct tp_keys *keys, uint64_t key)
{
	uint32_t index;
	int is_new = tp_keys_add(keys, key, &index);

	if (is_new < 0)
		errx(1, "out of memory");
	return is_new;
}

static uint32_t offset_in(const struct guest_mapping *mapping, uint64_t address)
{
	return (uint32_t)(address - mapping->start + mapping->offset);
}

static int move_window(struct tp_step_memory *memory, tp_word address)
{
	static uint8_t window[2048];

	memory->bytes = window;
	memory->start = address - 64;
	memory->size =
		guest_read(&guest, memory->start, window, sizeof(window));
	return TP_STEP_OK;
}

static void enter(struct tp_step_memory *memory, tp_word address)
{
	move_window(memory, address);
}

static enum tp_step_answer read_code(struct tp_step_memory *memory,
				     tp_word address, void *to,
				     unsigned int size)
{
	const struct guest_mapping *mapping = guest_find_code(&guest, address);

	(void)memory;
	return mapping && !tp_elf_read(mapping->elf,
				       offset_in(mapping, address), to, size) ?
		       TP_STEP_YES :
		       TP_STEP_NO;
}

static void learn(uint32_t file, const struct tp_rule_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct tickprof_rule_range *range = &set->ranges[i];

		for (uint32_t at = range->start; at < range->end; at++)
			if (add_key(&ruled_bytes, tp_key_pair(file, at)) &&
			    !tp_vec_push(&rules, range->rule))
				errx(1, "out of memory");
	}
}

static struct tickprof_rule find_rule(const struct tp_step_frame *frame,
				      struct tp_step_memory *memory)
{
	static struct tp_rule_set set;
	const struct guest_mapping *mapping =
		guest_find_code(&guest, frame->pc);
	const struct tp_rule_query query = {
		.elf = mapping->elf,
		.file_id = mapping->id,
		.offset = offset_in(mapping, frame->pc),
		.exact = frame->flags & TP_STEP_EXACT,
		.thumb = frame->flags & TP_STEP_THUMB,
		.whole_function =
			whole_functions && frame->flags & TP_STEP_EXACT,
		.prepared_fd = -1,
		.frame = frame,
		.memory = memory,
	};
	uint64_t key = tp_key_pair(mapping->id, query.offset - !query.exact);

	if (tp_keys_find(&ruled_bytes, key) == TP_NOT_FOUND) {
		tp_rule_set_find(flow, &query, &set);
		learn(query.file_id, &set);
	}
	return rules.items[tp_keys_find(&ruled_bytes, key)];
}

static bool passes_checks(const struct tp_step_frame *frame,
			  struct tp_step_memory *memory)
{
	const struct guest_mapping *mapping =
		guest_find_code(&guest, frame->pc);

	return mapping &&
	       (frame->flags & TP_STEP_EXACT ||
		tp_step_follows_call(frame, memory) == TP_STEP_YES ||
		tp_go_is_planted_return(mapping->elf,
					offset_in(mapping, frame->pc)));
}

/* The caller of a shared prologue is shown at its call, or just after it. */
static bool is_caller(const struct tp_step_frame *frame,
		      const struct call *call)
{
	return frame->pc == call->returns_to ||
	       (call->is_millicode && frame->pc == call->returns_to - 4);
}

/* *culprit is the pc of the frame whose step went wrong, or failed. */
static enum outcome walk(uint64_t *culprit)
{
	struct tp_step_frame frame = guest.frame;
	struct tp_step_memory memory = {
		.move = move_window,
		.enter = enter,
		.read_code = read_code,
		.registers = guest.registers,
		.registers_size = 32 * guest.arch->word_size,
	};
	bool is_wrong = false;
	int result = TP_STEP_OK;
	size_t nr_steps = 0;

	*culprit = frame.pc;
	while (nr_steps < MAX_DEPTH && passes_checks(&frame, &memory)) {
		struct tickprof_rule rule = find_rule(&frame, &memory);

		if (nr_steps > depth)
			is_wrong |= knows_all_calls;
		else if (nr_steps)
			is_wrong |=
				!is_caller(&frame, &calls[depth - nr_steps]);
		if (!is_wrong)
			*culprit = frame.pc;
		result = tp_step(&frame, &rule, &memory);
		if (result != TP_STEP_OK)
			break;
		nr_steps++;
	}
	if (result != TICKPROF_END_COMPLETE)
		return is_wrong ? CUT_AND_WRONG : CUT;
	return is_wrong || nr_steps < depth ? COMPLETE_BUT_WRONG : COMPLETE;
}

static void show_address(const char *label, uint64_t address)
{
	const struct guest_mapping *mapping = guest_find_code(&guest, address);

	if (!mapping)
		errx(1, "%#" PRIx64 " is in no file", address);
	fprintf(stderr, "%s %s+%#x", label, strrchr(mapping->path, '/') + 1,
		offset_in(mapping, address));
}

static void report(enum outcome outcome, uint64_t culprit)
{
	if (!verbose || !add_key(&reported, culprit << 2 | outcome))
		return;
	fputs(outcome_names[outcome], stderr);
	show_address(" at", culprit);
	if (culprit != guest.frame.pc)
		show_address(", from", guest.frame.pc);
	fputc('\n', stderr);
}

/* Where the guest would go on after its next instruction, if that is a call. */
static uint64_t return_address(void)
{
	const struct tp_step_frame *frame = &guest.frame;
	uint16_t first = 0;

	read_code(NULL, frame->pc, &first, sizeof(first));
	if (frame->abi == TICKPROF_ABI_MIPS32)
		return frame->pc + 8; /* QEMU steps over the delay slot too */
	if (frame->abi == TICKPROF_ABI_RISCV64)
		return frame->pc + (first % 4 == 3 ? 4 : 2);
	return frame->pc +
	       (frame->flags & TP_STEP_THUMB && first < 0xe800 ? 2 : 4);
}

static bool has_returned(const struct call *call)
{
	uint64_t sp = guest.frame.regs[TICKPROF_REG_SP];

	if (guest.frame.pc == call->returns_to)
		return sp >= call->sp || call->is_millicode;
	return sp > call->sp && sp - call->sp < MAX_LONG_JUMP;
}

static void push_call(uint64_t returns_to, bool is_millicode)
{
	if (depth == MAX_DEPTH)
		errx(1, "the stack is too deep");
	calls[depth++] =
		(struct call){ returns_to, guest.frame.regs[TICKPROF_REG_SP],
			       is_millicode };
}

/* A call is a jump that leaves the address after itself in a link register. */
static void step(void)
{
	uint64_t next = return_address();

	guest_step(&guest);
	if (guest.frame.pc != next &&
	    (guest.frame.regs[TICKPROF_REG_LINK] & ~UINT64_C(1)) == next)
		push_call(next, false);
	else if (guest.frame.pc != next &&
		 guest.frame.abi == TICKPROF_ABI_RISCV64 &&
		 guest_register(&guest, RISCV_T0) == next)
		push_call(next, true);
	else
		for (size_t i = depth; i--;)
			if (has_returned(&calls[i]) &&
			    (i + 1 == depth || !calls[i].is_millicode))
				depth = i;
}

static void finish_function(void)
{
	const struct call *call = &calls[--depth];

	do {
		if (guest.frame.pc == call->returns_to)
			guest_step(&guest);
		guest_run_to(&guest, call->returns_to);
	} while (!guest.has_exited && !has_returned(call));
}

static void check_program(unsigned long patience)
{
	size_t counts[NR_OUTCOMES] = { 0 }, nr_points = 0;
	unsigned long nr_stale = 0;

	while (!guest.has_exited && (depth || knows_all_calls)) {
		uint64_t culprit;
		enum outcome outcome = walk(&culprit);

		counts[outcome]++;
		nr_points++;
		if (outcome != COMPLETE)
			report(outcome, culprit);
		nr_stale =
			add_key(&seen_pcs, guest.frame.pc) ? 0 : nr_stale + 1;
		if (nr_stale > patience && depth) {
			finish_function();
			nr_stale = 0;
		} else {
			step();
		}
		if (tp_keys_find(&skipped, guest.frame.pc) != TP_NOT_FOUND)
			finish_function();
	}
	printf("%zu %zu %zu %zu %zu %zu\n", nr_points, seen_pcs.keys.count,
	       counts[COMPLETE], counts[CUT], counts[CUT_AND_WRONG],
	       counts[COMPLETE_BUT_WRONG]);
}

int main(int argc, char **argv)
{
	unsigned long patience = 200;
	uint64_t start = 0;
	int option;

	while ((option = getopt(argc, argv, "+vwb:s:p:")) > 0) {
		verbose |= option == 'v';
		whole_functions |= option == 'w';
		if (option == 'b')
			start = strtoull(optarg, NULL, 16);
		if (option == 's')
			add_key(&skipped, strtoull(optarg, NULL, 16));
		if (option == 'p')
			patience = strtoul(optarg, NULL, 10);
	}
	flow = tp_flow_new();
	if (argc - optind < 2 || !flow)
		errx(2,
		     "usage: shadow_stack [-v] [-w] [-b ADDRESS] [-s ADDRESS] [-p STEPS] QEMU [OPTION...] PROGRAM...");
	guest_start(&guest, argv + optind);
	if (start) {
		guest_run_to(&guest, start);
		guest_read_mappings(&guest);
		knows_all_calls = false;
		push_call(guest.frame.regs[TICKPROF_REG_LINK] & ~UINT64_C(1),
			  false);
	}
	check_program(patience);
	guest_end(&guest);
	return 0;
}
