/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A terminal's log that holds the output of `tickctl send`, as an input. */
#ifndef TP_TRANSFER_TERMINAL_LOG_H
#define TP_TRANSFER_TERMINAL_LOG_H

#include "lib/base/buffer.h"
#include "lib/samplefile/reader.h"

bool tp_terminal_log_recognise(const char *path);
/*
 * Appends the sample file that was sent, and warns of what it lacks. Messages
 * call the log `name`.
 */
int tp_terminal_log_extract(const char *path, const char *name,
			    const struct tp_log *log, struct tp_buffer *file,
			    struct tp_error *error);
int tp_terminal_log_read(struct tp_reader *reader, const char *path,
			 const char *name, struct tp_error *error);

#endif
