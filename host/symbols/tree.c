// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/symbols/private.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "lib/base/text.h"

/* By its name alone. This spares opening most files of a build tree. */
static bool is_plainly_no_binary(const char *name)
{
	static const char *const suffixes[] = {
		"a",	 "am",	 "c",	"cc",  "cmake", "cmd", "cpp",  "d",
		"dts",	 "dtsi", "go",	"gz",  "h",	"hpp", "html", "in",
		"json",	 "la",	 "lo",	"m4",  "md",	"mk",  "mo",   "o",
		"patch", "pl",	 "pm",	"png", "po",	"Po",  "Plo",  "py",
		"pyc",	 "rs",	 "rst", "S",   "sh",	"txt", "xml",  "yaml",
	};
	const char *dot = strrchr(name, '.');

	for (size_t i = 0; dot && i < ARRAY_SIZE(suffixes); i++)
		if (!strcmp(dot + 1, suffixes[i]))
			return true;
	return false;
}

static bool is_packed_module(const char *name)
{
	return tp_ends_with(name, ".ko.gz") || tp_ends_with(name, ".ko.xz") ||
	       tp_ends_with(name, ".ko.zst");
}

static bool is_worth_opening(const char *name)
{
	return is_packed_module(name) || !is_plainly_no_binary(name);
}

static void add_file(struct tp_file_tree *tree, const char *path)
{
	struct tp_tree_file file = { .packed = is_packed_module(path) };
	struct tp_elf *elf;

	if (!file.packed) {
		if (tp_elf_open(path, &elf))
			return;
		tp_id_read(&file.id, TP_ID_BUILD, elf);
		tp_elf_close(elf);
	}
	file.path = strdup(path);
	if (file.path && !tp_vec_push(&tree->files, file))
		free(file.path);
}

/* A sysroot that is a mounted root file system may hold /proc and /sys. */
static bool is_kernel_interface(const char *path)
{
	struct statfs status;

	return !statfs(path, &status) && (status.f_type == PROC_SUPER_MAGIC ||
					  status.f_type == SYSFS_MAGIC);
}

static bool is_worth_entering(const char *folder)
{
	return !tp_ends_with(folder, "/.git") && !is_kernel_interface(folder);
}

void tp_file_tree_list(const char *root, struct tp_names *paths)
{
	tp_list_tree_where(root, is_worth_entering, paths);
}

void tp_file_tree_index(struct tp_file_tree *tree)
{
	struct tp_names paths = { 0 };
	struct stat status;

	if (tree->indexed)
		return;
	tree->indexed = true;
	if (!stat(tree->root, &status) && S_ISREG(status.st_mode))
		add_file(tree, tree->root);
	else
		tp_file_tree_list(tree->root, &paths);
	tp_vec_for_each(path, &paths.list)
		if (is_worth_opening(*path))
			add_file(tree, *path);
	tp_names_free(&paths);
}

void tp_file_tree_uninit(struct tp_file_tree *tree)
{
	tp_vec_for_each(file, &tree->files)
		free(file->path);
	tp_vec_free(&tree->files);
	free(tree->root);
}

bool tp_tree_file_has_id(struct tp_tree_file *file, const struct tp_id *id)
{
	struct tp_elf *elf;

	if (id->kind == TP_ID_CONTENT && file->id.kind == TP_ID_NONE &&
	    !file->packed && !file->content_read) {
		file->content_read = true;
		if (!tp_elf_open(file->path, &elf)) {
			tp_id_read(&file->id, TP_ID_CONTENT, elf);
			tp_elf_close(elf);
		}
	}
	return tp_id_equal(&file->id, id);
}

static char as_loaded(char c)
{
	return c == '-' ? '_' : c;
}

bool tp_path_names_module(const char *path, const char *module)
{
	const char *name = tp_basename(path);

	while (*module && as_loaded(*name) == as_loaded(*module)) {
		name++;
		module++;
	}
	return !*module &&
	       (!strcmp(name, ".ko") || tp_starts_with(name, ".ko."));
}
