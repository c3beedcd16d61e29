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
#include <linux/ioport.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/security.h>
#include <linux/uaccess.h>

#include <asm/cacheflush.h>

#include "kernel/compat/helpers.h"
#include "kernel/compat/hotplug.h"
#include "kernel/compat/tasks.h"
#include "kernel/compat/user_memory.h"
#include "probed.h"

#ifndef CONFIG_MMU
#error "tickprof needs a kernel with CONFIG_MMU"
#endif

#ifndef TP_HAVE_HRTIMER_RESOLUTION
#error "tickprof needs Linux 4.4 or later"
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
#ifdef TP_HAVE_HRTIMER_IRQSAFE
	/* The older real-time patches' way to stay in the hard interrupt. */
	timer->irqsafe = 1;
#endif
}
#endif

/* struct hrtimer_cpu_base, where hrtimer.h no longer defines it. */
#ifdef TP_HAVE_HRTIMER_BASES_HEADER
#include <linux/hrtimer_bases.h>
#endif

/*
 * Whether get_cpu_idle_time_us() is exact, and leaves interrupt handlers out.
 * Newer kernels count by ticks while the tick runs, and count handlers as idle.
 */
#ifdef TP_HAVE_KCPUSTAT_FIELD_IDLE
#define TP_IDLE_TIME_IS_EXACT 0
#else
#define TP_IDLE_TIME_IS_EXACT 1
#endif

/*
 * Bracket the interrupt's reads of what RCU protects. Before Linux 4.20, a
 * preemptible kernel's grace periods do not wait for an interrupt as such.
 */
#ifdef TP_HAVE_RCU_SCHED_APART
#define tp_interrupt_rcu_lock() rcu_read_lock()
#define tp_interrupt_rcu_unlock() rcu_read_unlock()
#else
#define tp_interrupt_rcu_lock() ((void)0)
#define tp_interrupt_rcu_unlock() ((void)0)
#endif

/* The first initcall that may use workqueues. Before Linux 4.10 it is later. */
#ifdef TP_HAVE_EARLY_WORKQUEUES
#define tp_first_initcall(function) console_initcall(function)
#else
#define tp_first_initcall(function) pure_initcall(function)
#endif

#ifndef TP_HAVE_MMAP_LOCK_API
#define mmap_read_trylock(mm) down_read_trylock(&(mm)->mmap_sem)
#define mmap_read_unlock(mm) up_read(&(mm)->mmap_sem)
#endif

/*
 * The first mapping that ends above `address`: find_vma(), made safe for the
 * interrupt. Before the maple tree, find_vma() trusts a cache that the
 * interrupted task may be about to flush, and could return a freed mapping.
 */
static inline struct vm_area_struct *tp_vma_find(struct mm_struct *mm,
						 unsigned long address)
{
#ifdef TP_HAVE_VMA_ITERATOR
	return find_vma(mm, address);
#else
	struct rb_node *node = mm->mm_rb.rb_node;
	struct vm_area_struct *found = NULL;

	while (node) {
		struct vm_area_struct *vma =
			rb_entry(node, struct vm_area_struct, vm_rb);

		if (address >= vma->vm_end) {
			node = node->rb_right;
			continue;
		}
		found = vma;
		if (address >= vma->vm_start)
			break;
		node = node->rb_left;
	}
	return found;
#endif
}

/* vma_lookup(), likewise. */
static inline struct vm_area_struct *tp_vma_lookup(struct mm_struct *mm,
						   unsigned long address)
{
#ifdef TP_HAVE_VMA_ITERATOR
	return vma_lookup(mm, address);
#else
	struct vm_area_struct *vma = tp_vma_find(mm, address);

	return vma && address >= vma->vm_start ? vma : NULL;
#endif
}

#ifndef TP_HAVE_VMA_ITERATOR
/* Always from the first mapping: find_vma() does not suit the interrupt. */
#define VMA_ITERATOR(name, mm, start) struct vm_area_struct *name = (mm)->mmap
#define for_each_vma(first, vma) \
	for ((vma) = (first); (vma); (vma) = (vma)->vm_next)
#endif

#ifndef TP_HAVE_VM_FLAGS_SET
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

/*
 * A number that changes with an address space's mappings. Where the kernel
 * keeps no count of changes it is a fingerprint, which can miss one. Before the
 * maple tree the kernel does count removals, so it misses no library's swap.
 */
#ifdef TP_HAVE_MM_LOCK_SEQCOUNT
#define TP_MM_STAMP_IS_EXACT 1
#define tp_mm_stamp(mm) ((unsigned long)raw_read_seqcount(&(mm)->mm_lock_seq))
#else
#define TP_MM_STAMP_IS_EXACT 0
static inline unsigned long tp_mm_stamp(const struct mm_struct *mm)
{
	unsigned long stamp = READ_ONCE(mm->exec_vm);

#ifdef TP_HAVE_VMACACHE_SEQNUM
	stamp += (unsigned long)mm->vmacache_seqnum * 65599;
#endif
	return stamp * 65599 + READ_ONCE(mm->map_count);
}
#endif

#ifdef CONFIG_PPC
/* Here alone it is NULL for a task that has yet to run user code. */
#undef task_pt_regs
#define task_pt_regs(task)      \
	((task)->thread.regs ?: \
		 (struct pt_regs *)(task_stack_page(task) + THREAD_SIZE) - 1)
#endif

/* A new reference to the executable, or NULL. From any context. */
static inline struct file *tp_get_exe_file(struct mm_struct *mm)
{
	struct file *file;

	rcu_read_lock();
#ifdef TP_HAVE_GET_FILE_RCU_BY_SLOT
	file = get_file_rcu(&mm->exe_file);
#else
	file = rcu_dereference(mm->exe_file);
	if (file && !get_file_rcu(file))
		file = NULL;
#endif
	rcu_read_unlock();
	return file;
}

/* Before Linux 5.4 a module cannot use fsnotify. */
#if defined(CONFIG_FSNOTIFY) && defined(TP_HAVE_FSNOTIFY_EXPORTS)
#define TP_CAN_USE_FSNOTIFY 1
#else
#define TP_CAN_USE_FSNOTIFY 0
#endif

#ifdef TP_HAVE_FSNOTIFY_GROUP_FLAGS
#define tp_fsnotify_alloc_group(operations) fsnotify_alloc_group(operations, 0)
#else
#define tp_fsnotify_alloc_group(operations) fsnotify_alloc_group(operations)
#endif

#ifndef TP_HAVE_INODE_GET_CTIME
#define inode_get_ctime(inode) ((inode)->i_ctime)
#endif

#ifndef TP_HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

/* Init's root, for a worker. In the newest kernels a worker's own is empty. */
#ifndef TP_HAVE_USERSPACE_INIT_FS
#define userspace_init_fs (current->fs)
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

/* Whether lockdown forbids even root to see the kernel's work, or its devices. */
#ifdef TP_HAVE_LOCKDOWN
#define tp_locked_down() security_locked_down(LOCKDOWN_PERF)
#define tp_device_memory_is_locked_down() security_locked_down(LOCKDOWN_DEV_MEM)
#else
#define tp_locked_down() false
#define tp_device_memory_is_locked_down() false
#endif

/* Whether any part of the page at a physical address is the kernel's RAM. */
static inline bool tp_page_is_ram(resource_size_t page)
{
#ifdef TP_HAVE_IORES_DESC
	return region_intersects(page, PAGE_SIZE, IORESOURCE_SYSTEM_RAM,
				 IORES_DESC_NONE) != REGION_DISJOINT;
#else
	return page_is_ram(page >> PAGE_SHIFT);
#endif
}

#if !defined(TP_HAVE_KERNEL_IN_HYP_MODE) && \
	(defined(CONFIG_ARM) || defined(CONFIG_ARM64))
#define is_kernel_in_hyp_mode() false
#endif

#ifdef CONFIG_MIPS
#include <asm/irq.h>

#ifndef cpu_has_perf
#define cpu_has_perf (cpu_has_mips_r && (read_c0_config1() & MIPS_CONF1_PC))
#endif

/* Without an IRQ stack, no sp lies this far into a stack. */
#ifndef IRQ_STACK_START
#define IRQ_STACK_START THREAD_SIZE
#endif
#endif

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
#elif defined(TP_HAVE_MODULE_LAYOUT)
	const struct module_layout *layout =
		init ? &module->init_layout : &module->core_layout;

	*start = (unsigned long)layout->base;
	return layout->text_size;
#else
	*start = (unsigned long)(init ? module->module_init :
					module->module_core);
	return init ? module->init_text_size : module->core_text_size;
#endif
}
#endif

#endif
