/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TICKPROFD_SOURCE_PROCESS_H
#define TICKPROFD_SOURCE_PROCESS_H

#include "daemon/source/source.h"

/* Hands a sink the process in `record`, whose header has its true size. */
void source_tell_process(const struct source_sink *sink,
			 const struct tickprof_process *record);

#endif
