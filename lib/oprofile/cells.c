// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/oprofile/cells.h"

#include <errno.h>
#include <string.h>

int tp_cells_column(struct tp_cells *cells, struct tp_view *view,
		    const struct tp_view_column *column, bool any_unit_mask,
		    uint32_t *index)
{
	const uint64_t key[] = {
		(uintptr_t)column->event->name,
		column->event->count,
		any_unit_mask ? 0 : column->event->unit_mask,
		tp_key_pair(column->tgid, column->tid),
		tp_key_pair(column->cpu, column->event->flags),
	};
	int added;

	if (!tp_vec_reserve(&view->columns, view->columns.count + 1))
		return -ENOMEM;
	added = tp_intern_add(&cells->columns, key, sizeof(key), index);
	if (added <= 0)
		return added;
	view->columns.items[view->columns.count] = *column;
	view->columns.items[view->columns.count++].arrival = *index;
	return 0;
}

int tp_cells_add(struct tp_cells *cells, const struct tp_slot *slot,
		 uint32_t column, uint64_t weight)
{
	uint32_t id;

	if (tp_intern_add(&cells->slots, slot, sizeof(*slot), &id) < 0 ||
	    tp_keys_add(&cells->places, tp_key_pair(id, column), &id) < 0 ||
	    !tp_vec_extend(&cells->weights, (size_t)id + 1))
		return -ENOMEM;
	cells->weights.items[id] += weight;
	return 0;
}

static int compare_columns(const void *left, const void *right)
{
	const struct tp_view_column *a = left, *b = right;

	if (a->cpu != b->cpu)
		return TP_COMPARE(a->cpu, b->cpu);
	if (a->tgid != b->tgid)
		return TP_COMPARE(a->tgid, b->tgid);
	if (a->tid != b->tid)
		return TP_COMPARE(a->tid, b->tid);
	if (a->event->unit_mask != b->event->unit_mask)
		return TP_COMPARE(a->event->unit_mask, b->event->unit_mask);
	if (a->event->name != b->event->name)
		return strcmp(a->event->name, b->event->name);
	return TP_COMPARE(a->arrival, b->arrival);
}

static int compare_details(const void *left, const void *right)
{
	const struct tp_view_detail *a = left, *b = right;

	return TP_COMPARE(a->address, b->address);
}

static unsigned int find_axes(const struct tp_view *view)
{
	const struct tp_view_column *first = view->columns.items;
	unsigned int axes = 0;

	tp_vec_for_each(column, &view->columns) {
		axes |= column->event != first->event ? TP_AXIS_EVENT : 0;
		axes |= column->tgid != first->tgid ? TP_AXIS_TGID : 0;
		axes |= column->tid != first->tid ? TP_AXIS_TID : 0;
		axes |= column->cpu != first->cpu ? TP_AXIS_CPU : 0;
	}
	return axes;
}

static int fill_counts(const struct tp_cells *cells, struct tp_view *view)
{
	size_t width = view->columns.count;
	uint32_t *place_of = calloc(width + 1, sizeof(*place_of));

	if (!place_of)
		return -ENOMEM;
	for (uint32_t i = 0; i < width; i++)
		place_of[view->columns.items[i].arrival] = i;
	for (size_t i = 0; i < cells->weights.count; i++) {
		uint64_t key = cells->places.keys.items[i];
		uint32_t column = place_of[(uint32_t)key];
		uint64_t unit =
			TP_MAX(view->columns.items[column].event->count, 1);

		view->counts[(size_t)(key >> 32) * width + column] =
			(cells->weights.items[i] + unit / 2) / unit;
	}
	free(place_of);
	return 0;
}

static bool attach(struct tp_view *view, const struct tp_slot *slot,
		   uint64_t *counts)
{
	struct tp_view_row *row = &view->rows.items[slot->row], *callee;

	if (slot->kind == TP_SLOT_DETAIL)
		return tp_vec_push(
			&row->details,
			(struct tp_view_detail){ slot->which, counts });
	if (slot->kind == TP_SLOT_CALL) {
		callee = &view->rows.items[slot->which];
		return tp_vec_push(&row->callees,
				   (struct tp_view_call){ callee, counts }) &&
		       tp_vec_push(&callee->callers,
				   (struct tp_view_call){ row, counts });
	}
	row->counts = counts;
	for (size_t i = 0; i < view->columns.count; i++)
		view->columns.items[i].total += counts[i];
	return true;
}

int tp_cells_lay_out(const struct tp_cells *cells, struct tp_view *view)
{
	size_t nr_slots = tp_intern_count(&cells->slots);
	size_t width = view->columns.count;
	int err;

	tp_vec_sort(&view->columns, compare_columns);
	view->axes = find_axes(view);
	/* A last line of zeroes serves rows that are only ever called through. */
	view->counts =
		calloc(nr_slots + 1, TP_MAX(width, 1) * sizeof(uint64_t));
	err = view->counts ? fill_counts(cells, view) : -ENOMEM;
	if (err)
		return err;
	tp_vec_for_each(row, &view->rows)
		row->counts = view->counts + nr_slots * width;
	for (uint32_t i = 0; i < nr_slots; i++)
		if (!attach(view, tp_intern_key(&cells->slots, i),
			    view->counts + i * width))
			return -ENOMEM;
	tp_vec_for_each(row, &view->rows)
		tp_vec_sort(&row->details, compare_details);
	return 0;
}

void tp_cells_free(struct tp_cells *cells)
{
	tp_intern_free(&cells->columns);
	tp_intern_free(&cells->slots);
	tp_keys_free(&cells->places);
	tp_vec_free(&cells->weights);
}
