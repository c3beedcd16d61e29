/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TP_PROFILE_LOAD_H
#define TP_PROFILE_LOAD_H

#include "lib/profile/profile.h"

/*
 * Merges one input into the profile; "-" is standard input. The table in
 * input.c is the one place where an input's kind is recognised.
 */
int tp_profile_load(struct tp_profile *profile, const char *path,
		    struct tp_error *error);

/*
 * Call it first to keep just the innermost frame of each stack in sample files.
 * That is several times faster, and enough for a flat view.
 */
void tp_profile_keep_leaves_only(struct tp_profile *profile);
/* Frees what only loading needs. Loading more is slower, but still works. */
void tp_profile_trim(struct tp_profile *profile);

/*
 * The profile's own reader: whatever is fed to it is merged at once, and trees
 * may be built between two feeds.
 */
struct tp_reader *tp_profile_reader(struct tp_profile *profile);
const struct tp_log *tp_profile_log(const struct tp_profile *profile);

/* Over all inputs so far. */
void tp_profile_account(const struct tp_profile *profile,
			struct tp_account *account);

#endif
