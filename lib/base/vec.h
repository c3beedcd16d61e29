/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Growing arrays of any type. All zeroes is an empty one. */
#ifndef TP_BASE_VEC_H
#define TP_BASE_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#include "lib/base/macros.h"

#define TP_VEC(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

/* Any TP_VEC, as the functions behind the macros see it. */
struct __attribute__((may_alias)) tp_any_vec {
	void *items;
	size_t count;
	size_t capacity;
};

#define TP_ANY_VEC(vec) ((struct tp_any_vec *)(void *)&(vec)->items)

/* Code that is compiled for size leaves even the usual case to a function. */
#ifdef __OPTIMIZE_SIZE__
#define TP_SHORTCUT(test) false
#else
#define TP_SHORTCUT(test) (test)
#endif

/* Each of these three gives false, and changes nothing, if memory runs out. */
#define tp_vec_reserve(vec, wanted)                  \
	(TP_SHORTCUT((wanted) <= (vec)->capacity) || \
	 tp_any_vec_reserve(TP_ANY_VEC(vec), (wanted), sizeof(*(vec)->items)))

#define tp_vec_push(vec, ...)                                                 \
	(tp_vec_reserve(vec, (vec)->count + 1) ?                              \
		 ((vec)->items[(vec)->count] = (__VA_ARGS__), (vec)->count++, \
		  true) :                                                     \
		 false)

/* Lengthens it with zeroed items, if it is shorter than `wanted`. */
#define tp_vec_extend(vec, wanted)                \
	(TP_SHORTCUT((wanted) <= (vec)->count) || \
	 tp_any_vec_extend(TP_ANY_VEC(vec), (wanted), sizeof(*(vec)->items)))

#define tp_vec_for_each(item, vec)                           \
	for (__typeof__(*(vec)->items) *item = (vec)->items; \
	     item && item < (vec)->items + (vec)->count; item++)

#define tp_vec_sort(vec, compare)                                   \
	((vec)->count > 1 ? qsort((vec)->items, (vec)->count,       \
				  sizeof(*(vec)->items), compare) : \
			    (void)0)

/* `compare` also gets `data`. Only for the host: older C libraries lack it. */
#define tp_vec_sort_with(vec, compare, data)                                \
	((vec)->count > 1 ? qsort_r((vec)->items, (vec)->count,             \
				    sizeof(*(vec)->items), compare, data) : \
			    (void)0)

/* As tp_bisect(), with `item` pointing at the item under test. */
#define tp_vec_bisect(item, vec, is_before)                       \
	tp_bisect(index_, (vec)->count, ({                        \
			  const __typeof__(*(vec)->items) *item = \
				  &(vec)->items[index_];          \
			  is_before;                              \
		  }))

#define tp_vec_free(vec) tp_any_vec_free(TP_ANY_VEC(vec))

/* For the macros only. */
bool tp_any_vec_reserve(struct tp_any_vec *vec, size_t wanted,
			size_t item_size);
bool tp_any_vec_extend(struct tp_any_vec *vec, size_t wanted, size_t item_size);
void tp_any_vec_free(struct tp_any_vec *vec);

#endif
