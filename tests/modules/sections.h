/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * While loading, spins 3:2:1 in .text, .text.unlikely and .init.text.
 * naming.test looks for each call two lines below its function's name.
 */
#include "burn.h"

#define NAMED(suffix) __PASTE(NAME, suffix)

static unsigned int unit_us = 100000;
module_param(unit_us, uint, 0);

static DISTINCT void NAMED(_in_text)(void)
{
	burn_us(3 * unit_us);
}

static DISTINCT __attribute__((section(".text.unlikely"))) void
NAMED(_in_unlikely)(void)
{
	burn_us(2 * unit_us);
}

static DISTINCT void __init NAMED(_in_init)(void)
{
	burn_us(unit_us);
}

static int __init sections_init(void)
{
	/* The burns are by the clock, so nothing else may share their time. */
	preempt_disable();
	NAMED(_in_text)();
	NAMED(_in_unlikely)();
	NAMED(_in_init)();
	preempt_enable();
	return 0;
}

static void __exit sections_exit(void)
{
}

module_init(sections_init);
module_exit(sections_exit);
MODULE_DESCRIPTION("Spins in each kind of text, for tickprof's tests");
MODULE_LICENSE("GPL");
