// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the sample file reader's callbacks into calls of the builder. */
#include <errno.h>

#include "host/input/loader.h"

static int to_handle(uint32_t index, uint32_t *handle)
{
	*handle = index;
	return index == TP_NONE ? -ENOMEM : 0;
}

static struct tp_profile_run *current_run(const struct tp_loader *loader)
{
	return &loader->profile->runs.items[loader->run];
}

static int on_segment(void *data, const struct tp_segment *segment)
{
	struct tp_loader *loader = data;
	struct tp_profile *profile = loader->profile;

	tp_leaves_clear(&loader->leaves);
	/* The segment's header was lost, so assume that the run goes on. */
	if (!segment->run_id && !segment->period_ns && loader->run != TP_NONE)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(loader->events); i++)
		loader->events[i] = TP_NONE;
	loader->run = tp_profile_add_run(profile, segment);
	if (loader->run == TP_NONE)
		return -ENOMEM;
	return tp_profile_set_slice(profile, loader->run, segment->slice_ns);
}

static int on_event(void *data, const struct tp_event *event)
{
	struct tp_loader *loader = data;
	struct tp_profile *profile = loader->profile;
	uint32_t index;

	if (event->index >= TICKPROF_MAX_EVENTS)
		return 0;
	index = tp_profile_add_event(profile, event);
	loader->events[event->index] = index;
	if (index != TP_NONE)
		return 0;
	if (profile->events.count < TP_PROFILE_MAX_EVENTS)
		return -ENOMEM;
	tp_warn(tp_profile_log(profile),
		"event %s is left out: a report holds %d events; read fewer inputs at once",
		event->name, TP_PROFILE_MAX_EVENTS);
	return 0;
}

static int on_image(void *data, const struct tp_image *image, uint32_t *handle)
{
	const struct tp_loader *loader = data;
	const char *release = current_run(loader)->settings.kernel_release;

	return to_handle(tp_profile_add_image(loader->profile, image, release),
			 handle);
}

static int on_section(void *data, const struct tp_section *section)
{
	const struct tp_loader *loader = data;
	struct tp_code *code =
		loader->profile->images.items[section->image].code;

	return code ? tp_code_add_section(code, section) : 0;
}

static int on_symbol(void *data, const struct tp_symbol *symbol)
{
	const struct tp_loader *loader = data;
	struct tp_code *code =
		loader->profile->images.items[symbol->image].code;

	return code ? tp_code_add_symbol(code, symbol) : 0;
}

static int on_task(void *data, const struct tp_task *task, uint32_t *handle)
{
	const struct tp_loader *loader = data;
	uint32_t application =
		task->application == TP_NO_IMAGE ? TP_NONE : task->application;

	return to_handle(
		tp_profile_add_task(loader->profile, task, application),
		handle);
}

static int on_frame(void *data, uint32_t image, uint32_t offset, uint64_t flags,
		    uint32_t *handle)
{
	uint64_t key = tp_frame_key(image, offset, flags);
	struct tp_loader *loader = data;
	struct tp_profile *profile = loader->profile;

	if (loader->leaves_only)
		return tp_leaves_define(&loader->leaves, key, handle);
	return to_handle(tp_profile_add_frame_key(profile, key), handle);
}

static int on_stack(void *data, uint32_t parent, uint32_t frame,
		    uint32_t *handle)
{
	struct tp_loader *loader = data;
	struct tp_profile *profile = loader->profile;

	return to_handle(loader->leaves_only ?
				 frame :
				 tp_profile_add_stack(profile, parent, frame),
			 handle);
}

static int find_stack(struct tp_loader *loader, uint32_t *handle)
{
	if (!loader->leaves_only || *handle == TP_NO_STACK)
		return 0;
	return to_handle(
		tp_leaves_stack(&loader->leaves, loader->profile, *handle),
		handle);
}

static int on_sum(void *data, const struct tp_sum *stored)
{
	struct tp_loader *loader = data;
	struct tp_profile *profile = loader->profile;
	struct tp_event_weight events[TICKPROF_MAX_EVENTS];
	struct tp_profile_sum sum = {
		.origin = {
			.run = loader->run,
			.slicing = stored->flags & TP_SAMPLE_TIMED ?
					   0 :
					   current_run(loader)->slicing,
			.task = stored->task,
			.cpu = stored->cpu,
			.context = stored->context,
			.stack_end = stored->stack_end,
			.flags = stored->flags,
		},
		.time_ns = stored->time_ns,
		.stack = stored->stack,
		.samples = stored->count,
		.periods = stored->nr_weights ? stored->weights[0] : 0,
		.events = events,
	};

	for (uint32_t i = 0;
	     i < TICKPROF_MAX_EVENTS && 2 + 2 * i < stored->nr_weights; i++)
		if (loader->events[i] != TP_NONE)
			events[sum.nr_events++] = (struct tp_event_weight){
				.event = loader->events[i],
				.full = stored->weights[1 + 2 * i],
				.window = stored->weights[2 + 2 * i],
			};
	return find_stack(loader, &sum.stack) ?:
						tp_profile_add_sum(profile, &sum);
}

static int on_reading(void *data, const struct tp_reading *reading)
{
	struct tp_loader *loader = data;
	struct tp_profile *profile = loader->profile;
	struct tp_profile_reading copy = { *reading, loader->run };

	copy.recorded.name = tp_profile_string(profile, reading->name);
	if (!copy.recorded.name || !tp_vec_push(&profile->readings, copy))
		return -ENOMEM;
	return 0;
}

static int on_mark(void *data, const struct tp_mark *mark)
{
	struct tp_loader *loader = data;
	struct tp_profile *profile = loader->profile;
	const struct tp_mark copy = {
		.time_ns = mark->time_ns - current_run(loader)->zero_ns,
		.kind = mark->kind,
		.name = tp_profile_string(profile, mark->name),
	};

	return copy.name && tp_vec_push(&profile->marks, copy) ? 0 : -ENOMEM;
}

static int on_remark(void *data, const struct tp_remark *remark)
{
	struct tp_loader *loader = data;
	struct tp_profile *profile = loader->profile;
	const struct tp_remark copy = {
		.time_ns = remark->time_ns - current_run(loader)->zero_ns,
		.text = tp_profile_string(profile, remark->text),
	};

	/* Every segment repeats the remarks, so keep only new ones. */
	tp_vec_for_each(known, &profile->remarks)
		if (known->text == copy.text)
			return 0;
	return copy.text && tp_vec_push(&profile->remarks, copy) ? 0 : -ENOMEM;
}

static int add_region(const struct tp_loader *loader,
		      const struct tp_region *region)
{
	const struct tp_profile_run *run = current_run(loader);
	struct tp_profile *profile = loader->profile;
	uint64_t duration_ns = TP_MIN(region->duration_ns, (uint64_t)INT64_MAX);
	/* After a reset or a rotation, one may have begun before its run. */
	uint64_t begin_ns = TP_MAX(region->begin_ns, run->settings.start_ns);
	uint64_t end_ns = TP_MAX(region->begin_ns + duration_ns, begin_ns);
	const struct tp_profile_region copy = {
		.begin_ns = begin_ns - run->zero_ns,
		.end_ns = end_ns - run->zero_ns,
		.duration_ns = duration_ns,
		.name = tp_profile_string(profile, region->name),
		.run = loader->run,
		.pid = region->pid,
		.tid = region->tid,
	};

	profile->nr_missed_regions += region->nr_missed;
	if (region->nr_missed)
		return 0;
	return copy.name && tp_vec_push(&profile->regions, copy) ? 0 : -ENOMEM;
}

static int on_plain_item(void *data, enum tp_record_type type,
			 const union tp_item *item)
{
	const struct tp_loader *loader = data;

	if (type == TP_RECORD_PROCESSES)
		return tp_profile_add_lineage(loader->profile, &item->process);
	return type == TP_RECORD_REGIONS ? add_region(loader, &item->region) :
					   0;
}

static int on_totals(void *data, const struct tp_totals *totals)
{
	struct tp_loader *loader = data;
	struct tp_profile_run *run = current_run(loader);

	loader->profile->nr_flushes++;
	if (totals->time_ns >= run->end_ns) {
		run->end_ns = totals->time_ns;
		run->end_wall_ns = totals->wall_ns;
	}
	return 0;
}

static const struct tp_reader_ops reader_ops = {
	.segment = on_segment,
	.event = on_event,
	.image = on_image,
	.section = on_section,
	.symbol = on_symbol,
	.task = on_task,
	.frame = on_frame,
	.stack = on_stack,
	.sum = on_sum,
	.reading = on_reading,
	.mark = on_mark,
	.remark = on_remark,
	.totals = on_totals,
	.plain_item = on_plain_item,
};

struct tp_loader *tp_loader_new(struct tp_profile *profile, bool leaves_only)
{
	struct tp_loader *loader = malloc(sizeof(*loader));

	if (!loader)
		return NULL;
	*loader = (struct tp_loader){
		.profile = profile,
		.reader = tp_reader_new(&reader_ops, loader,
					tp_profile_log(profile)),
		.leaves_only = leaves_only,
		.run = TP_NONE,
	};
	if (loader->reader)
		return loader;
	free(loader);
	return NULL;
}

void tp_loader_free(struct tp_loader *loader)
{
	if (!loader)
		return;
	tp_reader_free(loader->reader);
	tp_leaves_free(&loader->leaves);
	free(loader);
}

struct tp_reader *tp_loader_reader(struct tp_loader *loader)
{
	return loader->reader;
}

int tp_loader_balance(struct tp_loader *loader)
{
	struct tp_profile *profile = loader->profile;
	struct tp_account account;
	int err;

	tp_reader_account(loader->reader, &account);
	tp_profile_set_account(profile, &account);
	profile->gaps.list.count = 0;
	err = tp_reader_gaps(loader->reader, &profile->gaps);
	/* The reader does not know that each input starts at zero. */
	tp_vec_for_each(gap, &profile->gaps.list)
		tp_vec_for_each(run, &profile->runs)
			if (gap->run_id && gap->run_id == run->settings.run_id)
				gap->zero_ns = run->zero_ns;
	return err					     ?:
		       tp_profile_find_interpreters(profile) ?:
		       tp_profile_check_regions(profile)     ?:
		       tp_profile_move_frames_home(profile);
}
