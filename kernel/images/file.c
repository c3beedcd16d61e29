// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/hash.h>
#include <linux/mount.h>
#include <linux/mutex.h>
#include <linux/path.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "kernel/images/file.h"
#include "kernel/images/private.h"
#include "kernel/task/work_time.h"

#define SET_BITS 8
#define NR_WAYS 8
#define MAX_QUEUED 128
#define NR_SPECIAL_IMAGES 4

/* Ids share these bits, which at worst has a file held for nothing. */
#define NR_WANTED_BITS 4096

/* How long a file on the root mount or a stack copy may wait for the reader. */
#define BATCH_TIME (HZ / 10)

/* A reference that is on its way to the held files. */
struct queued_file {
	struct file *file;
	struct tp_file_key key;
	u32 image;
	bool needs_note;
};

struct tp_files {
	struct tp_registry *registry;
	u32 epoch; /* from 1; raising it forgets every file */
	const void *root; /* the root mount's dentry, only ever compared */

	struct mutex naming_lock; /* for the next three */
	struct tp_held held;
	struct tp_unmounts unmounts;
	bool special_named[NR_SPECIAL_IMAGES];

	struct work_struct at_once;
	struct delayed_work soon;
	unsigned long special_size[NR_SPECIAL_IMAGES]; /* 0: not seen */
	DECLARE_BITMAP(wanted, NR_WANTED_BITS);
	DECLARE_BITMAP(queued_this_round, NR_WANTED_BITS);

	raw_spinlock_t lock; /* for the rest, and to change the epoch */
	unsigned int nr_queued;
	unsigned int nr_taken;
	struct queued_file queue[MAX_QUEUED];
	struct tp_known_file known[1 << SET_BITS][NR_WAYS];
};

static const struct {
	const char *name;
	u16 flags;
} specials[NR_SPECIAL_IMAGES] = {
	{ "[vdso]", 0 },
	{ "[vdso]", TICKPROF_IMAGE_COMPAT },
	{ "[sigpage]", 0 },
	{ TP_HELPER_PAGE_NAME, 0 },
};

/* The entry for `key`, or else the oldest entry of its set. */
static struct tp_known_file *find_entry(struct tp_files *files,
					const struct tp_file_key *key)
{
	u32 hash =
		hash_32(key->number + key->device + key->ctime_nsec, SET_BITS);
	struct tp_known_file *set = files->known[hash];
	struct tp_known_file *oldest = set;
	unsigned int way;

	for (way = 0; way < NR_WAYS; way++) {
		if (tp_same_file(&set[way].key, key))
			return &set[way];
		if (set[way].image < oldest->image)
			oldest = &set[way];
	}
	return oldest;
}

void tp_files_call_reader(struct tp_files *files, bool at_once)
{
	struct workqueue_struct *workers = files->registry->workers;

	if (at_once)
		queue_work(workers, &files->at_once);
	else if (!delayed_work_pending(&files->soon))
		queue_delayed_work(workers, &files->soon, BATCH_TIME);
}

static bool is_on_root(const struct tp_files *files, struct file *file)
{
	return file_user_path(file)->mnt->mnt_root == READ_ONCE(files->root);
}

static bool is_loader_or_libc(const struct file *file)
{
	static const char *const prefixes[] = {
		"ld-linux", "ld-musl", "ld-uClibc", "ld-2.",	  "ld.so",
		"ld64.so",  "libc.so", "libc-2.",   "libuClibc-", "libpthread",
	};
	bool found = false;
	const char *name;
	unsigned int i;

	/* A rename may garble the name, but it stays allocated and ends. */
	rcu_read_lock();
	name = READ_ONCE(file->f_path.dentry->d_name.name);
	for (i = 0; i < ARRAY_SIZE(prefixes) && !found; i++)
		found = !strncmp(name, prefixes[i], strlen(prefixes[i]));
	rcu_read_unlock();
	return found;
}

static unsigned int queue_length(const struct tp_files *files)
{
	lockdep_assert_held(&files->lock);
	return files->nr_queued - files->nr_taken;
}

/* The queue must have room. */
static void enqueue(struct tp_files *files, struct file *file, u32 image,
		    bool needs_note)
{
	files->queue[files->nr_queued++ % MAX_QUEUED] = (struct queued_file){
		.file = get_file(file),
		.key = tp_file_key_of(file_inode(file)),
		.image = image,
		.needs_note = needs_note,
	};
}

/* Gives `known` a new id and queues its file for naming, if there is room. */
static bool admit(struct tp_files *files, struct file *file,
		  struct tp_known_file *known)
{
	if (queue_length(files) == MAX_QUEUED ||
	    tp_notes_full(&files->registry->notes))
		return false;
	known->image = tp_registry_new_image(files->registry);
	if (!known->image)
		return false;
	known->epoch = files->epoch;
	known->is_runtime = is_loader_or_libc(file);
	enqueue(files, file, known->image, true);
	return true;
}

void tp_files_identify(struct tp_files *files, struct file *file,
		       struct tp_known_file *known)
{
	bool admitted = false, crowded = false;
	struct tp_known_file *entry;
	unsigned long flags;

	*known = (struct tp_known_file){
		.key = tp_file_key_of(file_inode(file)),
	};
	raw_spin_lock_irqsave(&files->lock, flags);
	entry = find_entry(files, &known->key);
	if (entry->epoch == files->epoch &&
	    tp_same_file(&entry->key, &known->key)) {
		*known = *entry;
	} else if (admit(files, file, known)) {
		*entry = *known;
		admitted = true;
		crowded = queue_length(files) >= MAX_QUEUED / 2;
	}
	raw_spin_unlock_irqrestore(&files->lock, flags);
	/* Our reference would make an unmount fail, so give it back quickly. */
	if (admitted)
		tp_files_call_reader(files,
				     crowded || !is_on_root(files, file));
}

void tp_files_hold_if_wanted(struct tp_files *files, struct file *file,
			     u32 image)
{
	unsigned int bit = image % NR_WANTED_BITS;
	unsigned long flags;

	if (likely(!test_bit(bit, files->wanted)) ||
	    test_bit(bit, files->queued_this_round))
		return;
	raw_spin_lock_irqsave(&files->lock, flags);
	if (queue_length(files) < MAX_QUEUED / 2) {
		set_bit(bit, files->queued_this_round);
		enqueue(files, file, image, false);
	}
	raw_spin_unlock_irqrestore(&files->lock, flags);
	tp_files_call_reader(files, false);
}

void tp_files_see_special(struct tp_files *files, u32 image, unsigned long size)
{
	unsigned long *known = &files->special_size[image - TP_IMAGE_VDSO];

	if (!READ_ONCE(*known)) {
		WRITE_ONCE(*known, size);
		tp_files_call_reader(files, false);
	}
}

u32 tp_files_special(struct tp_files *files, struct vm_area_struct *vma)
{
	const char *name;
	u32 image;

	if (vma->vm_file || !vma->vm_ops || !vma->vm_ops->name)
		return TICKPROF_IMAGE_UNKNOWN;
	name = vma->vm_ops->name(vma) ?: "";
	if (!strcmp(name, "[sigpage]"))
		image = TP_IMAGE_SIGPAGE;
	else if (IS_ENABLED(CONFIG_ARM64) && !strcmp(name, TP_HELPER_PAGE_NAME))
		image = TP_IMAGE_HELPERS;
	else if (strcmp(name, "[vdso]") != 0)
		return TICKPROF_IMAGE_UNKNOWN;
	else if (IS_ENABLED(CONFIG_COMPAT) && !upper_32_bits(vma->vm_start))
		image = TP_IMAGE_COMPAT_VDSO;
	else
		image = TP_IMAGE_VDSO;
	tp_files_see_special(files, image, vma->vm_end - vma->vm_start);
	return image;
}

void tp_files_forget(struct tp_files *files)
{
	raw_spin_lock_irq(&files->lock);
	WRITE_ONCE(files->epoch, files->epoch + 1);
	raw_spin_unlock_irq(&files->lock);
}

/* Forgets that file system's files, by moving all others to a new epoch. */
static void forget_unmounted(struct tp_unmounts *unmounts, const void *sb)
{
	struct tp_files *files =
		container_of(unmounts, struct tp_files, unmounts);
	unsigned int set, way;

	raw_spin_lock_irq(&files->lock);
	for (set = 0; set < ARRAY_SIZE(files->known); set++) {
		for (way = 0; way < NR_WAYS; way++) {
			struct tp_known_file *entry = &files->known[set][way];

			if (entry->epoch == files->epoch && entry->key.sb != sb)
				entry->epoch++;
		}
	}
	WRITE_ONCE(files->epoch, files->epoch + 1);
	raw_spin_unlock_irq(&files->lock);
}

static const char *path_of(struct file *file, char *buffer, u16 *flags)
{
	static const char suffix[] = " (deleted)";
	const struct path *path = file_user_path(file);
	char *name = d_path(path, buffer, TICKPROF_MAX_PATH);
	size_t length;

	if (IS_ERR(name)) {
		*flags |= TICKPROF_IMAGE_DELETED;
		return "[path too long]";
	}
	length = strlen(name);
	/* The name of a file that still exists may end in that suffix too. */
	if (d_unlinked(path->dentry) && length >= sizeof(suffix) &&
	    !strcmp(name + length - strlen(suffix), suffix)) {
		name[length - strlen(suffix)] = '\0';
		*flags |= TICKPROF_IMAGE_DELETED;
	}
	return name;
}

static int name_file(struct tp_files *files, const struct queued_file *queued)
{
	struct tickprof_image image = {
		.id = queued->image,
		.kind = TICKPROF_IMAGE_FILE,
		.size = queued->key.size,
		.mtime_ns = (u64)queued->key.mtime_sec * NSEC_PER_SEC +
			    queued->key.mtime_nsec,
	};
	char *buffer = kmalloc(TICKPROF_MAX_PATH, GFP_KERNEL);
	const char *name;
	int error;

	if (!buffer)
		return -ENOMEM;
	if (is_on_root(files, queued->file))
		image.header.flags = TICKPROF_IMAGE_ON_ROOT;
	name = path_of(queued->file, buffer, &image.header.flags);
	error = tp_notes_post_image(&files->registry->notes, &image, name);
	kfree(buffer);
	if (!error &&
	    tp_unmounts_watch(&files->unmounts,
			      file_inode(queued->file)->i_sb) == -ENOMEM)
		return -ENOMEM;
	return error;
}

static bool dequeue(struct tp_files *files, struct queued_file *queued)
{
	bool any;

	raw_spin_lock_irq(&files->lock);
	any = queue_length(files);
	if (any)
		*queued = files->queue[files->nr_taken++ % MAX_QUEUED];
	raw_spin_unlock_irq(&files->lock);
	return any;
}

static void name_files(struct tp_files *files)
{
	struct queued_file queued;

	lockdep_assert_held(&files->naming_lock);
	while (dequeue(files, &queued)) {
		/*
		 * A note is read in the next round. A stack copy may lie beyond
		 * the head that the reader took for that round.
		 */
		tp_held_add(&files->held, queued.image, queued.file,
			    &queued.key, queued.needs_note ? 1 : 2);
		/* The file's next sample then tries again, with a new id. */
		if (queued.needs_note && name_file(files, &queued))
			tp_files_forget(files);
		fput(queued.file);
	}
}

static void name_specials(struct tp_files *files)
{
	unsigned int i;

	for (i = 0; i < NR_SPECIAL_IMAGES; i++) {
		struct tickprof_image image = {
			.header.flags = specials[i].flags,
			.id = TP_IMAGE_VDSO + i,
			.kind = TICKPROF_IMAGE_VDSO,
			.size = READ_ONCE(files->special_size[i]),
		};

		if (image.size && !files->special_named[i])
			files->special_named[i] =
				!tp_notes_post_image(&files->registry->notes,
						     &image, specials[i].name);
	}
}

void tp_files_sync(struct tp_files *files)
{
	mutex_lock(&files->naming_lock);
	name_specials(files);
	name_files(files);
	tp_held_begin_round(&files->held);
	bitmap_zero(files->queued_this_round, NR_WANTED_BITS);
	mutex_unlock(&files->naming_lock);
}

int tp_files_open(struct tp_files *files, u32 image)
{
	struct file *file;
	int fd;

	mutex_lock(&files->naming_lock);
	file = tp_held_get(&files->held, image);
	mutex_unlock(&files->naming_lock);
	if (IS_ERR(file))
		return PTR_ERR(file);
	/* This can block, on a network file system: hold no lock. */
	fd = tp_reopen_for_reader(file);
	fput(file);
	return fd;
}

void tp_files_want(struct tp_files *files, u32 image)
{
	set_bit(image % NR_WANTED_BITS, files->wanted);
	/* For copies that were taken before the bit was set. */
	mutex_lock(&files->naming_lock);
	tp_held_prolong(&files->held, image);
	mutex_unlock(&files->naming_lock);
}

void tp_files_release(struct tp_files *files)
{
	mutex_lock(&files->naming_lock);
	tp_held_end_round(&files->held);
	if (files->held.count)
		tp_files_call_reader(files, false);
	mutex_unlock(&files->naming_lock);
}

/* In a worker: the root of the whole system, whatever the reader's may be. */
static void find_root(struct tp_files *files)
{
	struct path root;

	get_fs_root(userspace_init_fs, &root);
	if (root.mnt)
		WRITE_ONCE(files->root, root.mnt->mnt_root);
	path_put(&root);
}

/* Runs again and again while any file is held, in case the reader has stalled. */
static void serve(struct tp_files *files)
{
	struct tp_work_start start = tp_work_begin();

	mutex_lock(&files->naming_lock);
	find_root(files);
	name_specials(files);
	name_files(files);
	tp_held_expire(&files->held);
	if (files->held.count)
		tp_files_call_reader(files, false);
	mutex_unlock(&files->naming_lock);
	tp_notes_call_reader(&files->registry->notes);
	tp_work_end(start, &files->registry->worker_ns);
}

static void serve_at_once(struct work_struct *work)
{
	serve(container_of(work, struct tp_files, at_once));
}

static void serve_soon(struct work_struct *work)
{
	serve(container_of(to_delayed_work(work), struct tp_files, soon));
}

struct tp_files *tp_files_create(struct tp_registry *registry)
{
	struct tp_files *files = kvzalloc(sizeof(*files), GFP_KERNEL);

	if (!files)
		return NULL;
	files->unmounts.notify = forget_unmounted;
	if (!tp_unmounts_init(&files->unmounts)) {
		kvfree(files);
		return NULL;
	}
	files->registry = registry;
	files->epoch = 1;
	raw_spin_lock_init(&files->lock);
	mutex_init(&files->naming_lock);
	INIT_WORK(&files->at_once, serve_at_once);
	INIT_DELAYED_WORK(&files->soon, serve_soon);
	return files;
}

const u32 *tp_files_epoch(const struct tp_files *files)
{
	return &files->epoch;
}

void tp_files_destroy(struct tp_files *files)
{
	struct queued_file queued;

	if (!files)
		return;
	cancel_work_sync(&files->at_once);
	cancel_delayed_work_sync(&files->soon);
	while (dequeue(files, &queued))
		fput(queued.file);
	tp_held_destroy(&files->held);
	tp_unmounts_destroy(&files->unmounts);
	kvfree(files);
}
