// SPDX-License-Identifier: GPL-2.0-or-later
#include "portable/arch/arch.h"

#define ROW(abi, name) \
	[abi] = TP_ARCH_IS_BUILT(abi) ? &tp_arch_##name : &tp_arch_other,
#define NR_ARCHES (sizeof(arches) / sizeof(arches[0]))

const struct tp_arch tp_arch_other = { .word_size = 4 };

/* NOLINTNEXTLINE(bugprone-branch-clone): the row of tp_arch_other itself */
static const struct tp_arch *const arches[] = { TP_FOR_EACH_ARCH(ROW) };

const struct tp_arch *tp_arch_of(unsigned int abi)
{
	return abi < NR_ARCHES ? arches[abi] : &tp_arch_other;
}

const struct tp_arch *tp_arch_of_elf(unsigned int machine,
				     unsigned int word_size)
{
	const struct tp_arch *found = &tp_arch_other;

	for (unsigned int abi = 0; abi < NR_ARCHES; abi++) {
		if (arches[abi]->elf_machine != machine)
			continue;
		found = arches[abi];
		if (found->word_size == word_size)
			break;
	}
	return found;
}
