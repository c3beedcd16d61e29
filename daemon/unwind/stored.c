// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/unwind/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/base/bytes.h"
#include "lib/base/crc32.h"
#include "lib/base/intern.h"
#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/device/memory.h"
#include "lib/unwind/prepared.h"
#include "portable/step/step.h"

#define SUFFIX ".learnt"
#define NAME_SIZE (2 * (size_t)TP_ELF_MAX_BUILD_ID + sizeof(SUFFIX))
#define HEADER_SIZE TP_PREPARED_HEADER_SIZE
#define RECORD_SIZE TP_PREPARED_RECORD_SIZE
#define FILE_SIZE(nr_ranges) (HEADER_SIZE + ((nr_ranges) + 1) * RECORD_SIZE)
#define OPEN_FLAGS (O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
/* The folder takes at most these parts of the free memory, and of the free space. */
#define MEMORY_SHARE 64
#define SPACE_SHARE 4

_Static_assert(sizeof(struct tickprof_rule_range) <= RECORD_SIZE,
	       "records are decoded in place");

static const struct tp_blob *id_of(const struct tp_image *image)
{
	return image->build_id.size ? &image->build_id : &image->content_id;
}

/*
 * Each record ends in its own CRC, and the seal folds those together. Tools such
 * as strip and patchelf keep a build id, so it covers the file's layout too.
 */
static int32_t seal_of(const uint8_t *file, size_t nr_ranges,
		       const struct tp_image *image, uint32_t learner)
{
	uint32_t seal = tp_hash_word(learner, (uint32_t)image->size);

	/* Patched code keeps its build id, and a content id skips parts of a file. */
	seal = tp_crc32(seal, &image->mtime_ns, sizeof(image->mtime_ns));
	seal = tp_crc32(seal, file, HEADER_SIZE);
	seal = tp_crc32(seal, id_of(image)->data, id_of(image)->size);
	seal = tp_crc32(seal, image->code_segments.data,
			image->code_segments.size);
	for (size_t i = 0; i < nr_ranges; i++)
		seal = tp_hash_word(
			seal, tp_load32(file + FILE_SIZE(i) - sizeof(uint32_t),
					false));
	return (int32_t)seal;
}

uint32_t stored_learner_add_file(uint32_t learner, const struct stat *status)
{
	const uint64_t version[] = { (uint64_t)status->st_size,
				     (uint64_t)status->st_mtim.tv_sec,
				     (uint64_t)status->st_mtim.tv_nsec };

	return tp_crc32(learner, version, sizeof(version));
}

void stored_rules_put(struct tp_buffer *file,
		      const struct tickprof_rule_range *range)
{
	if (!file->size)
		tp_prepared_put_header(file);
	tp_prepared_put_range(file, range);
}

void stored_rules_seal(struct tp_buffer *file, const struct tp_image *image,
		       uint32_t learner)
{
	struct tickprof_rule_range seal = { .start = UINT32_MAX,
					    .end = UINT32_MAX };

	if (file->size < HEADER_SIZE || file->failed)
		return;
	seal.rule.cfa_offset =
		seal_of(file->data, (file->size - HEADER_SIZE) / RECORD_SIZE,
			image, learner);
	stored_rules_put(file, &seal);
}

static bool is_sealed(const struct tp_buffer *file,
		      const struct tp_image *image, uint32_t learner)
{
	struct tickprof_rule_range seal;

	return file->size >= FILE_SIZE(0) &&
	       file->size <= FILE_SIZE(STORED_MAX_RANGES) &&
	       file->size % RECORD_SIZE == HEADER_SIZE &&
	       tp_prepared_decode(file->data + file->size - RECORD_SIZE,
				  &seal) &&
	       seal.start == UINT32_MAX &&
	       seal.rule.cfa_offset == seal_of(file->data,
					       file->size / RECORD_SIZE - 1,
					       image, learner);
}

int stored_rules_decode(struct tp_buffer *file, const struct tp_image *image,
			uint32_t learner)
{
	struct tickprof_rule_range *ranges = (void *)file->data;
	struct tickprof_rule_range range = { .image = image->id };
	size_t count = file->size / RECORD_SIZE - 1;

	if (!is_sealed(file, image, learner))
		return -EBADMSG;
	for (size_t i = 0; i < count; i++) {
		uint32_t floor = range.end;

		if (!tp_prepared_decode(file->data + HEADER_SIZE +
						i * RECORD_SIZE,
					&range) ||
		    range.start < floor || range.start >= range.end ||
		    !tp_step_rule_is_valid(&range.rule))
			return -EBADMSG;
		ranges[i] = range;
	}
	return (int)count;
}

static bool is_private(int fd, struct stat *status)
{
	return !fstat(fd, status) && status->st_uid == geteuid() &&
	       !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_private_folder(const char *path, bool create)
{
	struct stat status;
	int fd;

	if (create)
		mkdir(path, 0700);
	fd = open(path, O_RDONLY | O_DIRECTORY | OPEN_FLAGS);
	if (fd < 0)
		return -errno;
	if (is_private(fd, &status))
		return fd;
	close(fd);
	return -EPERM;
}

static bool is_in_ram(const char *path)
{
	struct statfs status;

	return !statfs(path, &status) &&
	       ((uint32_t)status.f_type == TMPFS_MAGIC ||
		(uint32_t)status.f_type == RAMFS_MAGIC);
}

static int open_folder(bool create)
{
	static const char parents[][9] = { "/run", "/dev/shm", "/tmp" };
	const char *given = getenv(STORED_DIR_VARIABLE);
	int fd = -ENOENT;
	char path[48];

	if (given)
		return open_private_folder(given, create);
	for (size_t i = 0; i < ARRAY_SIZE(parents) && fd < 0; i++) {
		snprintf(path, sizeof(path), "%.8s/.tickprof-learnt-%u",
			 parents[i], (unsigned int)geteuid());
		if (is_in_ram(parents[i]))
			fd = open_private_folder(path, create);
	}
	return fd;
}

bool stored_rules_are_kept(void)
{
	int folder = open_folder(true);

	if (folder >= 0)
		close(folder);
	return folder >= 0;
}

/* False if the image has no id to be known by. */
static bool name_file(char name[NAME_SIZE], const struct tp_image *image)
{
	const struct tp_blob *id = id_of(image);
	struct tp_buffer hex = { 0 };
	bool named;

	tp_put_hex(&hex, id->data, id->size);
	snprintf(name, NAME_SIZE, "%s" SUFFIX, tp_buffer_string(&hex));
	named = id->size && !hex.failed;
	tp_buffer_free(&hex);
	return named;
}

static int read_whole(int fd, struct tp_buffer *file, size_t max_ranges)
{
	struct stat status;
	size_t size;

	if (!is_private(fd, &status) || !S_ISREG(status.st_mode) ||
	    status.st_nlink != 1 ||
	    status.st_size > (off_t)FILE_SIZE(STORED_MAX_RANGES))
		return -EBADMSG;
	size = (size_t)status.st_size;
	if (size > FILE_SIZE(max_ranges))
		return -EFBIG;
	if (!tp_buffer_reserve(file, size + 1))
		return -ENOMEM;
	if (tp_read_all(fd, file->data, size) != (ssize_t)size)
		return -EBADMSG;
	file->size = size;
	futimens(fd, NULL); /* marks it as lately used */
	return 0;
}

int stored_rules_read(struct tp_buffer *file, const struct tp_image *image,
		      size_t max_ranges)
{
	char name[NAME_SIZE];
	int folder = name_file(name, image) ? open_folder(false) : -ENOENT;
	int fd, err;

	if (folder < 0)
		return folder;
	fd = openat(folder, name, O_RDONLY | OPEN_FLAGS);
	err = fd < 0 ? -errno : read_whole(fd, file, max_ranges);
	if (fd >= 0)
		close(fd);
	close(folder);
	return err;
}

static uint64_t in_whole_pages(uint64_t size)
{
	uint64_t last = (uint64_t)sysconf(_SC_PAGESIZE) - 1;

	return (size + last) & ~last;
}

void stored_batch_begin(struct stored_batch *batch)
{
	uint64_t most = tp_memory_available() / MEMORY_SHARE;
	struct statfs status;

	*batch = (struct stored_batch){ .folder = open_folder(true) };
	if (batch->folder < 0)
		return;
	/* ramfs has no size, and says that no block is free. */
	if (!fstatfs(batch->folder, &status) && status.f_blocks)
		most = TP_MIN(most, (uint64_t)status.f_bavail *
					    (uint64_t)status.f_bsize /
					    SPACE_SHARE);
	batch->most_bytes = TP_MIN(most, STORED_MAX_BYTES);
}

/* A reader that meets the file half written finds no seal, and ignores it. */
void stored_batch_write(struct stored_batch *batch,
			const struct tp_buffer *file,
			const struct tp_image *image)
{
	uint64_t bytes = batch->written_bytes + in_whole_pages(file->size);
	char name[NAME_SIZE];
	int fd;

	if (file->failed || file->size > FILE_SIZE(STORED_MAX_RANGES) ||
	    bytes > batch->most_bytes || !name_file(name, image))
		return;
	if (unlinkat(batch->folder, name, 0) && errno == EISDIR)
		unlinkat(batch->folder, name, AT_REMOVEDIR);
	fd = openat(batch->folder, name,
		    O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, 0600);
	if (fd < 0)
		return;
	if (tp_write_all(fd, file->data, file->size))
		unlinkat(batch->folder, name, 0);
	else
		batch->written_bytes = bytes;
	close(fd);
}

struct kept_file {
	uint64_t last_use;
	uint64_t bytes;
	const char *name;
};

static int compare_latest_first(const void *left, const void *right)
{
	const struct kept_file *a = left, *b = right;

	return TP_COMPARE(b->last_use, a->last_use);
}

static void trim(const struct stored_batch *batch, const struct tp_names *names)
{
	TP_VEC(struct kept_file) files = { 0 };
	uint64_t bytes = 0;

	tp_vec_for_each(name, &names->list) {
		struct kept_file file = { .name = *name };
		struct stat status;

		if (!tp_ends_with(*name, SUFFIX) ||
		    fstatat(batch->folder, *name, &status, AT_SYMLINK_NOFOLLOW))
			continue;
		file.last_use = tp_key_pair((uint32_t)status.st_mtim.tv_sec,
					    (uint32_t)status.st_mtim.tv_nsec);
		file.bytes = in_whole_pages((uint64_t)status.st_size);
		if (!tp_vec_push(&files, file))
			break;
	}
	tp_vec_sort(&files, compare_latest_first);
	tp_vec_for_each(file, &files) {
		if (file->bytes > batch->most_bytes - bytes)
			unlinkat(batch->folder, file->name, 0);
		else
			bytes += file->bytes;
	}
	tp_vec_free(&files);
}

void stored_batch_end(struct stored_batch *batch)
{
	struct tp_names names = { 0 };

	if (batch->folder < 0)
		return;
	if (!tp_list_entries(batch->folder, ".", &names))
		trim(batch, &names);
	tp_names_free(&names);
	close(batch->folder);
}
