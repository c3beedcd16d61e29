/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loads a session that OProfile wrote into a profile. */
#ifndef TP_OPROFILE_OLD_SESSION_H
#define TP_OPROFILE_OLD_SESSION_H

#include "host/input/load.h"
#include "lib/base/io.h"

#define TP_OLD_SOURCE "oprofile"
#define TP_OLD_TIMER_EVENT "TIMER"
#define TP_OLD_SESSION_DIR "/var/lib/oprofile"

/*
 * An old session knows a binary only by path and time stamp. Each is looked
 * for under these roots, then under the finder's sysroots, then under the root
 * that holds the session's own var/lib/oprofile. A file of the right age goes
 * before the others. Both lists may be NULL.
 */
struct tp_old_search {
	const struct tp_names *roots; /* "" is this machine's own */
	const struct tp_names *trees; /* searched last, by base name */
};

bool tp_old_session_recognise(const char *folder);
/* A damaged file is named in a warning, and skipped. `search` may be NULL. */
int tp_old_session_load(struct tp_profile *profile, const char *folder,
			const struct tp_old_search *search,
			struct tp_error *error);

/* For tp_loader_accept(). */
extern const struct tp_input_kind tp_old_session_kind;

#endif
