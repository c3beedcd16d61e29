// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/slab.h>

#include "kernel/compat/compat.h"
#include "kernel/layout.h"

#define LAYOUT_BITS 7
#define NR_STACKS 128

/* How long to trust a layout when a change could have gone unnoticed. */
#define GUESS_TIME (HZ / 10)

struct known_stack {
	struct tp_run run;
	pid_t tid;
	unsigned long start;
	unsigned long end;
};

struct tp_layouts {
	struct tp_layout __rcu *code[1 << LAYOUT_BITS];
	raw_spinlock_t stacks_lock;
	struct known_stack stacks[NR_STACKS];
};

struct tp_layouts *tp_layouts_create(void)
{
	struct tp_layouts *layouts = kzalloc(sizeof(*layouts), GFP_KERNEL);

	if (layouts)
		raw_spin_lock_init(&layouts->stacks_lock);
	return layouts;
}

void tp_layouts_destroy(struct tp_layouts *layouts)
{
	unsigned int i;

	if (!layouts)
		return;
	for (i = 0; i < ARRAY_SIZE(layouts->code); i++)
		kfree(rcu_dereference_protected(layouts->code[i], true));
	kfree(layouts);
}

void tp_layouts_publish(struct tp_layouts *layouts, struct tp_layout *layout)
{
	u32 slot = hash_ptr(layout->run.mm, LAYOUT_BITS);
	struct tp_layout *old =
		rcu_dereference_protected(layouts->code[slot], true);

	layout->taken = jiffies;
	rcu_assign_pointer(layouts->code[slot], layout);
	if (old)
		kfree_rcu(old, rcu);
}

const struct tp_layout *tp_layouts_find(struct tp_layouts *layouts,
					u32 file_epoch)
{
	struct tp_run run = tp_current_run();
	const struct tp_layout *layout = rcu_dereference_sched(
		layouts->code[hash_ptr(run.mm, LAYOUT_BITS)]);

	if (!layout || !tp_same_run(&layout->run, &run) ||
	    layout->file_epoch != file_epoch ||
	    layout->stamp != tp_mm_stamp(current->mm))
		return NULL;
	if (!TP_MM_STAMP_IS_EXACT && jiffies - layout->taken > GUESS_TIME)
		return NULL;
	return layout;
}

const struct tp_code_range *tp_layout_range(const struct tp_layout *layout,
					    unsigned long address)
{
	unsigned int low = 0, high = layout->nr_ranges;

	while (low < high) {
		unsigned int middle = (low + high) / 2;
		const struct tp_code_range *range = &layout->ranges[middle];

		if (address - range->start < range->size)
			return range;
		if (address < range->start)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

void tp_layouts_note_stack(struct tp_layouts *layouts, const struct tp_run *run,
			   pid_t tid, const struct vm_area_struct *vma)
{
	struct known_stack *stack = &layouts->stacks[(u32)tid % NR_STACKS];
	unsigned long flags;

	/* Most calls change nothing. A race here only delays an update. */
	if (READ_ONCE(stack->tid) == tid &&
	    READ_ONCE(stack->start) == vma->vm_start &&
	    READ_ONCE(stack->end) == vma->vm_end &&
	    READ_ONCE(stack->run.exec_id) == run->exec_id)
		return;
	raw_spin_lock_irqsave(&layouts->stacks_lock, flags);
	*stack = (struct known_stack){ *run, tid, vma->vm_start, vma->vm_end };
	raw_spin_unlock_irqrestore(&layouts->stacks_lock, flags);
}

unsigned long tp_layouts_stack_end(struct tp_layouts *layouts, unsigned long sp)
{
	struct known_stack *stack =
		&layouts->stacks[(u32)current->pid % NR_STACKS];
	struct tp_run run = tp_current_run();
	unsigned long end = 0;

	raw_spin_lock(&layouts->stacks_lock);
	if (stack->tid == current->pid && !tp_same_run(&stack->run, &run))
		stack->tid = 0; /* so that the next note is not passed over */
	if (stack->tid == current->pid && sp >= stack->start && sp < stack->end)
		end = stack->end;
	raw_spin_unlock(&layouts->stacks_lock);
	return end;
}
