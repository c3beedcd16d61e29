/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A process and its descendants. */
#ifndef TP_FAMILY_H
#define TP_FAMILY_H

#include <linux/pid.h>

struct tp_family {
	struct pid *ancestor; /* NULL: there is no family */
	bool children_only; /* the ancestor itself is left out */
	unsigned long mark; /* that its members inherit, or 0; see family.c */
};

/*
 * Follows the process numbered `pid` in the caller's namespace, or returns
 * -ESRCH. With `children_only` that process has to be a subreaper, or orphans
 * leave the family. Only one family at a time may be without `children_only`.
 */
int tp_family_follow(struct tp_family *family, u32 pid, bool children_only);
/*
 * Adds a further process and its descendants, by the mark alone. Returns -ESRCH,
 * -EINVAL if the family has no mark, or -EOPNOTSUPP if the process cannot bear it.
 */
int tp_family_adopt(const struct tp_family *family, unsigned long pid);
/* Harmless on a family that is all zeros. */
void tp_family_release(struct tp_family *family);

/* These two do not sleep, and take a bounded time. */
bool tp_family_has(const struct tp_family *family, struct task_struct *task);
/* Orphans count only if the ancestor is a subreaper. */
bool tp_current_descends_from(const struct pid *ancestor);

#endif
