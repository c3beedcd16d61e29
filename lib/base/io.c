// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/io.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/text.h"

#define SMALLEST_READ 4096

int tp_write_all(int fd, const void *bytes, size_t size)
{
	const uint8_t *next = bytes;

	while (size) {
		ssize_t written = write(fd, next, size);

		if (written < 0 && errno == EINTR)
			continue;
		if (written <= 0)
			return written ? -errno : -EIO;
		next += written;
		size -= (size_t)written;
	}
	return 0;
}

ssize_t tp_read_all(int fd, void *bytes, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = read(fd, (uint8_t *)bytes + done, size - done);

		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return -errno;
		if (!got)
			break;
		done += (size_t)got;
	}
	return (ssize_t)done;
}

int tp_read_fd(int fd, size_t limit, struct tp_buffer *contents)
{
	size_t start = contents->size;

	for (;;) {
		uint8_t *room = tp_buffer_reserve(contents, SMALLEST_READ);
		size_t size = contents->capacity - contents->size - 1;
		ssize_t got;

		if (!room)
			return -ENOMEM;
		got = tp_read_all(fd, room, size);
		room[TP_MAX(got, 0)] = 0;
		if (got < 0)
			return (int)got;
		contents->size += (size_t)got;
		if (contents->size - start > limit)
			return -EFBIG;
		if ((size_t)got < size)
			return 0;
	}
}

int tp_read_file(const char *path, size_t limit, struct tp_buffer *contents)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;
	err = tp_read_fd(fd, limit, contents);
	close(fd);
	return err;
}

int tp_read_line(const char *path, char *line, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got;

	line[0] = 0;
	if (fd < 0)
		return -errno;
	got = tp_read_all(fd, line, size - 1);
	close(fd);
	line[TP_MAX(got, 0)] = 0;
	line[strcspn(line, "\n")] = 0;
	return got < 0 ? (int)got : 0;
}

static int make_dir(const char *path, mode_t mode)
{
	struct stat status;
	int err;

	if (!mkdir(path, mode))
		return 0;
	err = -errno;
	if (stat(path, &status))
		return err;
	return S_ISDIR(status.st_mode) ? 0 : -ENOTDIR;
}

int tp_make_dirs(const char *path, mode_t mode)
{
	char partial[PATH_MAX];
	int err = make_dir(path, mode);

	if (err != -ENOENT || !*path)
		return err;
	err = tp_format_path(partial, "%s/", path);
	for (char *slash = partial; !err && (slash = strchr(slash + 1, '/'));) {
		*slash = 0;
		err = make_dir(partial, mode);
		*slash = '/';
	}
	return err;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

int tp_names_add(struct tp_names *names, const char *name)
{
	char *copy = strdup(name);

	if (copy && tp_vec_push(&names->list, copy))
		return 0;
	free(copy);
	return -ENOMEM;
}

static int collect_names(DIR *dir, const char *suffix, bool hidden_too,
			 struct tp_names *names)
{
	for (;;) {
		struct dirent *entry;

		errno = 0;
		entry = readdir(dir);
		if (!entry)
			return -errno;
		if ((entry->d_name[0] == '.' && !hidden_too) ||
		    !strcmp(entry->d_name, ".") ||
		    !strcmp(entry->d_name, "..") ||
		    !tp_ends_with(entry->d_name, suffix))
			continue;
		if (tp_names_add(names, entry->d_name))
			return -ENOMEM;
	}
}

int tp_list_dir(const char *path, const char *suffix, struct tp_names *names)
{
	DIR *dir = opendir(path);
	int err;

	*names = (struct tp_names){ 0 };
	if (!dir)
		return -errno;
	err = collect_names(dir, suffix, false, names);
	closedir(dir);
	if (err)
		tp_names_free(names);
	tp_vec_sort(&names->list, compare_names);
	return err;
}

static int sort_entries(const char *folder, struct tp_names *folders,
			struct tp_names *files)
{
	struct tp_names entries = { 0 };
	char path[PATH_MAX];
	DIR *dir = opendir(folder);
	int err = 0;

	if (!dir)
		return 0;
	if (collect_names(dir, "", true, &entries) == -ENOMEM)
		err = -ENOMEM;
	closedir(dir);
	tp_vec_sort(&entries.list, compare_names);
	tp_vec_for_each(name, &entries.list) {
		struct stat status;

		if (err || tp_format_path(path, "%s/%s", folder, *name) ||
		    lstat(path, &status))
			continue;
		if (S_ISDIR(status.st_mode))
			err = tp_names_add(folders, path);
		else if (!stat(path, &status) && S_ISREG(status.st_mode))
			err = tp_names_add(files, path);
	}
	tp_names_free(&entries);
	return err;
}

int tp_list_tree(const char *path, struct tp_names *names)
{
	struct tp_names folders = { 0 };
	int err = tp_names_add(&folders, path);

	for (size_t i = 0; !err && i < folders.list.count; i++)
		err = sort_entries(folders.list.items[i], &folders, names);
	tp_names_free(&folders);
	return err;
}

void tp_names_free(struct tp_names *names)
{
	tp_vec_for_each(name, &names->list)
		free(*name);
	tp_vec_free(&names->list);
}

int tp_format_path(char *path, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(path, PATH_MAX, format, args);
	va_end(args);
	return length < 0 || length >= PATH_MAX ? -ENAMETOOLONG : 0;
}

uint64_t tp_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * TP_NS_PER_S + (uint64_t)now.tv_nsec;
}
