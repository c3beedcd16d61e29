// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>
#include <strings.h>

#include "host/profile/private.h"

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

	if (!profile || !priv || !tp_vec_extend(&profile->slicings, 1)) {
		free(priv);
		free(profile);
		return NULL;
	}
	profile->finder = finder;
	profile->priv = priv;
	if (log)
		priv->log = *log;
	priv->run = TP_NONE;
	for (size_t i = 0; i < TP_NR_KINDS; i++)
		priv->leaf_of_kind[i] = TP_NONE;
	return profile;
}

static void free_private(struct tp_profile_private *priv)
{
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
	free(priv);
}

void tp_profile_free(struct tp_profile *profile)
{
	if (!profile)
		return;
	tp_profile_flush_warnings(profile);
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
	tp_vec_free(&profile->slicings);
	tp_vec_free(&profile->gaps.list);
	tp_vec_free(&profile->events);
	tp_vec_free(&profile->origins);
	tp_vec_free(&profile->rows);
	tp_vec_free(&profile->readings);
	tp_vec_free(&profile->lineages);
	tp_vec_free(&profile->regions);
	tp_vec_free(&profile->marks);
	tp_vec_free(&profile->remarks);
	free(profile);
}

const char *tp_profile_bytes(struct tp_profile *profile, const void *bytes,
			     size_t size)
{
	struct tp_profile_private *priv = profile->priv;
	uint32_t id = tp_intern_find(&priv->string_ids, bytes, size);
	char *copy;

	if (id != TP_NOT_FOUND)
		return priv->strings.items[id];
	copy = calloc(size + 1, 1);
	if (!copy || !tp_vec_reserve(&priv->strings, priv->strings.count + 1) ||
	    tp_intern_add(&priv->string_ids, bytes, size, &id) < 0) {
		free(copy);
		return NULL;
	}
	if (size)
		memcpy(copy, bytes, size);
	priv->strings.items[priv->strings.count++] = copy;
	return copy;
}

const char *tp_profile_string(struct tp_profile *profile, const char *text)
{
	return tp_profile_bytes(profile, text ? text : "",
				text ? strlen(text) : 0);
}

const struct tp_log *tp_profile_log(const struct tp_profile *profile)
{
	return profile->priv->log.warn ? &profile->priv->log : NULL;
}

void tp_profile_trim(struct tp_profile *profile)
{
	tp_forest_seal(&profile->stacks);
	tp_forest_seal(&profile->priv->frame_ids);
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
	/* A live view shows neither. */
	profile->lineages.count = 0;
	profile->regions.count = 0;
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
