/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Random numbers that are cheap enough for the timer interrupt. */
#ifndef TP_RANDOM_H
#define TP_RANDOM_H

#include "portable/portable.h"

/* Uniform below `limit`. Only the generator's good, high bits matter. */
static inline u32 tp_random_below(u32 *state, u32 limit)
{
	*state = *state * 1664525U + 1013904223U;
	return (u32)((u64)*state * limit >> 32);
}

#endif
