// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/marks.h"

#include <string.h>

#include "lib/base/macros.h"

void tp_marks_reset(struct tp_marks *marks, uint32_t base)
{
	if (marks->start < marks->end)
		memset(&marks->marks[(marks->start - marks->base) / 2], 0,
		       (marks->end - marks->start) / 2 * sizeof(*marks->marks));
	marks->base = base & ~3U;
	marks->start = UINT32_MAX;
	marks->end = 0;
	marks->nr_undos = 0;
	marks->nr_frames = 0;
	marks->checkpoint = 0;
}

void tp_marks_checkpoint(struct tp_marks *marks)
{
	marks->nr_undos = 0;
	marks->checkpoint++;
}

void tp_marks_roll_back(struct tp_marks *marks)
{
	while (marks->nr_undos) {
		const struct tp_undo *undo = &marks->undos[--marks->nr_undos];

		marks->marks[undo->index] = undo->mark;
	}
}

uint8_t tp_marks_intern(struct tp_marks *marks, const struct tp_frame *frame)
{
	for (uint8_t id = marks->nr_frames; id; id--)
		if (marks->frames[id].live == frame->live &&
		    !memcmp(&marks->frames[id], frame, sizeof(*frame)))
			return id;
	if (marks->nr_frames == TP_MARK_LAST_FRAME)
		return 0;
	marks->frames[++marks->nr_frames] = *frame;
	return marks->nr_frames;
}

static bool put(struct tp_marks *marks, uint32_t at, uint8_t id)
{
	uint16_t index = (uint16_t)((at - marks->base) / 2);
	struct tp_mark *mark = &marks->marks[index];

	if (!tp_marks_cover(marks, at))
		return false;
	if (!mark->id || mark->checkpoint != marks->checkpoint) {
		if (marks->nr_undos == TP_MARKS_MAX_UNDO)
			return false;
		marks->undos[marks->nr_undos++] =
			(struct tp_undo){ index, *mark };
	}
	*mark = (struct tp_mark){ id, marks->checkpoint };
	marks->start = TP_MIN(marks->start, at & ~1U);
	marks->end = TP_MAX(marks->end, (at & ~1U) + 2);
	return true;
}

bool tp_marks_code(struct tp_marks *marks, uint32_t start, uint32_t end,
		   uint8_t frame)
{
	if (!put(marks, start, frame))
		return false;
	for (uint32_t at = start + 2; at < end; at += 2) {
		/* A delay slot may also be the target of a branch. */
		bool is_slot = at == start + 4;
		uint8_t known = tp_marks_get(marks, at);

		if (!known ? !put(marks, at, is_slot ? frame : TP_MARK_INSIDE) :
			     !is_slot && known != TP_MARK_INSIDE)
			return false;
	}
	return true;
}

void tp_marks_data(struct tp_marks *marks, uint32_t start, uint32_t end)
{
	for (uint32_t at = start & ~1U; at < end && tp_marks_cover(marks, at);
	     at += 2)
		if (!tp_marks_get(marks, at))
			put(marks, at, TP_MARK_DATA);
}

void tp_marks_add_rules(const struct tp_marks *marks, uint32_t start,
			uint32_t end, bool prefer_fp, struct tp_rule_set *set)
{
	uint32_t at = start & ~1U;

	if (tp_marks_get(marks, at) == TP_MARK_INSIDE)
		at -= 2;
	while (at < end) {
		uint8_t id = tp_marks_get(marks, at), next;
		struct tickprof_rule rule;
		uint32_t from = at;

		at += 2;
		if (!id || id > TP_MARK_LAST_FRAME)
			continue;
		/* Data is never run, so it may as well join its neighbours. */
		while ((next = tp_marks_get(marks, at)) == TP_MARK_INSIDE ||
		       (at < end && (next == id || next == TP_MARK_DATA)))
			at += 2;
		tp_frame_to_rule(tp_marks_frame(marks, id), prefer_fp, &rule);
		tp_rule_set_add(set, from, at, &rule);
	}
}
