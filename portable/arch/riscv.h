/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RISC-V as a CPU that has Zcmp reads it. The driver has neither of these. */
#ifndef TP_ARCH_RISCV_H
#define TP_ARCH_RISCV_H

#include "portable/arch/decode.h"

extern const struct tp_isa tp_isa_riscv32_zcmp, tp_isa_riscv64_zcmp;

#endif
