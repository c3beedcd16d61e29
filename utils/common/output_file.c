// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/common/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/samplefile/reader.h"
#include "utils/common/false_start.h"
#include "utils/common/message.h"

#define OPEN_FLAGS (O_NOFOLLOW | O_NOCTTY | O_CLOEXEC)
#define OLD_SUFFIX ".old"
#define FALSE_START_NS (2 * TP_NS_PER_S)
/* The daemon of a killed `record` takes a moment to finish its file. */
#define LOCK_TRIES 50
#define LOCK_PAUSE_MS 20

static int fail_to_write(const char *path, int err, struct tp_error *error)
{
	return tp_fail(error, err,
		       "cannot write %s: %s; choose another file with -o", path,
		       strerror(-err));
}

static bool is_named(int fd, const char *path)
{
	struct stat opened, named;

	return !fstat(fd, &opened) && !lstat(path, &named) &&
	       opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

static bool is_linked_file(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && S_ISREG(status.st_mode) &&
	       status.st_nlink;
}

static bool is_empty(int fd)
{
	char first;

	return !pread(fd, &first, 1, 0);
}

static bool is_profile(int fd)
{
	uint8_t start[16];
	ssize_t size = pread(fd, start, sizeof(start), 0);

	return size > 0 && tp_samplefile_recognise(start, (size_t)size);
}

/* On a file system that has no locks, we go on without. */
static bool is_locked_by_another(int fd)
{
	for (int tries = 0; tries < LOCK_TRIES; tries++) {
		if (!flock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
			return false;
		poll(NULL, 0, LOCK_PAUSE_MS);
	}
	return true;
}

static int fail_in_use(const char *path, struct tp_error *error)
{
	return tp_fail(
		error, -EBUSY,
		"another recording is writing %s; wait for it, or choose another file with -o",
		path);
}

/* Opens a file that we may replace. Returns its descriptor, or -ENOENT. */
static int open_replaceable(const char *path, struct tp_error *error)
{
	struct stat status;
	int fd = -1;

	if (lstat(path, &status))
		return fail_to_write(path, -errno, error);
	if (S_ISREG(status.st_mode)) {
		fd = open(path, O_RDONLY | O_NONBLOCK | OPEN_FLAGS);
		if (fd < 0)
			return fail_to_write(path, -errno, error);
		if (is_empty(fd) || is_profile(fd))
			return fd;
		close(fd);
	}
	return tp_fail(
		error, -EEXIST,
		"%s is not a profile, and would be lost; move it, or choose another file with -o",
		path);
}

/* Returns FILE.old's descriptor, or -ENOENT. `path` receives its name. */
static int open_old(const struct output_file *output, char *path,
		    struct tp_error *error)
{
	int fd = tp_format_path(path, "%s" OLD_SUFFIX, output->name);

	if (fd)
		return fail_to_write(output->name, fd, error);
	fd = open_replaceable(path, error);
	if (fd < 0 || is_named(output->earlier_fd, path) ||
	    !is_locked_by_another(fd))
		return fd;
	close(fd);
	return fail_in_use(path, error);
}

static int check_old(const struct output_file *output, struct tp_error *error)
{
	char path[PATH_MAX];
	int fd;

	if (is_empty(output->earlier_fd))
		return 0;
	fd = open_old(output, path, error);
	if (fd >= 0)
		close(fd);
	return fd == -ENOENT ? 0 : TP_MIN(fd, 0);
}

/* Or a power cut could take the file's name, and with it all that was synced. */
static void sync_folder_of(const char *path)
{
	char folder[PATH_MAX];
	int fd;

	if (tp_format_path(folder, "%.*s.", (int)(tp_basename(path) - path),
			   path))
		return;
	fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return;
	fsync(fd);
	close(fd);
}

static void release_earlier(struct output_file *output)
{
	if (output->earlier_fd >= 0)
		close(output->earlier_fd);
	output->earlier_fd = -1;
}

static void init(struct output_file *output, const char *name)
{
	*output = (struct output_file){ .name = name, .earlier_fd = -1 };
}

int output_file_share(struct output_file *output, int fd, const char *name,
		      struct tp_error *error)
{
	init(output, name);
	output->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (output->fd < 0)
		return tp_fail_errno(error, -errno, "cannot use %s", name);
	output->is_stored = is_linked_file(output->fd);
	/* The shell made it readable by all. Some file systems have no modes. */
	tp_keep_to_owner(output->fd);
	return 0;
}

static int open_standard_output(struct output_file *output,
				struct tp_error *error)
{
	if (isatty(STDOUT_FILENO))
		return tp_fail(
			error, -EINVAL,
			"standard output is a terminal, and a profile is binary; redirect it, or use `tickctl send`");
	return output_file_share(output, STDOUT_FILENO, "standard output",
				 error);
}

/* Disks and raw flash can seek. Pipes, serial ports and /dev/null cannot. */
static int open_stream(struct output_file *output, struct tp_error *error)
{
	output->fd = open(output->name, O_WRONLY | OPEN_FLAGS);
	if (output->fd < 0)
		return fail_to_write(output->name, -errno, error);
	if (lseek(output->fd, 1, SEEK_SET) != 1)
		return 0;
	close(output->fd);
	return tp_fail(
		error, -EINVAL,
		"%s is a disk or other storage, not a file; choose another with -o",
		output->name);
}

static int create_in_place(struct output_file *output, struct tp_error *error)
{
	output->fd = open(output->name, O_RDWR | O_CREAT | O_EXCL | OPEN_FLAGS,
			  0600);
	if (output->fd < 0)
		return fail_to_write(output->name, -errno, error);
	if (is_locked_by_another(output->fd) ||
	    !is_named(output->fd, output->name)) {
		close(output->fd);
		return fail_in_use(output->name, error);
	}
	output->stage = OUTPUT_INSTALLED;
	output->is_stored = true;
	return 0;
}

static int create_beside(struct output_file *output, struct tp_error *error)
{
	const char *path = output->name;
	int err;

	output->earlier_fd = open_replaceable(path, error);
	if (output->earlier_fd < 0)
		return output->earlier_fd;
	if (is_locked_by_another(output->earlier_fd) ||
	    !is_named(output->earlier_fd, path))
		return fail_in_use(path, error);
	err = check_old(output, error);
	if (err)
		return err;
	err = tp_format_path(output->beside, "%s.XXXXXX", path);
	if (err)
		return fail_to_write(path, err, error);
	output->fd = mkostemp(output->beside, O_CLOEXEC);
	if (output->fd < 0)
		return fail_to_write(path, -errno, error);
	flock(output->fd, LOCK_EX | LOCK_NB);
	output->stage = OUTPUT_BESIDE;
	output->is_stored = true;
	return 0;
}

int output_file_open(struct output_file *output, const char *path,
		     struct tp_error *error)
{
	struct stat status;
	int err;

	init(output, path);
	if (!strcmp(path, "-"))
		return open_standard_output(output, error);
	if (lstat(path, &status))
		return create_in_place(output, error);
	if (S_ISLNK(status.st_mode))
		return tp_fail(
			error, -ELOOP,
			"%s is a link, which is never followed; name the file itself, or use -o -",
			path);
	if (!S_ISREG(status.st_mode))
		return open_stream(output, error);
	err = create_beside(output, error);
	if (err)
		release_earlier(output);
	return err;
}

/* rename() leaves both names if they are links to one file. */
static int move(const char *from, const char *to)
{
	if (rename(from, to))
		return -errno;
	unlink(from);
	return 0;
}

int output_file_install(struct output_file *output, struct tp_error *error)
{
	const char *path = output->name;
	int err;

	if (output->stage != OUTPUT_BESIDE)
		return 0;
	if (!is_named(output->earlier_fd, path))
		return tp_fail(
			error, -ESTALE,
			"%s was moved or replaced as the recording began; try again",
			path);
	err = tp_format_path(output->aside, "%s" OLD_SUFFIX, output->beside);
	if (err)
		return fail_to_write(path, err, error);
	/* With a link the name is never missing, but FAT has no links. */
	if (link(path, output->aside) &&
	    (errno == EEXIST || rename(path, output->aside)))
		return fail_to_write(path, -errno, error);
	if (rename(output->beside, path)) {
		err = fail_to_write(path, -errno, error);
		move(output->aside, path);
		return err;
	}
	output->stage = OUTPUT_INSTALLED;
	return 0;
}

/* A false start does not push a better profile out of FILE.old. */
static bool old_stays(const struct output_file *output, int old_fd)
{
	return false_start_is_marked(output->earlier_fd) && !is_empty(old_fd) &&
	       !false_start_is_marked(old_fd);
}

uint64_t output_file_frees(const struct output_file *output)
{
	const uint64_t block_bytes = 512;
	struct tp_error error;
	char path[PATH_MAX];
	struct stat dropped;
	int old_fd, err;

	if (output->stage != OUTPUT_BESIDE || is_empty(output->earlier_fd))
		return 0;
	old_fd = open_old(output, path, &error);
	if (old_fd < 0)
		return 0;
	err = fstat(old_stays(output, old_fd) ? output->earlier_fd : old_fd,
		    &dropped);
	close(old_fd);
	if (err || dropped.st_nlink > 1)
		return 0;
	return (uint64_t)dropped.st_blocks * block_bytes;
}

static void keep_as_old(const struct output_file *output)
{
	struct tp_error error;
	char path[PATH_MAX];
	int old_fd = open_old(output, path, &error);
	int err = old_fd == -ENOENT ? 0 : TP_MIN(old_fd, 0);

	if (old_fd >= 0 && old_stays(output, old_fd)) {
		unlink(output->aside);
		print_note(
			"the last run's command failed at once, so %s still holds an earlier run",
			path);
	} else if (err || move(output->aside, path)) {
		print_warning(
			"%s cannot be replaced, so the last profile is kept as %s",
			path, output->aside);
	}
	if (old_fd >= 0)
		close(old_fd);
}

void output_file_confirm(struct output_file *output)
{
	if (output->stage != OUTPUT_INSTALLED)
		return;
	output->stage = OUTPUT_CONFIRMED;
	output->confirmed_ns = tp_clock_ns(CLOCK_MONOTONIC);
	if (output->earlier_fd >= 0 && is_empty(output->earlier_fd))
		unlink(output->aside);
	else if (output->earlier_fd >= 0)
		keep_as_old(output);
	release_earlier(output);
	sync_folder_of(output->name);
}

void output_file_note_failure(const struct output_file *output)
{
	if (output->stage == OUTPUT_CONFIRMED &&
	    tp_clock_ns(CLOCK_MONOTONIC) - output->confirmed_ns <
		    FALSE_START_NS)
		false_start_mark(output->fd);
}

/* A deleted file lasts while it is open, so its samples can still be saved. */
static bool write_again(const struct output_file *output)
{
	struct statvfs disk;
	struct stat status;
	off_t offset = 0;
	bool written;
	int fd;

	if (fstat(output->fd, &status) || fstatvfs(output->fd, &disk) ||
	    (uint64_t)disk.f_bavail * disk.f_frsize / 2 <
		    (uint64_t)status.st_size)
		return false;
	fd = open(output->name, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, 0600);
	if (fd < 0)
		return false;
	while (sendfile(fd, output->fd, &offset, 1 << 20) > 0)
		continue;
	written = offset == status.st_size && !fsync(fd);
	close(fd);
	if (!written)
		unlink(output->name);
	return written;
}

static int check_survival(const struct output_file *output,
			  struct tp_error *error)
{
	bool deleted = output->is_stored && !is_linked_file(output->fd);
	bool is_ours = output->stage != OUTPUT_BORROWED;
	bool overwritten = is_ours && !is_profile(output->fd);

	if (!deleted && !overwritten)
		return 0;
	if (is_ours && !overwritten && write_again(output))
		return tp_fail(
			error, -ENOENT,
			"%s was deleted during the recording, and has been written again; next time, give -o a place that is left alone",
			output->name);
	return tp_fail(
		error, -ENOENT,
		"%s was %s during the recording, and the samples are lost; record again, and give -o a place that is left alone",
		output->name, deleted ? "deleted or replaced" : "overwritten");
}

int output_file_finish(struct output_file *output, struct tp_error *error)
{
	int err = check_survival(output, error);

	if (!err && output->is_stored && fsync(output->fd) && errno != EINVAL)
		err = fail_to_write(output->name, -errno, error);
	if (!err && output->stage == OUTPUT_CONFIRMED &&
	    !is_named(output->fd, output->name))
		print_warning(
			"%s was moved during the recording, and the samples went with it",
			output->name);
	if (close(output->fd) && !err)
		err = fail_to_write(output->name, -errno, error);
	return err;
}

void output_file_discard(struct output_file *output)
{
	if (output->stage == OUTPUT_BESIDE)
		unlink(output->beside);
	else if (output->stage == OUTPUT_INSTALLED && output->earlier_fd >= 0)
		move(output->aside, output->name);
	else if (output->stage == OUTPUT_INSTALLED &&
		 is_named(output->fd, output->name))
		unlink(output->name);
	close(output->fd);
	release_earlier(output);
}
