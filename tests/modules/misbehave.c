// SPDX-License-Identifier: GPL-2.0-or-later
/* Commits the fault named by its parameter, for a board to notice. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

static char *fault = "";
module_param(fault, charp, 0);

static int *pointer;

static int __init misbehave_init(void)
{
	int i;

	WARN_ON(!strcmp(fault, "warning"));
	if (!strcmp(fault, "oops"))
		WRITE_ONCE(*READ_ONCE(pointer), 1);
	/* Many, since the allocator keeps stale pointers to the latest. */
	for (i = 0; i < 500 && !strcmp(fault, "leak"); i++)
		WRITE_ONCE(pointer, kzalloc(200, GFP_KERNEL));
	return 0;
}

static void __exit misbehave_exit(void)
{
}

module_init(misbehave_init);
module_exit(misbehave_exit);
MODULE_DESCRIPTION("Faults on request, for tickprof's tests");
MODULE_LICENSE("GPL");
