// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The columns are not known until the whole tree has been seen. So its weights
 * are first listed as postings, and then summed into one array.
 */
#include "host/query/results/sheet.h"

#include <errno.h>
#include <string.h>

#include "host/query/private.h"

enum slot_kind {
	SLOT_ROW,
	SLOT_DETAIL,
	SLOT_CALL
};

/* Anything that has a count in each column. */
struct slot {
	enum slot_kind kind;
	uint32_t row;
	uint64_t which; /* a detail's address, or a callee's row */
	uint32_t frame; /* of a detail */
};

struct posting {
	uint32_t slot;
	uint32_t column; /* in order of arrival */
	uint64_t weight;
};

/* Where one node of the tree belongs. */
struct home {
	uint32_t group;
	uint32_t row; /* TP_NONE for a root, or a node that is left out */
};

struct builder {
	struct tp_sheet *sheet;
	const struct tp_sheet_layout *layout;
	struct tp_tree tree;
	struct tp_intern row_ids;
	struct tp_intern column_ids;
	struct tp_intern slot_ids;
	TP_VEC(struct slot) slots;
	TP_VEC(struct posting) postings;
};

static int keep_row(struct builder *builder, const struct tp_sheet_row *row,
		    uint32_t *index)
{
	const uint64_t key[] = { (uintptr_t)row->application,
				 (uintptr_t)row->image, row->function };

	*index = tp_intern_push(&builder->row_ids, key, sizeof(key),
				&builder->sheet->rows, *row);
	return *index == TP_NONE ? -ENOMEM : 0;
}

static int find_row(struct builder *builder, uint32_t label, struct home *home)
{
	const struct tp_place *place = &builder->tree.places.items[label];
	const struct tp_profile_function *functions =
		builder->sheet->profile->functions.items;
	const struct tp_sheet_layout *layout = builder->layout;
	struct tp_sheet_row row = { .function = place->function };
	int chosen = 1;

	if (row.function != TP_NONE) {
		row.name = tp_place_name(&builder->tree, label);
		row.raw_name = functions[row.function].raw_name;
	}
	if (layout)
		chosen = layout->choose_row(
			layout->data, &builder->tree.groups.items[home->group],
			place, &row);
	return chosen > 0 ? keep_row(builder, &row, &home->row) : chosen;
}

static int keep_column(struct builder *builder, struct tp_sheet_column *column,
		       uint32_t *index)
{
	const uint64_t key[] = { (uintptr_t)column->event, column->cpu,
				 tp_key_pair(column->tgid, column->tid) };

	column->arrival = (uint32_t)builder->sheet->columns.count;
	*index = tp_intern_push(&builder->column_ids, key, sizeof(key),
				&builder->sheet->columns, *column);
	return *index == TP_NONE ? -ENOMEM : 0;
}

/* Gives TP_NONE if the layout leaves that measure of the group out. */
static int find_column(struct builder *builder, uint32_t group,
		       uint32_t measure, uint32_t *index)
{
	const struct tp_sheet_layout *layout = builder->layout;
	struct tp_sheet_column column = { 0 };
	int chosen;

	*index = layout ? TP_NONE : measure;
	if (!layout)
		return 0;
	chosen = layout->choose_column(layout->data,
				       &builder->tree.groups.items[group],
				       measure, &column);
	return chosen > 0 ? keep_column(builder, &column, index) : chosen;
}

static int post(struct builder *builder, const struct slot *slot,
		uint32_t group, const uint64_t *weights)
{
	const uint64_t key[] = { tp_key_pair(slot->kind, slot->row),
				 slot->which };

	for (uint32_t i = 0; i < builder->tree.nr_measures; i++) {
		struct posting posting = { .weight = weights[i] };
		int err;

		if (!posting.weight)
			continue;
		err = find_column(builder, group, i, &posting.column);
		if (err)
			return err;
		if (posting.column == TP_NONE)
			continue;
		posting.slot =
			tp_intern_push(&builder->slot_ids, key, sizeof(key),
				       &builder->slots, *slot);
		if (posting.slot == TP_NONE ||
		    !tp_vec_push(&builder->postings, posting))
			return -ENOMEM;
	}
	return 0;
}

static int post_self(struct builder *builder, uint32_t frame, struct home home,
		     const uint64_t *weights)
{
	const struct tp_sheet_layout *layout = builder->layout;
	struct tp_sheet *sheet = builder->sheet;
	struct slot slot = { SLOT_ROW, home.row, .frame = frame };
	int err = post(builder, &slot, home.group, weights);

	if (err || frame == TP_NONE)
		return err;
	sheet->rows.items[home.row].thumb |=
		sheet->profile->frames.items[frame].thumb;
	slot.kind = SLOT_DETAIL;
	slot.which = layout ? layout->address_of(layout->data, frame) : frame;
	return post(builder, &slot, home.group, weights);
}

/* `homes` is by node, and is filled up to this one. Arcs give only calls. */
static int post_node(struct builder *builder, struct home *homes, uint32_t node,
		     bool arcs)
{
	const struct tp_tree *tree = &builder->tree;
	uint32_t parent = tp_node_parent(tree, node);
	uint32_t label = tp_node_label(tree, node);
	struct home *home = &homes[node];
	struct slot call = { .kind = SLOT_CALL };
	int err;

	home->row = TP_NONE;
	home->group = parent == TP_NONE ? label : homes[parent].group;
	if (parent == TP_NONE)
		return 0;
	err = find_row(builder, label, home);
	if (err || home->row == TP_NONE)
		return err;
	if (!arcs && tp_node_has_self(tree, node))
		err = post_self(builder, tree->places.items[label].frame, *home,
				tp_node_self(tree, node));
	call.row = homes[parent].row;
	call.which = home->row;
	if (err || call.row == TP_NONE)
		return err;
	return post(builder, &call, home->group, tp_node_total(tree, node));
}

static int post_tree(struct builder *builder, struct tp_profile *profile,
		     const struct tp_query *query)
{
	struct tp_tree *tree = &builder->tree;
	int err = tp_tree_build(tree, profile, query);
	struct home *homes = tp_new_array(tp_tree_size(tree), sizeof(*homes));

	if (!err)
		err = homes ? tp_tree_link_unsorted(tree) : -ENOMEM;
	for (uint32_t node = 0; !err && node < tp_tree_size(tree); node++)
		err = post_node(builder, homes, node, query->arcs);
	free(homes);
	tp_tree_uninit(tree);
	return err;
}

static int compare_columns(const void *left, const void *right)
{
	const struct tp_sheet_column *a = left, *b = right;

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

static void order_columns(struct tp_sheet *sheet)
{
	const struct tp_sheet_column *first = sheet->columns.items;

	tp_vec_sort(&sheet->columns, compare_columns);
	tp_vec_for_each(column, &sheet->columns) {
		sheet->axes |=
			column->event != first->event ? TP_AXIS_EVENT : 0;
		sheet->axes |= column->tgid != first->tgid ? TP_AXIS_TGID : 0;
		sheet->axes |= column->tid != first->tid ? TP_AXIS_TID : 0;
		sheet->axes |= column->cpu != first->cpu ? TP_AXIS_CPU : 0;
	}
}

static int sum_postings(const struct builder *builder)
{
	struct tp_sheet *sheet = builder->sheet;
	size_t width = sheet->columns.count;
	uint32_t *position = tp_new_array(width, sizeof(*position));

	/* The extra slot stays zero, for rows that are only called through. */
	sheet->counts = tp_new_array((builder->slots.count + 1) * width,
				     sizeof(*sheet->counts));
	if (!position || !sheet->counts) {
		free(position);
		return -ENOMEM;
	}
	for (uint32_t i = 0; i < width; i++)
		position[sheet->columns.items[i].arrival] = i;
	tp_vec_for_each(posting, &builder->postings)
		sheet->counts[posting->slot * width +
			      position[posting->column]] += posting->weight;
	free(position);
	return 0;
}

static void weights_to_counts(const struct tp_sheet *sheet, uint64_t *counts)
{
	for (size_t i = 0; i < sheet->columns.count; i++) {
		const struct tp_event *event = sheet->columns.items[i].event;

		if (event && event->count)
			counts[i] =
				(counts[i] + event->count / 2) / event->count;
	}
}

static bool attach(struct tp_sheet *sheet, const struct slot *slot,
		   uint64_t *counts)
{
	struct tp_sheet_row *row = &sheet->rows.items[slot->row], *callee;

	weights_to_counts(sheet, counts);
	if (slot->kind == SLOT_DETAIL)
		return tp_vec_push(&row->details,
				   (struct tp_sheet_detail){
					   slot->which, counts, slot->frame });
	if (slot->kind == SLOT_CALL) {
		callee = &sheet->rows.items[slot->which];
		return tp_vec_push(&row->callees,
				   (struct tp_sheet_call){ callee, counts }) &&
		       tp_vec_push(&callee->callers,
				   (struct tp_sheet_call){ row, counts });
	}
	row->counts = counts;
	for (size_t i = 0; i < sheet->columns.count; i++)
		sheet->columns.items[i].total += counts[i];
	return true;
}

static int compare_details(const void *left, const void *right)
{
	const struct tp_sheet_detail *a = left, *b = right;

	return TP_COMPARE(a->address, b->address);
}

static int attach_slots(const struct builder *builder)
{
	struct tp_sheet *sheet = builder->sheet;
	size_t width = sheet->columns.count;

	tp_vec_for_each(row, &sheet->rows)
		row->counts = sheet->counts + builder->slots.count * width;
	for (size_t i = 0; i < builder->slots.count; i++)
		if (!attach(sheet, &builder->slots.items[i],
			    sheet->counts + i * width))
			return -ENOMEM;
	tp_vec_for_each(row, &sheet->rows)
		tp_vec_sort(&row->details, compare_details);
	return 0;
}

static int add_measure_columns(struct tp_sheet *sheet, uint32_t nr_measures)
{
	struct tp_sheet_column column = { .tgid = TP_NONE,
					  .tid = TP_NONE,
					  .cpu = TP_NONE };

	for (; column.arrival < nr_measures; column.arrival++)
		if (!tp_vec_push(&sheet->columns, column))
			return -ENOMEM;
	return 0;
}

int tp_sheet_build(struct tp_sheet *sheet, struct tp_profile *profile,
		   const struct tp_query *query,
		   const struct tp_sheet_layout *layout)
{
	struct builder builder = { .sheet = sheet, .layout = layout };
	struct tp_query arcs = *query;
	int err;

	*sheet = (struct tp_sheet){ .profile = profile };
	err = layout ? 0 : add_measure_columns(sheet, query->nr_measures);
	if (!err)
		err = post_tree(&builder, profile, query);
	arcs.arcs = true;
	if (!err && query->stacks && profile->has_arcs)
		err = post_tree(&builder, profile, &arcs);
	if (!err && layout)
		order_columns(sheet);
	if (!err)
		err = sum_postings(&builder);
	if (!err)
		err = attach_slots(&builder);
	tp_intern_free(&builder.row_ids);
	tp_intern_free(&builder.column_ids);
	tp_intern_free(&builder.slot_ids);
	tp_vec_free(&builder.slots);
	tp_vec_free(&builder.postings);
	return err;
}

void tp_sheet_uninit(struct tp_sheet *sheet)
{
	tp_vec_for_each(row, &sheet->rows) {
		tp_vec_free(&row->details);
		tp_vec_free(&row->callers);
		tp_vec_free(&row->callees);
	}
	tp_vec_free(&sheet->rows);
	tp_vec_free(&sheet->columns);
	free(sheet->counts);
	sheet->counts = NULL;
}
