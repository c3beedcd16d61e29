// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "lib/profile/private.h"

/* Stacks to look through before a process is taken to have no program. */
#define APPLICATION_TRIES 255

static const char *const builtin_measures[TP_MEASURE_EVENT] = {
	[TP_MEASURE_PERIODS] = "periods",
	[TP_MEASURE_SAMPLES] = "samples",
	[TP_MEASURE_TIME] = "time",
};

struct tp_profile *tp_profile_new(struct tp_finder *finder,
				  const struct tp_log *log)
{
	struct tp_profile *profile = calloc(1, sizeof(*profile));
	struct tp_profile_private *priv = calloc(1, sizeof(*priv));

	if (!profile || !priv)
		goto fail;
	profile->finder = finder;
	profile->priv = priv;
	if (log)
		priv->log = *log;
	priv->run = TP_NONE;
	priv->irqs_off_frame = TP_NONE;
	priv->reader = tp_reader_new(&tp_profile_reader_ops, profile,
				     log ? &priv->log : NULL);
	if (priv->reader)
		return profile;
fail:
	free(priv);
	free(profile);
	return NULL;
}

static void free_private(struct tp_profile_private *priv)
{
	tp_reader_free(priv->reader);
	tp_vec_for_each(string, &priv->strings)
		free(*string);
	tp_vec_free(&priv->strings);
	tp_vec_free(&priv->builds);
	tp_map_free(&priv->first_of_name);
	tp_map_free(&priv->function_at);
	tp_map_free(&priv->process_of_pid);
	tp_intern_free(&priv->string_ids);
	tp_intern_free(&priv->image_ids);
	tp_intern_free(&priv->build_ids);
	tp_intern_free(&priv->function_ids);
	tp_intern_free(&priv->process_ids);
	tp_intern_free(&priv->task_ids);
	tp_intern_free(&priv->origin_ids);
	tp_forest_free(&priv->frame_ids);
	tp_leaves_free(&priv->leaves);
	free(priv);
}

void tp_profile_free(struct tp_profile *profile)
{
	if (!profile)
		return;
	free_private(profile->priv);
	tp_vec_for_each(event, &profile->events)
		tp_vec_free(&event->weights);
	tp_vec_free(&profile->images);
	tp_vec_free(&profile->functions);
	tp_vec_free(&profile->frames);
	tp_forest_free(&profile->stacks);
	tp_vec_free(&profile->processes);
	tp_vec_free(&profile->tasks);
	tp_vec_free(&profile->runs);
	tp_vec_free(&profile->events);
	tp_vec_free(&profile->origins);
	tp_vec_free(&profile->rows);
	tp_vec_free(&profile->readings);
	tp_vec_free(&profile->marks);
	tp_vec_free(&profile->remarks);
	free(profile);
}

static void forget_weights(const struct tp_profile *profile,
			   struct tp_profile_event *event, uint64_t time_ns)
{
	uint64_t *weights = event->weights.items;
	size_t kept = 0;

	for (size_t i = 0; i < event->weights.count; i++)
		if (profile->rows.items[i / 2].time_ns >= time_ns)
			weights[kept++] = weights[i];
	event->weights.count = kept;
}

void tp_profile_forget(struct tp_profile *profile, uint64_t time_ns)
{
	size_t kept = 0;

	tp_vec_for_each(event, &profile->events)
		forget_weights(profile, event, time_ns);
	tp_vec_for_each(row, &profile->rows)
		if (row->time_ns >= time_ns)
			profile->rows.items[kept++] = *row;
	profile->rows.count = kept;
}

static bool is_program(const struct tp_profile_image *image)
{
	const char *suffix = strstr(image->name, ".so");

	return image->recorded.kind == TICKPROF_IMAGE_FILE &&
	       !(suffix && (suffix[3] == '\0' || suffix[3] == '.'));
}

static uint32_t program_on_stack(const struct tp_profile *profile,
				 uint32_t stack)
{
	uint32_t found = TP_NONE;

	for (; stack != TP_NONE; stack = tp_stack_parent(profile, stack)) {
		uint32_t frame = tp_stack_frame(profile, stack);
		const struct tp_profile_image *image =
			&profile->images
				 .items[profile->frames.items[frame].image];

		if (is_program(image))
			found = image->build;
	}
	return found;
}

int tp_profile_find_applications(struct tp_profile *profile)
{
	uint8_t *tries = tp_new_array(profile->processes.count, 1);

	if (!tries)
		return -ENOMEM;
	tp_vec_for_each(row, &profile->rows) {
		uint32_t task = profile->origins.items[row->origin].task;
		uint32_t index = profile->tasks.items[task].process;
		struct tp_profile_process *process =
			&profile->processes.items[index];

		if (process->application != TP_NONE ||
		    tries[index] == APPLICATION_TRIES)
			continue;
		tries[index]++;
		process->application = program_on_stack(profile, row->stack);
	}
	free(tries);
	return 0;
}

uint32_t tp_profile_find_measure(const struct tp_profile *profile,
				 const char *name)
{
	for (uint32_t i = 0; *name && i < profile->events.count; i++) {
		const struct tp_event *event =
			&profile->events.items[i].recorded;

		if (!strcasecmp(name, event->name) ||
		    !strcasecmp(name, event->alias))
			return TP_MEASURE_EVENT + i;
	}
	for (uint32_t i = 0; i < TP_MEASURE_EVENT; i++)
		if (!strcasecmp(name, builtin_measures[i]))
			return i;
	return TP_NONE;
}

const char *tp_profile_measure_name(const struct tp_profile *profile,
				    uint32_t measure)
{
	const struct tp_event *event;

	if (measure < TP_MEASURE_EVENT)
		return builtin_measures[measure];
	event = &profile->events.items[measure - TP_MEASURE_EVENT].recorded;
	return *event->alias ? event->alias : event->name;
}

uint32_t tp_profile_default_measure(const struct tp_profile *profile)
{
	bool timed = true;

	tp_vec_for_each(run, &profile->runs)
		timed = timed && run->settings.period_ns;
	tp_vec_for_each(row, &profile->rows)
		if (row->periods)
			return timed ? TP_MEASURE_TIME : TP_MEASURE_PERIODS;
	if (profile->rows.count && profile->events.count)
		return TP_MEASURE_EVENT;
	return timed ? TP_MEASURE_TIME : TP_MEASURE_PERIODS;
}

const char *tp_context_name(unsigned int context)
{
	static const char *const names[TICKPROF_NR_CONTEXTS] = {
		[TICKPROF_CONTEXT_USER] = "user",
		[TICKPROF_CONTEXT_KERNEL] = "kernel",
		[TICKPROF_CONTEXT_SOFTIRQ] = "softirq",
		[TICKPROF_CONTEXT_IRQS_OFF] = "irqs-off",
		[TICKPROF_CONTEXT_IDLE] = "idle",
	};

	return context < ARRAY_SIZE(names) ? names[context] : "other";
}
