/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A view's weights, gathered before it is known what its columns are. */
#ifndef TP_OPROFILE_CELLS_H
#define TP_OPROFILE_CELLS_H

#include "lib/oprofile/view.h"

enum tp_slot_kind {
	TP_SLOT_ROW,
	TP_SLOT_DETAIL,
	TP_SLOT_CALL
};

/* Whatever has a count in each column. It has no padding. */
struct tp_slot {
	uint64_t which; /* a detail's address, or a callee's row */
	uint32_t row;
	uint32_t kind;
};

struct tp_cells {
	struct tp_intern columns;
	struct tp_intern slots;
	struct tp_keys places; /* slot and column */
	TP_VEC(uint64_t) weights;
};

/* Finds the column in the view, or adds it. */
int tp_cells_column(struct tp_cells *cells, struct tp_view *view,
		    const struct tp_view_column *column, bool any_unit_mask,
		    uint32_t *index);
int tp_cells_add(struct tp_cells *cells, const struct tp_slot *slot,
		 uint32_t column, uint64_t weight);
/* Orders the view's columns, and gives its rows their counts. */
int tp_cells_lay_out(const struct tp_cells *cells, struct tp_view *view);
void tp_cells_free(struct tp_cells *cells);

#endif
