// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/analysis/private.h"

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
	marks->undos[0].last = UINT16_MAX; /* no mark can follow that */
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
	for (; marks->nr_undos; marks->nr_undos--) {
		const struct tp_undo *undo = &marks->undos[marks->nr_undos];

		for (uint32_t index = undo->first; index <= undo->last; index++)
			marks->marks[index] = undo->mark;
	}
}

uint8_t tp_marks_intern(struct tp_marks *marks, const struct tp_frame *frame)
{
	for (uint8_t id = marks->nr_frames; id; id--)
		if (marks->frames[id].live == frame->live &&
		    tp_frame_same_places(&marks->frames[id], frame))
			return id;
	if (marks->nr_frames == TP_MARK_LAST_FRAME)
		return 0;
	marks->frames[++marks->nr_frames] = *frame;
	return marks->nr_frames;
}

void tp_marks_note_new(struct tp_marks *marks, uint32_t start, uint32_t end)
{
	struct tp_undo *undo = &marks->undos[marks->nr_undos];
	uint32_t first = (start - marks->base) / 2;

	if (undo->mark.id || undo->last + 1U != first) {
		undo = &marks->undos[++marks->nr_undos];
		*undo = (struct tp_undo){ .first = (uint16_t)first };
		marks->start = TP_MIN(marks->start, start);
	}
	undo->last = (uint16_t)((end - marks->base) / 2 - 1);
	marks->end = TP_MAX(marks->end, end);
}

static bool put(struct tp_marks *marks, uint32_t at, uint8_t id)
{
	uint16_t index = (uint16_t)((at - marks->base) / 2);
	struct tp_code_mark *mark = &marks->marks[index];

	if (!tp_marks_cover(marks, at) || !tp_marks_have_room(marks))
		return false;
	if (!mark->id)
		tp_marks_note_new(marks, at & ~1U, (at & ~1U) + 2);
	else if (mark->checkpoint != marks->checkpoint)
		marks->undos[++marks->nr_undos] =
			(struct tp_undo){ index, index, *mark };
	*mark = (struct tp_code_mark){ id, marks->checkpoint };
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
	uint32_t index = (TP_MAX(start, marks->base) - marks->base) / 2;
	uint32_t limit = TP_MIN(end - marks->base + 1, TP_MARKS_SPAN) / 2;
	const struct tp_code_mark *all = marks->marks;

	if (index && index < limit && all[index].id == TP_MARK_INSIDE)
		index--;
	while (index < limit) {
		uint32_t from = index;
		uint8_t id = all[index++].id;
		struct tickprof_rule rule;

		if (!id || id > TP_MARK_LAST_FRAME)
			continue;
		/* Data is never run, so it may as well join its neighbours. */
		while (index < limit && (all[index].id == id ||
					 all[index].id > TP_MARK_LAST_FRAME))
			index++;
		if (index < TP_MARKS_SPAN / 2 &&
		    all[index].id == TP_MARK_INSIDE)
			index++;
		tp_frame_to_rule(tp_marks_frame(marks, id), prefer_fp, &rule);
		tp_rule_set_add(set, marks->base + 2 * from,
				marks->base + 2 * index, &rule);
	}
}
