// SPDX-License-Identifier: GPL-2.0-or-later
#include <asm/sections.h>
#include <linux/ioport.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>

#include "kernel/compat/compat.h"
#include "kernel/images/private.h"
#include "kernel/images/text.h"

#define MAX_RESOURCES 4096
#define MAX_KERNEL_BYTES SZ_256M

unsigned long tp_text_start __read_mostly;
unsigned long tp_text_size __read_mostly;

#ifndef MODULE

/* Init text counts too: kallsyms still names it after it has been freed. */
void tp_text_init(void)
{
	tp_text_start = min((unsigned long)_stext, (unsigned long)_sinittext);
	tp_text_size = max((unsigned long)_etext, (unsigned long)_einittext) -
		       tp_text_start;
}

#else

static bool read_resource(struct resource *copy, const struct resource *from)
{
	return from && !copy_from_kernel_nofault(copy, from, sizeof(*copy));
}

static bool is_kernel_code(const struct resource *resource)
{
	static const char wanted[] = "Kernel code";
	char name[sizeof(wanted)];

	return !copy_from_kernel_nofault(name, resource->name, sizeof(name)) &&
	       !memcmp(name, wanted, sizeof(name));
}

/*
 * _stext and _etext are not exported, but /proc/iomem's tree has them. Its lock
 * is not exported either, so copy each node with care. Descends only into what
 * is near `anchor`, a physical address in the kernel's image.
 */
static bool find_code_resource(phys_addr_t anchor, struct resource *found)
{
	const struct resource *next = READ_ONCE(iomem_resource.child);
	unsigned int step;

	for (step = 0; step < MAX_RESOURCES && read_resource(found, next);
	     step++) {
		if (is_kernel_code(found))
			return found->start < anchor &&
			       anchor - found->start < MAX_KERNEL_BYTES;
		if (found->start <= anchor && anchor <= found->end)
			next = found->child;
		else
			next = found->sibling;
	}
	return false;
}

void tp_text_init(void)
{
	unsigned long anchor = (unsigned long)&init_task;
	phys_addr_t physical = __pa_symbol(&init_task);
	struct resource code;

	if (find_code_resource(physical, &code)) {
		tp_text_start = anchor - (unsigned long)(physical - code.start);
		tp_text_size = resource_size(&code);
		return;
	}
	/*
	 * Otherwise guess: on every architecture, text lies just below the
	 * data.
	 */
	tp_text_start = anchor - min_t(unsigned long, anchor, MAX_KERNEL_BYTES);
	if (anchor > PAGE_OFFSET)
		tp_text_start =
			max_t(unsigned long, tp_text_start, PAGE_OFFSET);
	tp_text_size = anchor - tp_text_start;
}

#endif

u64 tp_kernel_frame(unsigned long address)
{
	unsigned long offset = address - tp_text_start;

	if (likely(offset < tp_text_size))
		return (u64)TP_IMAGE_KERNEL << TICKPROF_FRAME_IMAGE_SHIFT |
		       offset;
	return tp_module_frame(address);
}

int tp_text_post(struct tp_registry *registry)
{
	struct tickprof_image kernel = {
		.id = TP_IMAGE_KERNEL,
		.kind = TICKPROF_IMAGE_KERNEL,
		.base = tp_text_start,
		.size = tp_text_size,
	};

	return tp_notes_post_image(&registry->notes, &kernel, "[kernel]");
}

int tp_text_name(struct tp_modules *modules, struct tickprof_name_query *query)
{
	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return -EOPNOTSUPP;
	if (query->image == TP_IMAGE_KERNEL)
		return tp_symbol_find(tp_text_start, tp_text_size, query);
	return tp_modules_name(modules, query);
}
