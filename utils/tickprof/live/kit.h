/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Running tickctl from a kit in the board's /tmp. Any user may create that
 * folder, so a shell there first checks who could have written it.
 *
 * Some prefixes join their words for a shell and others do not, so no quoting
 * suits them all. The script therefore travels on standard input.
 */
#ifndef TICKPROF_LIVE_KIT_H
#define TICKPROF_LIVE_KIT_H

#include "lib/base/buffer.h"

#define KIT_FOLDER "/tmp/tickprof"
#define KIT_TICKCTL KIT_FOLDER "/tickctl"

#define KIT_SHELL "sh"
/* Even on a terminal: no prompt, no line editing and no history file. */
#define KIT_SHELL_OPTION "+i"

/* Becomes `tickctl remote`, or exits. */
extern const char kit_script[];

/* Whether the script's output says that the kit is there, but is not trusted. */
bool kit_was_refused(const struct tp_buffer *output);

#endif
