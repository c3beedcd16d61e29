// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/files/old_images.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "host/profile/builder.h"
#include "lib/base/text.h"
#include "lib/elf/elf.h"

#define HIGH_HALF (~(uint64_t)UINT32_MAX)

static int add_all(struct tp_names *to, const struct tp_names *from)
{
	for (size_t i = 0; from && i < from->list.count; i++)
		if (tp_names_add(to, from->list.items[i]))
			return -ENOMEM;
	return 0;
}

/* An archive holds its binaries beside its var/lib/oprofile. */
static int add_archive_root(struct tp_old_images *images)
{
	char root[PATH_MAX];
	char *end;

	if (!realpath(images->folder, root))
		return 0;
	end = strstr(root, TP_OLD_SESSION_DIR "/samples/");
	if (!end || end == root)
		return 0;
	*end = 0;
	return tp_names_add(&images->roots, root);
}

int tp_old_images_init(struct tp_old_images *images, struct tp_profile *profile,
		       const char *folder, const struct tp_old_search *search)
{
	const char *sysroot;
	int err = 0;

	*images =
		(struct tp_old_images){ .profile = profile, .folder = folder };
	if (search && (add_all(&images->roots, search->roots) ||
		       add_all(&images->trees, search->trees)))
		return -ENOMEM;
	for (size_t i = 0; !err && profile->finder &&
			   (sysroot = tp_finder_sysroot(profile->finder, i));
	     i++) {
		err = tp_names_add(&images->roots, sysroot);
		if (!err)
			err = tp_names_add(&images->trees, sysroot);
	}
	return err ? err : add_archive_root(images);
}

void tp_old_images_uninit(struct tp_old_images *images)
{
	tp_names_free(&images->roots);
	tp_names_free(&images->trees);
	tp_names_free(&images->tree_files);
	tp_intern_free(&images->stamped);
	tp_vec_free(&images->stamps);
	tp_intern_free(&images->names);
	tp_vec_free(&images->binaries);
}

/* NULL when out of memory. */
static uint64_t *stamp_of(struct tp_old_images *images, const char *name)
{
	uint32_t index;

	if (tp_intern_add_string(&images->stamped, name, &index) < 0 ||
	    !tp_vec_extend(&images->stamps, (size_t)index + 1))
		return NULL;
	return &images->stamps.items[index];
}

int tp_old_images_expect(struct tp_old_images *images, const char *name,
			 uint64_t mtime)
{
	uint64_t *stamp = stamp_of(images, name);

	if (stamp)
		*stamp = mtime;
	return stamp ? 0 : -ENOMEM;
}

static bool is_regular(const char *path, uint64_t *mtime)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	*mtime = (uint64_t)status.st_mtime;
	return true;
}

/* A module's file may have '-' where its name has '_'. */
static bool is_module_file(const char *file, const char *module)
{
	for (; *module; file++, module++)
		if (*file != *module && !(*file == '-' && *module == '_'))
			return false;
	return !strcmp(file, ".ko");
}

static int list_trees(struct tp_old_images *images)
{
	uint64_t mtime;
	int err = 0;

	if (images->listed)
		return 0;
	images->listed = true;
	tp_vec_for_each(tree, &images->trees.list)
		if (!err)
			err = is_regular(*tree, &mtime) ?
				      tp_names_add(&images->tree_files, *tree) :
				      tp_list_tree(*tree, &images->tree_files);
	return err;
}

static bool is_as_sampled(const struct tp_old_binary *binary, const char *path)
{
	uint64_t mtime;

	return binary->sampled_mtime && is_regular(path, &mtime) &&
	       mtime == binary->sampled_mtime;
}

/* Takes a file of the right name and time stamp, else the only one so named. */
static const char *search_trees(struct tp_old_images *images,
				const struct tp_old_binary *binary)
{
	bool is_module = binary->image.kind == TICKPROF_IMAGE_MODULE;
	const char *name = binary->image.name, *found = NULL, *rival = NULL;

	tp_vec_for_each(path, &images->tree_files.list) {
		const char *file = tp_basename(*path);

		if (is_module ? !is_module_file(file, name) :
				strcmp(file, tp_basename(name)) != 0)
			continue;
		if (is_as_sampled(binary, *path))
			return *path;
		if (!found)
			found = *path;
		else if (strcmp(found, *path) != 0)
			rival = *path;
	}
	if (!rival)
		return found;
	tp_warn(tp_profile_log(images->profile),
		"%s could be %s or %s, so neither is used; search a narrower folder",
		name, found, rival);
	return NULL;
}

static bool search_roots(struct tp_old_images *images,
			 struct tp_old_binary *binary, bool any_age, char *path)
{
	tp_vec_for_each(root, &images->roots.list)
		if (!tp_format_path(path, "%s%s", *root, binary->image.name) &&
		    is_regular(path, &binary->mtime) &&
		    (any_age || is_as_sampled(binary, path)))
			return true;
	return false;
}

static int locate(struct tp_old_images *images, struct tp_old_binary *binary,
		  char *path)
{
	const uint64_t *stamp = stamp_of(images, binary->image.name);
	const char *found;
	int err;

	if (!stamp)
		return -ENOMEM;
	binary->sampled_mtime = *stamp;
	if (binary->image.kind != TICKPROF_IMAGE_MODULE &&
	    (search_roots(images, binary, false, path) ||
	     search_roots(images, binary, true, path)))
		return 0;
	err = list_trees(images);
	if (err)
		return err;
	found = search_trees(images, binary);
	if (!found || !is_regular(found, &binary->mtime))
		return -ENOENT;
	return tp_format_path(path, "%s", found);
}

/* Gives the image this file's id, so that the finder will accept the file. */
static void identify(struct tp_old_binary *binary, struct tp_elf *elf)
{
	int size = tp_elf_build_id(elf, binary->id);
	struct tp_elf_section text;

	binary->id_is_build_id = size > 0;
	if (size > 0)
		binary->id_size = (size_t)size;
	else if (!tp_elf_content_id(elf, binary->id))
		binary->id_size = TP_ELF_CONTENT_ID_SIZE;
	if (binary->image.kind == TICKPROF_IMAGE_KERNEL &&
	    !tp_elf_find_section(elf, ".text", &text))
		binary->image.base = text.address;
}

static int open_binary(struct tp_old_images *images,
		       struct tp_old_binary *binary)
{
	struct tp_profile *profile = images->profile;
	char path[PATH_MAX];
	struct tp_elf *elf;
	int err = locate(images, binary, path);

	if (err || tp_elf_open(path, &elf))
		return err == -ENOMEM ? err : 0;
	identify(binary, elf);
	tp_elf_close(elf);
	binary->found = tp_profile_string(profile, path);
	if (!binary->found)
		return -ENOMEM;
	return tp_finder_add_file(profile->finder, path);
}

/* A JIT agent's names lie beside the samples, in an ELF file. */
static void open_jit_names(struct tp_old_images *images,
			   const struct tp_old_use *use,
			   struct tp_old_binary *binary)
{
	char path[PATH_MAX];
	uint64_t mtime;

	if (!tp_format_path(path, "%s/{root}%s/{dep}/{anon:%s}/%" PRIu32 ".jo",
			    images->folder, use->application->name,
			    use->image->name, use->image->tgid) &&
	    is_regular(path, &mtime) &&
	    tp_finder_open_path(images->profile->finder, path, &binary->jit,
				NULL))
		binary->jit = NULL;
}

static void describe(const struct tp_old_use *use, struct tp_image *image,
		     char *name)
{
	const struct tp_old_image *old = use->image;

	image->name = old->name;
	switch (old->kind) {
	case TP_OLD_ANON:
		snprintf(name, PATH_MAX,
			 "%s (tgid:%" PRIu32 " range:0x%" PRIx64 "-0x%" PRIx64
			 ")",
			 old->name, old->tgid, old->start, old->end);
		image->name = name;
		image->kind = TICKPROF_IMAGE_ANON;
		image->base = use->anon_start;
		break;
	case TP_OLD_MODULE:
		image->kind = TICKPROF_IMAGE_MODULE;
		break;
	case TP_OLD_NO_VMLINUX:
		image->kind = TICKPROF_IMAGE_KERNEL;
		break;
	case TP_OLD_FILE:
		image->kind = use->is_kernel ? TICKPROF_IMAGE_KERNEL :
					       TICKPROF_IMAGE_FILE;
		/* A module that user code entered is filed as "/NAME". */
		if (use->is_kernel && !strchr(old->name + 1, '/') &&
		    !strstr(old->name, "vmlinux")) {
			image->kind = TICKPROF_IMAGE_MODULE;
			image->name++;
		}
		break;
	}
}

int tp_old_images_find(struct tp_old_images *images,
		       const struct tp_old_use *use, uint32_t *index)
{
	struct tp_old_binary *binary;
	struct tp_image image = { 0 };
	char name[PATH_MAX];
	int added;

	describe(use, &image, name);
	image.name = tp_profile_string(images->profile, image.name);
	if (!image.name ||
	    !tp_vec_extend(&images->binaries,
			   (size_t)tp_intern_count(&images->names) + 1))
		return -ENOMEM;
	added = tp_intern_add_string(&images->names, image.name, index);
	if (added <= 0)
		return added;
	binary = &images->binaries.items[*index];
	binary->image = image;
	if (!images->profile->finder || use->image->kind == TP_OLD_NO_VMLINUX)
		return 0;
	if (use->image->kind != TP_OLD_ANON)
		return open_binary(images, binary);
	open_jit_names(images, use, binary);
	return 0;
}

void tp_old_images_check(struct tp_old_images *images, uint32_t index,
			 uint64_t mtime)
{
	struct tp_old_binary *binary = &images->binaries.items[index];

	if (!binary->found || !mtime || binary->stamp_checked)
		return;
	binary->stamp_checked = true;
	if (binary->mtime != mtime)
		tp_warn(tp_profile_log(images->profile),
			"%s has another time stamp than the file that was sampled; if it was rebuilt since, its names are wrong",
			binary->found);
}

uint32_t tp_old_images_image(struct tp_old_images *images, uint32_t index,
			     uint64_t key)
{
	const struct tp_old_binary *binary = &images->binaries.items[index];
	const struct tp_blob id = { binary->id, binary->id_size };
	struct tp_profile *profile = images->profile;
	size_t nr_known = profile->images.count;
	const struct tp_section text = { .name = ".text" };
	struct tp_image image = binary->image;
	uint32_t added;

	image.base += key & HIGH_HALF;
	if (binary->id_is_build_id)
		image.build_id = id;
	else
		image.content_id = id;
	added = tp_profile_add_image(profile, &image, NULL);
	/* A module's keys count from its start, where its .text lies. */
	if (added == nr_known && image.kind == TICKPROF_IMAGE_MODULE &&
	    profile->images.items[added].code &&
	    tp_code_add_section(profile->images.items[added].code, &text))
		return TP_NONE;
	return added;
}

uint32_t tp_old_images_frame(struct tp_old_images *images, uint32_t index,
			     uint64_t key, uint64_t flags)
{
	const struct tp_old_binary *binary = &images->binaries.items[index];
	uint32_t image = tp_old_images_image(images, index, key);
	struct tp_function function;
	uint32_t frame;

	if (image == TP_NONE)
		return TP_NONE;
	frame = tp_profile_add_frame(images->profile, image, (uint32_t)key,
				     flags);
	if (frame == TP_NONE || !binary->jit ||
	    !tp_binary_function(binary->jit, binary->image.base + key,
				&function))
		return frame;
	function.start -= binary->image.base;
	return tp_profile_name_frame(images->profile, frame, &function) ?
		       TP_NONE :
		       frame;
}
