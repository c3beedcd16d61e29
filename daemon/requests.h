/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verbs of the control protocol. */
#ifndef TICKPROFD_REQUESTS_H
#define TICKPROFD_REQUESTS_H

#include "daemon/profiler.h"

/* Does what a checked message asks. */
int request_handle(struct profiler *profiler, const struct tp_message *request,
		   struct tp_error *error);

#endif
