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

static void post_in_worker(struct work_struct *work)
{
	tp_modules_sync();
}

/* Static, because tp_kernel_frame() takes no context. One registry watches. */
static struct tp_registry *watcher;
static struct table __rcu *regions;
static DEFINE_MUTEX(regions_lock);
static DECLARE_WORK(posting, post_in_worker);

/* BPF programs, trampolines and the like have no file: they share one frame. */
static struct region generated = {
	.image = TP_IMAGE_GENERATED,
	.flags = TICKPROF_IMAGE_GENERATED,
	.name = "[generated]",
};

static struct table *locked_table(void)
{
	return rcu_dereference_protected(regions,
					 lockdep_is_held(&regions_lock));
}

static struct region *region_at(unsigned long address)
{
	const struct table *table = rcu_dereference_sched(regions);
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
	return region_at(address);
}

static void mark_hit(struct region *region, unsigned long offset)
{
	if (!test_bit(offset / HIT_BYTES, region->hits))
		set_bit(offset / HIT_BYTES, region->hits);
}

u64 tp_module_frame(unsigned long address)
{
	struct region *region = region_at(address);
	unsigned long offset = 0;

	if (region) {
		offset = address - region->start;
		mark_hit(region, offset);
		/* A return address is named by the byte before it. */
		if (offset)
			mark_hit(region, offset - 1);
	} else {
		region = &generated;
	}
	if (unlikely(!test_bit(REGION_HIT, &region->state))) {
		set_bit(REGION_HIT, &region->state);
		/*
		 * The walk of a sleeping task holds a lock that queue_work() may
		 * need. It leaves the note to tp_modules_sync().
		 */
		if (hardirq_count())
			queue_work(watcher->workers, &posting);
	}
	return (u64)region->image << TICKPROF_FRAME_IMAGE_SHIFT | offset;
}

static void post_if_hit(struct region *region)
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
	    !tp_notes_full(&watcher->notes) &&
	    !tp_notes_post_image(&watcher->notes, &image, region->name)) {
		set_bit(REGION_POSTED, &region->state);
		/* The reader must look in /sys while the module is loaded. */
		tp_notes_call_reader(&watcher->notes);
	}
}

void tp_modules_sync(void)
{
	struct table *table;
	unsigned int i;

	mutex_lock(&regions_lock);
	table = locked_table();
	for (i = 0; table && i < table->count; i++)
		if (table->entries[i].region)
			post_if_hit(table->entries[i].region);
	post_if_hit(&generated);
	mutex_unlock(&regions_lock);
}

int tp_modules_name(struct tickprof_name_query *query)
{
	int error = -ENOENT;
	struct table *table;
	unsigned int i;

	mutex_lock(&regions_lock);
	table = locked_table();
	for (i = 0; table && i < table->count; i++) {
		const struct region *region = table->entries[i].region;

		if (region && region->image == query->image)
			error = tp_symbol_find(region->start, region->size,
					       query);
	}
	mutex_unlock(&regions_lock);
	return error;
}

#ifdef CONFIG_MODULES

static void post_symbol(const struct tickprof_name_query *found)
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
	tp_notes_post(&watcher->notes, note);
}

static void post_hit_symbols(const struct region *region)
{
	struct tickprof_name_query query = { .image = region->image };
	unsigned long offset = 0;

	while (offset < region->size && !tp_notes_full(&watcher->notes)) {
		query.offset = offset;
		if (!test_bit(offset / HIT_BYTES, region->hits)) {
			offset = ALIGN(offset + 1, HIT_BYTES);
		} else if (tp_symbol_find(region->start, region->size,
					  &query)) {
			offset += 2; /* no instruction set aligns to less */
		} else {
			post_symbol(&query);
			offset = query.offset + query.size;
		}
	}
}

/* The entry of a module's lasting or init text, or NULL. */
static struct region **find_region(const struct module *module, u16 flags)
{
	struct table *table = locked_table();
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

static int insert_region(struct region *region)
{
	struct table *old = locked_table();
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
	rcu_assign_pointer(regions, table);
	if (old)
		kfree_rcu(old, rcu);
	return 0;
}

/* On failure, the module's samples count as generated code. */
static void add_region(const struct module *module, u16 flags)
{
	unsigned long start;
	unsigned long size = tp_module_text(module, flags, &start);
	size_t words = BITS_TO_LONGS(DIV_ROUND_UP(size, HIT_BYTES));
	struct region *region;

	if (!size || find_region(module, flags))
		return;
	region = kvzalloc(struct_size(region, hits, words), GFP_KERNEL);
	if (!region)
		return;
	region->start = start;
	region->size = size;
	region->module = module;
	region->flags = flags;
	region->image = tp_registry_new_image(watcher);
	strscpy(region->name, module->name, sizeof(region->name));
	if (!region->image || insert_region(region))
		kvfree(region);
}

/* The text is about to be freed, and with it the names of its functions. */
static void remove_region(const struct module *module, u16 flags)
{
	struct region **entry = find_region(module, flags);
	struct region *region;

	if (!entry)
		return;
	region = *entry;
	WRITE_ONCE(*entry, NULL);
	synchronize_rcu();
	post_if_hit(region);
	if (IS_ENABLED(CONFIG_KALLSYMS) &&
	    test_bit(REGION_POSTED, &region->state))
		post_hit_symbols(region);
	kvfree(region);
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *data)
{
	const struct module *module = data;

	mutex_lock(&regions_lock);
	if (state == MODULE_STATE_COMING)
		add_region(module, TICKPROF_IMAGE_INIT);
	else
		remove_region(module, TICKPROF_IMAGE_INIT);
	/* LIVE adds a module that was already loading when the watch began. */
	if (state == MODULE_STATE_GOING)
		remove_region(module, 0);
	else
		add_region(module, 0);
	mutex_unlock(&regions_lock);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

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

/* The list of modules is private, but the one behind /sys/module is not. */
static int add_loaded_modules(void)
{
	struct kset *set = tp_module_kset();
	struct module **pinned;
	unsigned int room, i;

	if (!set)
		return 0;
	/* Entries added from here on are the notifier's. */
	room = pin_modules(set, NULL, 0);
	pinned = kcalloc(room, sizeof(*pinned), GFP_KERNEL);
	if (!pinned)
		return -ENOMEM;
	pin_modules(set, pinned, room);
	mutex_lock(&regions_lock);
	for (i = 0; i < room; i++) {
		if (pinned[i])
			add_region(pinned[i], 0);
		module_put(pinned[i]);
	}
	mutex_unlock(&regions_lock);
	kfree(pinned);
	return 0;
}

#else

static struct notifier_block module_notifier;

static int add_loaded_modules(void)
{
	return 0;
}

#endif

int tp_modules_watch(struct tp_registry *registry)
{
	int error;

	watcher = registry;
	generated.state = 0;
	error = register_module_notifier(&module_notifier);
	if (error)
		return error;
	error = add_loaded_modules();
	if (error)
		tp_modules_unwatch();
	return error;
}

void tp_modules_unwatch(void)
{
	struct table *table;
	unsigned int i;

	unregister_module_notifier(&module_notifier);
	cancel_work_sync(&posting);
	mutex_lock(&regions_lock);
	table = locked_table();
	RCU_INIT_POINTER(regions, NULL);
	mutex_unlock(&regions_lock);
	for (i = 0; table && i < table->count; i++)
		kvfree(table->entries[i].region);
	kfree(table);
	watcher = NULL;
}
