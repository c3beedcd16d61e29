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
 * leave the family. Only one family at a time may be without `children_only`;
 * a second gets -EEXIST. Release it even after a failure.
 */
int tp_family_follow(struct tp_family *family, u32 pid, bool children_only);
/*
 * Adds a further process and its descendants, by the mark alone. Returns -ESRCH,
 * -EINVAL if the family has no mark, or -EOPNOTSUPP if the process cannot bear it.
 */
int tp_family_adopt(const struct tp_family *family, unsigned long pid);
/* Harmless on a family that is all zeros. */
void tp_family_release(struct tp_family *family);

/*
 * A reference to the process that has thread `pid` in the caller's namespace, or
 * NULL.
 */
struct pid *tp_process_find(u32 pid);

/* Whom `tickctl stat` measures. It changes nothing in them. */
struct tp_subject {
	struct pid *process; /* a reference, for put_pid() */
	bool is_itself; /* its own threads; otherwise its descendants */
};

/* That process, or with a `pid` of 0 the caller's descendants. May give -ESRCH. */
int tp_subject_choose(struct tp_subject *subject, u32 pid);

/* These two do not sleep, and take a bounded time. */
bool tp_family_has(const struct tp_family *family, struct task_struct *task);
/* Orphans count only if the caller was a subreaper. */
bool tp_subject_has_current(const struct tp_subject *subject);

#endif
