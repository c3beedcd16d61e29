// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stands in for copy_from_user_nofault(), and counts the copies by where they
 * land. Some kernels hang if one from an interrupt lands in vmalloc memory.
 */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>

static unsigned int to_slab, elsewhere;
module_param(to_slab, uint, 0444);
module_param(elsewhere, uint, 0444);

long watched_copy(void *to, const void __user *from, size_t size);

long watched_copy(void *to, const void __user *from, size_t size)
{
	if (virt_addr_valid(to) && PageSlab(virt_to_head_page(to)))
		to_slab++;
	else
		elsewhere++;
	return copy_from_user_nofault(to, from, size);
}
EXPORT_SYMBOL_GPL(watched_copy);

MODULE_DESCRIPTION("Watches copies from user memory, for tickprof's tests");
MODULE_LICENSE("GPL");
