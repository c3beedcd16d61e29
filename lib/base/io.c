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
#include <sys/syscall.h>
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

int tp_keep_to_owner(int fd)
{
	struct stat status;

	if (fstat(fd, &status))
		return -errno;
	if (!S_ISREG(status.st_mode) || !(status.st_mode & 077))
		return 0;
	return fchmod(fd, status.st_mode & 0700) ? -errno : 0;
}

bool tp_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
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

/* Calls `visit` for each entry but "." and "..", until one call fails. */
static int read_folder(int at_fd, const char *path,
		       int (*visit)(void *data, const struct dirent *entry),
		       void *data)
{
	int fd = openat(at_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	int err = folder ? 0 : -errno;

	while (folder && !err) {
		const struct dirent *entry;

		errno = 0;
		entry = readdir(folder);
		if (!entry) {
			err = -errno;
			break;
		}
		if (strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			err = visit(data, entry);
	}
	if (folder)
		closedir(folder);
	else if (fd >= 0)
		close(fd);
	return err;
}

static int add_name(void *names, const struct dirent *entry)
{
	return tp_names_add(names, entry->d_name);
}

int tp_list_entries(int at_fd, const char *path, struct tp_names *names)
{
	return read_folder(at_fd, path, add_name, names);
}

/* `device` is that of the folder above, or NULL at the top. */
static int remove_at(int at_fd, const char *name, const dev_t *device)
{
	struct tp_names entries = { 0 };
	struct stat status;
	int err, fd;

	if (fstatat(at_fd, name, &status, AT_SYMLINK_NOFOLLOW))
		return -errno;
	if (!S_ISDIR(status.st_mode))
		return unlinkat(at_fd, name, 0) ? -errno : 0;
	if (device && status.st_dev != *device)
		return -EBUSY;
	fd = openat(at_fd, name,
		    O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = tp_list_entries(fd, ".", &entries);
	tp_vec_for_each(entry, &entries.list)
		if (!err)
			err = remove_at(fd, *entry, &status.st_dev);
	tp_names_free(&entries);
	close(fd);
	return err || !unlinkat(at_fd, name, AT_REMOVEDIR) ? err : -errno;
}

int tp_remove_tree(const char *path)
{
	return remove_at(AT_FDCWD, path, NULL);
}

static void sort_from(struct tp_names *names, size_t first)
{
	if (names->list.count > first)
		qsort(names->list.items + first, names->list.count - first,
		      sizeof(*names->list.items), compare_names);
}

int tp_list_dir(const char *path, const char *suffix, struct tp_names *names)
{
	size_t nr_kept = 0;
	int err;

	*names = (struct tp_names){ 0 };
	err = tp_list_entries(AT_FDCWD, path, names);
	tp_vec_for_each(name, &names->list) {
		if (**name != '.' && tp_ends_with(*name, suffix))
			names->list.items[nr_kept++] = *name;
		else
			free(*name);
	}
	names->list.count = nr_kept;
	if (err)
		tp_names_free(names);
	sort_from(names, 0);
	return err;
}

struct tree_walk {
	const char *folder; /* the one being read */
	struct tp_names folders;
	struct tp_names *files;
};

/* Links to files count. Links to folders don't: they loop, or lead out. */
static int add_to_tree(void *data, const struct dirent *entry)
{
	struct tree_walk *walk = data;
	unsigned int type = entry->d_type;
	char path[PATH_MAX];
	struct stat status;

	if (tp_format_path(path, "%s/%s", walk->folder, entry->d_name))
		return 0;
	if (type == DT_UNKNOWN && !lstat(path, &status))
		type = IFTODT(status.st_mode);
	if (type == DT_LNK && !stat(path, &status) && S_ISREG(status.st_mode))
		type = DT_REG;
	if (type == DT_DIR)
		return tp_names_add(&walk->folders, path);
	return type == DT_REG ? tp_names_add(walk->files, path) : 0;
}

int tp_list_tree_where(const char *path, bool (*enters)(const char *folder),
		       struct tp_names *names)
{
	struct tree_walk walk = { .files = names };
	int err = tp_names_add(&walk.folders, path);

	for (size_t i = 0; err != -ENOMEM && i < walk.folders.list.count; i++) {
		size_t nr_folders = walk.folders.list.count;
		size_t nr_files = names->list.count;

		walk.folder = walk.folders.list.items[i];
		if (enters && !enters(walk.folder))
			continue;
		err = read_folder(AT_FDCWD, walk.folder, add_to_tree, &walk);
		sort_from(&walk.folders, nr_folders);
		sort_from(names, nr_files);
	}
	tp_names_free(&walk.folders);
	return err == -ENOMEM ? err : 0;
}

int tp_list_tree(const char *path, struct tp_names *names)
{
	return tp_list_tree_where(path, NULL, names);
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

/*
 * Before Linux 4.13, MIPS's vDSO fails with ENOSYS for CPU clocks, and on many
 * boards for every fine clock. It expects the C library to make the system call
 * then, which glibc has not done since 2.31. A static kit brings such a glibc.
 */
static int read_clock_without_vdso(clockid_t clock, uint64_t *ns)
{
#if defined(__mips__) && defined(SYS_clock_gettime)
	struct {
		long s, ns;
	} now;

	if (syscall(SYS_clock_gettime, clock, &now))
		return -errno;
	*ns = (uint64_t)now.s * TP_NS_PER_S + (uint64_t)now.ns;
	return 0;
#else
	return -ENOSYS;
#endif
}

int tp_read_clock(clockid_t clock, uint64_t *ns)
{
	struct timespec now;

	*ns = 0;
	if (clock_gettime(clock, &now))
		return errno == ENOSYS ? read_clock_without_vdso(clock, ns) :
					 -errno;
	*ns = (uint64_t)now.tv_sec * TP_NS_PER_S + (uint64_t)now.tv_nsec;
	return 0;
}

uint64_t tp_clock_ns(clockid_t clock)
{
	uint64_t ns;

	tp_read_clock(clock, &ns);
	return ns;
}
