// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Questions about the kernel, answered by probe.sh at build time, because
 * stable and vendor trees make version numbers meaningless. A probe that
 * compiles defines TP_HAVE_NAME. Warnings are off, so a probe must fail with
 * an error: name a function instead of calling it, and use SAME_TYPE.
 */
#include <linux/blkdev.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/security.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>
#include <trace/events/sched.h>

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

/* Keep this last: it shows that the compiler read to the end. */
PROBE(MUST_FAIL)
{
	MEMBER(struct task_struct, no_such_member);
}
