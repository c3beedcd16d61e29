// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the sample file reader's callbacks into calls of the builder. */
#include <errno.h>

#include "lib/profile/load.h"
#include "lib/profile/private.h"

static int to_handle(uint32_t index, uint32_t *handle)
{
	*handle = index;
	return index == TP_NONE ? -ENOMEM : 0;
}

static struct tp_profile_run *current_run(const struct tp_profile *profile)
{
	return &profile->runs.items[profile->priv->run];
}

static int on_segment(void *data, const struct tp_segment *segment)
{
	struct tp_profile *profile = data;
	struct tp_profile_private *priv = profile->priv;

	tp_leaves_clear(&priv->leaves);
	/* Its header was lost: most likely the same run goes on. */
	if (!segment->run_id && !segment->period_ns && priv->run != TP_NONE)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(priv->events); i++)
		priv->events[i] = TP_NONE;
	return tp_profile_add_run(profile, segment) == TP_NONE ? -ENOMEM : 0;
}

static int on_event(void *data, const struct tp_event *event)
{
	struct tp_profile *profile = data;
	uint32_t index;

	if (event->index >= TICKPROF_MAX_EVENTS)
		return 0;
	index = tp_profile_add_event(profile, event);
	profile->priv->events[event->index] = index;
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
	const char *release = current_run(data)->settings.kernel_release;

	return to_handle(tp_profile_add_image(data, image, release), handle);
}

static int on_section(void *data, const struct tp_section *section)
{
	const struct tp_profile *profile = data;
	struct tp_code *code = profile->images.items[section->image].code;

	return code ? tp_code_add_section(code, section) : 0;
}

static int on_symbol(void *data, const struct tp_symbol *symbol)
{
	const struct tp_profile *profile = data;
	struct tp_code *code = profile->images.items[symbol->image].code;

	return code ? tp_code_add_symbol(code, symbol) : 0;
}

static int on_task(void *data, const struct tp_task *task, uint32_t *handle)
{
	return to_handle(tp_profile_add_task(data, task, TP_NONE), handle);
}

static int on_frame(void *data, uint32_t image, uint32_t offset, uint64_t flags,
		    uint32_t *handle)
{
	uint64_t key = tp_frame_key(image, offset, flags);
	struct tp_profile *profile = data;

	if (profile->priv->leaves_only)
		return tp_leaves_define(&profile->priv->leaves, key, handle);
	return to_handle(tp_profile_add_frame_key(profile, key), handle);
}

static int on_stack(void *data, uint32_t parent, uint32_t frame,
		    uint32_t *handle)
{
	struct tp_profile *profile = data;

	return to_handle(profile->priv->leaves_only ?
				 frame :
				 tp_profile_add_stack(profile, parent, frame),
			 handle);
}

static int find_stack(struct tp_profile *profile, uint32_t *handle)
{
	struct tp_profile_private *priv = profile->priv;

	if (!priv->leaves_only || *handle == TP_NO_STACK)
		return 0;
	return to_handle(tp_leaves_stack(&priv->leaves, profile, *handle),
			 handle);
}

static int on_sum(void *data, const struct tp_sum *stored)
{
	struct tp_profile *profile = data;
	const struct tp_profile_private *priv = profile->priv;
	struct tp_event_weight events[TICKPROF_MAX_EVENTS];
	struct tp_profile_sum sum = {
		.origin = {
			.run = priv->run,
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
		if (priv->events[i] != TP_NONE)
			events[sum.nr_events++] = (struct tp_event_weight){
				.event = priv->events[i],
				.full = stored->weights[1 + 2 * i],
				.window = stored->weights[2 + 2 * i],
			};
	return find_stack(profile, &sum.stack) ?:
		       tp_profile_add_sum(profile, &sum);
}

static int on_reading(void *data, const struct tp_reading *reading)
{
	struct tp_profile *profile = data;
	struct tp_profile_reading copy = { *reading, profile->priv->run };

	copy.recorded.name = tp_profile_string(profile, reading->name);
	if (!copy.recorded.name || !tp_vec_push(&profile->readings, copy))
		return -ENOMEM;
	return 0;
}

static int on_mark(void *data, const struct tp_mark *mark)
{
	struct tp_profile *profile = data;
	const struct tp_mark copy = {
		.time_ns = mark->time_ns - current_run(profile)->zero_ns,
		.kind = mark->kind,
		.name = tp_profile_string(profile, mark->name),
	};

	return copy.name && tp_vec_push(&profile->marks, copy) ? 0 : -ENOMEM;
}

static int on_remark(void *data, const struct tp_remark *remark)
{
	struct tp_profile *profile = data;
	const struct tp_remark copy = {
		.time_ns = remark->time_ns - current_run(profile)->zero_ns,
		.text = tp_profile_string(profile, remark->text),
	};

	/* Each segment stands alone, and so repeats them. */
	tp_vec_for_each(known, &profile->remarks)
		if (known->text == copy.text)
			return 0;
	return copy.text && tp_vec_push(&profile->remarks, copy) ? 0 : -ENOMEM;
}

static int on_totals(void *data, const struct tp_totals *totals)
{
	struct tp_profile_run *run = current_run(data);
	struct tp_profile *profile = data;

	profile->nr_flushes++;
	if (totals->time_ns >= run->end_ns) {
		run->end_ns = totals->time_ns;
		run->end_wall_ns = totals->wall_ns;
	}
	return 0;
}

const struct tp_reader_ops tp_profile_reader_ops = {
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
};
