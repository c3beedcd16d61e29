/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stand-ins for the kernel's types and macros, for the unit tests. */
#ifndef TP_PORTABLE_H
#define TP_PORTABLE_H

#ifdef __KERNEL__

#include <asm/barrier.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>
#include <linux/types.h>

#else

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;

#define U32_MAX UINT32_MAX
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define READ_ONCE(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define WRITE_ONCE(place, value) \
	__atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define smp_load_acquire(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define smp_wmb() __atomic_thread_fence(__ATOMIC_RELEASE)
#define div_u64(dividend, divisor) ((dividend) / (divisor))

#endif

#endif
