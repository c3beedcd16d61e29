// SPDX-License-Identifier: GPL-2.0-or-later
/* The error for an unknown event, with the nearest names as suggestions. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "lib/events/choice.h"

#define NR_SUGGESTIONS 3
#define MAX_LENGTH TICKPROF_EVENT_NAME_SIZE

struct suggestion {
	const char *name;
	size_t distance;
};

static int folded(char letter)
{
	return letter == '-' ? '_' : tolower((unsigned char)letter);
}

/*
 * Levenshtein's distance, but what `name` has in excess costs a quarter, so that
 * part of a name finds the whole.
 */
static size_t distance(const char *typed, const char *name)
{
	size_t length = strnlen(name, MAX_LENGTH);
	size_t row[MAX_LENGTH + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (size_t i = 0; i < MAX_LENGTH && typed[i]; i++) {
		size_t diagonal = row[0];

		row[0] += 4;
		for (size_t j = 1; j <= length; j++) {
			bool same = folded(typed[i]) == folded(name[j - 1]);
			size_t best = diagonal + (same ? 0 : 4);

			diagonal = row[j];
			best = TP_MIN(best, row[j] + 4);
			row[j] = TP_MIN(best, row[j - 1] + 1);
		}
	}
	return row[length];
}

static void consider(struct suggestion *best, const char *typed,
		     const char *name)
{
	struct suggestion next = { name, distance(typed, name) };

	for (size_t i = 0; i < NR_SUGGESTIONS; i++)
		if (best[i].name && !strcasecmp(best[i].name, name))
			return;
	for (size_t i = 0; i < NR_SUGGESTIONS && next.name; i++) {
		if (!best[i].name || next.distance < best[i].distance) {
			struct suggestion displaced = best[i];

			best[i] = next;
			next = displaced;
		}
	}
}

static void put_nearest(struct tp_buffer *text,
			const struct tp_catalog *catalog,
			const struct tickprof_counter_info *pmu,
			const char *typed)
{
	struct suggestion best[NR_SUGGESTIONS] = { 0 };

	tp_vec_for_each(kind, &catalog->events) {
		if (!tp_event_counters(kind, pmu))
			continue;
		if (kind->alias)
			consider(best, typed, kind->alias);
		consider(best, typed, kind->name);
	}
	for (size_t i = 0; i < NR_SUGGESTIONS && best[i].name; i++)
		tp_put_format(text, "%s%s", i ? ", " : "", best[i].name);
}

int tp_fail_unknown_event(const struct tp_catalog *catalog,
			  const struct tickprof_counter_info *pmu,
			  const char *name, struct tp_error *error)
{
	struct tp_buffer nearest = { 0 };
	const char *names;

	put_nearest(&nearest, catalog, pmu, name);
	names = tp_buffer_string(&nearest);
	if (pmu && pmu->pmu == TICKPROF_PMU_NONE)
		tp_fail(error, -ENOENT,
			"cannot count '%.64s': this CPU has no performance counters (PMU); it has %s%stimer sampling, which needs no --event",
			name, names, *names ? " instead, and " : "only ");
	else if (!*names)
		tp_fail(error, -ENOENT,
			"unknown event '%.64s': no table matches this CPU; give a code such as 0x11, or add a table with --events-dir",
			name);
	else
		tp_fail(error, -ENOENT,
			"%s '%.64s'; the nearest names are %s (`tickctl events` lists all)",
			tp_catalog_find(catalog, name) ?
				"this CPU cannot count" :
				"unknown event",
			name, names);
	tp_buffer_free(&nearest);
	return -ENOENT;
}
