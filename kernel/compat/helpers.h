/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Helpers and names that older kernels lack. None changes any meaning. */
#ifndef TP_COMPAT_HELPERS_H
#define TP_COMPAT_HELPERS_H

#include <linux/compat.h>
#include <linux/err.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/overflow.h>
#include <linux/poll.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "probed.h"

#ifndef data_race
#define data_race(expression) (expression)
#endif

#ifndef TP_HAVE_ARRAY_SIZE
/* A size that overflows becomes one that no allocator grants. */
static inline size_t tp_size_of_items(size_t count, size_t each, size_t more)
{
	if (each && count > (SIZE_MAX - more) / each)
		return SIZE_MAX;
	return count * each + more;
}

#define array_size(count, each) tp_size_of_items(count, each, 0)
#ifndef struct_size
#define struct_size(pointer, member, count) \
	tp_size_of_items(count, sizeof(*(pointer)->member), sizeof(*(pointer)))
#endif
#endif

#ifndef TP_HAVE_KVCALLOC
/* Only for GFP_KERNEL, with or without __GFP_ZERO and __GFP_NOWARN. */
static inline void *tp_kvmalloc(size_t size, gfp_t flags)
{
	void *memory = kmalloc(size, flags | __GFP_NOWARN | __GFP_NORETRY);

	if (memory || !size)
		return memory;
	return __vmalloc(size, flags | __GFP_HIGHMEM, PAGE_KERNEL);
}

#define kvmalloc tp_kvmalloc
#define kvzalloc(size, flags) tp_kvmalloc(size, (flags) | __GFP_ZERO)
#define kvmalloc_array(count, each, flags) \
	tp_kvmalloc(array_size(count, each), flags)
#define kvcalloc(count, each, flags) kvzalloc(array_size(count, each), flags)
#endif

#ifndef TP_HAVE_TOTALRAM_PAGES_FUNCTION
#define totalram_pages() totalram_pages
#endif

#ifndef TP_HAVE_MMGET
#define mmget(mm) atomic_inc(&(mm)->mm_users)
#define mmgrab(mm) atomic_inc(&(mm)->mm_count)
#endif

#ifndef TP_HAVE_GET_RANDOM_U32
#define get_random_u32() prandom_u32()
#endif

#ifndef TP_HAVE_POLL_T
#define __poll_t unsigned int
#endif

#ifndef EPOLLRDNORM
#define EPOLLIN POLLIN
#define EPOLLERR POLLERR
#define EPOLLRDNORM POLLRDNORM
#endif

#ifndef TP_HAVE_COMPAT_PTR_IOCTL
#ifdef CONFIG_COMPAT
static inline long tp_compat_ptr_ioctl(struct file *file, unsigned int command,
				       unsigned long argument)
{
	return file->f_op->unlocked_ioctl(file, command,
					  (unsigned long)compat_ptr(argument));
}

#define compat_ptr_ioctl tp_compat_ptr_ioctl
#else
#define compat_ptr_ioctl NULL
#endif
#endif

#ifndef TP_HAVE_IN_COMPAT_SYSCALL
#define in_compat_syscall() is_compat_task()
#endif

#ifndef TP_HAVE_D_REAL_INODE
#define d_real_inode(dentry) d_inode(dentry)
#endif

#ifndef TP_HAVE_ATOMIC_TRY_CMPXCHG
static inline bool tp_atomic_try_cmpxchg(atomic_t *atomic, int *old, int new)
{
	int expected = *old;

	*old = atomic_cmpxchg(atomic, expected, new);
	return *old == expected;
}

#define atomic_try_cmpxchg tp_atomic_try_cmpxchg
#endif

/* Before this, hash_32() multiplied by a sparse number that mixed poorly. */
#if !defined(__hash_32) && !defined(HAVE_ARCH__HASH_32)
#define __hash_32(value) ((u32)(value)*0x61c88647U)
#define hash_32(value, bits) (__hash_32(value) >> (32 - (bits)))
#endif

#ifndef u64_to_user_ptr
#define u64_to_user_ptr(value) ((void __user *)(uintptr_t)(value))
#endif

#ifndef __is_defined
#define __is_defined(macro) config_enabled(macro)
#endif

#endif
