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
 * The profile's own reader: whatever is fed to it is merged at once, and trees
 * may be built between two feeds.
 */
struct tp_reader *tp_profile_reader(struct tp_profile *profile);
const struct tp_log *tp_profile_log(const struct tp_profile *profile);

/* Over all inputs so far. */
void tp_profile_account(const struct tp_profile *profile,
			struct tp_account *account);

#endif
