// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Holds our rules, taken from a stripped file, against those that libdw finds
 * in the debug data of the same build. Instructions and calls are objdump's,
 * through tests/unwind/sites.awk on standard input.
 *
 * usage: compare_rules [-q|-w] [-t] [-p DIR] [-v] STRIPPED UNSTRIPPED
 *   -q  ask each time as if for the first, so that the quick try answers
 *   -w  ask for whole functions, so that the full analysis does
 *   -t  use the file's tables too, not only its code
 *   -p  use only the rules that were prepared in DIR
 *   -v  list what is wrong or unknown on standard error
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/bytes.h"
#include "lib/base/io.h"
#include "lib/unwind/analysis/function.h"
#include "lib/unwind/prepared.h"

#define ONE_INSTRUCTION_IN 16
#define MAX_SLOTS 8

enum outcome {
	RIGHT,
	WRONG,
	UNKNOWN,
	NR_OUTCOMES
};

struct site {
	uint32_t offset; /* of the instruction */
	uint32_t next; /* where a call returns to */
	uint32_t function;
	bool is_call, thumb, described;
	bool taught, taught_wrong;
	bool link_holds_pc; /* and only r0 has the return address, on PowerPC */
	struct tickprof_rule truth;
	struct tickprof_rule before_slot; /* for a call that has a delay slot */
};

/* Every slot that a function's table ever names, by enum tickprof_reg. */
struct function {
	uint32_t offset;
	int16_t slots[TICKPROF_NR_REGS][MAX_SLOTS];
};

static TP_VEC(struct site) sites;
static TP_VEC(struct function) functions;
static struct tp_elf *stripped;
static const struct tp_arch *arch;
static Dwarf_CFI *tables[2];
static int prepared_fd = -1;
static bool verbose, forgetful, whole_functions;

static int16_t true_slot(Dwarf_Frame *frame, int number)
{
	Dwarf_Op spare[3], *ops;
	size_t count;

	if (number == TP_NO_REG ||
	    dwarf_frame_register(frame, number, spare, &ops, &count) || !count)
		return TICKPROF_SLOT_LIVE;
	if (ops[0].atom == DW_OP_regx && tp_isa_has_back_chain(arch->isa) &&
	    ops[0].number == arch->isa->link_copy)
		return TICKPROF_SLOT_IN_FP2;
	if (count > 2 || ops[0].atom != DW_OP_call_frame_cfa ||
	    (count == 2 && ops[1].atom != DW_OP_plus_uconst))
		return TICKPROF_SLOT_LOST;
	return (int16_t)(count == 2 ? ops[1].number : 0);
}

static bool read_truth(Dwarf_Frame *frame, struct tickprof_rule *rule)
{
	const uint8_t *numbers = arch->dwarf_regs;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || count != 1 ||
	    ops->atom != DW_OP_bregx)
		return false;
	*rule = (struct tickprof_rule){
		.kind = TICKPROF_RULE_CFA,
		.cfa_offset = (int32_t)ops->number2,
		.return_slot = true_slot(
			frame, dwarf_frame_info(frame, NULL, NULL, NULL)),
		.fp_slot = true_slot(frame, numbers[TICKPROF_REG_FP]),
		.fp2_slot = true_slot(frame, numbers[TICKPROF_REG_FP2]),
	};
	while (rule->cfa_reg < TICKPROF_REG_LINK &&
	       numbers[rule->cfa_reg] != ops->number)
		rule->cfa_reg++;
	return rule->cfa_reg < TICKPROF_REG_LINK &&
	       rule->return_slot != TICKPROF_SLOT_LOST;
}

static bool find_truth(uint64_t address, struct tickprof_rule *rule)
{
	for (size_t i = 0; i < 2; i++) {
		Dwarf_Frame *frame;
		bool found;

		if (!tables[i] ||
		    dwarf_cfi_addrframe(tables[i], address, &frame))
			continue;
		found = read_truth(frame, rule);
		free(frame);
		return found;
	}
	return false;
}

static int16_t slot_in(const struct tickprof_rule *rule, int reg)
{
	if (reg == TICKPROF_REG_LINK)
		return rule->return_slot;
	if (reg == TICKPROF_REG_FP)
		return rule->fp_slot;
	return rule->fp2_slot;
}

/* The place that holds this slot, or a free one. */
static int16_t *listing(const struct site *site, int reg, int16_t slot)
{
	int16_t *slots = functions.items[site->function].slots[reg];
	size_t i = 0;

	while (i < MAX_SLOTS - 1 && slots[i] && slots[i] != slot)
		i++;
	return &slots[i];
}

static void add_site(char kind, uint64_t address, uint32_t size, bool thumb)
{
	static bool link_holds_pc;
	struct site site = { .is_call = kind == 'c', .thumb = thumb };
	uint64_t offset;

	if (tp_elf_address_to_offset(stripped, address, &offset))
		return;
	site.offset = (uint32_t)offset;
	if (kind == 'f') {
		if (!tp_vec_push(&functions,
				 (struct function){ .offset = site.offset }))
			errx(1, "out of memory");
		return;
	}
	if (!functions.count)
		return;
	site.next = site.offset + size;
	site.function = (uint32_t)functions.count - 1;
	site.described = find_truth(address + (site.is_call ? size - 1 : 0),
				    &site.truth);
	/* Tables describe a delay slot's effect from its branch onwards. */
	if (site.is_call && size == 8)
		find_truth(address - 1, &site.before_slot);
	link_holds_pc &= site.truth.return_slot == TICKPROF_SLOT_IN_FP2;
	site.link_holds_pc = link_holds_pc;
	link_holds_pc |= kind == 'p';
	/* A table that has a caller keep its link register says nothing. */
	if (site.is_call && site.truth.return_slot == TICKPROF_SLOT_LIVE)
		site.described = false;
	for (int reg = TICKPROF_REG_FP; reg < TICKPROF_NR_REGS; reg++)
		if (site.described)
			*listing(&site, reg, slot_in(&site.truth, reg)) =
				slot_in(&site.truth, reg);
	if (!tp_vec_push(&sites, site))
		errx(1, "out of memory");
}

static void read_sites(void)
{
	char line[80];

	while (fgets(line, sizeof(line), stdin)) {
		char *rest;
		uint64_t address = strtoull(line + 1, &rest, 16);
		uint32_t size = (uint32_t)strtoul(rest, &rest, 10);

		add_site(line[0], address, size, strtoul(rest, NULL, 10));
	}
}

/*
 * A saved register is in two places at once for a while, and tables and code
 * may name either: a slot stands if the function's table ever lists it.
 */
static bool slot_agrees(const struct site *site,
			const struct tickprof_rule *ours, int reg)
{
	int16_t truth = slot_in(&site->truth, reg), slot = slot_in(ours, reg);
	bool popped = site->truth.cfa_reg == TICKPROF_REG_SP &&
		      truth < -site->truth.cfa_offset;

	if (slot == truth)
		return true;
	if (truth == TICKPROF_SLOT_IN_FP2)
		return slot == TICKPROF_SLOT_LIVE ?
			       !site->link_holds_pc :
			       *listing(site, reg, slot) == slot;
	/* What a call's delay slot saves is still in its register. */
	if (slot == TICKPROF_SLOT_LIVE)
		return popped || (reg != TICKPROF_REG_LINK &&
				  slot_in(&site->before_slot, reg) == slot);
	return truth == TICKPROF_SLOT_LIVE && *listing(site, reg, slot) == slot;
}

/* Where the two measure from different registers, only slots can be compared. */
static bool agrees(const struct site *site, const struct tickprof_rule *ours)
{
	return ours->kind == TICKPROF_RULE_CFA &&
	       (ours->cfa_reg != site->truth.cfa_reg ||
		ours->cfa_offset == site->truth.cfa_offset) &&
	       slot_agrees(site, ours, TICKPROF_REG_LINK) &&
	       slot_agrees(site, ours, TICKPROF_REG_FP) &&
	       slot_agrees(site, ours, TICKPROF_REG_FP2);
}

static void show_rule(const struct tickprof_rule *rule)
{
	fprintf(stderr, " [kind %d reg %d%+d ra %d fp %d %d]", rule->kind,
		rule->cfa_reg, rule->cfa_offset, rule->return_slot,
		rule->fp_slot, rule->fp2_slot);
}

static void show(const char *what, const struct site *site,
		 const struct tp_rule_set *set,
		 const struct tickprof_rule *ours)
{
	if (!verbose)
		return;
	fprintf(stderr, "%s %s %x asked %x source %d", what,
		site->is_call ? "call" : "insn", site->offset, set->key,
		set->source);
	show_rule(&site->truth);
	if (ours)
		show_rule(ours);
	fputc('\n', stderr);
}

/* The driver is taught every range of an answer, so all must be true. */
static void check_ranges(struct site *site, const struct tp_rule_set *set)
{
	const struct tickprof_rule_range *range = set->ranges;
	struct site *end = sites.items + sites.count;

	while (site > sites.items && site[-1].offset >= range->start)
		site--;
	for (; site < end && range < set->ranges + set->count; site++) {
		uint32_t key = site->is_call ? site->next - 1 : site->offset;

		while (range < set->ranges + set->count - 1 &&
		       key >= range->end)
			range++;
		if (key >= range->end)
			break;
		if (key < range->start || !site->described ||
		    site->taught_wrong)
			continue;
		site->taught = true;
		site->taught_wrong = !agrees(site, &range->rule);
		if (site->taught_wrong)
			show("taught", site, set, &range->rule);
	}
}

static enum outcome check(struct tp_flow *flow, struct site *site,
			  bool use_tables)
{
	static struct tp_rule_set set;
	const struct tp_rule_query query = {
		.elf = stripped,
		.file_id = !forgetful,
		.whole_function = whole_functions,
		.offset = site->is_call ? site->next : site->offset,
		.exact = !site->is_call,
		.thumb = site->thumb,
		.ignore_tables = !use_tables,
		.prepared_fd = prepared_fd,
	};
	const struct tickprof_rule_range *answer =
		tp_rule_set_find(flow, &query, &set);

	if (!answer || (prepared_fd >= 0 && set.source > TP_RULES_PREPARED)) {
		show("unknown", site, &set, NULL);
		return UNKNOWN;
	}
	if (answer->rule.kind == TICKPROF_RULE_OUTERMOST &&
	    site->truth.return_slot == TICKPROF_SLOT_LIVE)
		return RIGHT;
	check_ranges(site, &set);
	if (agrees(site, &answer->rule))
		return RIGHT;
	show("wrong", site, &set, &answer->rule);
	return WRONG;
}

static void print_row(const char *name, const size_t counts[NR_OUTCOMES])
{
	printf("%s %zu %zu %zu\n", name, counts[RIGHT], counts[WRONG],
	       counts[UNKNOWN]);
}

static void check_rules(bool use_tables)
{
	size_t calls[NR_OUTCOMES] = { 0 }, others[NR_OUTCOMES] = { 0 };
	size_t taught[NR_OUTCOMES] = { 0 };
	struct tp_flow *flow = tp_flow_new();
	uint32_t seed = 1;

	if (!flow)
		errx(1, "out of memory");
	tp_vec_for_each(site, &sites) {
		seed = seed * 1664525 + 1013904223;
		if (site->described && site->is_call)
			calls[check(flow, site, use_tables)]++;
		else if (site->described &&
			 !((seed >> 16) % ONE_INSTRUCTION_IN))
			others[check(flow, site, use_tables)]++;
	}
	tp_vec_for_each(site, &sites)
		if (site->described)
			taught[!site->taught ? UNKNOWN : site->taught_wrong]++;
	tp_flow_free(flow);
	print_row("calls", calls);
	print_row("others", others);
	print_row("taught", taught);
}

static void check_functions(void)
{
	size_t counts[NR_OUTCOMES] = { 0 };
	struct tp_function_index *index;
	uint64_t start;

	if (tp_function_index_new(stripped, &index))
		errx(1, "out of memory");
	tp_vec_for_each(site, &sites) {
		if (!site->described)
			continue;
		if (tp_function_start(index, site->offset, &start))
			counts[UNKNOWN]++;
		else if (start == functions.items[site->function].offset)
			counts[RIGHT]++;
		else
			counts[WRONG]++;
	}
	tp_function_index_free(index);
	print_row("functions", counts);
}

static Elf *open_for_libdw(const char *path)
{
	static struct tp_buffer file;

	if (tp_read_file(path, SIZE_MAX / 2, &file) ||
	    file.size < sizeof(Elf32_Ehdr))
		errx(1, "can't read %s", path);
	/* Debian 12's libdw lacks these two ABIs' defaults, and so runs no table. */
	if (arch == &tp_arch_mips32 || arch == &tp_arch_loongarch64)
		tp_store(file.data + offsetof(Elf32_Ehdr, e_machine), EM_RISCV,
			 2, tp_elf_header(stripped)->big_endian);
	elf_version(EV_CURRENT);
	return elf_memory((char *)file.data, file.size);
}

int main(int argc, char **argv)
{
	const char *prepared_dir = NULL;
	bool use_tables = false;
	Dwarf *dwarf;
	Elf *elf;
	int option;

	while ((option = getopt(argc, argv, "qwtp:v")) > 0) {
		use_tables |= option == 't' || option == 'p';
		if (option == 'p')
			prepared_dir = optarg;
		forgetful |= option == 'q';
		whole_functions |= option == 'w';
		verbose |= option == 'v';
	}
	if (argc - optind != 2 || tp_elf_open(argv[optind], &stripped))
		errx(2,
		     "usage: compare_rules [-q|-w] [-t] [-p DIR] [-v] STRIPPED UNSTRIPPED <SITES");
	arch = tp_arch_of_file(stripped);
	if (prepared_dir)
		prepared_fd = tp_prepared_open(prepared_dir, stripped);
	if (prepared_dir && prepared_fd < 0)
		errx(1, "%s has no rules for %s", prepared_dir, argv[optind]);
	elf = open_for_libdw(argv[optind + 1]);
	dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	tables[0] = dwarf_getcfi(dwarf);
	tables[1] = dwarf_getcfi_elf(elf);
	if (!tables[0] && !tables[1])
		errx(1, "%s has no frame tables", argv[optind + 1]);
	read_sites();
	check_rules(use_tables);
	check_functions();
	return 0;
}
