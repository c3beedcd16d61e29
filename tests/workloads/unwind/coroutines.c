// SPDX-License-Identifier: GPL-2.0-or-later
/* usage: coroutines MILLISECONDS. It spins in a coroutine that makecontext() made. */
#include <ucontext.h>

#include "tests/workloads/stack_common.h"

#define STACK_SIZE 65536

static ucontext_t scheduler, coroutine;

static FRAME void spin(unsigned int turns)
{
	SPIN(turns);
}

LINK(task_step, spin)

static FRAME void task(void)
{
	for (;;) {
		task_step(200000);
		swapcontext(&coroutine, &scheduler);
	}
}

int main(int argc, char **argv)
{
	int64_t deadline = deadline_after(argc > 1 ? argv[1] : "0");

	if (getcontext(&coroutine))
		die("getcontext");
	coroutine.uc_stack.ss_sp = malloc(STACK_SIZE);
	coroutine.uc_stack.ss_size = STACK_SIZE;
	if (!coroutine.uc_stack.ss_sp)
		die("malloc");
	makecontext(&coroutine, task, 0);
	while (now_ms() < deadline)
		swapcontext(&scheduler, &coroutine);
	return 0;
}
