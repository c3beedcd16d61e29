// SPDX-License-Identifier: GPL-2.0-or-later
/* Look-ups in a catalog, and its memory. load.c fills it. */
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/events/parser.h"
#include "lib/options/option.h"

void *tp_catalog_copy(struct tp_catalog *catalog, const void *bytes,
		      size_t size)
{
	void *copy = calloc(1, size + 1);

	if (copy && tp_vec_push(&catalog->owned, copy))
		return memcpy(copy, bytes, size);
	free(copy);
	return NULL;
}

bool tp_catalog_locate(const struct tp_catalog *catalog, const char *type,
		       const char *file_name, char *path)
{
	tp_vec_for_each(dir, &catalog->dirs)
		if (!tp_format_path(path, "%s/%s/%s", *dir, type, file_name) &&
		    !access(path, F_OK))
			return true;
	return false;
}

void tp_catalog_close(struct tp_catalog *catalog)
{
	tp_vec_for_each(set, &catalog->mask_sets)
		tp_vec_free(&set->masks);
	tp_vec_for_each(block, &catalog->owned)
		free(*block);
	tp_vec_free(&catalog->events);
	tp_vec_free(&catalog->cpu_rules);
	tp_vec_free(&catalog->counter_rules);
	tp_vec_free(&catalog->mask_sets);
	tp_vec_free(&catalog->reasons);
	tp_vec_free(&catalog->dirs);
	tp_vec_free(&catalog->loaded);
	tp_vec_free(&catalog->owned);
}

struct tp_event_kind *tp_catalog_find_named(const struct tp_catalog *catalog,
					    const char *name)
{
	tp_vec_for_each(kind, &catalog->events)
		if (!strcasecmp(kind->name, name))
			return kind;
	return NULL;
}

const struct tp_event_kind *tp_catalog_find(const struct tp_catalog *catalog,
					    const char *name)
{
	tp_vec_for_each(kind, &catalog->events)
		if ((kind->alias && !strcasecmp(kind->alias, name)) ||
		    (kind->generic &&
		     tp_choice_index(kind->generic, name) >= 0))
			return kind;
	return tp_catalog_find_named(catalog, name);
}

const struct tp_mask_set *tp_catalog_masks(const struct tp_catalog *catalog,
					   const struct tp_event_kind *kind)
{
	static struct tp_unit_mask none = { .description = "No unit mask" };
	static const struct tp_mask_set zero = {
		.name = "zero",
		.masks = { .items = &none, .count = 1 },
	};

	return kind->mask_set ? &catalog->mask_sets.items[kind->mask_set - 1] :
				&zero;
}

bool tp_mask_set_is_empty(const struct tp_mask_set *set)
{
	return set->masks.count == 1 && !set->masks.items[0].value &&
	       !set->masks.items[0].extra;
}
