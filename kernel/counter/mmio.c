// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A counter in a device's registers, as root has described it. There is no safe
 * way to probe one: the description is trusted, short of touching RAM.
 */
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/slab.h>

#include "kernel/counter/private.h"

struct mmio {
	void __iomem *value;
	void __iomem *controls[TICKPROF_MAX_MMIO_WRITES];
	u32 found[TICKPROF_MAX_MMIO_WRITES];
};

/* The device tree also lists RAM that the kernel was told to leave alone. */
static bool in_memory_node(resource_size_t address)
{
	struct device_node *node;
	struct resource range;
	int i;

	for_each_node_by_type(
		node, "memory") for (i = 0;
				     !of_address_to_resource(node, i, &range);
				     i++) if (address >= range.start &&
					      address <= range.end)
	{
		of_node_put(node);
		return true;
	}
	return false;
}

static void __iomem *map_register(u64 address, unsigned int bytes)
{
	resource_size_t page = address & ~(u64)(PAGE_SIZE - 1);

	if (address != (resource_size_t)address || (address & (bytes - 1)) ||
	    page + PAGE_SIZE < page || in_memory_node(address) ||
	    tp_page_is_ram(page))
		return NULL;
	return ioremap(address, bytes);
}

/* Two halves, as not every bus can do 64 bits; the low one comes first. */
static u64 read_halves(void __iomem *value)
{
	u32 low, high, high_again = readl(value + 4);
	unsigned int tries = 3;

	do {
		high = high_again;
		low = readl(value);
		high_again = readl(value + 4);
	} while (high != high_again && --tries);
	return (u64)high_again << 32 | low;
}

static u64 read_counter(const struct tp_counter *counter)
{
	const struct tickprof_mmio *layout = &counter->config.mmio;
	const struct mmio *mmio = counter->handle;
	u64 value;

	if (layout->register_bits == 16)
		value = readw(mmio->value);
	else if (layout->register_bits == 32)
		value = readl(mmio->value);
	else
		value = read_halves(mmio->value);
	return tp_counter_extract(value, layout->shift, layout->width,
				  counter->config.flags &
					  TICKPROF_COUNTER_DOWN);
}

static u64 mmio_read(const struct tp_counter_cpu *state)
{
	return read_counter(state->counter);
}

static u32 replace_bits(void __iomem *control, u32 value, u32 mask)
{
	u32 found = readl(control);

	writel((found & ~mask) | (value & mask), control);
	return found;
}

static void mmio_enable(struct tp_counter *counter)
{
	const struct tickprof_mmio *layout = &counter->config.mmio;
	struct mmio *mmio = counter->handle;
	unsigned int i;

	for (i = 0; i < layout->nr_writes; i++)
		mmio->found[i] =
			replace_bits(mmio->controls[i], layout->writes[i].value,
				     layout->writes[i].mask);
	counter->sum.raw = read_counter(counter);
}

static void mmio_disable(struct tp_counter *counter)
{
	const struct tickprof_mmio *layout = &counter->config.mmio;
	struct mmio *mmio = counter->handle;
	unsigned int i;

	for (i = layout->nr_writes; i--;)
		replace_bits(mmio->controls[i], mmio->found[i],
			     layout->writes[i].mask);
}

static void unmap_all(struct mmio *mmio)
{
	unsigned int i;

	for (i = 0; i < TICKPROF_MAX_MMIO_WRITES && mmio->controls[i]; i++)
		iounmap(mmio->controls[i]);
	if (mmio->value)
		iounmap(mmio->value);
	kfree(mmio);
}

static bool is_valid(const struct tickprof_mmio *layout)
{
	unsigned int bits = layout->register_bits;

	return (bits == 16 || bits == 32 || bits == 64) &&
	       layout->width >= TICKPROF_MIN_COUNTER_WIDTH &&
	       layout->shift + layout->width <= bits && layout->max_hz &&
	       layout->max_hz <= TP_COUNTER_MAX_HZ &&
	       layout->nr_writes <= TICKPROF_MAX_MMIO_WRITES &&
	       !layout->reserved;
}

static int mmio_open(struct tp_counter *counter,
		     const struct tickprof_counter_info *pmu)
{
	const struct tickprof_mmio *layout = &counter->config.mmio;
	struct mmio *mmio;
	unsigned int i;

	if (!is_valid(layout))
		return -EINVAL;
	mmio = kzalloc(sizeof(*mmio), GFP_KERNEL);
	if (!mmio)
		return -ENOMEM;
	mmio->value = map_register(layout->address, layout->register_bits / 8);
	if (!mmio->value)
		goto unmap;
	for (i = 0; i < layout->nr_writes; i++) {
		mmio->controls[i] =
			map_register(layout->writes[i].address, sizeof(u32));
		if (!mmio->controls[i])
			goto unmap;
	}
	counter->handle = mmio;
	counter->width = layout->width;
	counter->wrap_ns = tp_counter_wrap_ns(layout->width, layout->max_hz);
	mmio_enable(counter);
	return 0;
unmap:
	unmap_all(mmio);
	return -EADDRNOTAVAIL;
}

static void mmio_close(struct tp_counter *counter)
{
	mmio_disable(counter);
	unmap_all(counter->handle);
}

const struct tp_backend tp_mmio_backend = {
	.system_wide = true,
	.survives_idle = true,
	.open = mmio_open,
	.close = mmio_close,
	.suspend = mmio_disable,
	.resume = mmio_enable,
	.read = mmio_read,
};
