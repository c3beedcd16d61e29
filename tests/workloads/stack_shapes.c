// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stack_shapes SHAPE MILLISECONDS
 *
 * Spins in hot_a and hot_b at 3:1, on top of an unusual stack. Each shape but
 * "recursion" and "threads" calls them from a function named for it.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "tests/workloads/stack_common.h"

#define TURNS 30000
#define RECURSION_DEPTH 10000
#define ALTERNATE_STACK_BYTES 65536

static int64_t deadline;
static volatile sig_atomic_t handled;
static volatile unsigned int sink;

static FRAME void decoy(void)
{
	abort();
}

static FRAME void hot_a(unsigned int turns)
{
	SPIN(3 * turns);
}

static FRAME void hot_b(unsigned int turns)
{
	SPIN(turns);
}

static FRAME void work(void)
{
	for (unsigned int round = 0; now_ms() < deadline; round++) {
		unsigned int turns = TURNS + round * 7919 % TURNS;

		hot_a(turns);
		hot_b(turns);
	}
}

static FRAME void *thread_one(void *unused)
{
	work();
	NO_TAIL_CALL();
	return NULL;
}

static FRAME void *thread_two(void *unused)
{
	work();
	sink = 2;
	return NULL;
}

static void run_threads(void)
{
	pthread_t one, two;

	if (pthread_create(&one, NULL, thread_one, NULL) ||
	    pthread_create(&two, NULL, thread_two, NULL))
		die("pthread_create");
	pthread_join(one, NULL);
	pthread_join(two, NULL);
}

static FRAME void handler(int number)
{
	work();
	handled = 1;
}

/* A leaf: only the signal frame holds its pc, and perhaps its caller's. */
static FRAME void interrupted(void)
{
	while (!handled)
		continue;
}

static FRAME void await_signal(int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
	struct itimerval timer = { .it_value.tv_usec = 15000 };
	stack_t stack = { .ss_size = ALTERNATE_STACK_BYTES };

	stack.ss_sp = mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (sigaltstack(&stack, NULL) || sigaction(SIGALRM, &action, NULL) ||
	    setitimer(ITIMER_REAL, &timer, NULL))
		die("await_signal");
	interrupted();
	NO_TAIL_CALL();
}

static FRAME void *signalled_thread(void *alarm)
{
	pthread_sigmask(SIG_UNBLOCK, alarm, NULL);
	await_signal(SA_ONSTACK);
	NO_TAIL_CALL();
	return NULL;
}

static void run_signalled_thread(void)
{
	pthread_t thread;
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarm, NULL);
	if (pthread_create(&thread, NULL, signalled_thread, &alarm))
		die("pthread_create");
	pthread_join(thread, NULL);
}

/* NOLINTNEXTLINE(misc-no-recursion): that is the point */
static FRAME void recurse(unsigned int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		work();
	NO_TAIL_CALL();
}

enum damage {
	TO_FRAME_POINTER,
	TO_RETURN_ADDRESS
};

static uintptr_t callers_frame;

/* Works while one word of its own frame record is wrong. */
static FRAME void damaged(enum damage what, uintptr_t value)
{
	volatile uintptr_t *slot = __builtin_frame_address(0);
	uintptr_t saved = what == TO_FRAME_POINTER ?
				  callers_frame :
				  (uintptr_t)__builtin_return_address(0);
	/* Signed return addresses differ in their upper bits. */
	const uintptr_t mask = (uintptr_t)0xffffffffffULL;

	/* On these two the frame pointer is at the bottom of the frame. */
#if !defined(__mips__) && !defined(__powerpc__)
	slot -= 3;
#endif
	while ((*slot ^ saved) & mask)
		slot++;
	saved = *slot;
	*slot = value ? value : (uintptr_t)__builtin_frame_address(0);
	work();
	*slot = saved;
	/* Or the epilogue could load the word before it is mended. */
	__asm__ volatile("" : : : "memory");
}

static FRAME void above_damage(enum damage what, uintptr_t value)
{
	/* A frame of varying size can be left only through its pointer. */
	char *varying = __builtin_alloca(64 + sink);

	__asm__ volatile("" : : "r"(varying));
	callers_frame = (uintptr_t)__builtin_frame_address(0);
	damaged(what, value);
	NO_TAIL_CALL();
}

/* An address in the middle of memory that faults the bus when it is read. */
static uintptr_t device_address(void)
{
	int fd = open("/dev/stack_chain", O_RDWR);
	char *page = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_SHARED, fd,
			  sysconf(_SC_PAGESIZE));

	if (page == MAP_FAILED)
		die("/dev/stack_chain");
	return (uintptr_t)page + 2048;
}

/* A well-formed record, but not on the stack. */
static uintptr_t forged_record(void)
{
	static uintptr_t words[8];

	for (unsigned int i = 0; i < 8; i++)
		words[i] = (uintptr_t)__builtin_return_address(0);
	return (uintptr_t)&words[4];
}

int main(int argc, char **argv)
{
	const char *shape = argc == 3 ? argv[1] : "";

	deadline = deadline_after(argv[argc - 1]);
	if (!strcmp(shape, "threads"))
		run_threads();
	else if (!strcmp(shape, "signal"))
		await_signal(0);
	else if (!strcmp(shape, "siginfo"))
		await_signal(SA_SIGINFO);
	else if (!strcmp(shape, "altstack"))
		await_signal(SA_ONSTACK);
	else if (!strcmp(shape, "thread-altstack"))
		run_signalled_thread();
	else if (!strcmp(shape, "recursion"))
		recurse(RECURSION_DEPTH);
	else if (!strcmp(shape, "fp-garbage"))
		above_damage(TO_FRAME_POINTER, 0x12345678);
	else if (!strcmp(shape, "fp-cycle"))
		above_damage(TO_FRAME_POINTER, 0);
	else if (!strcmp(shape, "fp-forged"))
		above_damage(TO_FRAME_POINTER, forged_record());
	else if (!strcmp(shape, "fp-device"))
		above_damage(TO_FRAME_POINTER, device_address());
	else if (!strcmp(shape, "return-decoy"))
		above_damage(TO_RETURN_ADDRESS, (uintptr_t)decoy + 4);
	else if (!strcmp(shape, "return-device"))
		above_damage(TO_RETURN_ADDRESS, device_address());
	else
		return 2;
	NO_TAIL_CALL();
	return 0;
}
