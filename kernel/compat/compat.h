/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every difference between kernels. The driver is written for the newest, and
 * what an older one lacks is supplied here under the newest name. Where that
 * name could collide with a partial backport, or there is none, it starts with
 * tp_. Only this folder may test TP_HAVE_*; probes.c defines those.
 */
#ifndef TP_COMPAT_H
#define TP_COMPAT_H

#include <linux/blkdev.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/security.h>
#include <linux/uaccess.h>

#include <asm/cacheflush.h>

#include "probed.h"

#ifndef CONFIG_MMU
#error "tickprof needs a kernel with CONFIG_MMU"
#endif

#if defined(CONFIG_PREEMPT_RT) || defined(CONFIG_PREEMPT_RT_FULL)
#define TP_PREEMPT_RT 1
#else
#define TP_PREEMPT_RT 0
#endif

/* Tasks that never run user code, even if they have an mm. */
#ifndef PF_IO_WORKER
#define PF_IO_WORKER 0
#endif
#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif
#define TP_PF_NO_USER_CODE (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)

#ifndef TP_HAVE_HRTIMER_HARD
#define HRTIMER_MODE_ABS_PINNED_HARD HRTIMER_MODE_ABS_PINNED
#define HRTIMER_MODE_REL_PINNED_HARD HRTIMER_MODE_REL_PINNED
#endif

#ifndef TP_HAVE_HRTIMER_SETUP
static inline void
hrtimer_setup(struct hrtimer *timer,
	      enum hrtimer_restart (*function)(struct hrtimer *),
	      clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef TP_HAVE_COPY_NOFAULT
#define copy_from_user_nofault probe_user_read
#define copy_from_kernel_nofault probe_kernel_read
#endif

#ifndef TP_HAVE_MMAP_LOCK_API
#define mmap_read_trylock(mm) down_read_trylock(&(mm)->mmap_sem)
#define mmap_read_unlock(mm) up_read(&(mm)->mmap_sem)
#endif

/*
 * vma_lookup(), made safe for the interrupt. Before the maple tree, find_vma()
 * trusts a cache that the interrupted task may be about to flush, and could
 * return a mapping that has been freed.
 */
static inline struct vm_area_struct *tp_vma_lookup(struct mm_struct *mm,
						   unsigned long address)
{
#ifdef TP_HAVE_VMA_ITERATOR
	return vma_lookup(mm, address);
#else
	struct rb_node *node = mm->mm_rb.rb_node;

	while (node) {
		struct vm_area_struct *vma =
			rb_entry(node, struct vm_area_struct, vm_rb);

		if (address < vma->vm_start)
			node = node->rb_left;
		else if (address >= vma->vm_end)
			node = node->rb_right;
		else
			return vma;
	}
	return NULL;
#endif
}

#ifndef TP_HAVE_VMA_ITERATOR
#define VMA_ITERATOR(name, mm, start) \
	struct vm_area_struct *name = find_vma(mm, start)
#define for_each_vma(first, vma) \
	for ((vma) = (first); (vma); (vma) = (vma)->vm_next)
#endif

#ifndef TP_HAVE_VM_FLAGS_SET
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

/*
 * A number that changes with an address space's mappings. Where the kernel
 * keeps no count of changes it is a fingerprint, which can miss one.
 */
#ifdef TP_HAVE_MM_LOCK_SEQCOUNT
#define TP_MM_STAMP_IS_EXACT 1
#define tp_mm_stamp(mm) ((unsigned long)raw_read_seqcount(&(mm)->mm_lock_seq))
#else
#define TP_MM_STAMP_IS_EXACT 0
#define tp_mm_stamp(mm) \
	(READ_ONCE((mm)->exec_vm) * 65599UL + READ_ONCE((mm)->map_count))
#endif

#ifndef TP_HAVE_INODE_GET_CTIME
#define inode_get_ctime(inode) ((inode)->i_ctime)
#endif

#ifndef TP_HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

#ifndef TP_HAVE_FILE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#endif

/* Tells apart the media that one block device has held. */
static inline u32 tp_medium_number(const struct super_block *sb)
{
#if defined(TP_HAVE_DISKSEQ) && defined(CONFIG_BLOCK)
	if (sb->s_bdev)
		return (u32)sb->s_bdev->bd_disk->diskseq;
#endif
	return 0;
}

/* With a virtually tagged cache, a mapping's reader sees only what is flushed. */
static inline void tp_flush_aliased_caches(void)
{
#ifdef CONFIG_CPU_CACHE_VIVT
	flush_cache_all();
#endif
}

/* Whether lockdown forbids showing the kernel's workings, even to root. */
static inline bool tp_locked_down(void)
{
#ifdef TP_HAVE_LOCKDOWN
	return security_locked_down(LOCKDOWN_PERF);
#else
	return false;
#endif
}

#ifdef CONFIG_MODULES
/* The entries of /sys/module, or NULL. */
static inline struct kset *tp_module_kset(void)
{
#ifndef CONFIG_SYSFS
	return NULL;
#elif defined(MODULE)
	return THIS_MODULE->mkobj.kobj.kset;
#else
	return module_kset;
#endif
}

/* Returns the size of a module's lasting or init text. */
static inline unsigned long tp_module_text(const struct module *module,
					   bool init, unsigned long *start)
{
#ifdef TP_HAVE_MODULE_MEMORY
	const struct module_memory *text =
		&module->mem[init ? MOD_INIT_TEXT : MOD_TEXT];

	*start = (unsigned long)text->base;
	return text->size;
#else
	const struct module_layout *layout =
		init ? &module->init_layout : &module->core_layout;

	*start = (unsigned long)layout->base;
	return layout->text_size;
#endif
}
#endif

#endif
