// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Questions about the kernel, answered by probe.sh at build time, because
 * stable and vendor trees make version numbers meaningless. A probe that
 * compiles defines TP_HAVE_NAME. Warnings are off, so a probe must fail with
 * an error: name a function instead of calling it, and use SAME_TYPE.
 */
#include <linux/blkdev.h>
#include <linux/compat.h>
#include <linux/cpu.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/fsnotify_backend.h>
#include <linux/hrtimer.h>
#include <linux/ioport.h>
#include <linux/kernel_stat.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/sched/mm.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>
#include <trace/events/sched.h>

#if defined(CONFIG_ARM) || defined(CONFIG_ARM64)
#include <asm/virt.h>
#endif

#define PROBE(name) void probe_##name(void)
#define EXISTS(thing) ((void)sizeof(typeof(thing) *))
#define MEMBER(type, member) EXISTS(((type *)0)->member)
#define SAME_TYPE(thing, type) \
	_Static_assert(__builtin_types_compatible_p(typeof(thing), type), "")

PROBE(MUST_PASS)
{
	MEMBER(struct task_struct, pid);
}

PROBE(HRTIMER_SETUP)
{
	EXISTS(hrtimer_setup);
}

PROBE(HRTIMER_HARD)
{
	EXISTS(HRTIMER_MODE_ABS_PINNED_HARD);
}

PROBE(HRTIMER_IRQSAFE)
{
	MEMBER(struct hrtimer, irqsafe);
}

PROBE(HRTIMER_RESOLUTION)
{
	EXISTS(hrtimer_resolution);
}

PROBE(HRTIMER_BASES_HEADER)
{
#if !__has_include(<linux/hrtimer_bases.h>)
#error "hrtimer.h still has it all"
#endif
}

PROBE(MMAP_LOCK_API)
{
	EXISTS(mmap_read_trylock);
}

PROBE(VMA_ITERATOR)
{
	MEMBER(struct vma_iterator, mas);
}

PROBE(VM_FLAGS_SET)
{
	EXISTS(vm_flags_set);
}

PROBE(MM_LOCK_SEQCOUNT)
{
	MEMBER(struct mm_struct, mm_lock_seq.sequence);
}

PROBE(VMACACHE_SEQNUM)
{
	MEMBER(struct mm_struct, vmacache_seqnum);
}

PROBE(GET_FILE_RCU_BY_SLOT)
{
	SAME_TYPE(get_file_rcu, struct file * (struct file **));
}

PROBE(FSNOTIFY_GROUP_FLAGS)
{
	MEMBER(struct fsnotify_group, flags);
}

PROBE(KCPUSTAT_FIELD_IDLE)
{
	EXISTS(kcpustat_field_idle);
}

PROBE(INODE_GET_CTIME)
{
	EXISTS(inode_get_ctime);
}

PROBE(INODE_GET_MTIME)
{
	EXISTS(inode_get_mtime);
}

PROBE(FILE_USER_PATH)
{
	EXISTS(file_user_path);
}

PROBE(DISKSEQ)
{
	MEMBER(struct gendisk, diskseq);
}

PROBE(MODULE_MEMORY)
{
	MEMBER(struct module, mem[MOD_INIT_TEXT]);
}

PROBE(COPY_NOFAULT)
{
	EXISTS(copy_from_user_nofault);
}

PROBE(LOCKDOWN)
{
	EXISTS(LOCKDOWN_PERF);
}

PROBE(EXIT_GROUP_DEAD)
{
	SAME_TYPE(trace_sched_process_exit, void(struct task_struct *, bool));
}

PROBE(RCU_SCHED_APART)
{
	EXISTS(synchronize_sched);
}

PROBE(EARLY_WORKQUEUES)
{
	EXISTS(workqueue_init_early);
}

PROBE(CPUHP_MULTI)
{
	EXISTS(cpuhp_setup_state_multi);
}

PROBE(CPUS_READ_LOCK)
{
	EXISTS(cpus_read_lock);
}

/* It was declared when the rest was exported. */
PROBE(FSNOTIFY_EXPORTS)
{
	EXISTS(fsnotify_wait_marks_destroyed);
}

PROBE(USERSPACE_INIT_FS)
{
	EXISTS(userspace_init_fs);
}

PROBE(MODULE_LAYOUT)
{
	MEMBER(struct module, core_layout);
}

PROBE(IORES_DESC)
{
	EXISTS(IORES_DESC_NONE);
}

PROBE(KERNEL_IN_HYP_MODE)
{
	EXISTS(is_kernel_in_hyp_mode);
}

PROBE(TRACEPOINT_PTR_DEREF)
{
	EXISTS(tracepoint_ptr_t);
}

/* Each of these is a macro in some kernels and a function in others. */
PROBE(ARRAY_SIZE)
{
#ifndef array_size
	EXISTS(array_size);
#endif
}

PROBE(ATOMIC_TRY_CMPXCHG)
{
#ifndef atomic_try_cmpxchg
	EXISTS(atomic_try_cmpxchg);
#endif
}

PROBE(KVCALLOC)
{
#ifndef kvcalloc
	EXISTS(kvcalloc);
#endif
}

PROBE(COMPAT_PTR_IOCTL)
{
#ifndef compat_ptr_ioctl
	EXISTS(compat_ptr_ioctl);
#endif
}

PROBE(IN_COMPAT_SYSCALL)
{
#ifndef in_compat_syscall
	EXISTS(in_compat_syscall);
#endif
}

PROBE(TOTALRAM_PAGES_FUNCTION)
{
	EXISTS(totalram_pages());
}

PROBE(MMGET)
{
	EXISTS(mmget);
}

PROBE(GET_RANDOM_U32)
{
	EXISTS(get_random_u32);
}

PROBE(POLL_T)
{
	EXISTS(__poll_t);
}

PROBE(D_REAL_INODE)
{
	EXISTS(d_real_inode);
}

PROBE(KTHREAD_USE_MM)
{
	EXISTS(kthread_use_mm);
}

PROBE(TASK_STATE_RENAMED)
{
	MEMBER(struct task_struct, __state);
}

PROBE(SCHED_DELAYED)
{
	MEMBER(struct task_struct, se.sched_delayed);
}

PROBE(PID_IDR)
{
	MEMBER(struct pid_namespace, idr.idr_next);
}

/* Keep this last: it shows that the compiler read to the end. */
PROBE(MUST_FAIL)
{
	MEMBER(struct task_struct, no_such_member);
}
