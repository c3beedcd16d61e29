/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading the interrupted task's memory, with copy_from_user_nofault(). */
#ifndef TP_COMPAT_USER_MEMORY_H
#define TP_COMPAT_USER_MEMORY_H

#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "probed.h"

/* Whether any way of reading will do, once the address has been checked. */
#if defined(TP_HAVE_COPY_NOFAULT) && !defined(CONFIG_CPU_CACHE_VIVT)
#define TP_USER_READS_ARE_PLAIN 1
#else
#define TP_USER_READS_ARE_PLAIN 0
#endif

#ifndef TP_HAVE_COPY_NOFAULT
/* The interrupted code may have lifted the limit on user addresses. */
static inline long tp_copy_within_limit(void *to, const void __user *from,
					size_t size)
{
	unsigned long left, address = (unsigned long)from;
	mm_segment_t found = get_fs();

	if (address >= TASK_SIZE || size > TASK_SIZE - address)
		return -EFAULT;
	set_fs(USER_DS);
	pagefault_disable();
	left = __copy_from_user_inatomic(to, from, size);
	pagefault_enable();
	set_fs(found);
	return left ? -EFAULT : 0;
}

#define copy_from_user_nofault tp_copy_within_limit
#define copy_from_kernel_nofault probe_kernel_read
#endif

#ifdef CONFIG_CPU_CACHE_VIVT

/*
 * ARMv4 and ARMv5 tag neither their TLB nor their cache with the process. The
 * kernel keeps both right by flushing them around each change of mappings, with
 * interrupts on, and counts on nobody reading user memory meanwhile. A sample of
 * kernel code can fall into three such gaps:
 *
 *  - The next task is current, but the page table is still the last one's.
 *  - The page table has been switched, but the TLB is not yet flushed.
 *  - A page's cache lines are flushed, but it is not yet unmapped or replaced
 *    by its copy. A line that we loaded would outlive the mapping, and the
 *    task's next writes to it would go to the old page.
 *
 * So read nothing in the first, and for the others drop the TLB's entries before
 * a read and the cache's lines after it.
 */
#include <asm/cacheflush.h>
#include <asm/irq_regs.h>
#include <asm/tlbflush.h>

static inline bool tp_user_memory_is_current(void)
{
	return cpu_get_pgd() == current->mm->pgd;
}

static inline long tp_copy_past_caches(void *to, const void __user *from,
				       size_t size)
{
	unsigned long page, start = (unsigned long)from, end = start + size;
	bool in_kernel = !hardirq_count() || !user_mode(get_irq_regs());
	long result;

	if (end < start || end > TASK_SIZE)
		return -EFAULT;
	for (page = start & PAGE_MASK; in_kernel && page < end;
	     page += PAGE_SIZE)
		local_flush_tlb_kernel_page(page);
	result = copy_from_user_nofault(to, from, size);
	if (in_kernel)
		__cpuc_flush_user_range(round_down(start, L1_CACHE_BYTES), end,
					0);
	return result;
}

#undef copy_from_user_nofault
#define copy_from_user_nofault tp_copy_past_caches

#else

/* Whether user addresses lead to the current task's memory. */
static inline bool tp_user_memory_is_current(void)
{
	return true;
}

#endif

#endif
