// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/input/bundle.h"
#include "host/input/gzip.h"
#include "host/input/loader.h"
#include "lib/base/io.h"
#include "lib/transfer/terminal_log.h"

#define STDIN_NAME "standard input"
#define STDIN_PATH "/dev/stdin"

void tp_loader_accept(struct tp_loader *loader,
		      const struct tp_input_kind *kind)
{
	loader->foreign = kind;
}

/* What is nothing else is read as a sample file or a session folder. */
static int load_plain(struct tp_loader *loader,
		      const struct tp_plain_file *file, const char *name,
		      struct tp_error *error)
{
	const struct tp_input_kind *foreign = loader->foreign;
	struct tp_reader *reader = loader->reader;
	const char *path = file->path;

	if (foreign && foreign->recognise(path))
		return foreign->load(loader->profile, reader, path, error);
	if (tp_bundle_recognise(path))
		return tp_bundle_read_path(loader->profile->finder, reader,
					   path, name, error);
	if (tp_terminal_log_recognise(path))
		return tp_terminal_log_read(reader, path, name, error);
	if (file->fd >= 0)
		return tp_reader_read_fd(reader, file->fd, name, error);
	if (!strcmp(path, STDIN_PATH))
		return tp_reader_read_fd(reader, STDIN_FILENO, name, error);
	return tp_reader_read_path(reader, path, error);
}

static int load_path(struct tp_loader *loader, const char *path,
		     const char *name, struct tp_error *error)
{
	struct tp_plain_file file;
	int err = tp_plain_file_open(&file, path, name,
				     tp_profile_log(loader->profile), error);

	if (!err)
		err = load_plain(loader, &file, name, error);
	tp_plain_file_close(&file);
	return err;
}

/* Makes standard input a file in memory, which can be read more than once. */
static int spool_standard_input(uint8_t *chunk, size_t size, ssize_t got)
{
	int fd = memfd_create("tickprof", MFD_CLOEXEC), err = 0;

	if (fd < 0)
		return -errno;
	while (!err && got) {
		err = got < 0 ? (int)got : tp_write_all(fd, chunk, (size_t)got);
		got = tp_read_all(STDIN_FILENO, chunk, size);
	}
	if (!err && (lseek(fd, 0, SEEK_SET) < 0 || dup2(fd, STDIN_FILENO) < 0))
		err = -errno;
	close(fd);
	return err;
}

/* A sample file is read as it comes. Anything else has to be whole. */
static int load_standard_input(struct tp_loader *loader, struct tp_error *error)
{
	struct tp_reader *reader = loader->reader;
	uint8_t chunk[4096];
	ssize_t got = tp_read_all(STDIN_FILENO, chunk, sizeof(chunk));
	int err;

	if (got > 0 && tp_samplefile_recognise(chunk, (size_t)got)) {
		tp_reader_begin(reader, STDIN_NAME);
		err = tp_reader_feed(reader, chunk, (size_t)got, error);
		return err ? err :
			     tp_reader_finish_fd(reader, STDIN_FILENO,
						 STDIN_NAME, error);
	}
	err = spool_standard_input(chunk, sizeof(chunk), got);
	if (err)
		return tp_fail_errno(error, err, "cannot read " STDIN_NAME);
	return load_path(loader, STDIN_PATH, STDIN_NAME, error);
}

int tp_loader_load(struct tp_loader *loader, const char *path,
		   struct tp_error *error)
{
	char inner[PATH_MAX];

	loader->run = TP_NONE;
	tp_profile_begin_input(loader->profile);
	if (!strcmp(path, "-"))
		return load_standard_input(loader, error);
	path = tp_session_within(path, inner);
	return load_path(loader, path, path, error);
}
