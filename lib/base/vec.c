// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/vec.h"

#include <stdint.h>
#include <string.h>

#include "lib/base/macros.h"

bool tp_vec_grow(void *items_address, size_t *capacity, size_t wanted,
		 size_t item_size)
{
	size_t count = TP_MAX(wanted, *capacity + *capacity / 2 + 8);
	void *items;

	if (count > SIZE_MAX / 2 / item_size)
		return false;
	/* By memcpy, since the pointer's real type is the caller's. */
	memcpy(&items, items_address, sizeof(items));
	items = realloc(items, count * item_size);
	if (!items)
		return false;
	memcpy(items_address, &items, sizeof(items));
	*capacity = count;
	return true;
}

bool tp_vec_zero(void *items, size_t *count, size_t wanted, size_t item_size)
{
	memset((char *)items + *count * item_size, 0,
	       (wanted - *count) * item_size);
	*count = wanted;
	return true;
}
