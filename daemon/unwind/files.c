// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/unwind_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/unwind/prepared.h"

void code_files_init(struct code_files *files, struct images *images)
{
	const char *dir = getenv(TP_PREPARED_DIR_VARIABLE);

	if (!dir || !*dir)
		dir = TP_PREPARED_DIR;
	*files = (struct code_files){
		.images = images,
		.prepared_dir = access(dir, X_OK) ? NULL : dir,
	};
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

static void open_file(struct code_files *files, struct code_file *file,
		      uint32_t image)
{
	file->image = image;
	file->prepared_fd = -1;
	file->bytes = images_vdso(files->images, image, &file->size);
	file->fd = file->bytes ? -1 : images_open(files->images, image);
	if (file->bytes)
		tp_elf_open_memory(file->bytes, file->size, &file->elf);
	else if (file->fd >= 0)
		tp_elf_open_fd(file->fd, &file->elf);
	if (file->elf && files->prepared_dir)
		file->prepared_fd =
			tp_prepared_open(files->prepared_dir, file->elf);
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
	if (file->image != image) {
		close_file(file);
		open_file(files, file, image);
	}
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
