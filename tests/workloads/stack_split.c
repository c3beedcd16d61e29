// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stack_split split|calls|syscall MILLISECONDS
 *
 * Works 16 frames deep: main, level_1 to level_14, and a leaf.
 *   split    leaf_50, leaf_30 and leaf_20 take those shares of the time.
 *   calls    tiny functions, which are mostly prologue and epilogue.
 *   syscall  a loop of system calls, made without libc.
 */
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/workloads/stack_common.h"

static enum {
	SPLIT,
	CALLS,
	SYSCALL
} mode;
static volatile unsigned int sink;

/* A leaf that needs no stack, so some compilers give it no frame. */
static FRAME void leaf_50(unsigned int turns)
{
	SPIN(5 * turns);
}

/* A leaf that has a frame, but need not save its return address. */
static FRAME void leaf_30(unsigned int turns)
{
	volatile unsigned int local[8];

	local[0] = 3 * turns;
	SPIN(local[0]);
}

static FRAME void tiny_leaf(void)
{
	sink = 1;
}

/* Works after a call has returned, with a stale link register. */
static FRAME void leaf_20(unsigned int turns)
{
	tiny_leaf();
	SPIN(2 * turns);
}

static FRAME void tiny_caller(unsigned int value)
{
	tiny_leaf();
	sink = value;
}

static FRAME void leaf_syscall(void)
{
#ifdef __arm__
	/* r7 may be the frame pointer, so the compiler can't be asked for it. */
	__asm__ volatile("mov r1, r7; mov r7, %0; svc 0; mov r7, r1"
			 :
			 : "r"(SYS_getppid)
			 : "r0", "r1", "memory");
#else
	getppid();
	NO_TAIL_CALL();
#endif
}

static FRAME void level_14(unsigned int turns)
{
	if (mode == SPLIT) {
		leaf_50(turns);
		leaf_30(turns);
		leaf_20(turns);
	}
	for (unsigned int i = 0; mode == CALLS && i < turns; i++)
		tiny_caller(i);
	for (unsigned int i = 0; mode == SYSCALL && i < turns / 16; i++)
		leaf_syscall();
	NO_TAIL_CALL();
}

LINK(level_13, level_14)
LINK(level_12, level_13)
LINK(level_11, level_12)
LINK(level_10, level_11)

/* Arguments pushed above the frame record shift it. */
static FRAME void level_9(int count, ...)
{
	va_list arguments;

	va_start(arguments, count);
	level_10(va_arg(arguments, unsigned int));
	va_end(arguments);
	NO_TAIL_CALL();
}

static FRAME void level_8(unsigned int turns)
{
	level_9(1, turns);
	NO_TAIL_CALL();
}

LINK(level_7, level_8)
LINK(level_6, level_7)

/* Holds a page that is never touched, and so is absent. */
static FRAME void level_5(unsigned int turns)
{
	char unused[9000];

	__asm__ volatile("" : : "r"(unused));
	level_6(turns);
	NO_TAIL_CALL();
}

LINK(level_4, level_5)
LINK(level_3, level_4)
LINK(level_2, level_3)
LINK(level_1, level_2)

int main(int argc, char **argv)
{
	unsigned int round = 0;
	int64_t deadline;

	if (argc != 3)
		return 2;
	if (!strcmp(argv[1], "calls"))
		mode = CALLS;
	if (!strcmp(argv[1], "syscall"))
		mode = SYSCALL;
	/* Rounds vary in length, so that they can't keep step with the tick. */
	for (deadline = deadline_after(argv[2]); now_ms() < deadline; round++)
		level_1(20000 + round * 7919 % 20000);
	return 0;
}
