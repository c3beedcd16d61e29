// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/file.h>
#include <linux/hash.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "kernel/file.h"
#include "kernel/session.h"

static const struct {
	const char *name;
	u16 flags;
} specials[TP_NR_SPECIAL_IMAGES] = {
	{ "[vdso]", 0 },
	{ "[vdso]", TICKPROF_IMAGE_COMPAT },
	{ "[sigpage]", 0 },
};

/* The entry for `key`, or else the oldest of those that it could replace. */
static struct tp_known_file *find_entry(struct tp_files *files,
					const struct tp_file_key *key)
{
	u32 hash = hash_32(key->number + key->device + key->ctime_nsec,
			   TP_FILE_SET_BITS);
	struct tp_known_file *set = files->known[hash];
	struct tp_known_file *oldest = set;
	unsigned int way;

	for (way = 0; way < TP_FILE_WAYS; way++) {
		if (tp_same_file(&set[way].key, key))
			return &set[way];
		if (set[way].image < oldest->image)
			oldest = &set[way];
	}
	return oldest;
}

/* Gives `known` a new id and queues its file for naming, if there is room. */
static bool admit(struct tp_files *files, struct file *file,
		  struct tp_known_file *known)
{
	struct tp_unnamed_file *unnamed;

	lockdep_assert_held(&files->lock);
	if (files->nr_queued - files->nr_named == TP_MAX_UNNAMED ||
	    tp_notes_full(&files->session->notes))
		return false;
	known->image = tp_session_new_image(files->session);
	if (!known->image)
		return false;
	known->epoch = files->epoch;
	unnamed = &files->unnamed[files->nr_queued++ % TP_MAX_UNNAMED];
	unnamed->file = get_file(file);
	unnamed->key = known->key;
	unnamed->image = known->image;
	return true;
}

void tp_files_identify(struct tp_files *files, struct file *file,
		       struct tp_known_file *known)
{
	struct tp_known_file *entry;
	bool admitted = false;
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
	}
	raw_spin_unlock_irqrestore(&files->lock, flags);
	if (admitted)
		queue_work(files->session->workers, &files->naming);
}

u32 tp_files_special(struct tp_files *files, struct vm_area_struct *vma)
{
	unsigned long *size;
	const char *name;
	u32 image;

	if (vma->vm_file || !vma->vm_ops || !vma->vm_ops->name)
		return TICKPROF_IMAGE_UNKNOWN;
	name = vma->vm_ops->name(vma) ?: "";
	if (!strcmp(name, "[sigpage]"))
		image = TP_IMAGE_SIGPAGE;
	else if (strcmp(name, "[vdso]") != 0)
		return TICKPROF_IMAGE_UNKNOWN;
	else if (IS_ENABLED(CONFIG_COMPAT) && !upper_32_bits(vma->vm_start))
		image = TP_IMAGE_COMPAT_VDSO;
	else
		image = TP_IMAGE_VDSO;

	size = &files->special_size[image - TP_IMAGE_VDSO];
	if (!READ_ONCE(*size)) {
		WRITE_ONCE(*size, vma->vm_end - vma->vm_start);
		queue_work(files->session->workers, &files->naming);
	}
	return image;
}

void tp_files_forget(struct tp_files *files)
{
	raw_spin_lock_irq(&files->lock);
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
	/* A live file may really have such a name. */
	if (d_unlinked(path->dentry) && length >= sizeof(suffix) &&
	    !strcmp(name + length - strlen(suffix), suffix)) {
		name[length - strlen(suffix)] = '\0';
		*flags |= TICKPROF_IMAGE_DELETED;
	}
	return name;
}

static int name_file(struct tp_files *files,
		     const struct tp_unnamed_file *unnamed)
{
	struct tickprof_image image = {
		.id = unnamed->image,
		.kind = TICKPROF_IMAGE_FILE,
		.size = unnamed->key.size,
		.mtime_ns = (u64)unnamed->key.mtime_sec * NSEC_PER_SEC +
			    unnamed->key.mtime_nsec,
	};
	char *buffer = kmalloc(TICKPROF_MAX_PATH, GFP_KERNEL);
	const char *name;
	int error;

	if (!buffer)
		return -ENOMEM;
	name = path_of(unnamed->file, buffer, &image.header.flags);
	tp_held_add(&files->held, unnamed->image, unnamed->file, &unnamed->key);
	error = tp_notes_post_image(&files->session->notes, &image, name);
	kfree(buffer);
	return error;
}

static bool take_unnamed(struct tp_files *files,
			 struct tp_unnamed_file *unnamed)
{
	bool any;

	raw_spin_lock_irq(&files->lock);
	any = files->nr_named != files->nr_queued;
	if (any)
		*unnamed = files->unnamed[files->nr_named++ % TP_MAX_UNNAMED];
	raw_spin_unlock_irq(&files->lock);
	return any;
}

static void name_files(struct tp_files *files)
{
	struct tp_unnamed_file unnamed;

	lockdep_assert_held(&files->naming_lock);
	while (take_unnamed(files, &unnamed)) {
		/* Later samples then get another id, and another chance. */
		if (name_file(files, &unnamed))
			tp_files_forget(files);
		fput(unnamed.file);
	}
}

static void name_specials(struct tp_files *files)
{
	unsigned int i;

	for (i = 0; i < TP_NR_SPECIAL_IMAGES; i++) {
		struct tickprof_image image = {
			.header.flags = specials[i].flags,
			.id = TP_IMAGE_VDSO + i,
			.kind = TICKPROF_IMAGE_VDSO,
			.size = READ_ONCE(files->special_size[i]),
		};

		if (image.size && !files->special_named[i])
			files->special_named[i] =
				!tp_notes_post_image(&files->session->notes,
						     &image, specials[i].name);
	}
}

void tp_files_lock(struct tp_files *files)
{
	mutex_lock(&files->naming_lock);
}

u32 tp_files_mention(struct tp_files *files, struct file *file)
{
	struct tp_known_file known;

	/* Make room first; then name this file before any note mentions it. */
	name_files(files);
	tp_files_identify(files, file, &known);
	name_files(files);
	if (known.image)
		tp_held_add(&files->held, known.image, file, &known.key);
	return known.image;
}

void tp_files_unlock(struct tp_files *files)
{
	struct tp_session *session = files->session;

	if (tp_held_settle(&files->held, tp_notes_nr_posted(&session->notes)))
		queue_delayed_work(session->workers, &files->expiry, HZ);
	mutex_unlock(&files->naming_lock);
}

void tp_files_sync(struct tp_files *files)
{
	tp_files_lock(files);
	name_specials(files);
	name_files(files);
	tp_files_unlock(files);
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

void tp_files_release(struct tp_files *files)
{
	struct tp_session *session = files->session;

	mutex_lock(&files->naming_lock);
	tp_held_end_round(&files->held, tp_notes_nr_read(&session->notes),
			  tp_buffers_hold_copy(session));
	mutex_unlock(&files->naming_lock);
}

static void name_in_worker(struct work_struct *work)
{
	tp_files_sync(container_of(work, struct tp_files, naming));
}

static void expire_in_worker(struct work_struct *work)
{
	struct tp_files *files =
		container_of(to_delayed_work(work), struct tp_files, expiry);

	tp_files_lock(files);
	tp_held_expire(&files->held);
	tp_files_unlock(files);
}

struct tp_files *tp_files_create(struct tp_session *session)
{
	struct tp_files *files = kvzalloc(sizeof(*files), GFP_KERNEL);

	if (!files)
		return NULL;
	files->session = session;
	files->epoch = 1;
	raw_spin_lock_init(&files->lock);
	mutex_init(&files->naming_lock);
	tp_held_init(&files->held);
	INIT_WORK(&files->naming, name_in_worker);
	INIT_DELAYED_WORK(&files->expiry, expire_in_worker);
	return files;
}

void tp_files_destroy(struct tp_files *files)
{
	struct tp_unnamed_file unnamed;

	if (!files)
		return;
	cancel_work_sync(&files->naming);
	cancel_delayed_work_sync(&files->expiry);
	while (take_unnamed(files, &unnamed))
		fput(unnamed.file);
	tp_held_destroy(&files->held);
	kvfree(files);
}
