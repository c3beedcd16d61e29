// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/common/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"

#define OPEN_FLAGS (O_WRONLY | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC)

int output_file_share(struct output_file *output, int fd, const char *name,
		      struct tp_error *error)
{
	output->name = name;
	output->created[0] = '\0';
	output->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (output->fd < 0)
		return tp_fail_errno(error, -errno, "cannot use %s", name);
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

static int create(struct output_file *output, const char *path, bool beside)
{
	int err = tp_format_path(output->created, "%s%s", path,
				 beside ? ".XXXXXX" : "");

	if (err)
		return err;
	output->fd = beside ? mkostemp(output->created, O_CLOEXEC) :
			      open(path, OPEN_FLAGS | O_CREAT | O_EXCL, 0600);
	if (output->fd < 0)
		return -errno;
	/* Or a power cut could take the file, with all that was synced. */
	sync_folder_of(path);
	return 0;
}

int output_file_open(struct output_file *output, const char *path,
		     struct tp_error *error)
{
	struct stat status;
	int err;

	output->name = path;
	output->created[0] = '\0';
	if (!strcmp(path, "-"))
		return open_standard_output(output, error);
	if (lstat(path, &status)) {
		err = create(output, path, false);
	} else if (S_ISREG(status.st_mode)) {
		err = create(output, path, true);
	} else if (S_ISLNK(status.st_mode)) {
		return tp_fail(
			error, -ELOOP,
			"%s is a link, which is never followed; name the file itself, or use -o -",
			path);
	} else if (S_ISBLK(status.st_mode)) {
		return tp_fail(
			error, -EINVAL,
			"%s is a disk, not a file; choose another with -o",
			path);
	} else {
		output->fd = open(path, OPEN_FLAGS);
		err = output->fd < 0 ? -errno : 0;
	}
	if (err)
		tp_fail(error, err,
			"cannot write %s: %s; choose another file with -o",
			path, strerror(-err));
	return err;
}

bool output_file_is_aside(const struct output_file *output)
{
	return output->created[0] && strcmp(output->created, output->name) != 0;
}

int output_file_commit(struct output_file *output, struct tp_error *error)
{
	if (close(output->fd))
		return tp_fail_errno(error, -errno, "cannot write %s",
				     output->name);
	if (output_file_is_aside(output) &&
	    rename(output->created, output->name))
		return tp_fail_errno(
			error, -errno,
			"the samples are in %s, as %s cannot be replaced",
			output->created, output->name);
	if (output_file_is_aside(output))
		sync_folder_of(output->name);
	return 0;
}

void output_file_discard(struct output_file *output)
{
	close(output->fd);
	if (output->created[0])
		unlink(output->created);
}

void output_file_keep(struct output_file *output)
{
	close(output->fd);
}
