/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the MIPS32 and MIPS16e decoders share. */
#ifndef TP_ARCH_MIPS_H
#define TP_ARCH_MIPS_H

#include "portable/arch/decode.h"

extern const struct tp_isa tp_isa_mips16;

enum {
	ZERO = 0,
	V0 = 2,
	S0 = 16,
	S1 = 17, /* the frame pointer of MIPS16 code */
	S2 = 18,
	T9 = 25,
	SP = 29,
	S8 = 30, /* the frame pointer of MIPS32 code */
	RA = 31
};

#endif
