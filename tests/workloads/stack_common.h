/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the stack_* workloads share: frames that the compiler must keep. */
#ifndef TP_WORKLOADS_STACK_COMMON_H
#define TP_WORKLOADS_STACK_COMMON_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif

/* After a call, keeps it from becoming a jump. */
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

#define NOPS_10 "nop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\n"

/* About two instructions a turn. Most are no-ops, which QEMU runs for free. */
#define SPIN(turns)                                                  \
	do {                                                         \
		for (unsigned int left = (turns) / 16; left; left--) \
			__asm__ volatile(NOPS_10 NOPS_10 NOPS_10     \
					 : "+r"(left));              \
	} while (0)

/* Defines a function that only calls another. */
#define LINK(name, next)                           \
	static FRAME void name(unsigned int turns) \
	{                                          \
		next(turns);                       \
		NO_TAIL_CALL();                    \
	}

static inline int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline int64_t deadline_after(const char *milliseconds)
{
	return now_ms() + strtol(milliseconds, NULL, 10);
}

static inline __attribute__((noreturn)) void die(const char *what)
{
	perror(what);
	exit(1);
}

#endif
