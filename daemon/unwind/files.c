// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/unwind/files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "daemon/unwind/stored.h"
#include "lib/base/io.h"

/* Opening a file and filling its cache again costs as much as several rules. */
#define MAX_IDLE_NS TP_NS_PER_S

void code_files_init(struct code_files *files, struct images *images)
{
	files->images = images;
	tp_prepared_dirs_find(&files->prepared_dirs);
}

static void close_file(struct code_file *file)
{
	if (file->image == TICKPROF_IMAGE_UNKNOWN)
		return;
	tp_elf_close(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	if (file->prepared_fd >= 0)
		close(file->prepared_fd);
	*file = (struct code_file){ 0 };
}

void code_files_close(struct code_files *files)
{
	for (size_t i = 0; i < MAX_CODE_FILES; i++)
		close_file(&files->files[i]);
	files->clock = 0;
}

void code_files_end_round(struct code_files *files)
{
	uint64_t now_ns = 0;

	for (size_t i = 0; i < MAX_CODE_FILES; i++) {
		struct code_file *file = &files->files[i];

		if (file->image == TICKPROF_IMAGE_UNKNOWN)
			continue;
		now_ns = now_ns ?: tp_clock_ns(CLOCK_MONOTONIC);
		file->idle_since_ns = file->idle_since_ns ?: now_ns;
		if (!file->may_stay_open ||
		    now_ns - file->idle_since_ns >= MAX_IDLE_NS)
			close_file(file);
	}
}

/* Since the last round, the file may have been overwritten in place. */
static bool has_changed(struct code_files *files, const struct code_file *file)
{
	struct tp_image image;
	struct stat status;

	return images_get(files->images, file->image, &image) ||
	       fstat(file->fd, &status) ||
	       (uint64_t)status.st_size != image.size ||
	       file_mtime_ns(&status) != image.mtime_ns;
}

static void open_file(struct code_files *files, struct code_file *file,
		      uint32_t image)
{
	int err = 0;

	file->image = image;
	file->prepared_fd = -1;
	file->bytes = images_vdso(files->images, image, &file->size);
	file->fd = file->bytes ? -1 : images_open(files->images, image);
	file->may_stay_open =
		file->fd >= 0 && images_keep(files->images, image);
	if (file->bytes)
		err = tp_elf_open_memory(file->bytes, file->size, &file->elf);
	else if (file->fd >= 0)
		err = tp_elf_open_fd(file->fd, &file->elf);
	if (file->elf)
		file->prepared_fd =
			tp_prepared_open_any(&files->prepared_dirs, file->elf);
	/* What is learnt without these would be kept. Try again in the next round. */
	if ((err && err != -ENOEXEC) || is_shortage(file->prepared_fd)) {
		close_file(file);
		*file = (struct code_file){ .image = image,
					    .fd = -1,
					    .prepared_fd = -1 };
	}
}

struct code_file *code_files_get(struct code_files *files, uint32_t image)
{
	struct code_file *file = files->files;

	if (image == TICKPROF_IMAGE_UNKNOWN)
		return NULL;
	for (size_t i = 1; i < MAX_CODE_FILES && file->image != image; i++)
		if (files->files[i].image == image ||
		    files->files[i].last_use < file->last_use)
			file = &files->files[i];
	if (file->image != image ||
	    (file->idle_since_ns && has_changed(files, file))) {
		close_file(file);
		open_file(files, file, image);
	}
	file->idle_since_ns = 0;
	file->last_use = ++files->clock;
	return file->bytes || file->fd >= 0 ? file : NULL;
}

bool code_file_read(struct code_file *file, uint64_t offset, void *to,
		    size_t size)
{
	if (file->elf)
		return !tp_elf_read(file->elf, offset, to, size);
	if (!file->bytes)
		return pread(file->fd, to, size, (off_t)offset) ==
		       (ssize_t)size;
	if (offset > file->size || size > file->size - offset)
		return false;
	memcpy(to, file->bytes + offset, size);
	return true;
}
