// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/symbols/private.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/crc32.h"

struct tp_finder *tp_finder_new(const struct tp_log *log)
{
	struct tp_finder *finder = calloc(1, sizeof(*finder));

	if (finder && log)
		finder->log = *log;
	return finder;
}

void tp_finder_free(struct tp_finder *finder)
{
	if (!finder)
		return;
	tp_finder_flush_warnings(finder, 0);
	tp_vec_for_each(code, &finder->codes)
		tp_code_free(*code);
	tp_vec_for_each(binary, &finder->binaries)
		tp_binary_forget(*binary);
	tp_vec_for_each(binary, &finder->binaries)
		tp_binary_free(*binary);
	tp_vec_for_each(file, &finder->split_files)
		tp_file_close(*file);
	tp_vec_for_each(tree, &finder->sysroots)
		tp_file_tree_uninit(tree);
	tp_vec_for_each(file, &finder->packed)
		free(file->name);
	tp_vec_for_each(bundle, &finder->bundles)
		tp_unmap(bundle);
	tp_vec_free(&finder->codes);
	tp_vec_free(&finder->binaries);
	tp_vec_free(&finder->sysroots);
	tp_vec_free(&finder->packed);
	tp_vec_free(&finder->bundles);
	tp_names_free(&finder->vmlinux);
	tp_intern_free(&finder->keys);
	tp_intern_free(&finder->split_paths);
	tp_vec_free(&finder->split_files);
	tp_sources_uninit(&finder->sources);
	tp_debuginfod_free(finder->debuginfod);
	free(finder);
}

int tp_finder_add_sysroot(struct tp_finder *finder, const char *path,
			  struct tp_error *error)
{
	struct tp_file_tree tree = { 0 };
	size_t length = strlen(path);

	if (access(path, R_OK))
		return tp_fail_errno(error, -errno, "--sysroot %s", path);
	while (length > 1 && path[length - 1] == '/')
		length--;
	tree.root = strndup(path, length);
	if (tree.root && tp_vec_push(&finder->sysroots, tree))
		return 0;
	free(tree.root);
	return tp_fail_errno(error, -ENOMEM, "--sysroot %s", path);
}

int tp_finder_add_file(struct tp_finder *finder, const char *path)
{
	int err = tp_finder_add_sysroot(finder, path, NULL);

	if (!err)
		finder->sysroots.items[finder->sysroots.count - 1].unlisted =
			true;
	return err;
}

const char *tp_finder_sysroot(const struct tp_finder *finder, size_t index)
{
	return index < finder->sysroots.count ?
		       finder->sysroots.items[index].root :
		       NULL;
}

int tp_finder_add_vmlinux(struct tp_finder *finder, const char *path,
			  struct tp_error *error)
{
	if (access(path, R_OK))
		return tp_fail_errno(error, -errno, "--vmlinux %s", path);
	if (!tp_keep_string(&finder->vmlinux, strdup(path)))
		return tp_fail_errno(error, -ENOMEM, "--vmlinux %s", path);
	return 0;
}

int tp_finder_map_bundle(struct tp_finder *finder, const char *path,
			 struct tp_blob *bytes)
{
	int err = tp_map_path(path, bytes);

	if (err || tp_vec_push(&finder->bundles, *bytes))
		return err;
	tp_unmap(bytes);
	return -ENOMEM;
}

int tp_finder_add_packed(struct tp_finder *finder, const char *key,
			 const char *name, struct tp_blob bytes)
{
	struct tp_packed_file file = { .bytes = bytes };

	if (strlen(key) >= sizeof(file.key))
		return 0;
	stpcpy(file.key, key);
	file.name = strdup(name);
	if (file.name && tp_vec_push(&finder->packed, file))
		return 0;
	free(file.name);
	return -ENOMEM;
}

const struct tp_log *tp_finder_log(const struct tp_finder *finder)
{
	return &finder->log;
}

static uint32_t crc_of(uint32_t crc, const char *text)
{
	return tp_crc32(crc, text, strlen(text) + 1);
}

/* Bundles store keys, so they must come out the same in every version. */
static void make_key(char key[TP_KEY_SIZE], const struct tp_id *id,
		     const struct tp_image *image, const char *kernel_release)
{
	char text[TP_ID_TEXT_SIZE];
	uint32_t crc;

	if (id->kind != TP_ID_NONE) {
		snprintf(key, TP_KEY_SIZE, "%s-id/%s",
			 id->kind == TP_ID_BUILD ? "build" : "content",
			 tp_id_text(id, text));
		return;
	}
	crc = crc_of(crc_of(0, image->name), kernel_release);
	snprintf(key, TP_KEY_SIZE, "no-id/%08" PRIx32 "-%" PRIx64 "-%" PRIx64,
		 crc, image->kind == TICKPROF_IMAGE_FILE ? image->size : 0,
		 image->mtime_ns);
}

static struct tp_binary *new_binary(struct tp_finder *finder,
				    const struct tp_image *image,
				    const char *kernel_release)
{
	struct tp_binary *binary = calloc(1, sizeof(*binary));

	if (!binary)
		return NULL;
	binary->finder = finder;
	binary->kind = image->kind;
	binary->deleted = image->flags & TICKPROF_IMAGE_DELETED;
	binary->size = image->size;
	binary->mtime_ns = image->mtime_ns;
	binary->name = strdup(image->name);
	binary->kernel_release = strdup(kernel_release);
	if (binary->name && binary->kernel_release)
		return binary;
	tp_binary_free(binary);
	return NULL;
}

static struct tp_binary *get_binary(struct tp_finder *finder, const char *key,
				    const struct tp_image *image,
				    const char *kernel_release)
{
	uint32_t index;

	if (tp_intern_add_string(&finder->keys, key, &index) < 0 ||
	    !tp_vec_extend(&finder->binaries, (size_t)index + 1))
		return NULL;
	if (!finder->binaries.items[index])
		finder->binaries.items[index] =
			new_binary(finder, image, kernel_release);
	return finder->binaries.items[index];
}

struct tp_binary *tp_finder_binary(struct tp_finder *finder,
				   const struct tp_image *image,
				   const char *kernel_release)
{
	struct tp_binary *binary;
	char key[TP_KEY_SIZE];
	struct tp_id id;

	if (!kernel_release)
		kernel_release = "";
	tp_id_set(&id, TP_ID_BUILD, image->build_id.data, image->build_id.size);
	if (id.kind == TP_ID_NONE)
		tp_id_set(&id, TP_ID_CONTENT, image->content_id.data,
			  image->content_id.size);
	make_key(key, &id, image, kernel_release);
	binary = get_binary(finder, key, image, kernel_release);
	if (binary && !binary->key[0]) {
		memcpy(binary->key, key, sizeof(key));
		binary->id = id;
	}
	return binary;
}

int tp_finder_open_path(struct tp_finder *finder, const char *path,
			struct tp_binary **binary, struct tp_error *error)
{
	struct tp_image image = { .kind = TICKPROF_IMAGE_FILE, .name = path };
	struct tp_file *file;
	char key[PATH_MAX];
	int err = tp_format_path(key, "path/%s", path);

	if (err)
		return tp_fail_errno(error, err, "%s", path);
	*binary = get_binary(finder, key, &image, "");
	if (!*binary)
		return tp_fail_errno(error, -ENOMEM, "%s", path);
	if ((*binary)->files.count)
		return 0;
	err = tp_file_open(path, &file);
	if (err)
		return tp_fail(error, err, "%s %s", path, tp_file_fault(err));
	tp_search_adopt(*binary, file);
	tp_search(*binary, TP_EFFORT_USUAL_PATHS);
	return 0;
}
