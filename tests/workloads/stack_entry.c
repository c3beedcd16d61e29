// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stack_entry WAY MILLISECONDS TURNS
 *
 * From main, user_1, user_2 and user_3, enters the stack_chain module:
 *   over-call   by a system call, which its tasklet interrupts
 *   over-user   only by being interrupted by its tasklet
 *   fault       by a page fault
 *   call-fault  by a system call that takes a page fault
 * The tasklet, or the fault, spins for TURNS each time.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "tests/modules/stack_chain.h"
#include "tests/workloads/stack_common.h"

#define PAGE_BYTES 4096

static enum way {
	OVER_CALL,
	OVER_USER,
	FAULT,
	CALL_FAULT,
	NR_WAYS
} way;
static int device;
static volatile char *page;

/* On 32-bit Arm, Debian's libc has no frame pointers: keep it off the stack. */
static inline __attribute__((always_inline)) void call(long request,
						       unsigned long argument)
{
#if defined(__arm__) && !defined(__thumb__)
	register long r0 __asm__("r0") = device;
	register long r1 __asm__("r1") = request;
	register unsigned long r2 __asm__("r2") = argument;
	register long r7 __asm__("r7") = SYS_ioctl;

	__asm__ volatile("svc 0"
			 : "+r"(r0)
			 : "r"(r1), "r"(r2), "r"(r7)
			 : "memory");
#else
	ioctl(device, (unsigned long)request, argument);
#endif
}

static FRAME void user_3(unsigned int turns)
{
	if (way == OVER_CALL)
		call(STACK_CHAIN_SPIN, 8UL * turns);
	else if (way == OVER_USER)
		SPIN(8 * turns);
	else if (way == FAULT)
		(void)*page;
	else
		call(STACK_CHAIN_TOUCH, (unsigned long)page);
	NO_TAIL_CALL();
}

LINK(user_2, user_3)
LINK(user_1, user_2)

int main(int argc, char **argv)
{
	static const char *const ways[NR_WAYS] = { "over-call", "over-user",
						   "fault", "call-fault" };
	static const unsigned long first_request[NR_WAYS] = {
		STACK_CHAIN_TASKLET_OVER_CALL,
		STACK_CHAIN_TASKLET_OVER_USER,
		STACK_CHAIN_SET_FAULT_TURNS,
		STACK_CHAIN_SET_FAULT_TURNS,
	};
	unsigned int turns;
	int64_t deadline;

	while (argc == 4 && way < NR_WAYS && strcmp(argv[1], ways[way]) != 0)
		way++;
	if (argc != 4 || way == NR_WAYS)
		return 2;
	turns = (unsigned int)strtoul(argv[3], NULL, 10);
	device = open("/dev/stack_chain", O_RDWR);
	page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE, device, 0);
	if (page == MAP_FAILED ||
	    ioctl(device, first_request[way], (unsigned long)turns))
		die("/dev/stack_chain");

	for (deadline = deadline_after(argv[2]); now_ms() < deadline;) {
		user_1(turns);
		if (madvise((void *)page, PAGE_BYTES, MADV_DONTNEED))
			die("madvise");
	}
	return 0;
}
