// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stack_compact MILLISECONDS
 *
 * For Thumb-1 and MIPS16, which reach only eight registers and small constants,
 * and so have several ways to make a frame. One chain of calls has each of them,
 * and crosses into the full instruction set and back.
 */
#include "tests/workloads/stack_common.h"

#if defined(__mips16)
#define IN_FULL_SET __attribute__((nomips16))
#elif defined(__thumb__)
#define IN_FULL_SET __attribute__((target("arm")))
#else
#define IN_FULL_SET
#endif

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* Defines a function whose frame is too large for one instruction to make. */
#define LARGE(name, bytes, next)                   \
	static FRAME void name(unsigned int turns) \
	{                                          \
		char room[bytes];                  \
                                                   \
		KEEP(room);                        \
		next(turns);                       \
		KEEP(room);                        \
	}

static volatile unsigned int sink;

static FRAME void leaf(unsigned int turns)
{
	SPIN(turns);
}

/* Its cases lie behind a table, which is data among the code. */
static FRAME void by_table(unsigned int turns)
{
	switch (sink++ % 16) {
	case 0:
		sink += 16;
		/* fall through */
	case 1:
		leaf(turns / 2);
		break;
	case 2:
		sink ^= 32;
		/* fall through */
	case 3:
		leaf(turns / 4);
		/* fall through */
	case 4:
		sink |= 64;
		/* fall through */
	case 5:
		sink -= 48;
		/* fall through */
	case 6:
		leaf(turns + 1);
		break;
	case 7:
		sink &= ~128U;
		/* fall through */
	default:
		leaf(turns);
	}
	NO_TAIL_CALL();
}

/* Saves and overwrites the registers that its caller keeps a frame pointer in. */
static FRAME IN_FULL_SET void full_set(unsigned int turns)
{
	unsigned int a = sink, b = sink, c = sink, d = sink, e = sink;

	by_table(turns);
	__asm__ volatile("" : : "r"(a), "r"(b), "r"(c), "r"(d), "r"(e));
}

static FRAME void varying(unsigned int turns)
{
	KEEP(__builtin_alloca(8 + sink % 64));
	full_set(turns);
	NO_TAIL_CALL();
}

LARGE(frame_600, 600, varying)
LARGE(frame_5000, 5000, frame_600)
LARGE(frame_70000, 70000, frame_5000)

int main(int argc, char **argv)
{
	int64_t deadline;

	if (argc != 2)
		return 2;
	deadline = deadline_after(argv[1]);
	while (now_ms() < deadline)
		frame_70000(50000);
	return 0;
}
