// SPDX-License-Identifier: GPL-2.0-or-later
/* What every architecture's descriptor must keep to, whichever it is. */
#include "portable/arch/arch.h"

#include "lib/base/macros.h"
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

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, is_found_by_its_elf_header, 0,
			    ARRAY_SIZE(abis));
	tcase_add_test(tests, unknown_machines_have_nothing);
	tcase_add_loop_test(tests, longest_trampoline_is_first, 0,
			    ARRAY_SIZE(abis));
	tcase_add_loop_test(tests, plain_instructions_are_so_to_the_decoder, 0,
			    ARRAY_SIZE(abis));
}
