// SPDX-License-Identifier: GPL-2.0-or-later
/* What every architecture's descriptor must keep to, whichever it is. */
#include "portable/arch/arch.h"

#include "lib/base/macros.h"
#include "portable/arch/riscv.h"
#include "tests/unit/unit.h"

#define ROUNDS 400000
#define ABI_OF(abi, name) abi,

static const unsigned int abis[] = { TP_FOR_EACH_ARCH(ABI_OF) };

START_TEST(is_found_by_its_elf_header)
{
	const struct tp_arch *arch = tp_arch_of(abis[_i]);

	ck_assert_ptr_eq(tp_arch_of_elf(arch->elf_machine, arch->word_size),
			 arch);
}
END_TEST

START_TEST(unknown_machines_have_nothing)
{
	ck_assert_ptr_eq(tp_arch_of(ARRAY_SIZE(abis)), &tp_arch_other);
	ck_assert_ptr_eq(tp_arch_of_elf(EM_SPARC, 4), &tp_arch_other);
}
END_TEST

START_TEST(longest_trampoline_is_first)
{
	const struct tp_signal_layout *signal = &tp_arch_of(abis[_i])->signal;

	for (const struct tp_trampoline *trampoline = signal->trampolines;
	     trampoline && trampoline->size; trampoline++) {
		ck_assert_uint_le(trampoline->size, signal->trampolines->size);
		ck_assert_int_gt(trampoline->realtime ? signal->realtime :
							signal->plain,
				 0);
	}
}
END_TEST

/* Whether the look ahead would have anything to do for the instruction. */
static bool matters(const struct tp_arch *arch, const struct tp_isa *isa,
		    const struct tp_insn *insn)
{
	unsigned int sp = isa->regs[TICKPROF_REG_SP];
	bool transfers = insn->op == TP_OP_LOAD || insn->op == TP_OP_STORE;
	bool sets_fp = insn->op == TP_OP_ADD && arch->records &&
		       insn->dst == isa->regs[TICKPROF_REG_FP];

	if (insn->links_ahead || (insn->control != TP_CONTROL_NEXT &&
				  insn->control != TP_CONTROL_INVALID))
		return true;
	if (insn->base == sp && (transfers || sets_fp))
		return true;
	return !arch->records_are_loose &&
	       tp_insn_writes(insn) & tp_reg_bit(sp);
}

static void check_filter(const struct tp_arch *arch, const struct tp_isa *isa)
{
	uint64_t seed = 11;
	struct tp_insn insn;

	for (int i = 0; isa && isa->size_if_plain && i < ROUNDS; i++) {
		uint32_t bits = (uint32_t)random_next(&seed);
		unsigned int size = isa->size_if_plain(bits);

		tp_isa_decode(isa, bits, 0x10000, &insn);
		if (size && (size != insn.size || matters(arch, isa, &insn)))
			ck_abort_msg("%08x is not plain", bits);
	}
}

START_TEST(plain_instructions_are_so_to_the_decoder)
{
	const struct tp_arch *arch = tp_arch_of(abis[_i]);

	check_filter(arch, arch->isa);
	check_filter(arch, arch->compact_isa);
}
END_TEST

#define RA (1U << 1)
#define A0 (1U << 10)
#define A1 (1U << 11)
#define S0 (1U << 8)
#define S1 (1U << 9)
#define S7 (1U << 23)
#define S0_TO(last) (S0 | S1 | ((1U << ((last)-1)) - 1) << 18)

/* The bits are llvm-mc's. An offset is that of ra, from sp as it was before. */
static const struct {
	uint8_t word_size;
	uint16_t bits;
	uint32_t list, clobbers;
	int32_t offset, sp_change;
	bool returns;
} zcmp[] = {
	/* cm.push {ra}, -16 */
	{ 4, 0xb842, RA, 0, -4, -16, false },
	{ 8, 0xb842, RA, 0, -8, -16, false },
	/* cm.push {ra, s0-s2}, -64 */
	{ 4, 0xb87e, RA | S0_TO(2), 0, -16, -64, false },
	{ 8, 0xb87a, RA | S0_TO(2), 0, -32, -64, false },
	/* cm.push {ra, s0-s11}, -112 */
	{ 4, 0xb8fe, RA | S0_TO(11), 0, -52, -112, false },
	{ 8, 0xb8f2, RA | S0_TO(11), 0, -104, -112, false },
	/* cm.pop {ra, s0}, 32 */
	{ 8, 0xba56, RA | S0, 0, 16, 32, false },
	/* cm.popret {ra, s0-s1}, 48 */
	{ 4, 0xbe6a, RA | S0 | S1, 0, 36, 48, true },
	{ 8, 0xbe66, RA | S0 | S1, 0, 24, 48, true },
	/* cm.popretz {ra, s0-s9}, 96 */
	{ 8, 0xbce2, RA | S0_TO(9), A0, 8, 96, true },
	/* cm.mvsa01 s0, s7 */
	{ 8, 0xac3e, 0, S0 | S7, 0, 0, false },
	/* cm.mva01s s1, s0 */
	{ 8, 0xace2, 0, A0 | A1, 0, 0, false },
};

START_TEST(zcmp_is_decoded)
{
	const struct tp_isa *isa = zcmp[_i].word_size == 8 ?
					   &tp_isa_riscv64_zcmp :
					   &tp_isa_riscv32_zcmp;
	bool pushes = zcmp[_i].sp_change < 0;
	struct tp_insn insn;

	tp_isa_decode(isa, zcmp[_i].bits, 0x10000, &insn);
	ck_assert_uint_eq(insn.size, 2);
	ck_assert_uint_eq(tp_insn_transfers(&insn), zcmp[_i].list);
	ck_assert_uint_eq(insn.clobbers, zcmp[_i].clobbers);
	ck_assert_int_eq(insn.value, zcmp[_i].offset);
	ck_assert_int_eq(insn.writeback, zcmp[_i].sp_change);
	ck_assert_int_eq(insn.control, zcmp[_i].returns ? TP_CONTROL_RETURN :
							  TP_CONTROL_NEXT);
	ck_assert_int_eq(insn.op == TP_OP_STORE, pushes);
	ck_assert_int_eq(tp_insn_lowers_sp(&insn, isa), pushes);
	ck_assert_int_eq(isa->may_lower_sp(zcmp[_i].bits), pushes);
	ck_assert_int_ge(insn.value, -isa->max_return_depth);
	ck_assert_uint_eq(isa->size_if_plain(zcmp[_i].bits), 0);
}
END_TEST

START_TEST(without_zcmp_its_bits_store_a_double)
{
	struct tp_insn insn;

	tp_isa_decode(tp_arch_riscv64.isa, zcmp[_i].bits, 0x10000, &insn);
	ck_assert_uint_eq(tp_insn_writes(&insn) | tp_insn_transfers(&insn), 0);
	ck_assert_int_eq(insn.control, TP_CONTROL_NEXT);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, zcmp_is_decoded, 0, ARRAY_SIZE(zcmp));
	tcase_add_loop_test(tests, without_zcmp_its_bits_store_a_double, 0,
			    ARRAY_SIZE(zcmp));
	tcase_add_loop_test(tests, is_found_by_its_elf_header, 0,
			    ARRAY_SIZE(abis));
	tcase_add_test(tests, unknown_machines_have_nothing);
	tcase_add_loop_test(tests, longest_trampoline_is_first, 0,
			    ARRAY_SIZE(abis));
	tcase_add_loop_test(tests, plain_instructions_are_so_to_the_decoder, 0,
			    ARRAY_SIZE(abis));
}
