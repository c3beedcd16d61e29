// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/symbols/source.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/text.h"
#include "lib/symbols/finder.h"

#define MAX_SOURCE_SIZE (256 << 20)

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

static bool find_locally(const struct tp_finder *finder, const char *file,
			 char *path)
{
	if (find_remapped(&finder->sources, file, path) ||
	    find_by_tail(&finder->sources, file, path))
		return true;
	tp_vec_for_each(tree, &finder->sysroots)
		if (lies_at(path, tree->root, file))
			return true;
	return lies_at(path, "", file);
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

static struct tp_source_text *load(struct tp_binary *binary, const char *file)
{
	struct tp_source_text *self = calloc(1, sizeof(*self));
	char path[PATH_MAX];

	if (!self)
		return NULL;
	if (find_locally(binary->finder, file, path)) {
		self->source.path = strdup(path);
		self->source.newer = is_newer(path, binary->debug);
	} else {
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
		*slot = load(binary, file);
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
