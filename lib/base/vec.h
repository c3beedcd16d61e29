/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Growing arrays of any type. All zeroes is an empty one. */
#ifndef TP_BASE_VEC_H
#define TP_BASE_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define TP_VEC(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

/* Each of these three gives false, and changes nothing, if memory runs out. */
#define tp_vec_reserve(vec, wanted)                             \
	((wanted) <= (vec)->capacity ||                         \
	 tp_vec_grow(&(vec)->items, &(vec)->capacity, (wanted), \
		     sizeof(*(vec)->items)))

#define tp_vec_push(vec, ...)                                                 \
	(tp_vec_reserve(vec, (vec)->count + 1) ?                              \
		 ((vec)->items[(vec)->count] = (__VA_ARGS__), (vec)->count++, \
		  true) :                                                     \
		 false)

/* Lengthens it with zeroed items, if it is shorter than `wanted`. */
#define tp_vec_extend(vec, wanted)                           \
	((wanted) <= (vec)->count ||                         \
	 (tp_vec_reserve(vec, wanted) &&                     \
	  tp_vec_zero((vec)->items, &(vec)->count, (wanted), \
		      sizeof(*(vec)->items))))

#define tp_vec_for_each(item, vec)                           \
	for (__typeof__(*(vec)->items) *item = (vec)->items; \
	     item && item < (vec)->items + (vec)->count; item++)

#define tp_vec_sort(vec, compare)                                   \
	((vec)->count > 1 ? qsort((vec)->items, (vec)->count,       \
				  sizeof(*(vec)->items), compare) : \
			    (void)0)

#define tp_vec_free(vec)                          \
	(free((vec)->items), (vec)->items = NULL, \
	 (void)((vec)->count = (vec)->capacity = 0))

/* For the macros only. */
bool tp_vec_grow(void *items_address, size_t *capacity, size_t wanted,
		 size_t item_size);
bool tp_vec_zero(void *items, size_t *count, size_t wanted, size_t item_size);

#endif
