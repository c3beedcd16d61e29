// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * OProfile's rows and columns: a row is an application, an image and a symbol,
 * and a column is an event, a thread or a CPU. What --separate left together
 * when the samples were recorded stays together here.
 */
#include <errno.h>
#include <stdio.h>

#include "lib/base/text.h"
#include "oprofile/files/old_session.h"
#include "oprofile/report/command.h"

/* What a recording that opcontrol did not start is split by. */
#define DEFAULT_SEPARATE (TP_SEPARATE_LIB | TP_SEPARATE_KERNEL)

_Static_assert(TP_OLD_ALL == TP_NONE, "a sheet's columns hold either");

static const struct tp_event timer_event = { .name = TP_OLD_TIMER_EVENT };

struct layout {
	struct tp_profile *profile;
	const struct op_selection *request;
	/* The events that have a column so far. */
	const struct tp_event *events[TP_MAX_MEASURES];
	size_t nr_events;
};

/* The path by which OProfile knows an image. NULL: out of memory. */
static const char *image_path(struct tp_profile *profile, uint32_t image)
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

/* OProfile shows a module by its file, once that is found. */
static const char *shown_path(struct tp_profile *profile, uint32_t index)
{
	const struct tp_profile_image *image = &profile->images.items[index];
	const char *file = NULL;

	if (image->recorded.kind == TICKPROF_IMAGE_MODULE && image->code)
		file = tp_code_path(image->code);
	if (file && tp_ends_with(file, ".ko"))
		return tp_profile_string(profile, file);
	return image_path(profile, index);
}

static unsigned int separation(const struct tp_profile_run *run)
{
	return run->settings.separate ? run->settings.separate :
					DEFAULT_SEPARATE;
}

/* The image under which samples in `image` are filed: the program, or itself. */
static uint32_t application_of(const struct tp_profile *profile,
			       const struct tp_group *group, uint32_t image)
{
	const struct tp_profile_image *code = &profile->images.items[image];
	unsigned int separate = separation(&profile->runs.items[group->run]);
	bool dependent;

	/* "[kernel threads]" and its like are labels that OProfile never had. */
	if (profile->images.items[group->application].recorded.kind ==
	    TICKPROF_IMAGE_NONE)
		return image;
	if (code->in_kernel || !code->code)
		dependent = separate & TP_SEPARATE_KERNEL;
	else
		dependent = separate & TP_SEPARATE_LIB ||
			    code->recorded.kind != TICKPROF_IMAGE_FILE;
	return dependent ? group->application : image;
}

/* False if the specification leaves the group's thread or CPU out. */
static bool find_ids(const struct layout *layout, const struct tp_group *group,
		     struct tp_sheet_column *column)
{
	const struct tp_profile *profile = layout->profile;
	const struct tp_spec *spec = layout->request->spec;
	unsigned int separate = separation(&profile->runs.items[group->run]);

	column->tgid = TP_OLD_ALL;
	column->tid = TP_OLD_ALL;
	column->cpu = separate & TP_SEPARATE_CPU ? group->cpu : TP_OLD_ALL;
	if (separate & TP_SEPARATE_THREAD) {
		const struct tp_profile_task *task =
			&profile->tasks.items[group->task];

		column->tgid = profile->processes.items[task->process].pid;
		column->tid = task->tid;
	}
	return tp_spec_takes_id(spec, TP_SPEC_TGID, column->tgid) &&
	       tp_spec_takes_id(spec, TP_SPEC_TID, column->tid) &&
	       tp_spec_takes_id(spec, TP_SPEC_CPU, column->cpu);
}

static bool takes_symbol(const struct op_selection *request,
			 const struct tp_sheet_row *row)
{
	const struct tp_names *include = &request->include_symbols;
	const struct tp_names *exclude = &request->exclude_symbols;

	return (!include->list.count || tp_names_hold(include, row->name) ||
		tp_names_hold(include, row->raw_name)) &&
	       !tp_names_hold(exclude, row->name) &&
	       !tp_names_hold(exclude, row->raw_name);
}

/* A specification may give a module's name or its file. */
static bool takes_images(const struct tp_spec *spec,
			 const struct tp_sheet_row *row,
			 const char *application, const char *image)
{
	bool by_name = tp_spec_takes_images(spec, application, image);
	bool by_file = tp_spec_takes_images(spec, row->application, row->image);

	if (spec->values[TP_SPEC_IMAGE_EXCLUDE].list.count)
		return by_name && by_file;
	return by_name || by_file;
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

static uint64_t address_of(void *data, uint32_t index)
{
	const struct layout *layout = data;
	const struct tp_profile_frame *frame =
		&layout->profile->frames.items[index];
	struct tp_binary *binary;

	return link_address(layout->profile, frame->image, frame->offset,
			    &binary);
}

static int choose_row(void *data, const struct tp_group *group,
		      const struct tp_place *place, struct tp_sheet_row *row)
{
	const struct layout *layout = data;
	const struct op_selection *request = layout->request;
	struct tp_profile *profile = layout->profile;
	uint32_t filed_under = application_of(profile, group, place->image);
	const char *image = image_path(profile, place->image);
	const char *application = image_path(profile, filed_under);
	struct tp_sheet_column ids;

	row->image = shown_path(profile, place->image);
	row->application = shown_path(profile, filed_under);
	if (!image || !application || !row->image || !row->application)
		return -ENOMEM;
	/* All of an image's unnamed code is one row, named by the image. */
	if (row->function == TP_NONE ||
	    !profile->functions.items[row->function].named) {
		row->function = TP_NONE;
		row->name = row->image;
		row->raw_name = row->image;
	}
	if (!find_ids(layout, group, &ids) ||
	    !takes_images(request->spec, row, application, image) ||
	    (request->exclude_dependent && row->application != row->image) ||
	    !takes_symbol(request, row))
		return 0;
	if (request->merge & OP_MERGE_LIB)
		row->application = row->image;
	if (row->function != TP_NONE) {
		const struct tp_profile_function *function =
			&profile->functions.items[row->function];

		row->size = function->size;
		row->address = link_address(profile, function->image,
					    function->start, &row->binary);
	}
	return 1;
}

/* Events that share a column are all known by the first of them to be seen. */
static const struct tp_event *merge_event(struct layout *layout,
					  const struct tp_event *event)
{
	bool any_mask = layout->request->merge & OP_MERGE_UNIT_MASK;

	for (size_t i = 0; i < layout->nr_events; i++) {
		const struct tp_event *seen = layout->events[i];

		if (seen->name == event->name && seen->count == event->count &&
		    seen->flags == event->flags &&
		    (any_mask || seen->unit_mask == event->unit_mask))
			return seen;
	}
	layout->events[layout->nr_events++] = event;
	return event;
}

/* Measure 0 is the timer's, which has a column only in runs with no event. */
static int choose_column(void *data, const struct tp_group *group,
			 uint32_t measure, struct tp_sheet_column *column)
{
	struct layout *layout = data;
	const struct tp_profile *profile = layout->profile;
	const struct tp_event *event = &timer_event;
	unsigned int merge = layout->request->merge;

	if (measure)
		event = &profile->events.items[measure - 1].recorded;
	else if (profile->runs.items[group->run].settings.nr_events)
		return 0;
	if (!find_ids(layout, group, column) ||
	    !tp_spec_takes_event(layout->request->spec, event->name,
				 event->count, event->unit_mask))
		return 0;
	column->event = merge_event(layout, event);
	if (merge & OP_MERGE_TGID)
		column->tgid = TP_OLD_ALL;
	if (merge & (OP_MERGE_TGID | OP_MERGE_TID))
		column->tid = TP_OLD_ALL;
	if (merge & OP_MERGE_CPU)
		column->cpu = TP_OLD_ALL;
	return 1;
}

int op_build_sheet(struct tp_sheet *sheet, struct tp_profile *profile,
		   const struct op_selection *request)
{
	struct layout layout = { .profile = profile, .request = request };
	const struct tp_sheet_layout hooks = { choose_row, choose_column,
					       address_of, &layout };
	struct tp_query query = {
		.keys = TP_KEY_RUN | TP_KEY_APPLICATION | TP_KEY_IMAGE |
			(request->symbols ? TP_KEY_SYMBOL : 0U) |
			(request->details ? TP_KEY_ADDRESS : 0U),
		.stacks = request->calls,
		.nr_measures = 1,
		.measures = { TP_MEASURE_PERIODS },
	};

	tp_vec_for_each(run, &profile->runs) {
		if (separation(run) & TP_SEPARATE_THREAD)
			query.keys |= TP_KEY_THREAD;
		if (separation(run) & TP_SEPARATE_CPU)
			query.keys |= TP_KEY_CPU;
	}
	for (uint32_t i = 0; i < profile->events.count; i++)
		query.measures[query.nr_measures++] = TP_MEASURE_EVENT + i;
	return tp_sheet_build(sheet, profile, &query, &hooks);
}
