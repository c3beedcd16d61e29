// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells the finder how much each image matters, so that it warns in that order. */
#include "host/profile/private.h"

/* OProfile's samples of an event have no periods. */
static uint64_t weight_of(const struct tp_profile_row *row)
{
	return row->periods ?: row->samples;
}

static enum tp_naming naming_of(const struct tp_profile *profile,
				const struct tp_profile_frame *frame)
{
	if (frame->function == TP_NONE)
		return TP_NAMING_NOT_ASKED;
	return profile->functions.items[frame->function].named ?
		       TP_NAMING_FOUND :
		       TP_NAMING_FAILED;
}

void tp_profile_flush_warnings(struct tp_profile *profile)
{
	uint64_t total = 0;

	if (!profile->finder || !tp_finder_holds_warnings(profile->finder))
		return;
	tp_vec_for_each(row, &profile->rows) {
		const struct tp_origin *origin =
			&profile->origins.items[row->origin];
		const struct tp_profile_frame *leaf =
			&profile->frames
				 .items[tp_stack_frame(profile, row->stack)];
		struct tp_code *code = profile->images.items[leaf->image].code;

		/* On a board that mostly idles, all else would seem minor. */
		if (origin->arc || tp_kind_of(origin->context)->is_idle)
			continue;
		total += weight_of(row);
		if (code)
			tp_code_weigh(code, weight_of(row),
				      naming_of(profile, leaf));
	}
	tp_finder_flush_warnings(profile->finder, total);
}
