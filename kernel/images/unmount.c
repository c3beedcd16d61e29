// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/delay.h>
#include <linux/fsnotify_backend.h>
#include <linux/slab.h>

#include "kernel/compat/compat.h"
#include "kernel/images/private.h"

#if TP_CAN_USE_FSNOTIFY

/* While a watch is in the list, it holds a reference to its mark. */
struct watch {
	struct fsnotify_mark mark;
	struct list_head link;
	struct tp_unmounts *unmounts;
	const void *sb; /* only ever compared; NULL once it is unmounted */
};

static void mark_detached(struct fsnotify_mark *mark,
			  struct fsnotify_group *group)
{
	struct watch *watch = container_of(mark, struct watch, mark);

	watch->unmounts->notify(watch->unmounts, watch->sb);
	WRITE_ONCE(watch->sb, NULL);
}

static void free_mark(struct fsnotify_mark *mark)
{
	struct watch *watch = container_of(mark, struct watch, mark);

	atomic_dec(&watch->unmounts->nr_marks);
	kfree(watch);
}

static const struct fsnotify_ops operations = {
	.freeing_mark = mark_detached,
	.free_mark = free_mark,
};

bool tp_unmounts_init(struct tp_unmounts *unmounts)
{
	INIT_LIST_HEAD(&unmounts->watches);
	unmounts->group = tp_fsnotify_alloc_group(&operations);
	return !IS_ERR(unmounts->group);
}

static void drop(struct watch *watch)
{
	list_del(&watch->link);
	fsnotify_destroy_mark(&watch->mark, watch->unmounts->group);
	fsnotify_put_mark(&watch->mark);
}

void tp_unmounts_destroy(struct tp_unmounts *unmounts)
{
	struct watch *watch, *next;

	list_for_each_entry_safe(watch, next, &unmounts->watches, link)
		drop(watch);
	/* An unmount that is under way still holds its mark. */
	for (;;) {
		bool all_back = !atomic_read(&unmounts->nr_marks);

		fsnotify_wait_marks_destroyed();
		if (all_back)
			break;
		usleep_range(100, 1000);
	}
	fsnotify_put_group(unmounts->group);
}

static int add_watch(struct tp_unmounts *unmounts, struct super_block *sb)
{
	struct watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL);
	int error;

	if (!watch)
		return -ENOMEM;
	watch->unmounts = unmounts;
	watch->sb = sb;
	atomic_inc(&unmounts->nr_marks);
	fsnotify_init_mark(&watch->mark, unmounts->group);
	error = fsnotify_add_inode_mark(&watch->mark, d_inode(sb->s_root), 0);
	if (error)
		fsnotify_put_mark(&watch->mark);
	else
		list_add(&watch->link, &unmounts->watches);
	return error;
}

int tp_unmounts_watch(struct tp_unmounts *unmounts, struct super_block *sb)
{
	struct watch *watch, *next;

	list_for_each_entry_safe(watch, next, &unmounts->watches, link) {
		const void *watched = READ_ONCE(watch->sb);

		if (watched == sb)
			return 0;
		if (!watched)
			drop(watch);
	}
	return add_watch(unmounts, sb);
}

#endif
