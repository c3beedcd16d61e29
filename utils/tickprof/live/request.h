/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a verb that records asks of the board, and how it gets there. */
#ifndef TICKPROF_LIVE_REQUEST_H
#define TICKPROF_LIVE_REQUEST_H

#include "lib/base/buffer.h"
#include "lib/settings/settings.h"

struct request {
	const char *via;
	const char *tickctl;
	uint64_t timeout_ns;
	struct tp_settings settings; /* as given, and checked for form */
	struct tp_buffer words; /* for `tickctl record`; each ends in NUL */
	const char *const *command; /* ends in NULL, and may be empty */
};

/* Both fill a struct request. The second adds each setting to its words. */
extern const struct tp_option_group link_group, remote_settings_group;

/* `value` may be NULL. */
void request_add(struct request *request, const char *option,
		 const char *value);

#endif
