// SPDX-License-Identifier: GPL-2.0-or-later
/* Any bytes as a file of learnt rules, and as the ranges of a well-sealed one. */
#include <stdlib.h>
#include <string.h>

#include "daemon/unwind/stored.h"
#include "portable/step/step.h"

#define LEARNER 1

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct tp_image image = {
	.id = 1,
	.build_id = { (const uint8_t *)"build", 5 },
};

/* Whatever is accepted must be fit to teach. */
static void decode(struct tp_buffer *file)
{
	int count = stored_rules_decode(file, &image, LEARNER);
	const struct tickprof_rule_range *ranges = (const void *)file->data;

	for (int i = 0; i < count; i++)
		if (ranges[i].image != image.id ||
		    ranges[i].start >= ranges[i].end ||
		    (i && ranges[i].start < ranges[i - 1].end) ||
		    !tp_step_rule_is_valid(&ranges[i].rule))
			abort();
	tp_buffer_free(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tickprof_rule_range range;
	struct tp_buffer file = { 0 };

	tp_put_bytes(&file, data, size);
	decode(&file);

	tp_put_bytes(&file, data, size);
	stored_rules_seal(&file, &image, LEARNER);
	decode(&file);

	for (size_t at = 0; at + sizeof(range) <= size; at += sizeof(range)) {
		memcpy(&range, data + at, sizeof(range));
		stored_rules_put(&file, &range);
	}
	stored_rules_seal(&file, &image, LEARNER);
	decode(&file);
	return 0;
}
