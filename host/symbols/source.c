// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/symbols/source.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/symbols/private.h"
#include "lib/base/crc32.h"
#include "lib/base/text.h"

#define MAX_SOURCE_SIZE (256 << 20)
#define PACKAGED_SOURCES "/usr/src/debug/"

struct tp_source_text {
	struct tp_source source;
	struct tp_buffer text;
};

int tp_finder_remap_source(struct tp_finder *finder, const char *from,
			   const char *to)
{
	struct tp_source_remap remap = { NULL, strdup(to) };
	size_t length = strlen(from);

	while (length && from[length - 1] == '/')
		length--;
	remap.from = strndup(from, length);
	if (remap.from && remap.to &&
	    tp_vec_push(&finder->sources.remaps, remap))
		return 0;
	free(remap.from);
	free(remap.to);
	return -ENOMEM;
}

int tp_finder_add_source_dir(struct tp_finder *finder, const char *folder)
{
	return tp_keep_string(&finder->sources.folders, strdup(folder)) ?
		       0 :
		       -ENOMEM;
}

static bool lies_at(char *path, const char *folder, const char *tail)
{
	struct stat status;

	if (folder[0])
		tail += strspn(tail, "/");
	return !tp_format_path(path, "%s%s%s", folder, folder[0] ? "/" : "",
			       tail) &&
	       !stat(path, &status) && S_ISREG(status.st_mode);
}

static bool find_remapped(const struct tp_sources *sources, const char *file,
			  char *path)
{
	tp_vec_for_each(remap, &sources->remaps) {
		size_t length = strlen(remap->from);

		if (!strncmp(file, remap->from, length) &&
		    file[length] == '/' &&
		    lies_at(path, remap->to, file + length + 1))
			return true;
	}
	return false;
}

static bool find_by_tail(const struct tp_sources *sources, const char *file,
			 char *path)
{
	for (const char *tail = file; tail; tail = strchr(tail + 1, '/'))
		tp_vec_for_each(folder, &sources->folders.list)
			if (lies_at(path, *folder, tail))
				return true;
	return false;
}

static void put_escaped(struct tp_buffer *pattern, const char *text,
			size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (strchr("*?[\\", text[i]))
			tp_put_u8(pattern, '\\');
		tp_put_u8(pattern, (uint8_t)text[i]);
	}
}

/* Looks for `tail` in each folder that `wildcards` matches under `folder`. */
static bool lies_below(char *path, const char *folder, const char *wildcards,
		       const char *tail)
{
	struct tp_buffer pattern = { 0 };
	glob_t matches = { 0 };
	bool found = false;

	put_escaped(&pattern, folder, strlen(folder));
	tp_put_text(&pattern, wildcards);
	if (!glob(tp_buffer_string(&pattern), GLOB_ONLYDIR, NULL, &matches))
		for (size_t i = 0; !found && i < matches.gl_pathc; i++)
			found = lies_at(path, matches.gl_pathv[i], tail);
	globfree(&matches);
	tp_buffer_free(&pattern);
	return found;
}

/*
 * A recipe's folder holds a packaged copy of each source, once it is packaged.
 * Until then `rest` is below the folder itself, or that of the source or build.
 */
static bool lies_in_recipe(char *path, const char *folder, const char *file,
			   const char *rest)
{
	return lies_below(path, folder, "/package", file) ||
	       lies_at(path, folder, rest) ||
	       lies_below(path, folder, "/*", rest) ||
	       lies_below(path, folder, "/sources/*", rest);
}

/* The folders of one recipe and version, for any machine, and with any epoch. */
static void list_recipe_folders(const char *root, const char *recipe,
				const char *version, const char *rest,
				glob_t *folders)
{
	static const char *const above[] = { "/", "/*/", "/work/*/",
					     "/tmp*/work/*/" };
	static const char *const epochs[] = { "", "[0-9]*_" };
	struct tp_buffer pattern = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(above) * ARRAY_SIZE(epochs); i++) {
		tp_buffer_clear(&pattern);
		put_escaped(&pattern, root, strlen(root));
		tp_put_text(&pattern, above[i / ARRAY_SIZE(epochs)]);
		put_escaped(&pattern, recipe, (size_t)(version - recipe));
		tp_put_text(&pattern, epochs[i % ARRAY_SIZE(epochs)]);
		put_escaped(&pattern, version, (size_t)(rest - version));
		glob(tp_buffer_string(&pattern), i ? GLOB_APPEND : 0, NULL,
		     folders);
	}
	tp_buffer_free(&pattern);
}

/* Yocto builds in tmp/work/MACHINE/RECIPE/VERSION, and maps that path away. */
static bool find_in_recipe(const struct tp_binary *binary, const char *root,
			   const char *file, char *path)
{
	const char *recipe, *version, *rest;
	const char *ours = binary->debug ? binary->debug->path : "";
	glob_t folders = { 0 };
	bool found = false;

	if (!tp_starts_with(file, PACKAGED_SOURCES))
		return false;
	recipe = file + strlen(PACKAGED_SOURCES);
	version = strchr(recipe, '/');
	rest = version ? strchr(version + 1, '/') : NULL;
	if (!rest)
		return false;
	list_recipe_folders(root, recipe, version + 1, rest + 1, &folders);
	/* Each machine may patch it otherwise, so the binary's own goes first. */
	for (size_t i = 0; !found && i < folders.gl_pathc; i++)
		found = tp_starts_with(ours, folders.gl_pathv[i]) &&
			lies_in_recipe(path, folders.gl_pathv[i], file, rest);
	for (size_t i = 0; !found && i < folders.gl_pathc; i++)
		found = lies_in_recipe(path, folders.gl_pathv[i], file, rest);
	globfree(&folders);
	return found;
}

/* Looks in the folder of `start`, and in each above it up to `root`. */
static bool lies_above(char *path, const char *start, const char *root,
		       const char *tail)
{
	char folder[PATH_MAX], *slash;

	if (!tp_starts_with(start, root) || tp_format_path(folder, "%s", start))
		return false;
	while ((slash = strrchr(folder + strlen(root), '/'))) {
		*slash = '\0';
		if (lies_at(path, folder, tail))
			return true;
	}
	return false;
}

/*
 * Debian and OpenWrt cut the start off a path, and Buildroot puts one word in
 * its place. What is left must have a folder, as many packages have a main.c.
 */
static bool find_near_binary(const struct tp_binary *binary, const char *root,
			     const char *file, char *path)
{
	const char *rest = strchr(file, '/');

	if (!binary->debug || !rest || rest == file)
		return false;
	return lies_above(path, binary->debug->path, root, file) ||
	       (strchr(rest + 1, '/') &&
		lies_above(path, binary->debug->path, root, rest));
}

static bool find_in_build_trees(const struct tp_binary *binary,
				const char *file, char *path)
{
	tp_vec_for_each(tree, &binary->finder->sysroots)
		if (find_in_recipe(binary, tree->root, file, path) ||
		    find_near_binary(binary, tree->root, file, path))
			return true;
	return false;
}

static bool find_locally(const struct tp_binary *binary, const char *file,
			 char *path)
{
	const struct tp_finder *finder = binary->finder;

	if (find_remapped(&finder->sources, file, path) ||
	    find_by_tail(&finder->sources, file, path))
		return true;
	tp_vec_for_each(tree, &finder->sysroots)
		if (lies_at(path, tree->root, file))
			return true;
	return lies_at(path, "", file) ||
	       find_in_build_trees(binary, file, path);
}

static void free_text(struct tp_source_text *self)
{
	if (!self)
		return;
	tp_buffer_free(&self->text);
	free(self->source.lines);
	free(self->source.path);
	free(self);
}

static bool split_lines(struct tp_source_text *self)
{
	struct tp_lines cursor = tp_lines_over((char *)self->text.data);
	TP_VEC(char *) lines = { 0 };
	bool enough = true;
	char *line;

	while (enough && (line = tp_lines_next(&cursor)))
		enough = tp_vec_push(&lines, line);
	self->source.lines = lines.items;
	self->source.nr_lines = lines.count;
	return enough;
}

static bool is_newer(const char *path, const struct tp_file *file)
{
	struct stat status;

	return file && file->mtime_ns && !stat(path, &status) &&
	       (uint64_t)status.st_mtime > file->mtime_ns / TP_NS_PER_S;
}

void tp_binary_source_key(const struct tp_binary *binary, const char *file,
			  char key[TP_SOURCE_KEY_SIZE])
{
	snprintf(key, TP_SOURCE_KEY_SIZE, "source/%08x-%08x",
		 tp_crc32(0, binary->key, strlen(binary->key)),
		 tp_crc32(0, file, strlen(file)));
}

static struct tp_source_text *unpack(const struct tp_packed_file *packed)
{
	struct tp_source_text *self = calloc(1, sizeof(*self));
	int fd = tp_decompress(packed->bytes);
	bool is_read = self && fd >= 0 && !lseek(fd, 0, SEEK_SET) &&
		       !tp_read_fd(fd, MAX_SOURCE_SIZE, &self->text);

	if (fd >= 0)
		close(fd);
	if (is_read)
		self->source.path = strdup(packed->name);
	if (is_read && self->source.path && split_lines(self))
		return self;
	free_text(self);
	return NULL;
}

/* A bundle's copy gives way only to a folder that the user has named. */
static struct tp_source_text *load_packed(const struct tp_binary *binary,
					  const char *file)
{
	const struct tp_finder *finder = binary->finder;
	char key[TP_SOURCE_KEY_SIZE], path[PATH_MAX];

	tp_binary_source_key(binary, file, key);
	tp_vec_for_each(packed, &finder->packed)
		if (!strcmp(packed->key, key) &&
		    !find_remapped(&finder->sources, file, path) &&
		    !find_by_tail(&finder->sources, file, path))
			return unpack(packed);
	return NULL;
}

static struct tp_source_text *load(struct tp_binary *binary, const char *file)
{
	struct tp_source_text *self = calloc(1, sizeof(*self));
	char path[PATH_MAX];

	if (!self)
		return NULL;
	if (find_locally(binary, file, path)) {
		self->source.path = strdup(path);
		self->source.newer = is_newer(path, binary->debug);
	} else if (binary->from_debuginfod) {
		/*
		 * Ask only if the server supplied the binary: paths may be
		 * private.
		 */
		self->source.path = tp_debuginfod_fetch_source(
			binary->finder, &binary->id, file);
	}
	if (self->source.path &&
	    !tp_read_file(self->source.path, MAX_SOURCE_SIZE, &self->text) &&
	    split_lines(self))
		return self;
	free_text(self);
	return NULL;
}

const struct tp_source *tp_binary_source(struct tp_binary *binary,
					 const char *file)
{
	struct tp_sources *sources = &binary->finder->sources;
	struct tp_source_text **slot;
	char key[PATH_MAX];
	uint32_t index;
	int added;

	if (!file[0] || tp_format_path(key, "%s:%s", binary->key, file))
		return NULL;
	added = tp_intern_add_string(&sources->keys, key, &index);
	if (added < 0 || !tp_vec_extend(&sources->texts, (size_t)index + 1))
		return NULL;
	slot = &sources->texts.items[index];
	if (added)
		*slot = load_packed(binary, file) ?: load(binary, file);
	return *slot ? &(*slot)->source : NULL;
}

void tp_sources_uninit(struct tp_sources *sources)
{
	tp_vec_for_each(remap, &sources->remaps) {
		free(remap->from);
		free(remap->to);
	}
	tp_vec_for_each(text, &sources->texts)
		free_text(*text);
	tp_vec_free(&sources->remaps);
	tp_vec_free(&sources->texts);
	tp_names_free(&sources->folders);
	tp_intern_free(&sources->keys);
}
