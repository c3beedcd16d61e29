// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "daemon/source/perf/perf.h"

#define ANCHOR_SYMBOL "_stext"
#define MAX_LINE 1024
#define MAX_REGIONS 4096

static const char *name_at(const struct kallsyms *kallsyms, uint32_t offset)
{
	return (const char *)kallsyms->names.data + offset;
}

/* Keeps the word at `text`. */
static uint32_t add_name(struct kallsyms *kallsyms, const char *text)
{
	uint32_t offset = (uint32_t)kallsyms->names.size;

	tp_put_bytes(&kallsyms->names, text, strcspn(text, " \t\n"));
	tp_put_u8(&kallsyms->names, 0);
	return offset;
}

/* "address type name", then "\t[module]" unless it is the kernel's own. */
static int read_symbols(struct kallsyms *kallsyms, FILE *file,
			struct kallsyms_region *kernel)
{
	char line[MAX_LINE], *rest;
	uint64_t last = 0;

	while (fgets(line, sizeof(line), file)) {
		struct kallsyms_symbol symbol = { strtoull(line, &rest, 16),
						  0 };

		if (strnlen(rest, 4) < 4 || !strchr("tTwW", rest[1]))
			continue;
		/* kptr_restrict shows every address as zero. */
		if (!symbol.address)
			return -EACCES;
		if (!strcmp(rest + 3, ANCHOR_SYMBOL "\n"))
			kallsyms->anchor_address = symbol.address;
		/* Of a function's several names, the best comes first. */
		if (symbol.address == last)
			continue;
		last = symbol.address;
		symbol.name = add_name(kallsyms, rest + 3);
		if (!tp_vec_push(&kallsyms->symbols, symbol))
			return -ENOMEM;
		if (strchr(rest, '\t') || !kallsyms->anchor_address)
			continue;
		kernel->base = kallsyms->anchor_address;
		if (symbol.address - kernel->base <= UINT32_MAX)
			kernel->size = symbol.address - kernel->base;
	}
	return kallsyms->names.failed ? -ENOMEM : kernel->size ? 0 : -ENOENT;
}

/* "name size users dependants state address" */
static void read_modules(struct kallsyms *kallsyms)
{
	struct kallsyms_region module = { .kind = TICKPROF_IMAGE_MODULE };
	FILE *file = fopen("/proc/modules", "re");
	char line[MAX_LINE];

	while (file && fgets(line, sizeof(line), file)) {
		const char *address = strstr(line, " 0x");

		if (!address)
			continue;
		module.base = strtoull(address, NULL, 16);
		module.size = strtoull(line + strcspn(line, " "), NULL, 10);
		module.name = add_name(kallsyms, line);
		if (kallsyms->names.failed ||
		    !tp_vec_push(&kallsyms->regions, module))
			break;
	}
	if (file)
		fclose(file);
}

static int compare_symbols(const void *a, const void *b)
{
	const struct kallsyms_symbol *first = a, *second = b;

	return TP_COMPARE(first->address, second->address);
}

int kallsyms_load(struct kallsyms *kallsyms)
{
	struct kallsyms_region kernel = { .kind = TICKPROF_IMAGE_KERNEL };
	FILE *file = fopen("/proc/kallsyms", "re");
	int err;

	if (!file)
		return -errno;
	err = read_symbols(kallsyms, file, &kernel);
	fclose(file);
	if (!err && !tp_vec_push(&kallsyms->regions, kernel))
		err = -ENOMEM;
	if (err) {
		kallsyms_free(kallsyms);
		return err;
	}
	read_modules(kallsyms);
	/* The kernel's own symbols come sorted already. */
	if (kallsyms->regions.count > 1)
		tp_vec_sort(&kallsyms->symbols, compare_symbols);
	return 0;
}

void kallsyms_free(struct kallsyms *kallsyms)
{
	tp_vec_free(&kallsyms->symbols);
	tp_vec_free(&kallsyms->regions);
	tp_buffer_free(&kallsyms->names);
	kallsyms->anchor_address = 0;
}

static struct kallsyms_region *find_same(const struct kallsyms *in,
					 const struct kallsyms *from,
					 const struct kallsyms_region *wanted)
{
	tp_vec_for_each(region, &in->regions)
		if (region->kind == wanted->kind &&
		    region->base == wanted->base &&
		    region->size == wanted->size &&
		    (region->kind == TICKPROF_IMAGE_KERNEL ||
		     !strcmp(name_at(in, region->name),
			     name_at(from, wanted->name))))
			return region;
	return NULL;
}

static bool modules_have_changed(const struct kallsyms *kallsyms)
{
	struct kallsyms now = { 0 };
	bool changed;

	read_modules(&now);
	changed = now.regions.count != kallsyms->regions.count - 1;
	tp_vec_for_each(module, &now.regions)
		changed |= !find_same(kallsyms, &now, module);
	kallsyms_free(&now);
	return changed;
}

/* perf_event does not tell of modules that come and go, so read /proc/modules. */
static void check_modules(struct kallsyms *kallsyms)
{
	struct kallsyms now = { .images = kallsyms->images };

	kallsyms->modules_checked = true;
	if (!modules_have_changed(kallsyms))
		return;
	tp_vec_free(&kallsyms->symbols);
	kallsyms_load(&now);
	tp_vec_for_each(region, &now.regions) {
		const struct kallsyms_region *old =
			find_same(kallsyms, &now, region);

		region->image = old ? old->image : 0;
		region->is_new = !old;
	}
	kallsyms_free(kallsyms);
	*kallsyms = now;
	kallsyms->modules_checked = true;
}

void kallsyms_end_round(struct kallsyms *kallsyms)
{
	if (!kallsyms->modules_checked)
		return;
	kallsyms->modules_checked = false;
	tp_vec_for_each(region, &kallsyms->regions)
		region->is_new = false;
}

/* Sizes include data that may lie elsewhere, so take the nearest base below. */
static struct kallsyms_region *region_at(struct kallsyms *kallsyms,
					 uint64_t address)
{
	const struct kallsyms_region window = {
		.base = address >> 32 << 32,
		.size = 1ULL << 32,
		.kind = TICKPROF_IMAGE_KERNEL,
	};
	struct kallsyms_region *best = NULL;

	tp_vec_for_each(region, &kallsyms->regions)
		if (address - region->base < region->size &&
		    (!best || region->base > best->base))
			best = region;
	/* With no symbols, we know only that the address is in the kernel. */
	if (best || kallsyms->symbols.count ||
	    kallsyms->regions.count == MAX_REGIONS ||
	    !tp_vec_push(&kallsyms->regions, window))
		return best;
	return &kallsyms->regions.items[kallsyms->regions.count - 1];
}

static uint32_t add_image(struct kallsyms *kallsyms,
			  const struct kallsyms_region *region)
{
	struct tp_image image = {
		.kind = region->kind,
		.base = region->base,
		.size = region->size,
		.name = "[kernel]",
	};
	int id;

	if (region->kind == TICKPROF_IMAGE_MODULE) {
		image.name = name_at(kallsyms, region->name);
	} else if (kallsyms->anchor_address) {
		image.anchor_symbol = ANCHOR_SYMBOL;
		image.anchor_address = kallsyms->anchor_address;
	}
	id = images_add(kallsyms->images, &image, -1);
	return id < 0 ? TICKPROF_IMAGE_UNKNOWN : (uint32_t)id;
}

uint64_t kallsyms_frame(struct kallsyms *kallsyms, uint64_t address,
			uint64_t flags)
{
	struct kallsyms_region *region = region_at(kallsyms, address);

	if (kallsyms->symbols.count && !kallsyms->modules_checked &&
	    (!region || region->kind == TICKPROF_IMAGE_MODULE)) {
		check_modules(kallsyms);
		region = region_at(kallsyms, address);
	}
	if (!region || region->is_new)
		return tp_frame_pack(TICKPROF_IMAGE_UNKNOWN, 0, flags);
	if (!region->image)
		region->image = add_image(kallsyms, region);
	return tp_frame_pack(region->image, (uint32_t)(address - region->base),
			     flags);
}

bool kallsyms_name(const struct kallsyms *kallsyms, uint64_t frame,
		   struct tp_symbol *symbol)
{
	const struct kallsyms_symbol *symbols = kallsyms->symbols.items;
	struct tp_image image;
	uint64_t address, end;
	size_t next;

	if (images_get(kallsyms->images, tp_frame_image(frame), &image))
		return false;
	address = image.base + tp_frame_offset(frame) -
		  !(frame & TICKPROF_FRAME_EXACT);
	next = tp_vec_bisect(known, &kallsyms->symbols,
			     known->address <= address);
	if (!next || symbols[next - 1].address < image.base)
		return false;
	end = image.base + image.size;
	if (next < kallsyms->symbols.count)
		end = TP_MIN(end, symbols[next].address);
	*symbol = (struct tp_symbol){
		.image = image.id,
		.offset = (uint32_t)(symbols[next - 1].address - image.base),
		.size = (uint32_t)(end - symbols[next - 1].address),
		.name = name_at(kallsyms, symbols[next - 1].name),
	};
	return true;
}
