// SPDX-License-Identifier: GPL-2.0-or-later
/* Feeds a reader from descriptors, files and session folders. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/samplefile/reader.h"

#define CHUNK_SIZE 16384

int tp_reader_finish_fd(struct tp_reader *reader, int fd, const char *name,
			struct tp_error *error)
{
	uint8_t chunk[CHUNK_SIZE];
	ssize_t got;

	while ((got = tp_read_all(fd, chunk, sizeof(chunk))) > 0) {
		int err = tp_reader_feed(reader, chunk, (size_t)got, error);

		if (err)
			return err;
	}
	if (got < 0)
		return tp_fail_errno(error, (int)got, "cannot read %s", name);
	return tp_reader_end(reader, error);
}

int tp_reader_read_fd(struct tp_reader *reader, int fd, const char *name,
		      struct tp_error *error)
{
	tp_reader_begin(reader, name);
	return tp_reader_finish_fd(reader, fd, name, error);
}

static int read_file(struct tp_reader *reader, const char *path,
		     struct tp_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return tp_fail_errno(error, -errno, "cannot open %s", path);
	err = tp_reader_read_fd(reader, fd, path, error);
	close(fd);
	return err;
}

/*
 * Returns how many files were read. A power cut can leave a segment with no
 * record, and rotation can remove one as we read: neither spoils the others.
 */
static int read_segments(struct tp_reader *reader, const char *folder,
			 const struct tp_names *names, struct tp_error *error)
{
	char path[PATH_MAX];
	int nr_read = 0;

	tp_vec_for_each(name, &names->list) {
		struct tp_error why;
		int err = tp_format_path(path, "%s/%s", folder, *name);

		if (err)
			return tp_fail_errno(error, err, "cannot read %s",
					     folder);
		err = read_file(reader, path, &why);
		if ((err == -ENOEXEC || err == -ENOENT) &&
		    names->list.count > 1)
			tp_warn(tp_reader_log(reader), "%s", why.text);
		else if (err)
			return tp_fail(error, err, "%s", why.text);
		else
			nr_read++;
	}
	return nr_read;
}

static int read_folder(struct tp_reader *reader, const char *folder,
		       struct tp_error *error)
{
	struct tp_names names;
	int result = tp_list_dir(folder, TP_FILE_SUFFIX, &names);

	if (result)
		return tp_fail_errno(error, result, "cannot read %s", folder);
	result = read_segments(reader, folder, &names, error);
	tp_names_free(&names);
	if (!result)
		return tp_fail(
			error, -ENODATA,
			"%s holds no sample files (*%s); name a session's folder, such as samples/current",
			folder, TP_FILE_SUFFIX);
	return TP_MIN(result, 0);
}

const char *tp_session_within(const char *path, char *inner)
{
	struct tp_names names = { 0 };
	bool outer = !tp_format_path(inner, "%s/samples/current", path) &&
		     !access(inner, F_OK) &&
		     !tp_list_dir(path, TP_FILE_SUFFIX, &names) &&
		     !names.list.count;

	tp_names_free(&names);
	return outer ? inner : path;
}

int tp_reader_read_path(struct tp_reader *reader, const char *path,
			struct tp_error *error)
{
	struct stat status;

	if (!stat(path, &status) && S_ISDIR(status.st_mode))
		return read_folder(reader, path, error);
	return read_file(reader, path, error);
}
