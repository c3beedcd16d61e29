// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Delays of known length, built into a test kernel's boot. Under -icount an
 * instruction takes a nanosecond, so they owe nothing to any clock.
 */
#include <linux/init.h>
#include <linux/time64.h>

void tickprof_mark(const char *name);
void planted_in_memory_setup(void);

static __always_inline void spin(unsigned long milliseconds)
{
	unsigned long rounds = milliseconds * (NSEC_PER_MSEC / 2);

	asm volatile("1: subs %0, %0, #1\n\tbne 1b" : "+r"(rounds) : : "cc");
}

void __init planted_in_memory_setup(void)
{
	tickprof_mark("planted");
	spin(50);
	tickprof_mark("rest of the memory set-up");
}

static noinline void __init planted_spin(void)
{
	spin(200);
}

static int __init planted_initcall(void)
{
	planted_spin();
	return 0;
}
device_initcall(planted_initcall);

/* Before high-resolution timers, when only the tick interrupts. */
static int __init planted_early_initcall(void)
{
	spin(100);
	return 0;
}
core_initcall(planted_early_initcall);
