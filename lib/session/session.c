// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/samplefile/format.h"

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
/* Names have eight digits, so that they sort as their numbers do. */
#define MAX_NUMBER 99999999

static int open_inside(int parent_fd, const char *name, bool create)
{
	struct stat status;
	int fd;

	if (create && !mkdirat(parent_fd, name, 0700))
		fsync(parent_fd);
	else if (create && errno != EEXIST)
		return -errno;
	fd = openat(parent_fd, name, FOLDER_FLAGS | O_NOFOLLOW);
	if (fd >= 0)
		return fd;
	fd = -errno;
	if (!fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) &&
	    S_ISLNK(status.st_mode))
		return -ELOOP;
	return fd;
}

static int fail_folder(struct tp_error *error, int err, const char *path,
		       const char *name)
{
	if (err == -ELOOP)
		return tp_fail(
			error, err,
			"%s%s%s is a link, which is never followed; remove it, or use --session-dir",
			path, *name ? "/" : "", name);
	return tp_fail(
		error, err,
		"cannot use %s%s%s: %s; choose another folder with --session-dir",
		path, *name ? "/" : "", name, strerror(-err));
}

int tp_sessions_open(struct tp_sessions *sessions, const char *session_dir,
		     bool create, struct tp_error *error)
{
	int err = create ? tp_make_dirs(session_dir, 0755) : 0;
	int fd;

	sessions->fd = -1;
	snprintf(sessions->path, sizeof(sessions->path), "%s/samples",
		 session_dir);
	if (err)
		return fail_folder(error, err, session_dir, "");
	fd = open(session_dir, FOLDER_FLAGS);
	if (fd < 0)
		return fail_folder(error, -errno, session_dir, "");
	sessions->fd = open_inside(fd, "samples", create);
	close(fd);
	if (sessions->fd < 0)
		return fail_folder(error, sessions->fd, sessions->path, "");
	/* Where the file system has no locks, go on without. */
	if (flock(sessions->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		tp_sessions_close(sessions);
		return tp_fail(
			error, -EBUSY,
			"another tickprofd is writing to %s; stop it, or use --session-dir",
			sessions->path);
	}
	return 0;
}

void tp_sessions_close(struct tp_sessions *sessions)
{
	if (sessions->fd >= 0)
		close(sessions->fd);
	sessions->fd = -1;
}

static bool is_fit_name(const char *name)
{
	if (!*name || *name == '.' || strlen(name) > TP_SESSION_MAX_NAME ||
	    !strcmp(name, TP_SESSION_CURRENT))
		return false;
	for (; *name; name++)
		if (*name == '/' || (unsigned char)*name < ' ')
			return false;
	return true;
}

int tp_session_check_name(const struct tp_sessions *sessions, const char *name,
			  struct tp_error *error)
{
	struct stat status;

	if (!is_fit_name(name))
		return tp_fail(
			error, -EINVAL,
			"'%.64s' cannot name a session: use 1 to %d bytes, with no '/' or leading '.', other than 'current'",
			name, TP_SESSION_MAX_NAME);
	if (!fstatat(sessions->fd, name, &status, AT_SYMLINK_NOFOLLOW))
		return tp_fail(error, -EEXIST,
			       "%s/%s exists already; choose another name",
			       sessions->path, name);
	return 0;
}

int tp_session_open(const struct tp_sessions *sessions, const char *name,
		    bool create, struct tp_error *error)
{
	int fd = open_inside(sessions->fd, name, create);

	return fd < 0 ? fail_folder(error, fd, sessions->path, name) : fd;
}

int tp_session_rename(const struct tp_sessions *sessions, const char *from,
		      const char *to, struct tp_error *error)
{
	if (renameat(sessions->fd, from, sessions->fd, to))
		return tp_fail_errno(error, -errno, "cannot make %s/%s",
				     sessions->path, to);
	return 0;
}

int tp_session_empty(const struct tp_sessions *sessions, const char *name,
		     struct tp_error *error)
{
	int fd = tp_session_open(sessions, name, false, error);
	struct tp_numbers numbers = { 0 };
	char file[TP_SEGMENT_NAME_SIZE];
	int err;

	if (fd < 0)
		return fd == -ENOENT ? 0 : fd;
	unlinkat(fd, TP_SESSION_MERGING, 0);
	err = tp_segment_list(fd, &numbers);
	tp_vec_for_each(number, &numbers.list)
		if (!err && unlinkat(fd, tp_segment_name(*number, file), 0))
			err = -errno;
	tp_vec_free(&numbers.list);
	fsync(fd);
	close(fd);
	return err ? tp_fail_errno(error, err, "cannot empty %s/%s",
				   sessions->path, name) :
		     0;
}

static int check_not_empty(const struct tp_sessions *sessions,
			   struct tp_error *error)
{
	int fd = tp_session_open(sessions, TP_SESSION_CURRENT, false, error);
	struct tp_numbers numbers = { 0 };
	int err = 0;

	if (fd < 0 && fd != -ENOENT)
		return fd;
	if (fd >= 0) {
		unlinkat(fd, TP_SESSION_MERGING, 0);
		err = tp_segment_list(fd, &numbers);
		close(fd);
	}
	if (err)
		tp_fail_errno(error, err, "cannot list %s/current",
			      sessions->path);
	else if (!numbers.list.count)
		err = tp_fail(
			error, -ENOENT,
			"%s/current holds nothing to save; run `tickctl start` first",
			sessions->path);
	tp_vec_free(&numbers.list);
	return err;
}

int tp_session_save(const struct tp_sessions *sessions, const char *name,
		    struct tp_error *error)
{
	int err = tp_session_check_name(sessions, name, error);

	if (!err)
		err = check_not_empty(sessions, error);
	if (!err)
		err = tp_session_rename(sessions, TP_SESSION_CURRENT, name,
					error);
	/* If this fails, the samples are still under one name or the other. */
	if (!err)
		fsync(sessions->fd);
	return err;
}

static int compare_numbers(const void *a, const void *b)
{
	return TP_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool parse_numbered(const char *name, const char *prefix,
			   const char *suffix, uint32_t *number)
{
	if (!tp_starts_with(name, prefix))
		return false;
	name += strlen(prefix);
	if (strspn(name, "0123456789") != 8 || strcmp(name + 8, suffix) != 0)
		return false;
	*number = (uint32_t)strtoul(name, NULL, 10);
	return true;
}

int tp_list_numbered(int folder_fd, const char *prefix, const char *suffix,
		     struct tp_numbers *numbers)
{
	struct tp_names names = { 0 };
	int err = tp_list_entries(folder_fd, ".", &names);
	uint32_t number;

	tp_vec_for_each(name, &names.list)
		if (parse_numbered(*name, prefix, suffix, &number) &&
		    !tp_vec_push(&numbers->list, number))
			err = -ENOMEM;
	tp_names_free(&names);
	tp_vec_sort(&numbers->list, compare_numbers);
	return err;
}

int tp_segment_list(int folder_fd, struct tp_numbers *numbers)
{
	return tp_list_numbered(folder_fd, "", TP_FILE_SUFFIX, numbers);
}

const char *tp_segment_name(uint32_t number, char name[TP_SEGMENT_NAME_SIZE])
{
	snprintf(name, TP_SEGMENT_NAME_SIZE, "%08" PRIu32 TP_FILE_SUFFIX,
		 number);
	return name;
}

int tp_session_create_file(int folder_fd, const char *name)
{
	int fd = openat(folder_fd, name,
			O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC,
			0600);

	return fd < 0 ? -errno : fd;
}

int tp_segment_create(int folder_fd, uint32_t number)
{
	char name[TP_SEGMENT_NAME_SIZE];

	if (number > MAX_NUMBER)
		return -EOVERFLOW;
	return tp_session_create_file(folder_fd, tp_segment_name(number, name));
}
