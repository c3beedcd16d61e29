// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: cut_stacks SHAPE MILLISECONDS
 *
 * For x86-64. Spins under a stack that has a reason to be cut:
 *
 *   plain     none but the way it was compiled
 *   deep      it has many frames
 *   assembly  it passes through assembly, which has unwind directives only
 *             with -DDIRECTIVES
 */
#include <stdlib.h>
#include <string.h>

#define BURN_CLOCK CLOCK_PROCESS_CPUTIME_ID
#include "tests/workloads/sampling/burn.h"

#define DEPTH 100
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

#ifdef DIRECTIVES
#define CFI(directive) ".cfi_" directive "\n"
#else
#define CFI(directive)
#endif

static int64_t duration_ns;

static DISTINCT void spin(void)
{
	int64_t deadline = now_ns() + duration_ns;

	while (now_ns() < deadline)
		burn_loops(10000);
}

/* NOLINTNEXTLINE(misc-no-recursion): that is the point */
static DISTINCT void recurse(unsigned int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		spin();
	NO_TAIL_CALL();
}

void through_assembly(void (*function)(void));

/* clang-format off */
__asm__(".pushsection .text\n"
	".type through_assembly, @function\n"
	"through_assembly:\n" CFI("startproc")
	"push %rbp\n" CFI("adjust_cfa_offset 8") CFI("rel_offset %rbp, 0")
	"mov $3, %ebp\n"
	"call *%rdi\n"
	"pop %rbp\n" CFI("adjust_cfa_offset -8") CFI("restore %rbp")
	"ret\n" CFI("endproc")
	".size through_assembly, . - through_assembly\n"
	".popsection");
/* clang-format on */

int main(int argc, char **argv)
{
	const char *shape = argv[1];

	if (argc != 3)
		return 2;
	duration_ns = strtol(argv[2], NULL, 10) * NS_PER_MS;
	if (!strcmp(shape, "assembly"))
		through_assembly(spin);
	else
		recurse(strcmp(shape, "deep") ? 2 : DEPTH);
	return 0;
}
