// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For 32-bit Arm. Spins as it loads. Unless told to keep the frame pointer, it
 * holds data there meanwhile, as a kernel that was built without one does.
 */
#include <linux/module.h>

#include "burn.h"

#define TURNS 50000000

static bool keeps_pointer;
module_param(keeps_pointer, bool, 0);

static DISTINCT void spin(unsigned long turns)
{
	unsigned long saved;

	asm volatile("	mov %1, fp\n"
		     "	cmp %2, #0\n"
		     "	moveq fp, #4\n"
		     "1:	subs %0, %0, #1\n"
		     "	bne 1b\n"
		     "	mov fp, %1"
		     : "+r"(turns), "=&r"(saved)
		     : "r"(keeps_pointer)
		     : "cc");
}

static DISTINCT void outermost(void)
{
	spin(TURNS);
	barrier();
}

static int __init frameless_init(void)
{
	outermost();
	return 0;
}

static void __exit frameless_exit(void)
{
}

module_init(frameless_init);
module_exit(frameless_exit);
MODULE_DESCRIPTION("Code with no frame pointer, for tickprof's tests");
MODULE_LICENSE("GPL");
