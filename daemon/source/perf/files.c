// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "daemon/images/images.h"
#include "daemon/source/perf/perf.h"
#include "lib/base/io.h"
#include "lib/base/text.h"

#define DELETED_SUFFIX " (deleted)"

/* The ways to a mapped file, which may be deleted or in another namespace. */
enum route {
	BY_NAME,
	BY_ROOT,
	BY_MAPPING,
	BY_PROGRAM,
	NR_ROUTES
};

static int route_to(char *path, int route, const struct perf_mapping *mapping,
		    const char *name)
{
	if (route == BY_NAME)
		return tp_format_path(path, "%s", name);
	if (route == BY_ROOT)
		return tp_format_path(path, "/proc/%u/root%s", mapping->pid,
				      name);
	if (route == BY_PROGRAM)
		return tp_format_path(path, "/proc/%u/exe", mapping->pid);
	return tp_format_path(path, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
			      mapping->pid, mapping->start, mapping->end);
}

static int open_by_any_route(const struct tp_image *image,
			     const struct perf_mapping *mapping)
{
	char path[PATH_MAX];
	int fd = -ENOENT;

	for (int route = 0; route < NR_ROUTES && fd < 0; route++)
		if (!route_to(path, route, mapping, image->name))
			fd = image_open_at(image, path);
	return fd;
}

static int open_image(void *data, uint32_t id)
{
	struct perf_files *files = data;
	struct tp_image image;

	tp_vec_for_each(file, &files->known)
		if (file->image == id && !images_get(files->images, id, &image))
			return open_by_any_route(&image, &file->latest);
	return -ENOENT;
}

void perf_files_init(struct perf_files *files, struct images *images)
{
	files->images = images;
	images_set_opener(images, open_image, files);
}

void perf_files_free(struct perf_files *files)
{
	tp_vec_free(&files->known);
}

/* If so, the inode has been rewritten or reused since it was mapped. */
static bool is_newer_than(const struct stat *status,
			  const struct perf_mapping *mapping)
{
	uint64_t age_ns = tp_clock_ns(CLOCK_REALTIME) - file_mtime_ns(status);

	return mapping->time_ns &&
	       age_ns < tp_clock_ns(CLOCK_MONOTONIC) - mapping->time_ns;
}

/*
 * On overlayfs and btrfs stat() gives another device than the mapping has, so
 * a path of ours that only has the right inode number is the last resort.
 */
static bool find_file(const struct perf_mapping *mapping, const char *name,
		      struct stat *status)
{
	char path[PATH_MAX];

	for (int turn = 0; turn <= NR_ROUTES; turn++) {
		if (route_to(path, turn % NR_ROUTES, mapping, name) ||
		    stat(path, status) || status->st_ino != mapping->inode ||
		    is_newer_than(status, mapping))
			continue;
		if (turn ||
		    status->st_dev == makedev(mapping->major, mapping->minor))
			return true;
	}
	return false;
}

static bool is_same_inode(const struct perf_mapping *a,
			  const struct perf_mapping *b)
{
	return a->inode == b->inode && a->major == b->major &&
	       a->minor == b->minor;
}

static bool is_known_as(struct perf_files *files, const struct perf_file *file,
			const struct perf_mapping *mapping,
			const struct tp_image *wanted)
{
	struct tp_image image;

	if (!is_same_inode(&file->latest, mapping) ||
	    images_get(files->images, file->image, &image) ||
	    strcmp(image.name, wanted->name) != 0)
		return false;
	if (wanted->kind == TICKPROF_IMAGE_VDSO)
		return image.flags == wanted->flags;
	/* A file that is out of reach has only its generation to go by. */
	if (!wanted->size)
		return file->latest.generation == mapping->generation;
	return image.size == wanted->size && image.mtime_ns == wanted->mtime_ns;
}

static uint32_t intern(struct perf_files *files,
		       const struct perf_mapping *mapping,
		       const struct tp_image *image,
		       uint64_t unchanged_until_ns)
{
	struct perf_file file = { .latest = *mapping,
				  .unchanged_until_ns = unchanged_until_ns };
	int fd = -1, id;

	file.latest.name = NULL;
	for (size_t i = files->known.count; i--;) {
		struct perf_file *known = &files->known.items[i];

		if (is_known_as(files, known, mapping, image)) {
			file.image = known->image;
			*known = file;
			return known->image;
		}
	}
	if (image->kind == TICKPROF_IMAGE_FILE && image->size)
		fd = open_by_any_route(image, mapping);
	id = images_add(files->images, image, fd);
	if (fd >= 0)
		close(fd);
	file.image = (uint32_t)id;
	if (id < 0 || !tp_vec_push(&files->known, file))
		return TICKPROF_IMAGE_UNKNOWN;
	return file.image;
}

static uint32_t vdso_image(struct perf_files *files,
			   const struct perf_mapping *mapping)
{
	struct tp_image image = {
		.kind = TICKPROF_IMAGE_VDSO,
		.size = mapping->end - mapping->start,
		.name = mapping->name,
	};

	if (mapping->end <= UINT32_MAX && kernel_word_size() == 8)
		image.flags = TICKPROF_IMAGE_COMPAT;
	return intern(files, mapping, &image, 0);
}

/*
 * A round holds the mappings of many short processes, which share their files.
 * One stat() answers for all that were made between the first and that call.
 */
static uint32_t image_found_since(struct perf_files *files,
				  const struct perf_mapping *mapping)
{
	struct tp_image image;

	tp_vec_for_each(file, &files->known) {
		if (!is_same_inode(&file->latest, mapping) ||
		    file->latest.generation != mapping->generation ||
		    mapping->time_ns < file->latest.time_ns ||
		    mapping->time_ns >= file->unchanged_until_ns ||
		    images_get(files->images, file->image, &image) ||
		    strcmp(image.name, mapping->name) != 0)
			continue;
		file->latest = *mapping;
		file->latest.name = NULL;
		return file->image;
	}
	return TICKPROF_IMAGE_UNKNOWN;
}

uint32_t perf_files_image(struct perf_files *files,
			  const struct perf_mapping *mapping)
{
	char name[PATH_MAX];
	struct tp_image image = { .kind = TICKPROF_IMAGE_FILE, .name = name };
	uint32_t found = image_found_since(files, mapping);
	struct stat status;
	uint64_t now_ns;

	if (mapping->is_written)
		return TICKPROF_IMAGE_UNKNOWN;
	if (found != TICKPROF_IMAGE_UNKNOWN)
		return found;
	if (!strcmp(mapping->name, "[vdso]") ||
	    !strcmp(mapping->name, "[sigpage]"))
		return vdso_image(files, mapping);
	if (!mapping->inode || mapping->name[0] != '/' ||
	    tp_format_path(name, "%s", mapping->name))
		return TICKPROF_IMAGE_UNKNOWN;
	if (tp_ends_with(name, DELETED_SUFFIX)) {
		name[strlen(name) - strlen(DELETED_SUFFIX)] = '\0';
		image.flags = TICKPROF_IMAGE_DELETED;
	}
	/* With no time for the mapping, nothing shows since when the file is so. */
	now_ns = mapping->time_ns ? tp_clock_ns(CLOCK_MONOTONIC) : 0;
	if (find_file(mapping, name, &status)) {
		image.size = (uint64_t)status.st_size;
		image.mtime_ns = file_mtime_ns(&status);
	} else {
		image.flags = TICKPROF_IMAGE_DELETED;
	}
	return intern(files, mapping, &image, image.flags ? 0 : now_ns);
}

static bool is_mapped(void *mapped, uint32_t id)
{
	return tp_keys_find(mapped, id) != TP_NOT_FOUND;
}

void perf_files_prune(struct perf_files *files, struct tp_keys *mapped)
{
	struct tp_image image;
	size_t kept = 0;

	images_prune(files->images, is_mapped, mapped);
	tp_vec_for_each(file, &files->known)
		if (!images_get(files->images, file->image, &image))
			files->known.items[kept++] = *file;
	files->known.count = kept;
}
