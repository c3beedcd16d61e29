/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ARM's exception tables. They describe a function's body, not its two ends. */
#ifndef TP_UNWIND_EXIDX_H
#define TP_UNWIND_EXIDX_H

#include "kernel/uapi/tickprof_rule.h"
#include "lib/elf/elf.h"

bool tp_exidx_find(struct tp_elf *elf, uint32_t address,
		   struct tickprof_rule *rule);

/* Where the function of this entry starts. False past the last. */
bool tp_exidx_start(struct tp_elf *elf, uint32_t entry, uint32_t *address);

#endif
