// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/files/result_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"

#define MAX_LINKS 40
#define OWN_DESCRIPTORS "/proc/self/fd"

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT,
				     SIGTERM, SIGXCPU, SIGXFSZ };

/* The file that a fatal signal removes, or NULL. */
static const char *volatile unfinished;

static void remove_and_die(int number)
{
	const char *path = unfinished;

	if (path)
		unlink(path);
	signal(number, SIG_DFL);
	raise(number);
}

static void remove_on_signal(const char *path)
{
	unfinished = path;
	/* What our parent ignores, as nohup does, stays ignored. */
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		if (signal(fatal_signals[i], remove_and_die) == SIG_IGN)
			signal(fatal_signals[i], SIG_IGN);
}

/* Formats the path of `name` in the folder that holds `path`. */
static int beside(char *result, const char *path, const char *name)
{
	return tp_format_path(result, "%.*s%s", (int)(tp_basename(path) - path),
			      path, name);
}

/* /dev/stdout leads there, to a file that the shell has already opened. */
static bool lies_in_proc(const char *path)
{
	char folder[PATH_MAX];
	struct statfs system;

	return !beside(folder, path, ".") && !statfs(folder, &system) &&
	       system.f_type == PROC_SUPER_MAGIC;
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. */
static int follow_links(char *target, const char *path)
{
	int err = tp_format_path(target, "%s", path);
	char link[PATH_MAX], next[PATH_MAX];

	for (unsigned int i = 0; !err && i < MAX_LINKS; i++) {
		ssize_t size = readlink(target, link, sizeof(link) - 1);

		if (size < 0 || lies_in_proc(target))
			return 0;
		link[size] = '\0';
		err = beside(next, *link == '/' ? "" : target, link);
		if (!err)
			err = tp_format_path(target, "%s", next);
	}
	return err ? err : -ELOOP;
}

static int open_in_place(struct result_file *file, bool private)
{
	int err;

	file->fd =
		open(file->target, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC);
	if (file->fd < 0)
		return -errno;
	err = private ? tp_keep_to_owner(file->fd) : 0;
	if (err)
		close(file->fd);
	return err;
}

static int create(struct result_file *file, mode_t mode)
{
	char folder[PATH_MAX], name[NAME_MAX];
	int err;

	snprintf(name, sizeof(name), "%.200s.%ld.part",
		 tp_basename(file->target), (long)getpid());
	err = beside(file->aside, file->target, name) ?:
		      beside(folder, file->target, ".");
	if (err)
		return err;
	/* A file with no name can get one only through /proc. */
	if (!access(OWN_DESCRIPTORS, X_OK)) {
		file->state = RESULT_UNNAMED;
		file->fd = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
		if (file->fd >= 0)
			return 0;
	}
	file->state = RESULT_ASIDE;
	remove_on_signal(file->aside);
	file->fd = open(file->aside, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			mode);
	if (file->fd >= 0)
		return 0;
	unfinished = NULL;
	return -errno;
}

int result_file_open(struct result_file *file, const char *path, bool private)
{
	struct stat old = { .st_mode = S_IFREG | 0666 };
	int err;

	*file = (struct result_file){ .state = RESULT_IN_PLACE };
	/* The kernel may refuse a link that a stranger left in /tmp. */
	if (stat(path, &old) && errno != ENOENT)
		return -errno;
	err = follow_links(file->target, path);
	if (err)
		return err;
	if (!S_ISREG(old.st_mode) || lies_in_proc(file->target))
		return open_in_place(file, private);
	return create(file, old.st_mode & (private ? 0600 : 0777));
}

static int link_as(int fd, const char *path)
{
	char own[sizeof(OWN_DESCRIPTORS "/2147483647")];

	snprintf(own, sizeof(own), OWN_DESCRIPTORS "/%d", fd);
	return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) ?
		       -errno :
		       0;
}

/* A link cannot replace a file, so then the new one goes aside for a moment. */
static int give_name(struct result_file *file)
{
	int err = link_as(file->fd, file->target);

	if (err != -EEXIST)
		return err;
	remove_on_signal(file->aside);
	err = link_as(file->fd, file->aside);
	if (!err)
		file->state = RESULT_ASIDE;
	return err;
}

int result_file_commit(struct result_file *file)
{
	int err = file->state == RESULT_UNNAMED ? give_name(file) : 0;

	if (close(file->fd) && !err)
		err = -errno;
	if (file->state == RESULT_ASIDE) {
		if (!err && rename(file->aside, file->target))
			err = -errno;
		if (err)
			unlink(file->aside);
	}
	unfinished = NULL;
	return err;
}

void result_file_discard(struct result_file *file)
{
	close(file->fd);
	if (file->state == RESULT_ASIDE)
		unlink(file->aside);
	unfinished = NULL;
}
