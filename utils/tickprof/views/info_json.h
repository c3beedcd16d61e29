/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile's description as JSON, for `info --json` and the JSON export. */
#ifndef TICKPROF_INFO_JSON_H
#define TICKPROF_INFO_JSON_H

#include "utils/tickprof/views/facts.h"
#include "utils/common/json.h"

int write_info_json(struct json *json, const char *key,
		    const struct tp_profile *profile, struct facts *facts);

#endif
