// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel is lazy about reusing the addresses of unloaded modules. After a
 * write to the parameter `now`, the next module takes the last one's place.
 */
#include <linux/module.h>
#include <linux/vmalloc.h>

static int reuse_now(const char *text, const struct kernel_param *parameter)
{
	vm_unmap_aliases();
	return 0;
}

static const struct kernel_param_ops reuse_ops = { .set = reuse_now };
module_param_cb(now, &reuse_ops, NULL, 0200);

MODULE_DESCRIPTION("Frees up module addresses, for tickprof's tests");
MODULE_LICENSE("GPL");
