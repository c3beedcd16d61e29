/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the binaries of an old session, and adds them to its profile. */
#ifndef TP_OPROFILE_OLD_IMAGES_H
#define TP_OPROFILE_OLD_IMAGES_H

#include "oprofile/files/old_path.h"
#include "oprofile/files/old_session.h"

struct tp_old_binary {
	struct tp_image image; /* its base is where key 0 lies */
	bool stamp_checked;
	const char *found; /* NULL if it is missing */
	uint64_t mtime;
	uint64_t sampled_mtime; /* 0 if unknown */
	uint8_t id[64];
	size_t id_size;
	bool id_is_build_id;
	struct tp_binary *jit; /* names for anonymous memory, or NULL */
};

struct tp_old_images {
	struct tp_profile *profile;
	const char *folder;
	struct tp_names roots;
	struct tp_names trees;
	bool listed;
	struct tp_names tree_files;
	struct tp_intern stamped; /* paths, and for each its sampled mtime */
	TP_VEC(uint64_t) stamps;
	struct tp_intern names;
	TP_VEC(struct tp_old_binary) binaries;
};

int tp_old_images_init(struct tp_old_images *images, struct tp_profile *profile,
		       const char *folder, const struct tp_old_search *search);
void tp_old_images_uninit(struct tp_old_images *images);

/* Call it first: of several files for `name`, one of this age is then chosen. */
int tp_old_images_expect(struct tp_old_images *images, const char *name,
			 uint64_t mtime);

/* What a sample file says of one image. */
struct tp_old_use {
	const struct tp_old_image *image;
	const struct tp_old_image *application;
	bool is_kernel;
	uint64_t anon_start;
};

/* Gives an index into `binaries`. */
int tp_old_images_find(struct tp_old_images *images,
		       const struct tp_old_use *use, uint32_t *index);
/* Warns, once, if the binary is not as old as the samples say. */
void tp_old_images_check(struct tp_old_images *images, uint32_t index,
			 uint64_t mtime);
/* These two give the profile's index, or TP_NONE when out of memory. */
uint32_t tp_old_images_image(struct tp_old_images *images, uint32_t index,
			     uint64_t key);
uint32_t tp_old_images_frame(struct tp_old_images *images, uint32_t index,
			     uint64_t key, uint64_t flags);

#endif
