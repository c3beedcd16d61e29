/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of each halfword of a function, with a way to take it back. */
#ifndef TP_UNWIND_MARKS_H
#define TP_UNWIND_MARKS_H

#include "lib/unwind/frame.h"
#include "lib/unwind/rules.h"

#define TP_MARKS_SPAN (128U * 1024)
#define TP_MARKS_MAX_UNDO 24576U

/* A mark is 0, the id of the frame where an instruction starts, or these. */
#define TP_MARK_LAST_FRAME 253
#define TP_MARK_INSIDE 254 /* the rest of an instruction */
#define TP_MARK_DATA 255

struct tp_mark {
	uint8_t id;
	uint8_t checkpoint;
};

struct tp_undo {
	uint16_t index;
	struct tp_mark mark;
};

/* All zeroes is ready for tp_marks_reset(). */
struct tp_marks {
	uint32_t base;
	uint32_t start, end; /* around all that has been marked */
	uint32_t nr_undos;
	uint8_t nr_frames;
	uint8_t checkpoint;
	struct tp_frame frames[TP_MARK_LAST_FRAME + 1];
	struct tp_undo undos[TP_MARKS_MAX_UNDO];
	struct tp_mark marks[TP_MARKS_SPAN / 2];
};

static inline bool tp_marks_cover(const struct tp_marks *marks, uint32_t at)
{
	return at - marks->base < TP_MARKS_SPAN;
}

static inline uint8_t tp_marks_get(const struct tp_marks *marks, uint32_t at)
{
	return tp_marks_cover(marks, at) ?
		       marks->marks[(at - marks->base) / 2].id :
		       0;
}

/* Whether something that is marked was marked since the checkpoint. */
static inline bool tp_marks_is_new(const struct tp_marks *marks, uint32_t at)
{
	return marks->marks[(at - marks->base) / 2].checkpoint ==
	       marks->checkpoint;
}

static inline const struct tp_frame *
tp_marks_frame(const struct tp_marks *marks, uint8_t id)
{
	return &marks->frames[id];
}

/* Forgets everything, and covers TP_MARKS_SPAN bytes from base. */
void tp_marks_reset(struct tp_marks *marks, uint32_t base);
void tp_marks_checkpoint(struct tp_marks *marks);
void tp_marks_roll_back(struct tp_marks *marks);

/* Returns a frame's id, or 0 if there are too many. */
uint8_t tp_marks_intern(struct tp_marks *marks, const struct tp_frame *frame);
/* False if that overlaps something else, or there is no room. */
bool tp_marks_code(struct tp_marks *marks, uint32_t start, uint32_t end,
		   uint8_t frame);
/* Leaves alone what is already marked. */
void tp_marks_data(struct tp_marks *marks, uint32_t start, uint32_t end);

void tp_marks_add_rules(const struct tp_marks *marks, uint32_t start,
			uint32_t end, bool prefer_fp, struct tp_rule_set *set);

#endif
