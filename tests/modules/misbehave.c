// SPDX-License-Identifier: GPL-2.0-or-later
/* Commits the fault named by its parameter, for a board to notice. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/uaccess.h>

static char *fault = "";
module_param(fault, charp, 0);

/* Passing through here hides each fault from the compiler. */
static int *pointer;

static void leak(void)
{
	int i;

	/* Many, since the allocator keeps stale pointers to the latest. */
	for (i = 0; i < 500; i++)
		WRITE_ONCE(pointer, kzalloc(200, GFP_KERNEL));
}

/* On PREEMPT_RT the inner lock could sleep, which the outer one forbids. */
static void nest_locks_wrongly(void)
{
	static DEFINE_RAW_SPINLOCK(outer);
	static DEFINE_SPINLOCK(inner);

	raw_spin_lock(&outer);
	spin_lock(&inner);
	spin_unlock(&inner);
	raw_spin_unlock(&outer);
}

static void read_after_free(void)
{
	WRITE_ONCE(pointer, kzalloc(sizeof(*pointer), GFP_KERNEL));
	kfree(READ_ONCE(pointer));
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the fault is the point. */
	pr_info("read %d\n", READ_ONCE(*READ_ONCE(pointer)));
}

/* The check comes before the copy, so the destination need not exist. */
static void copy_out_too_much(void)
{
	size_t size = 64;

	OPTIMIZER_HIDE_VAR(size);
	WRITE_ONCE(pointer, kzalloc(sizeof(*pointer), GFP_KERNEL));
	if (copy_to_user(NULL, READ_ONCE(pointer), size))
		kfree(pointer);
}

static int __init misbehave_init(void)
{
	if (!strcmp(fault, "warning"))
		WARN_ON(true);
	else if (!strcmp(fault, "oops"))
		WRITE_ONCE(*READ_ONCE(pointer), 1);
	else if (!strcmp(fault, "leak"))
		leak();
	else if (!strcmp(fault, "wait-context"))
		nest_locks_wrongly();
	else if (!strcmp(fault, "use-after-free"))
		read_after_free();
	else if (!strcmp(fault, "usercopy"))
		copy_out_too_much();
	else
		return -EINVAL;
	return 0;
}

static void __exit misbehave_exit(void)
{
}

module_init(misbehave_init);
module_exit(misbehave_exit);
MODULE_DESCRIPTION("Faults on request, for tickprof's tests");
MODULE_LICENSE("GPL");
