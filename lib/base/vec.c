// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/vec.h"

#include <stdint.h>
#include <string.h>

#include "lib/base/macros.h"

bool tp_any_vec_reserve(struct tp_any_vec *vec, size_t wanted, size_t item_size)
{
	size_t count = TP_MAX(wanted, vec->capacity + vec->capacity / 2 + 8);
	size_t size;
	void *items;

	if (wanted <= vec->capacity)
		return true;
	if (__builtin_mul_overflow(count, item_size, &size) ||
	    size > SIZE_MAX / 2)
		return false;
	items = realloc(vec->items, size);
	if (!items)
		return false;
	vec->items = items;
	vec->capacity = count;
	return true;
}

bool tp_any_vec_extend(struct tp_any_vec *vec, size_t wanted, size_t item_size)
{
	if (wanted <= vec->count)
		return true;
	if (!tp_any_vec_reserve(vec, wanted, item_size))
		return false;
	memset((char *)vec->items + vec->count * item_size, 0,
	       (wanted - vec->count) * item_size);
	vec->count = wanted;
	return true;
}

void tp_any_vec_free(struct tp_any_vec *vec)
{
	free(vec->items);
	*vec = (struct tp_any_vec){ 0 };
}
