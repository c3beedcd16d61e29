/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fills a profile from inputs of every kind. */
#ifndef TP_INPUT_LOAD_H
#define TP_INPUT_LOAD_H

#include "host/profile/profile.h"

struct tp_loader;

/*
 * Borrows `profile`. With `leaves_only` it keeps just the innermost frame of
 * each stack in sample files, which is several times faster, and enough for a
 * flat view. NULL: out of memory.
 */
struct tp_loader *tp_loader_new(struct tp_profile *profile, bool leaves_only);
void tp_loader_free(struct tp_loader *loader); /* NULL is harmless */

struct tp_input_kind {
	/* Must not read from a pipe: the bytes would be gone. */
	bool (*recognise)(const char *path);
	/* Adds to `profile` itself, or by feeding its loader's `reader`. */
	int (*load)(struct tp_profile *profile, struct tp_reader *reader,
		    const char *path, struct tp_error *error);
};

/* Teaches the loader another profiler's files. `kind` is borrowed, or NULL. */
void tp_loader_accept(struct tp_loader *loader,
		      const struct tp_input_kind *kind);

/*
 * Merges one input into the profile; "-" is standard input. Every loader knows
 * sample files, session folders, bundles and terminal logs, gzipped or not.
 */
int tp_loader_load(struct tp_loader *loader, const char *path,
		   struct tp_error *error);

/*
 * Whatever is fed to this reader is merged at once, and trees may be built
 * between two feeds.
 */
struct tp_reader *tp_loader_reader(struct tp_loader *loader);

/*
 * Brings the profile's `account` and `gaps` up to date, and moves its new frames
 * home. Returns 0 or -ENOMEM.
 */
int tp_loader_balance(struct tp_loader *loader);

#endif
