// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/symbols/file/tables.h"

#include "lib/base/macros.h"

bool tp_ranges_add(struct tp_ranges *ranges, uint64_t start, uint64_t end,
		   size_t value)
{
	return start >= end ||
	       tp_vec_push(&ranges->list,
			   (struct tp_address_range){ start, end,
						      (uint32_t)value, 0 });
}

static int outermost_first(const void *left, const void *right)
{
	const struct tp_address_range *a = left, *b = right;

	if (a->start != b->start)
		return TP_COMPARE(a->start, b->start);
	if (a->end != b->end)
		return TP_COMPARE(b->end, a->end);
	return TP_COMPARE(a->value, b->value);
}

static const struct tp_address_range *
first_reaching(const struct tp_address_range *range, uint64_t address)
{
	while (range->end <= address) {
		if (!range->back)
			return NULL;
		range -= range->back;
	}
	return range;
}

void tp_ranges_sort(struct tp_ranges *ranges)
{
	tp_vec_sort(&ranges->list, outermost_first);
	tp_vec_for_each(range, &ranges->list) {
		const struct tp_address_range *outer = NULL;

		if (range != ranges->list.items)
			outer = first_reaching(range - 1, range->start);
		range->back = outer ? (uint32_t)(range - outer) : 0;
	}
}

const struct tp_address_range *tp_ranges_find(const struct tp_ranges *ranges,
					      uint64_t address)
{
	size_t next =
		tp_vec_bisect(range, &ranges->list, range->start <= address);

	return next ? first_reaching(&ranges->list.items[next - 1], address) :
		      NULL;
}

const struct tp_address_range *
tp_ranges_next(const struct tp_address_range *range, uint64_t address)
{
	return range->back ? first_reaching(range - range->back, address) :
			     NULL;
}
