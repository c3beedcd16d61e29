/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Root must not run or load what another user could have put in its way. For
 * any other user these calls check only that the file exists.
 */
#ifndef TP_DEVICE_TRUST_H
#define TP_DEVICE_TRUST_H

#include <errno.h>

#include "lib/base/error.h"

/* A refusal. Opening or running a file never gives this errno. */
#define TP_UNTRUSTED (-ENOTUNIQ)

/*
 * Checks the file, and each folder and link on the way to it. After a result of
 * 0, no other user can change what `path` leads to, so it is safe to use by name.
 */
int tp_check_trusted(const char *path, struct tp_error *error);

/*
 * Finds a program beside this one, or else on the PATH, and checks it. `path`
 * has PATH_MAX bytes. -ENOENT, with `error` untouched: there is none.
 */
int tp_find_program(char *path, const char *name, struct tp_error *error);

#endif
