/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The profile that `summary` and `send` read. */
#ifndef TICKCTL_STORED_H
#define TICKCTL_STORED_H

#include "lib/base/error.h"

#define STORED_HELP                                                                          \
	"INPUT is a sample file or a session's folder. The default is ./profile.tprof, or\n" \
	"else the current session, which is dumped first.\n"

/* Fills `path`, of PATH_MAX bytes. `input` may be NULL. */
int find_stored(const char *input, char *path, struct tp_error *error);

#endif
