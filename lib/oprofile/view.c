// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/oprofile/view.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/oprofile/cells.h"
#include "lib/oprofile/old_session.h"
#include "lib/profile/builder.h"
#include "lib/profile/tree.h"

/* What a recording that opcontrol did not start is split by. */
#define DEFAULT_SEPARATE (TP_SEPARATE_LIB | TP_SEPARATE_KERNEL)

static const struct tp_event timer_event = { .name = TP_OLD_TIMER_EVENT };

struct builder {
	struct tp_view *view;
	struct tp_profile *profile;
	const struct tp_view_request *request;
	struct tp_cells cells;
	struct tp_intern row_ids;
	TP_VEC(const char *) paths; /* by image */
	struct tp_tree tree;
	uint32_t nr_measures;
	struct tp_keys hits; /* origin and node */
	TP_VEC(uint64_t) weights; /* for each hit, by measure */
};

/* The samples that came from one origin to one node of the tree. */
struct hit {
	const struct tp_origin *origin;
	const struct tp_segment *settings;
	unsigned int separate;
	uint32_t application;
	struct tp_view_column column; /* but for its event */
	const uint64_t *weights;
};

const char *tp_view_image_path(struct tp_profile *profile, uint32_t image)
{
	const struct tp_image *recorded =
		&profile->images.items[image].recorded;
	char path[PATH_MAX];

	if (recorded->kind == TICKPROF_IMAGE_KERNEL && recorded->name[0] != '/')
		return tp_profile_string(profile, "/vmlinux");
	if (recorded->kind != TICKPROF_IMAGE_MODULE)
		return recorded->name;
	snprintf(path, sizeof(path), "/%s", recorded->name);
	return tp_profile_string(profile, path);
}

static int note_hit(void *data, const struct tp_profile_row *row, uint32_t node,
		    const uint64_t *weights)
{
	struct builder *builder = data;
	size_t width = builder->nr_measures;
	uint32_t id;

	if (tp_keys_add(&builder->hits, tp_key_pair(row->origin, node), &id) <
		    0 ||
	    !tp_vec_extend(&builder->weights, ((size_t)id + 1) * width))
		return -ENOMEM;
	for (size_t i = 0; i < width; i++)
		builder->weights.items[id * width + i] += weights[i];
	return 0;
}

static const char *application_of(const struct builder *builder,
				  const struct hit *hit, uint32_t image)
{
	const struct tp_profile_image *code =
		&builder->profile->images.items[image];
	bool dependent;

	if (code->in_kernel || !code->code)
		dependent = hit->separate & TP_SEPARATE_KERNEL;
	else
		dependent = hit->separate & TP_SEPARATE_LIB ||
			    code->recorded.kind != TICKPROF_IMAGE_FILE;
	return builder->paths.items[dependent && hit->application != TP_NONE ?
					    hit->application :
					    image];
}

static uint64_t link_address(const struct tp_profile *profile, uint32_t index,
			     uint32_t offset, struct tp_binary **binary)
{
	const struct tp_profile_image *image = &profile->images.items[index];
	uint64_t address = 0;

	*binary = image->code ? tp_code_locate(image->code, offset, &address) :
				NULL;
	return *binary ? address : image->recorded.base + offset;
}

static bool takes_symbol(const struct tp_view_request *request,
			 const struct tp_view_row *row)
{
	const struct tp_names *include = &request->include_symbols;
	const struct tp_names *exclude = &request->exclude_symbols;

	return (!include->list.count || tp_names_hold(include, row->name) ||
		tp_names_hold(include, row->raw_name)) &&
	       !tp_names_hold(exclude, row->name) &&
	       !tp_names_hold(exclude, row->raw_name);
}

static int keep_row(struct builder *builder, struct tp_view_row *row,
		    uint32_t function, uint32_t *index)
{
	const uint64_t key[] = { (uintptr_t)row->application,
				 (uintptr_t)row->image, function };
	int added = tp_intern_add(&builder->row_ids, key, sizeof(key), index);

	if (added <= 0)
		return added;
	if (function != TP_NONE) {
		const struct tp_profile_function *named =
			&builder->profile->functions.items[function];

		row->size = named->size;
		row->address = link_address(builder->profile, named->image,
					    named->start, &row->binary);
	}
	return tp_vec_push(&builder->view->rows, *row) ? 0 : -ENOMEM;
}

static const struct tp_place *place_of(const struct builder *builder,
				       uint32_t node)
{
	return &builder->tree.places.items[tp_node_label(&builder->tree, node)];
}

/* Gives TP_NONE for a node that the request leaves out. */
static int find_row(struct builder *builder, const struct hit *hit,
		    uint32_t node, uint32_t *index)
{
	const struct tp_view_request *request = builder->request;
	const struct tp_profile_function *functions =
		builder->profile->functions.items;
	const struct tp_place *place = place_of(builder, node);
	uint32_t function = place->function;
	struct tp_view_row row = {
		.application = application_of(builder, hit, place->image),
		.image = builder->paths.items[place->image],
	};

	if (function != TP_NONE && !functions[function].named)
		function = TP_NONE;
	row.name = function == TP_NONE ? row.image : functions[function].name;
	row.raw_name =
		function == TP_NONE ? row.image : functions[function].raw_name;
	*index = TP_NONE;
	if (!tp_spec_takes_images(request->spec, row.application, row.image) ||
	    (request->exclude_dependent && row.application != row.image) ||
	    !takes_symbol(request, &row))
		return 0;
	if (request->merge & TP_MERGE_LIB)
		row.application = row.image;
	return keep_row(builder, &row, function, index);
}

/* False if the specification leaves the hit's thread or CPU out. */
static bool place_column(const struct builder *builder, const struct hit *hit,
			 struct tp_view_column *column)
{
	const struct tp_profile *profile = builder->profile;
	const struct tp_profile_task *task =
		&profile->tasks.items[hit->origin->task];
	const struct tp_spec *spec = builder->request->spec;
	bool by_thread = hit->separate & TP_SEPARATE_THREAD;
	unsigned int merge = builder->request->merge;

	*column = (struct tp_view_column){
		.tgid = by_thread ?
				profile->processes.items[task->process].pid :
				TP_OLD_ALL,
		.tid = by_thread ? task->tid : TP_OLD_ALL,
		.cpu = hit->separate & TP_SEPARATE_CPU ? hit->origin->cpu :
							 TP_OLD_ALL,
	};
	if (!tp_spec_takes_id(spec, TP_SPEC_TGID, column->tgid) ||
	    !tp_spec_takes_id(spec, TP_SPEC_TID, column->tid) ||
	    !tp_spec_takes_id(spec, TP_SPEC_CPU, column->cpu))
		return false;
	if (merge & TP_MERGE_TGID)
		column->tgid = TP_OLD_ALL;
	if (merge & (TP_MERGE_TGID | TP_MERGE_TID))
		column->tid = TP_OLD_ALL;
	if (merge & TP_MERGE_CPU)
		column->cpu = TP_OLD_ALL;
	return true;
}

/* Measure 0 is the timer's, which has a column only in runs with no event. */
static const struct tp_event *event_of(const struct builder *builder,
				       const struct hit *hit, uint32_t measure)
{
	const struct tp_event *event = &timer_event;

	if (measure)
		event = &builder->profile->events.items[measure - 1].recorded;
	else if (hit->settings->nr_events)
		return NULL;
	return tp_spec_takes_event(builder->request->spec, event->name,
				   event->count, event->unit_mask) ?
		       event :
		       NULL;
}

static int add_weights(struct builder *builder, const struct hit *hit,
		       const struct tp_slot *slot)
{
	struct tp_view_column column = hit->column;
	const uint64_t *weights = hit->weights;
	bool any_mask = builder->request->merge & TP_MERGE_UNIT_MASK;
	int err = 0;

	for (uint32_t i = 0; !err && i < builder->nr_measures; i++) {
		uint32_t index;

		column.event = weights[i] ? event_of(builder, hit, i) : NULL;
		if (!column.event)
			continue;
		err = tp_cells_column(&builder->cells, builder->view, &column,
				      any_mask, &index);
		if (!err)
			err = tp_cells_add(&builder->cells, slot, index,
					   weights[i]);
	}
	return err;
}

static int add_own(struct builder *builder, const struct hit *hit,
		   uint32_t node, uint32_t row)
{
	struct tp_slot slot = { .row = row, .kind = TP_SLOT_ROW };
	const struct tp_profile_frame *frame;
	struct tp_binary *binary;
	int err = add_weights(builder, hit, &slot);

	if (err || !builder->request->details)
		return err;
	frame = &builder->profile->frames.items[place_of(builder, node)->frame];
	builder->view->rows.items[row].thumb |= frame->thumb;
	slot.kind = TP_SLOT_DETAIL;
	slot.which = link_address(builder->profile, frame->image, frame->offset,
				  &binary);
	return add_weights(builder, hit, &slot);
}

static bool is_root(const struct builder *builder, uint32_t node)
{
	return tp_node_parent(&builder->tree, node) == TP_NONE;
}

/* As in OProfile, a recursive call counts each time that it is on a stack. */
static int add_calls(struct builder *builder, const struct hit *hit,
		     uint32_t node, uint32_t callee)
{
	int err = 0;

	for (node = tp_node_parent(&builder->tree, node);
	     !err && !is_root(builder, node);
	     node = tp_node_parent(&builder->tree, node)) {
		struct tp_slot slot = { .which = callee, .kind = TP_SLOT_CALL };

		err = find_row(builder, hit, node, &slot.row);
		if (!err && slot.row != TP_NONE && callee != TP_NONE)
			err = add_weights(builder, hit, &slot);
		callee = slot.row;
	}
	return err;
}

static int add_hit(struct builder *builder, size_t index)
{
	const struct tp_profile *profile = builder->profile;
	const struct tp_tree *tree = &builder->tree;
	uint64_t key = builder->hits.keys.items[index];
	uint32_t node = (uint32_t)key, root = node, row;
	struct hit hit = {
		.origin = &profile->origins.items[key >> 32],
		.weights =
			builder->weights.items + index * builder->nr_measures,
	};
	int err;

	hit.settings = &profile->runs.items[hit.origin->run].settings;
	hit.separate = hit.settings->separate ? hit.settings->separate :
						DEFAULT_SEPARATE;
	while (!is_root(builder, root))
		root = tp_node_parent(tree, root);
	hit.application =
		tree->groups.items[tp_node_label(tree, root)].application;
	if (root == node || !place_column(builder, &hit, &hit.column))
		return 0;
	err = find_row(builder, &hit, node, &row);
	if (!err && row != TP_NONE && !hit.origin->arc)
		err = add_own(builder, &hit, node, row);
	return err ? err : add_calls(builder, &hit, node, row);
}

static int name_images(struct builder *builder)
{
	for (size_t i = builder->paths.count;
	     i < builder->profile->images.count; i++) {
		const char *path =
			tp_view_image_path(builder->profile, (uint32_t)i);

		if (!path || !tp_vec_push(&builder->paths, path))
			return -ENOMEM;
	}
	return 0;
}

static int add_query(struct builder *builder, bool arcs)
{
	const struct tp_view_request *request = builder->request;
	struct tp_query query = {
		.keys = TP_KEY_APPLICATION | TP_KEY_IMAGE |
			(request->symbols ? TP_KEY_SYMBOL : 0U) |
			(request->details ? TP_KEY_ADDRESS : 0U),
		.stacks = request->calls,
		.arcs = arcs,
		.nr_measures = builder->nr_measures,
		.measures = { TP_MEASURE_PERIODS },
		.visit = note_hit,
		.data = builder,
	};
	int err;

	for (uint32_t i = 1; i < query.nr_measures; i++)
		query.measures[i] = TP_MEASURE_EVENT + i - 1;
	err = tp_tree_build(&builder->tree, builder->profile, &query);
	if (!err)
		err = name_images(builder);
	for (size_t i = 0; !err && i < builder->hits.keys.count; i++)
		err = add_hit(builder, i);
	tp_tree_uninit(&builder->tree);
	tp_keys_free(&builder->hits);
	tp_vec_free(&builder->weights);
	return err;
}

int tp_view_build(struct tp_view *view, struct tp_profile *profile,
		  const struct tp_view_request *request)
{
	struct builder builder = {
		.view = view,
		.profile = profile,
		.request = request,
		.nr_measures = 1 + (uint32_t)profile->events.count,
	};
	int err;

	*view = (struct tp_view){ .profile = profile };
	err = add_query(&builder, false);
	if (!err && request->calls && profile->lacks_stacks)
		err = add_query(&builder, true);
	if (!err)
		err = tp_cells_lay_out(&builder.cells, view);
	tp_cells_free(&builder.cells);
	tp_intern_free(&builder.row_ids);
	tp_vec_free(&builder.paths);
	return err;
}

void tp_view_uninit(struct tp_view *view)
{
	tp_vec_for_each(row, &view->rows) {
		tp_vec_free(&row->details);
		tp_vec_free(&row->callers);
		tp_vec_free(&row->callees);
	}
	tp_vec_free(&view->rows);
	tp_vec_free(&view->columns);
	free(view->counts);
	view->counts = NULL;
}
