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
 *   large     one frame is larger than perf_event's copy of the stack
 *   jit       it passes through generated code, which has no frame pointer
 *   framed    the same, but that code has one
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define BURN_CLOCK CLOCK_PROCESS_CPUTIME_ID
#include "tests/workloads/sampling/burn.h"

#define DEPTH 100
#define LARGE_FRAME 100000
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

static DISTINCT void through_large_frame(void)
{
	char bytes[LARGE_FRAME];

	spin();
	__asm__ volatile("" : : "r"(bytes) : "memory");
}

/* push %rbp; mov %rsp, %rbp or xor %rbp, %rbp; call *%rdi; pop %rbp; ret */
static DISTINCT void through_generated_code(const char *code)
{
	void *memory = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		exit(1);
	stpcpy(memory, code);
	((void (*)(void (*)(void)))memory)(spin);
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
	else if (!strcmp(shape, "large"))
		through_large_frame();
	else if (!strcmp(shape, "jit"))
		through_generated_code("\x55\x48\x31\xed\xff\xd7\x5d\xc3");
	else if (!strcmp(shape, "framed"))
		through_generated_code("\x55\x48\x89\xe5\xff\xd7\x5d\xc3");
	else
		recurse(strcmp(shape, "deep") ? 2 : DEPTH);
	return 0;
}
