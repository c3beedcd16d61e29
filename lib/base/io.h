/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files and clocks. Calls return 0 or a negative errno, and retry on EINTR. */
#ifndef TP_BASE_IO_H
#define TP_BASE_IO_H

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "lib/base/buffer.h"
#include "lib/base/vec.h"

int tp_write_all(int fd, const void *bytes, size_t size);
/* Returns the bytes read: fewer than `size` only at the end of the file. */
ssize_t tp_read_all(int fd, void *bytes, size_t size);

/*
 * Append all that is left to read, and put a NUL after it. More than `limit`
 * bytes gives -EFBIG.
 */
int tp_read_fd(int fd, size_t limit, struct tp_buffer *contents);
int tp_read_file(const char *path, size_t limit, struct tp_buffer *contents);
/* The first line of a small file, such as one in sysfs, cut to fit. */
int tp_read_line(const char *path, char *line, size_t size);

/* Makes a regular file private to its owner. Other files are left alone. */
int tp_keep_to_owner(int fd);

/* Whether both paths lead to one file. */
bool tp_same_file(const char *a, const char *b);

/* Makes a folder, and any that are missing above it. */
int tp_make_dirs(const char *path, mode_t mode);

/*
 * Deletes a file, or a folder with all that is in it. It follows no link, and
 * enters no other file system.
 */
int tp_remove_tree(const char *path);

struct tp_names {
	TP_VEC(char *) list;
};

/*
 * Appends the name of each entry of a folder but "." and "..", in the folder's
 * own order. A relative `path` starts at `at_fd`, as for openat().
 */
int tp_list_entries(int at_fd, const char *path, struct tp_names *names);
/* The entries of a folder that end in `suffix` and are not hidden, sorted. */
int tp_list_dir(const char *path, const char *suffix, struct tp_names *names);
/*
 * Appends the path of each regular file at any depth below `path`. It follows
 * no link to a folder, and passes over folders that it may not read.
 */
int tp_list_tree(const char *path, struct tp_names *names);
/* The same, but it enters only the folders whose path `enters` accepts. */
int tp_list_tree_where(const char *path, bool (*enters)(const char *folder),
		       struct tp_names *names);
/* Appends a copy. */
int tp_names_add(struct tp_names *names, const char *name);
void tp_names_free(struct tp_names *names);

/* Formats into a buffer of PATH_MAX bytes, or gives -ENAMETOOLONG. */
int tp_format_path(char *path, const char *format, ...) TP_PRINTF(2, 3);

/* Fails for a process's CPU clock once the process is gone. */
int tp_read_clock(clockid_t clock, uint64_t *ns);
uint64_t tp_clock_ns(clockid_t clock);

#endif
