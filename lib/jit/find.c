// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/jit/list.h"

#define MAX_PROC_FILE_SIZE (1U << 20)
#define SHORT_PATH_SIZE 32

/* Takes the path apart, so that no link is followed in any part of it. */
static int open_below(const char *root, char *path, uid_t owner)
{
	const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
	int fd = open(root, flags | O_DIRECTORY);
	struct stat status;

	while (fd >= 0 && path) {
		const char *name = strsep(&path, "/");
		int folder = fd;

		/* Look first: opening a device can have side effects. */
		fd = -1;
		if (!fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) &&
		    (path || S_ISREG(status.st_mode)))
			fd = openat(folder, name,
				    flags | O_NOFOLLOW |
					    (path ? O_DIRECTORY : 0));
		close(folder);
	}
	/* A second name could be a hard link to a file that only root may read. */
	if (fd < 0 || (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
		       status.st_nlink == 1 &&
		       (status.st_uid == owner || !status.st_uid)))
		return fd;
	close(fd);
	return -1;
}

static char *read_proc(uint32_t pid, const char *name, struct tp_buffer *text)
{
	char path[SHORT_PATH_SIZE];

	tp_buffer_clear(text);
	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	if (tp_read_file(path, MAX_PROC_FILE_SIZE, text))
		return NULL;
	return (char *)text->data;
}

/*
 * The last number on a line of the status file: the user as whom the process
 * makes files, or its pid in its own namespace.
 */
static uint32_t last_number(const char *status, const char *label,
			    uint32_t otherwise)
{
	char *at = strstr(status, label);

	if (at)
		at += strlen(label);
	while (at && *at == '\t')
		otherwise = (uint32_t)strtoul(at + 1, &at, 10);
	return otherwise;
}

/* A JIT maps its jitdump file, so that profilers can find it. */
static char *find_dump(char *maps, uint32_t own_pid)
{
	char ending[SHORT_PATH_SIZE], *at;

	snprintf(ending, sizeof(ending), "/jit-%u.dump\n", own_pid);
	at = maps ? strstr(maps, ending) : NULL;
	if (!at)
		return NULL;
	at[strlen(ending) - 1] = '\0';
	return strchr(strrchr(maps, '\n') ?: maps, '/') + 1;
}

bool tp_jit_open(uint32_t pid, struct tp_jit_list *list)
{
	struct tp_buffer text = { 0 };
	char root[SHORT_PATH_SIZE], path[SHORT_PATH_SIZE];
	char *found = read_proc(pid, "status", &text);
	uint32_t own_pid = pid;
	uid_t owner = geteuid();

	snprintf(root, sizeof(root), "/proc/%u/root", pid);
	if (found) {
		owner = last_number(found, "\nUid:", owner);
		own_pid = last_number(found, "\nNSpid:", pid);
	}
	/* Then it has gone, and a pid of its own could be another process's here. */
	if (access(root, F_OK)) {
		root[1] = '\0';
		own_pid = pid;
	}
	snprintf(path, sizeof(path), "tmp/perf-%u.map", own_pid);
	*list = (struct tp_jit_list){ .fd = open_below(root, path, owner) };
	if (list->fd < 0) {
		found = find_dump(read_proc(pid, "maps", &text), own_pid);
		list->is_dump = true;
		if (found)
			list->fd = open_below(root, found, owner);
	}
	tp_buffer_free(&text);
	return list->fd >= 0;
}
