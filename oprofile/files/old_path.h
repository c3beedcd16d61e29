/* SPDX-License-Identifier: GPL-2.0-or-later */
/* In an OProfile session, a file's path says whose samples it holds. */
#ifndef TP_OPROFILE_OLD_PATH_H
#define TP_OPROFILE_OLD_PATH_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* In place of a process, thread or CPU that was not told from the others. */
#define TP_OLD_ALL UINT32_MAX

enum tp_old_image_kind {
	TP_OLD_FILE, /* `name` is its path */
	TP_OLD_MODULE,
	TP_OLD_NO_VMLINUX,
	TP_OLD_ANON, /* `name` is the mapping's label */
};

struct tp_old_image {
	enum tp_old_image_kind kind;
	const char *name;
	uint32_t tgid; /* these three are for anonymous memory */
	uint64_t start;
	uint64_t end;
};

struct tp_old_path {
	struct tp_old_image application;
	struct tp_old_image image; /* in a file of arcs, the caller */
	struct tp_old_image callee;
	bool arcs;
	const char *event;
	uint64_t count;
	uint64_t unit_mask;
	uint32_t tgid;
	uint32_t tid;
	uint32_t cpu;
	char text[PATH_MAX]; /* holds the names */
};

/* `relative` starts below the session's folder. False: it is not that form. */
bool tp_old_path_parse(struct tp_old_path *path, const char *relative);

#endif
