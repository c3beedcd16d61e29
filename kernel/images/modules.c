// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/bitops.h>
#include <linux/kobject.h>
#include <linux/slab.h>

#include "kernel/compat/compat.h"
#include "kernel/images/private.h"
#include "kernel/images/text.h"

/*
 * Hits are marked at this grain, to name their functions when a module unloads.
 */
#define HIT_BYTES 32U

/* Bits of a region's state. Only a region that is hit gets a note. */
enum {
	REGION_HIT,
	REGION_POSTED
};

struct region {
	unsigned long start;
	unsigned long size;
	unsigned long state;
	const void *module; /* only ever compared */
	u32 image;
	u16 flags;
	char name[64];
	unsigned long hits[];
};

/* In order of address. It is replaced whole, under RCU. */
struct table {
	struct rcu_head rcu;
	unsigned int count;
	struct {
		unsigned long start;
		unsigned long size;
		struct region *region; /* NULL once its text is gone */
	} entries[];
};

struct tp_modules {
	struct tp_registry *registry;
	struct table __rcu *regions;
	struct mutex lock; /* for changes to the regions, and posting them */
	struct work_struct posting;
	struct notifier_block notifier;
	/* BPF programs, trampolines and the like have no file: they share one frame. */
	struct region generated;
};

DEFINE_PER_CPU(struct tp_modules *, tp_selected_modules);

static struct table *locked_table(struct tp_modules *modules)
{
	return rcu_dereference_protected(modules->regions,
					 lockdep_is_held(&modules->lock));
}

static struct region *region_at(struct tp_modules *modules,
				unsigned long address)
{
	const struct table *table = rcu_dereference_sched(modules->regions);
	unsigned int low = 0, high = table ? table->count : 0;

	while (low < high) {
		unsigned int middle = (low + high) / 2;
		unsigned long start = table->entries[middle].start;

		if (address - start < table->entries[middle].size)
			return READ_ONCE(table->entries[middle].region);
		if (address < start)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

bool tp_module_has_text(unsigned long address)
{
	return region_at(__this_cpu_read(tp_selected_modules), address);
}

static void mark_hit(struct region *region, unsigned long offset)
{
	if (!test_bit(offset / HIT_BYTES, region->hits))
		set_bit(offset / HIT_BYTES, region->hits);
}

u64 tp_module_frame(unsigned long address)
{
	struct tp_modules *modules = __this_cpu_read(tp_selected_modules);
	struct region *region = region_at(modules, address);
	unsigned long offset = 0;

	if (region) {
		offset = address - region->start;
		mark_hit(region, offset);
		/* A return address is named by the byte before it. */
		if (offset)
			mark_hit(region, offset - 1);
	} else {
		region = &modules->generated;
	}
	if (unlikely(!test_bit(REGION_HIT, &region->state))) {
		set_bit(REGION_HIT, &region->state);
		/*
		 * The walk of a sleeping task holds a lock that queue_work() may
		 * need. It leaves the note to tp_modules_sync().
		 */
		if (hardirq_count())
			queue_work(modules->registry->workers,
				   &modules->posting);
	}
	return (u64)region->image << TICKPROF_FRAME_IMAGE_SHIFT | offset;
}

static void post_if_hit(struct tp_modules *modules, struct region *region)
{
	struct tickprof_image image = {
		.header.flags = region->flags,
		.id = region->image,
		.kind = TICKPROF_IMAGE_MODULE,
		.base = region->start,
		.size = region->size,
	};

	if (test_bit(REGION_HIT, &region->state) &&
	    !test_bit(REGION_POSTED, &region->state) &&
	    !tp_notes_full(&modules->registry->notes) &&
	    !tp_notes_post_image(&modules->registry->notes, &image,
				 region->name)) {
		set_bit(REGION_POSTED, &region->state);
		/* The reader must look in /sys while the module is loaded. */
		tp_notes_call_reader(&modules->registry->notes);
	}
}

void tp_modules_sync(struct tp_modules *modules)
{
	struct table *table;
	unsigned int i;

	mutex_lock(&modules->lock);
	table = locked_table(modules);
	for (i = 0; table && i < table->count; i++)
		if (table->entries[i].region)
			post_if_hit(modules, table->entries[i].region);
	post_if_hit(modules, &modules->generated);
	mutex_unlock(&modules->lock);
}

static void post_in_worker(struct work_struct *work)
{
	tp_modules_sync(container_of(work, struct tp_modules, posting));
}

int tp_modules_name(struct tp_modules *modules,
		    struct tickprof_name_query *query)
{
	int error = -ENOENT;
	struct table *table;
	unsigned int i;

	mutex_lock(&modules->lock);
	table = locked_table(modules);
	for (i = 0; table && i < table->count; i++) {
		const struct region *region = table->entries[i].region;

		if (region && region->image == query->image)
			error = tp_symbol_find(region->start, region->size,
					       query);
	}
	mutex_unlock(&modules->lock);
	return error;
}

#ifdef CONFIG_MODULES

static void post_symbol(struct tp_modules *modules,
			const struct tickprof_name_query *found)
{
	size_t length = strlen(found->name);
	struct tickprof_symbol *note =
		tp_note_new(TICKPROF_RECORD_SYMBOL, sizeof(*note) + length + 1);

	if (!note)
		return;
	note->image = found->image;
	note->offset = found->offset;
	note->size = found->size;
	memcpy(note->name, found->name, length);
	tp_notes_post(&modules->registry->notes, note);
}

static void post_hit_symbols(struct tp_modules *modules,
			     const struct region *region)
{
	struct tickprof_name_query query = { .image = region->image };
	unsigned long offset = 0;

	while (offset < region->size &&
	       !tp_notes_full(&modules->registry->notes)) {
		query.offset = offset;
		if (!test_bit(offset / HIT_BYTES, region->hits)) {
			offset = ALIGN(offset + 1, HIT_BYTES);
		} else if (tp_symbol_find(region->start, region->size,
					  &query)) {
			offset += 2; /* no instruction set aligns to less */
		} else {
			post_symbol(modules, &query);
			offset = query.offset + query.size;
		}
	}
}

/* The entry of a module's lasting or init text, or NULL. */
static struct region **find_region(struct tp_modules *modules,
				   const struct module *module, u16 flags)
{
	struct table *table = locked_table(modules);
	unsigned int i;

	for (i = 0; table && i < table->count; i++) {
		struct region **entry = &table->entries[i].region;

		if (*entry && (*entry)->module == module &&
		    (*entry)->flags == flags)
			return entry;
	}
	return NULL;
}

static void append(struct table *table, struct region *region)
{
	table->entries[table->count].start = region->start;
	table->entries[table->count].size = region->size;
	table->entries[table->count++].region = region;
}

static int insert_region(struct tp_modules *modules, struct region *region)
{
	struct table *old = locked_table(modules);
	unsigned int count = old ? old->count : 0, i;
	struct table *table =
		kzalloc(struct_size(table, entries, count + 1), GFP_KERNEL);

	if (!table)
		return -ENOMEM;
	for (i = 0; i < count; i++) {
		struct region *other = old->entries[i].region;

		if (other && region && region->start < other->start) {
			append(table, region);
			region = NULL;
		}
		if (other)
			append(table, other);
	}
	if (region)
		append(table, region);
	rcu_assign_pointer(modules->regions, table);
	if (old)
		kfree_rcu(old, rcu);
	return 0;
}

/* On failure, the module's samples count as generated code. */
static void add_region(struct tp_modules *modules, const struct module *module,
		       u16 flags)
{
	unsigned long start;
	unsigned long size = tp_module_text(module, flags, &start);
	size_t words = BITS_TO_LONGS(DIV_ROUND_UP(size, HIT_BYTES));
	struct region *region;

	if (!size || find_region(modules, module, flags))
		return;
	region = kvzalloc(struct_size(region, hits, words), GFP_KERNEL);
	if (!region)
		return;
	region->start = start;
	region->size = size;
	region->module = module;
	region->flags = flags;
	region->image = tp_registry_new_image(modules->registry);
	strscpy(region->name, module->name, sizeof(region->name));
	if (!region->image || insert_region(modules, region))
		kvfree(region);
}

/* The text is about to be freed, and with it the names of its functions. */
static void remove_region(struct tp_modules *modules,
			  const struct module *module, u16 flags)
{
	struct region **entry = find_region(modules, module, flags);
	struct region *region;

	if (!entry)
		return;
	region = *entry;
	WRITE_ONCE(*entry, NULL);
	synchronize_rcu();
	post_if_hit(modules, region);
	if (IS_ENABLED(CONFIG_KALLSYMS) &&
	    test_bit(REGION_POSTED, &region->state))
		post_hit_symbols(modules, region);
	kvfree(region);
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *data)
{
	struct tp_modules *modules =
		container_of(block, struct tp_modules, notifier);
	const struct module *module = data;

	mutex_lock(&modules->lock);
	if (state == MODULE_STATE_COMING)
		add_region(modules, module, TICKPROF_IMAGE_INIT);
	else
		remove_region(modules, module, TICKPROF_IMAGE_INIT);
	/* LIVE adds a module that was already loading when the watch began. */
	if (state == MODULE_STATE_GOING)
		remove_region(modules, module, 0);
	else
		add_region(modules, module, 0);
	mutex_unlock(&modules->lock);
	return NOTIFY_DONE;
}

/* Takes a reference on up to `room` modules, and counts all the entries. */
static unsigned int pin_modules(struct kset *set, struct module **pinned,
				unsigned int room)
{
	unsigned int count = 0;
	struct kobject *entry;

	spin_lock(&set->list_lock);
	list_for_each_entry(entry, &set->list, entry) {
		struct module *module =
			container_of(entry, struct module_kobject, kobj)->mod;

		/* Only LIVE ones: a failed init frees even a pinned module. */
		if (module && count < room &&
		    module->state == MODULE_STATE_LIVE &&
		    try_module_get(module))
			pinned[count] = module;
		count++;
	}
	spin_unlock(&set->list_lock);
	return count;
}

/*
 * Adds the modules that come from now on, and those that are loaded already. The
 * list of those is private, but the one behind /sys/module is not.
 */
static int watch_modules(struct tp_modules *modules)
{
	struct kset *set = tp_module_kset();
	struct module **pinned;
	unsigned int room, i;
	int error;

	modules->notifier.notifier_call = module_changed;
	error = register_module_notifier(&modules->notifier);
	if (error || !set)
		return error;
	/* Entries added from here on are the notifier's. */
	room = pin_modules(set, NULL, 0);
	pinned = kcalloc(room, sizeof(*pinned), GFP_KERNEL);
	if (!pinned)
		return -ENOMEM;
	pin_modules(set, pinned, room);
	mutex_lock(&modules->lock);
	for (i = 0; i < room; i++) {
		if (pinned[i])
			add_region(modules, pinned[i], 0);
		module_put(pinned[i]);
	}
	mutex_unlock(&modules->lock);
	kfree(pinned);
	return 0;
}

#else

static int watch_modules(struct tp_modules *modules)
{
	return 0;
}

#endif

struct tp_modules *tp_modules_create(struct tp_registry *registry)
{
	struct tp_modules *modules = kzalloc(sizeof(*modules), GFP_KERNEL);

	if (!modules)
		return NULL;
	modules->registry = registry;
	mutex_init(&modules->lock);
	INIT_WORK(&modules->posting, post_in_worker);
	modules->generated.image = TP_IMAGE_GENERATED;
	modules->generated.flags = TICKPROF_IMAGE_GENERATED;
	strscpy(modules->generated.name, "[generated]",
		sizeof(modules->generated.name));
	if (!watch_modules(modules))
		return modules;
	tp_modules_destroy(modules);
	return NULL;
}

void tp_modules_destroy(struct tp_modules *modules)
{
	struct table *table;
	unsigned int i;

	if (!modules)
		return;
	unregister_module_notifier(&modules->notifier);
	cancel_work_sync(&modules->posting);
	table = rcu_dereference_protected(modules->regions, true);
	for (i = 0; table && i < table->count; i++)
		kvfree(table->entries[i].region);
	kfree(table);
	kfree(modules);
}
