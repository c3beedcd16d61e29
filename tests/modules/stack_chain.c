// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Known chains of three functions: in a system call, in a page fault, and in a
 * tasklet. A mapping of /dev/stack_chain has the page that faults at offset 0,
 * and beyond that an address where the board has no device.
 */
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>

#include "burn.h"
#include "kernels.h"
#include "stack_chain.h"

#define TASKLET_GAP_NS 370000

#if defined(CONFIG_ARM) || defined(CONFIG_ARM64)
#define NO_DEVICE 0x0c000000UL
#elif defined(CONFIG_RISCV)
#define NO_DEVICE 0x04000000UL
#elif defined(CONFIG_MIPS)
#define NO_DEVICE 0x17000000UL
#else
#define NO_DEVICE 0xe0000000UL
#endif

/* The barrier keeps the call from becoming a jump. */
#define LINK(name, next)                               \
	static DISTINCT void name(unsigned long turns) \
	{                                              \
		next(turns);                           \
		barrier();                             \
	}

static struct task_struct *caller;
static unsigned int tasklet_mode;
static unsigned long tasklet_turns, fault_turns;
static const char __user *to_touch;
static bool in_call;
static struct hrtimer timer;
static struct tasklet_struct tasklet;
static struct page *page;

static __always_inline void spin(unsigned long turns)
{
	/* As in the workloads: mostly no-ops, which QEMU runs for free. */
	for (turns /= 8; turns; turns--)
		asm volatile("nop; nop; nop; nop; nop; nop; nop;"
			     "nop; nop; nop; nop; nop; nop; nop");
}

static DISTINCT void call_3(unsigned long turns)
{
	char byte;

	WRITE_ONCE(in_call, true);
	spin(turns);
	WRITE_ONCE(in_call, false);
	if (to_touch && get_user(byte, to_touch))
		to_touch = NULL;
}

LINK(call_2, call_3)
LINK(call_1, call_2)

static DISTINCT void fault_3(unsigned long turns)
{
	spin(turns);
}

LINK(fault_2, fault_3)
LINK(fault_1, fault_2)

static DISTINCT void tasklet_3(unsigned long turns)
{
	spin(turns);
}

LINK(tasklet_2, tasklet_3)
LINK(tasklet_1, tasklet_2)

static void start_timer(void)
{
	hrtimer_start(&timer, ns_to_ktime(TASKLET_GAP_NS),
		      HRTIMER_MODE_REL_PINNED_HARD);
}

static void run_tasklet(unsigned long unused)
{
	/* Left to a thread, it is on top of nothing. With RT it always is. */
	if (current == caller || IS_ENABLED(CONFIG_PREEMPT_RT))
		tasklet_1(tasklet_turns);
	if (READ_ONCE(tasklet_mode))
		start_timer();
}

static enum hrtimer_restart on_timer(struct hrtimer *unused)
{
	bool wanted = tasklet_mode == STACK_CHAIN_TASKLET_OVER_USER ?
			      user_mode(get_irq_regs()) :
			      READ_ONCE(in_call);

	if (current == caller && wanted) {
		tasklet_schedule(&tasklet);
		return HRTIMER_NORESTART;
	}
	hrtimer_forward_now(&timer, ns_to_ktime(TASKLET_GAP_NS));
	return HRTIMER_RESTART;
}

static long chain_ioctl(struct file *file, unsigned int request,
			unsigned long argument)
{
	switch (request) {
	case STACK_CHAIN_SPIN:
		call_1(argument);
		return 0;
	case STACK_CHAIN_TOUCH:
		to_touch = (const char __user *)argument;
		call_1(0);
		return to_touch ? 0 : -EFAULT;
	case STACK_CHAIN_SET_FAULT_TURNS:
		fault_turns = argument;
		return 0;
	case STACK_CHAIN_TASKLET_OVER_CALL:
	case STACK_CHAIN_TASKLET_OVER_USER:
		caller = current;
		tasklet_mode = request;
		tasklet_turns = argument;
		start_timer();
		return 0;
	default:
		return -ENOTTY;
	}
}

static FAULT_HANDLER(chain_fault, fault)
{
	fault_1(fault_turns);
	get_page(page);
	fault->page = page;
	return 0;
}

static int chain_mmap(struct file *file, struct vm_area_struct *vma)
{
	static const struct vm_operations_struct faulting = {
		.fault = chain_fault,
	};
	/*
	 * Nothing runs in the page, though its mapping may be executable. Given
	 * an executable page, RISC-V looks for a struct page that devices lack.
	 */
	pgprot_t access = vm_get_page_prot(vma->vm_flags & ~VM_EXEC);

	if (vma->vm_pgoff)
		return io_remap_pfn_range(vma, vma->vm_start,
					  NO_DEVICE >> PAGE_SHIFT, PAGE_SIZE,
					  pgprot_noncached(access));
	vma->vm_ops = &faulting;
	return 0;
}

static int chain_release(struct inode *inode, struct file *file)
{
	/* Each of the timer and the tasklet starts the other. */
	WRITE_ONCE(tasklet_mode, 0);
	tasklet_kill(&tasklet);
	hrtimer_cancel(&timer);
	tasklet_kill(&tasklet);
	to_touch = NULL;
	return 0;
}

static const struct file_operations chain_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = chain_ioctl,
	.compat_ioctl = chain_ioctl,
	.mmap = chain_mmap,
	.release = chain_release,
};

static struct miscdevice chain_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "stack_chain",
	.fops = &chain_operations,
};

static int __init chain_init(void)
{
	int error;

	page = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!page)
		return -ENOMEM;
	tasklet_init(&tasklet, run_tasklet, 0);
	hrtimer_setup(&timer, on_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	error = misc_register(&chain_device);
	if (error)
		__free_page(page);
	return error;
}

static void __exit chain_exit(void)
{
	misc_deregister(&chain_device);
	__free_page(page);
}

module_init(chain_init);
module_exit(chain_exit);
MODULE_DESCRIPTION("Known call chains for tickprof's tests");
MODULE_LICENSE("GPL");
