// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the .dwo or .dwp file that holds a unit of split DWARF. As with
 * binaries, paths only suggest candidates, and the unit's id decides.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "host/symbols/private.h"
#include "lib/base/text.h"

#define KEY_PREFIX "split/"

struct split_search {
	struct tp_binary *binary;
	const struct tp_split_request *request;
};

/* A file is opened once for all units, and NULL stands for one that cannot be. */
static struct tp_file **slot_for(struct tp_finder *finder, const char *name,
				 bool *is_new)
{
	uint32_t index;
	int added = tp_intern_add_string(&finder->split_paths, name, &index);

	*is_new = added > 0;
	if (added < 0 ||
	    !tp_vec_extend(&finder->split_files, (size_t)index + 1))
		return NULL;
	return &finder->split_files.items[index];
}

static bool offer(const struct split_search *search, struct tp_file *file)
{
	struct tp_binary *binary = search->binary;

	if (!file || !search->request->take(search->request->data, file))
		return false;
	tp_vec_for_each(known, &binary->split_files)
		if (*known == file)
			return true;
	/* If memory runs out, only a bundle would miss the file. */
	(void)tp_vec_push(&binary->split_files, file);
	return true;
}

static bool try_path(const struct split_search *search, const char *path)
{
	bool is_new;
	struct tp_file **file = slot_for(search->binary->finder, path, &is_new);

	if (file && is_new && tp_file_open(path, file))
		*file = NULL;
	return file && offer(search, *file);
}

static bool try_joined(const struct split_search *search, const char *start,
		       const char *end)
{
	char path[PATH_MAX];

	return !tp_format_path(path, "%s%s", start, end) &&
	       try_path(search, path);
}

/* False if the key is too long to be stored. */
static bool make_key(char key[TP_KEY_SIZE], const struct tp_binary *binary)
{
	return snprintf(key, TP_KEY_SIZE, KEY_PREFIX "%s", binary->key) <
	       TP_KEY_SIZE;
}

static bool try_bundles(const struct split_search *search)
{
	struct tp_finder *finder = search->binary->finder;
	char key[TP_KEY_SIZE], label[PATH_MAX];

	if (!make_key(key, search->binary))
		return false;
	tp_vec_for_each(packed, &finder->packed) {
		struct tp_file **file;
		bool is_new;

		if (strcmp(packed->key, key) != 0 ||
		    tp_format_path(label, "%s/%s", key, packed->name))
			continue;
		file = slot_for(finder, label, &is_new);
		if (file && is_new &&
		    tp_file_unpack(packed->name, packed->bytes, file))
			*file = NULL;
		if (file && offer(search, *file))
			return true;
	}
	return false;
}

static bool try_usual_paths(const struct split_search *search)
{
	const struct tp_split_request *request = search->request;
	const char *debug = search->binary->debug->path;
	char path[PATH_MAX];

	tp_vec_for_each(file, &search->binary->files)
		if (try_joined(search, (*file)->path, ".dwp"))
			return true;
	if (!tp_format_path(path, "%.*s", (int)(tp_basename(debug) - debug),
			    debug) &&
	    try_joined(search, path, tp_basename(request->name)))
		return true;
	if (request->name[0] == '/')
		return try_path(search, request->name);
	return !tp_format_path(path, "%s/", request->folder) &&
	       try_joined(search, path, request->name);
}

static bool try_trees(const struct split_search *search, const char *ending)
{
	tp_vec_for_each(tree, &search->binary->finder->sysroots) {
		tp_file_tree_index(tree);
		tp_vec_for_each(file, &tree->files)
			if (tp_ends_with(file->path, ending) &&
			    try_path(search, file->path))
				return true;
	}
	return false;
}

void tp_split_find(void *data, const struct tp_split_request *request)
{
	const struct split_search search = { data, request };
	struct tp_binary *binary = data;

	if (try_bundles(&search) || try_usual_paths(&search) ||
	    try_trees(&search, tp_basename(request->name)) ||
	    try_trees(&search, ".dwp") || binary->missing_split)
		return;
	binary->missing_split = strdup(request->name);
}

void tp_split_explain(struct tp_binary *binary)
{
	if (!binary->missing_split || binary->split_explained)
		return;
	binary->split_explained = true;
	tp_warn(&binary->finder->log,
		"%s: inlined calls are missing, as it was built with -gsplit-dwarf and no %s of that build was found; pass a folder that holds its .dwo files or its .dwp with --sysroot DIR",
		binary->name, binary->missing_split);
}

int tp_split_for_each_file(struct tp_binary *binary,
			   int (*visit)(void *data,
					const struct tp_found_file *file),
			   void *data)
{
	char key[TP_KEY_SIZE];
	int err = 0;

	/* Skeletons need this section, and others' debug data can stay packed. */
	if (!binary->debug || !tp_file_section(binary->debug, ".debug_addr") ||
	    !make_key(key, binary) || !tp_binary_debuginfo(binary))
		return 0;
	tp_debuginfo_open_split_units(binary->debuginfo);
	tp_split_explain(binary);
	for (size_t i = 0; !err && i < binary->split_files.count; i++) {
		const struct tp_file *file = binary->split_files.items[i];
		const struct tp_found_file found = { key, file->path, i,
						     file->bytes };

		err = visit(data, &found);
	}
	return err;
}
