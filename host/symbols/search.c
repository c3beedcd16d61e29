// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the files of one binary. Paths only suggest candidates: each is then
 * checked against the recorded id, and kept if it adds code, names or lines.
 */
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "host/symbols/private.h"
#include "lib/base/bytes.h"
#include "lib/base/text.h"

#define MAX_REJECTS 3
#define SHORT_ID 12 /* digits, in messages */

/* The root under which this machine's own files lie. */
static const char this_machine[] = "";

static bool is_complete(const struct tp_binary *binary)
{
	return binary->code && binary->symbols && binary->debug &&
	       !binary->wanted_size;
}

static void TP_PRINTF(2, 3)
	reject(struct tp_binary *binary, const char *format, ...)
{
	char text[TP_MESSAGE_SIZE];
	va_list arguments;

	if (binary->nr_rejects++ >= MAX_REJECTS)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	tp_put_format(&binary->rejects, "%s; ", text);
}

static void reject_other_build(struct tp_binary *binary,
			       const struct tp_file *file)
{
	char ours[TP_ID_TEXT_SIZE], theirs[TP_ID_TEXT_SIZE];
	struct tp_id id;

	tp_file_id(file, TP_ID_BUILD, &id);
	if (id.kind == TP_ID_BUILD && binary->id.kind == TP_ID_BUILD)
		reject(binary,
		       "%s is from another build (build id %.*s, not %.*s) and is not used",
		       file->path, SHORT_ID, tp_id_text(&id, theirs), SHORT_ID,
		       tp_id_text(&binary->id, ours));
	else
		reject(binary, "%s is from another build and is not used",
		       file->path);
}

static void read_debuglink(struct tp_debuglink *link,
			   const struct tp_file *file)
{
	struct tp_blob bytes = tp_file_section_bytes(
		file, tp_file_section(file, ".gnu_debuglink"));
	struct tp_cursor in =
		tp_cursor_over(bytes.data, bytes.size, file->big_endian);
	const char *name = tp_get_string(&in);

	tp_cursor_seek(&in, DIV_ROUND_UP(in.position, 4) * 4);
	link->crc = tp_get_u32(&in);
	if (in.failed || !name[0])
		return;
	link->folder = strndup(file->path,
			       (size_t)(tp_basename(file->path) - file->path));
	link->name = link->folder ? strdup(tp_basename(name)) : NULL;
}

static uint64_t symtab_size(const struct tp_file *file)
{
	const struct tp_file_section *table =
		file && file->has_symtab ? tp_file_section(file, ".symtab") :
					   NULL;

	return table ? table->header.sh_size : 0;
}

/* Takes over a file that is known to belong to this binary. */
static void keep(struct tp_binary *binary, struct tp_file *file)
{
	uint64_t shift = binary->files.count ?
				 tp_copy_shift(file, binary->files.items[0]) :
				 0;
	bool wanted = file->has_code && file->bytes.size == binary->wanted_size;
	bool code = file->has_code && !shift &&
		    (!binary->code ||
		     (!binary->code->nr_sections && file->nr_sections));
	bool symbols = symtab_size(file) > symtab_size(binary->symbols);
	bool debug = file->has_dwarf && !binary->debug;

	if (!binary->link.name && !binary->link.folder)
		read_debuglink(&binary->link, file);
	if ((binary->files.count && !code && !symbols && !debug && !wanted) ||
	    !tp_vec_push(&binary->files, file)) {
		tp_file_close(file);
		return;
	}
	file->shift = shift;
	if (wanted)
		binary->wanted_size = 0;
	if (code)
		binary->code = file;
	if (symbols)
		binary->symbols = file;
	if (debug)
		binary->debug = file;
}

void tp_search_adopt(struct tp_binary *binary, struct tp_file *file)
{
	tp_file_id(file, TP_ID_BUILD, &binary->id);
	if (binary->id.kind == TP_ID_NONE)
		tp_file_id(file, TP_ID_CONTENT, &binary->id);
	keep(binary, file);
}

static bool belongs(const struct tp_binary *binary, const struct tp_file *file)
{
	struct tp_id id;

	tp_file_id(file, binary->id.kind, &id);
	if (tp_id_equal(&id, &binary->id))
		return true;
	/* A debug file with no build id is known by its checksum. */
	return binary->link.name && id.kind != TP_ID_BUILD &&
	       crc32_z(0, file->bytes.data, file->bytes.size) ==
		       binary->link.crc;
}

/* An image with no id can be checked only by its size and modification time. */
static void offer_unchecked(struct tp_binary *binary, struct tp_file *file,
			    bool local)
{
	bool plain = binary->kind == TICKPROF_IMAGE_FILE;
	bool same_time =
		binary->mtime_ns &&
		binary->mtime_ns / TP_NS_PER_S == file->mtime_ns / TP_NS_PER_S;

	if ((plain && binary->size && binary->size != file->bytes.size) ||
	    (!same_time && (local || binary->deleted))) {
		if (!local)
			reject_other_build(binary, file);
		tp_file_close(file);
		return;
	}
	if (!same_time)
		tp_warn(&binary->finder->log,
			"%s was recorded with no build id, so %s is used unchecked; its names are wrong if it is another build",
			binary->name, file->path);
	tp_search_adopt(binary, file);
}

/* A mismatch among this machine's own files is normal, and not reported. */
static void offer(struct tp_binary *binary, struct tp_file *file, bool local)
{
	if (binary->id.kind == TP_ID_NONE && !binary->files.count) {
		offer_unchecked(binary, file, local);
		return;
	}
	if (belongs(binary, file)) {
		keep(binary, file);
		return;
	}
	if (!local)
		reject_other_build(binary, file);
	tp_file_close(file);
}

/* Returns whether anything lies at the path. */
static bool TP_PRINTF(3, 4)
	try_path(struct tp_binary *binary, bool local, const char *format, ...)
{
	struct tp_file *file;
	char path[PATH_MAX];
	va_list arguments;
	uint32_t unused;
	int err;

	va_start(arguments, format);
	err = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (err < 0 || err >= PATH_MAX || is_complete(binary) ||
	    tp_intern_add_string(&binary->tried, path, &unused) != 1)
		return false;
	err = tp_file_open(path, &file);
	if (err == -ENOENT || err == -ENOTDIR)
		return false;
	if (!err)
		offer(binary, file, local);
	else if (!local)
		reject(binary, "%s %s", path, tp_file_fault(err));
	return true;
}

static void try_bundles(struct tp_binary *binary)
{
	tp_vec_for_each(packed, &binary->finder->packed) {
		struct tp_file *file;
		int err;

		if (is_complete(binary) ||
		    strcmp(packed->key, binary->key) != 0)
			continue;
		err = tp_file_unpack(packed->name, packed->bytes, &file);
		if (err)
			reject(binary, "%s %s", packed->name,
			       tp_file_fault(err));
		else if (binary->id.kind == TP_ID_NONE && !binary->files.count)
			tp_search_adopt(binary, file);
		else
			offer(binary, file, false);
	}
}

/* A wrong --vmlinux gets a warning even if the right file is found elsewhere. */
static void try_given_vmlinux(struct tp_binary *binary)
{
	size_t before = binary->files.count;

	tp_vec_for_each(path, &binary->finder->vmlinux.list)
		try_path(binary, false, "%s", *path);
	if (binary->nr_rejects && binary->files.count == before)
		tp_warn(&binary->finder->log,
			"--vmlinux %spass the uncompressed vmlinux of the kernel that ran",
			tp_buffer_string(&binary->rejects));
	tp_buffer_clear(&binary->rejects);
	binary->nr_rejects = 0;
}

static void try_kernel_paths(struct tp_binary *binary, const char *root)
{
	const char *release = binary->kernel_release;
	bool local = root == this_machine;

	try_path(binary, local, "%s/vmlinux", root);
	try_path(binary, local, "%s/boot/vmlinux", root);
	try_path(binary, local, "%s/boot/vmlinux-%s", root, release);
	try_path(binary, local, "%s/usr/lib/debug/boot/vmlinux-%s", root,
		 release);
	try_path(binary, local, "%s/usr/lib/debug/lib/modules/%s/vmlinux", root,
		 release);
	try_path(binary, true, "%s/lib/modules/%s/build/vmlinux", root,
		 release);
}

static void try_recorded_path(struct tp_binary *binary, const char *root)
{
	bool local = root == this_machine;
	const char *slash = local || binary->name[0] == '/' ? "" : "/";

	if (binary->kind == TICKPROF_IMAGE_KERNEL &&
	    binary->id.kind != TP_ID_NONE)
		try_kernel_paths(binary, root);
	if (binary->kind == TICKPROF_IMAGE_FILE &&
	    try_path(binary, local, "%s%s%s", root, slash, binary->name) &&
	    local && !binary->files.count)
		binary->differs_here = true;
}

static void try_debug_paths(struct tp_binary *binary, const char *root)
{
	int folder = (int)(tp_basename(binary->name) - binary->name);
	bool local = root == this_machine;
	char id[TP_ID_TEXT_SIZE];

	if (binary->id.kind == TP_ID_BUILD) {
		tp_id_text(&binary->id, id);
		try_path(binary, local,
			 "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id,
			 id + 2);
		try_path(binary, local, "%s/.build-id/%.2s/%s.debug", root, id,
			 id + 2);
	}
	if (binary->link.name)
		try_path(binary, local, "%s/usr/lib/debug%.*s%s", root, folder,
			 binary->name, binary->link.name);
}

static void under_each_root(struct tp_binary *binary,
			    void (*try_root)(struct tp_binary *binary,
					     const char *root))
{
	tp_vec_for_each(tree, &binary->finder->sysroots)
		try_root(binary, tree->root);
	try_root(binary, this_machine);
}

static void follow_debuglink(struct tp_binary *binary)
{
	const struct tp_debuglink *link = &binary->link;

	if (link->name) {
		try_path(binary, false, "%s%s", link->folder, link->name);
		try_path(binary, false, "%s.debug/%s", link->folder,
			 link->name);
	}
	under_each_root(binary, try_debug_paths);
}

static bool has_its_name(const struct tp_binary *binary, const char *path)
{
	const char *name = tp_basename(path);

	if (binary->kind == TICKPROF_IMAGE_MODULE)
		return tp_path_names_module(path, binary->name);
	if (binary->kind == TICKPROF_IMAGE_KERNEL)
		return !strcmp(name, "vmlinux");
	return !strcmp(name, tp_basename(binary->name));
}

static bool has_our_id(const struct tp_binary *binary,
		       struct tp_tree_file *file)
{
	return tp_tree_file_has_id(file, &binary->id);
}

static bool is_our_packed_module(const struct tp_binary *binary,
				 struct tp_tree_file *file)
{
	return file->packed && has_its_name(binary, file->path);
}

static bool is_link_target(const struct tp_binary *binary,
			   struct tp_tree_file *file)
{
	return binary->link.name && !binary->debug &&
	       !strcmp(tp_basename(file->path), binary->link.name);
}

/*
 * If nothing was found, open any file of the right name, so that the warning
 * can say why it was rejected.
 */
static bool is_last_resort(const struct tp_binary *binary,
			   struct tp_tree_file *file)
{
	if (binary->id.kind == TP_ID_NONE &&
	    binary->kind != TICKPROF_IMAGE_MODULE)
		return false;
	return !binary->files.count && binary->nr_rejects < MAX_REJECTS &&
	       has_its_name(binary, file->path);
}

static void try_trees(struct tp_binary *binary,
		      bool (*is_candidate)(const struct tp_binary *binary,
					   struct tp_tree_file *file))
{
	tp_vec_for_each(tree, &binary->finder->sysroots) {
		if (is_complete(binary))
			return;
		tp_file_tree_index(tree);
		tp_vec_for_each(file, &tree->files)
			if (!is_complete(binary) && is_candidate(binary, file))
				try_path(binary, false, "%s", file->path);
	}
}

static void try_debuginfod(struct tp_binary *binary, bool executable)
{
	char *path =
		tp_debuginfod_fetch(binary->finder, &binary->id, executable);
	size_t before = binary->files.count;

	if (path)
		try_path(binary, false, "%s", path);
	binary->from_debuginfod |= binary->files.count > before;
	free(path);
}

static void search_usual_paths(struct tp_binary *binary)
{
	if (binary->kind == TICKPROF_IMAGE_KERNEL)
		try_given_vmlinux(binary);
	try_bundles(binary);
	under_each_root(binary, try_recorded_path);
	follow_debuglink(binary);
}

static void search_everywhere(struct tp_binary *binary)
{
	if (binary->id.kind == TP_ID_NONE)
		try_trees(binary, is_last_resort);
	try_trees(binary, has_our_id);
	try_trees(binary, is_our_packed_module);
	follow_debuglink(binary);
	try_trees(binary, is_link_target);
	try_trees(binary, is_last_resort);
	if (!binary->debug)
		try_debuginfod(binary, false);
	if (!binary->code)
		try_debuginfod(binary, true);
}

void tp_search(struct tp_binary *binary, enum tp_effort effort)
{
	bool wrong_file_only = false;

	if (binary->effort == TP_EFFORT_NONE) {
		binary->effort = TP_EFFORT_USUAL_PATHS;
		search_usual_paths(binary);
		wrong_file_only = binary->nr_rejects && !binary->symbols;
	}
	if (binary->effort == TP_EFFORT_USUAL_PATHS &&
	    (effort == TP_EFFORT_EVERYWHERE || wrong_file_only)) {
		binary->effort = TP_EFFORT_EVERYWHERE;
		search_everywhere(binary);
	}
	if (wrong_file_only && !binary->symbols)
		tp_search_explain(binary, TP_NEED_NAMES);
}

static const struct tp_file *kept_copy(const struct tp_binary *binary,
				       uint64_t size)
{
	tp_vec_for_each(file, &binary->files)
		if ((*file)->has_code && (*file)->bytes.size == size)
			return *file;
	return NULL;
}

const struct tp_file *tp_search_copy(struct tp_binary *binary, uint64_t size)
{
	if (kept_copy(binary, size))
		return kept_copy(binary, size);
	/* Search again: a copy that added no names was not kept before. */
	binary->wanted_size = size;
	tp_intern_clear(&binary->tried);
	tp_buffer_clear(&binary->rejects);
	binary->nr_rejects = 0;
	search_usual_paths(binary);
	try_trees(binary, has_our_id);
	binary->wanted_size = 0;
	return kept_copy(binary, size);
}

struct tp_binary *tp_search_shared_debug(struct tp_binary *binary)
{
	const struct tp_file *file = binary->debug;
	struct tp_blob link = tp_file_section_bytes(
		file, tp_file_section(file, ".gnu_debugaltlink"));
	struct tp_cursor in = tp_cursor_over(link.data, link.size, false);
	const char *name = tp_get_string(&in);
	int folder = (int)(tp_basename(file->path) - file->path);
	struct tp_image image = { .kind = TICKPROF_IMAGE_FILE };
	char path[PATH_MAX];

	image.build_id.size = tp_cursor_left(&in);
	image.build_id.data = tp_get_bytes(&in, image.build_id.size);
	if (!image.build_id.size ||
	    tp_format_path(path, "%.*s%s", name[0] == '/' ? 0 : folder,
			   file->path, name))
		return NULL;
	image.name = path;
	return tp_finder_binary(binary->finder, &image, NULL);
}
