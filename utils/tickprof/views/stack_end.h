/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `tickprof info` shares with its JSON form, and that with the export. */
#ifndef TICKPROF_INFO_H
#define TICKPROF_INFO_H

#include "utils/tickprof/facts.h"
#include "utils/tickprof/json.h"

struct stack_end {
	const char *key;
	const char *cause;
	const char *remedy;
};

/* `reason` is at most TICKPROF_NR_ENDS. */
struct stack_end describe_stack_end(uint32_t reason, bool in_kernel);
const char *image_kind_name(uint32_t kind);

/* Writes one object. Returns 0 or a negative errno. */
int write_info_json(struct json *json, const char *key,
		    const struct tp_profile *profile, struct facts *facts);

#endif
