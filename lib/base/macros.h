/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TP_BASE_MACROS_H
#define TP_BASE_MACROS_H

#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))
#define container_of(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* These evaluate an argument twice. */
#define TP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TP_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort(). */
#define TP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * Binary search. `is_before` is an expression in `index` that holds for the
 * first few of `count` indices and for none of the rest. Gives how many it holds
 * for, which is the first index at which it fails.
 */
#define tp_bisect(index, count, is_before)                        \
	({                                                        \
		size_t low_ = 0, high_ = (count);                 \
                                                                  \
		while (low_ < high_) {                            \
			size_t index = low_ + (high_ - low_) / 2; \
                                                                  \
			if (is_before)                            \
				low_ = index + 1;                 \
			else                                      \
				high_ = index;                    \
		}                                                 \
		low_;                                             \
	})

/* Keeps a rare path from crowding the registers of a hot one. */
#define TP_NOINLINE __attribute__((noinline))
#define TP_PRINTF(format_arg, first_arg) \
	__attribute__((format(printf, format_arg, first_arg)))

#define TP_NS_PER_US 1000ULL
#define TP_NS_PER_MS 1000000ULL
#define TP_NS_PER_S 1000000000ULL

#endif
