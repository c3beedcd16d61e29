/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of lib/profile share among themselves. */
#ifndef TP_PROFILE_PRIVATE_H
#define TP_PROFILE_PRIVATE_H

#include "lib/profile/builder.h"
#include "lib/profile/tree.h"

/* From keys to indexes. All zeroes is an empty one. */
struct tp_map {
	struct tp_keys ids;
	TP_VEC(uint32_t) values;
};

/* A new key's value is TP_NONE. NULL: out of memory. */
uint32_t *tp_map_at(struct tp_map *map, uint64_t key);
void tp_map_free(struct tp_map *map);

/* A segment's frames, of which only those that samples end in are wanted. */
struct tp_leaves {
	TP_VEC(uint64_t) keys; /* see tp_frame_key() */
	TP_VEC(uint32_t) stacks; /* of each frame alone, or TP_NONE */
};

/* Each table's ids are indexes into the vector of the same subject. */
struct tp_profile_private {
	struct tp_log log;
	struct tp_intern string_ids;
	TP_VEC(char *) strings;
	struct tp_intern image_ids;
	struct tp_intern build_ids;
	TP_VEC(uint32_t) builds; /* the first image of each */
	struct tp_intern function_ids;
	struct tp_map first_of_name; /* an image */
	/* Saves hashing a long name again for each address in its function. */
	struct tp_map function_at; /* by image, namelessness and start */
	struct tp_forest frame_ids; /* an image stands as the parent */
	struct tp_intern process_ids;
	struct tp_intern task_ids;
	struct tp_map process_of_pid; /* the latest */
	struct tp_intern origin_ids;
	uint32_t irqs_off_frame;

	struct tp_reader *reader;
	struct tp_account other_account; /* of inputs that bypass the reader */
	bool leaves_only;
	struct tp_leaves leaves; /* if so */
	uint32_t run; /* the latest of the input being read, or TP_NONE */
	uint32_t events[TICKPROF_MAX_EVENTS]; /* the segment's, as ours */
};

extern const struct tp_reader_ops tp_profile_reader_ops;

#define TP_FRAME_KEY_EXACT (1U << 31) /* in its upper half */
#define TP_FRAME_KEY_THUMB (1U << 30)

/* A frame as one word, and the frame for that word. TP_NONE: out of memory. */
uint64_t tp_frame_key(uint32_t image, uint32_t offset, uint64_t flags);
uint32_t tp_profile_add_frame_key(struct tp_profile *profile, uint64_t key);

/* `handle` serves as the frame's, and as that of any stack that ends in it. */
int tp_leaves_define(struct tp_leaves *leaves, uint64_t key, uint32_t *handle);
/* The stack for such a handle. TP_NONE: out of memory. */
uint32_t tp_leaves_stack(struct tp_leaves *leaves, struct tp_profile *profile,
			 uint32_t handle);
void tp_leaves_clear(struct tp_leaves *leaves);
void tp_leaves_free(struct tp_leaves *leaves);

/* `function` holds borrowed strings. TP_NONE: out of memory. */
uint32_t tp_profile_add_function(struct tp_profile *profile,
				 const struct tp_profile_function *function);
/* A function that stands for all of an image's unnamed code. */
uint32_t tp_profile_add_pool(struct tp_profile *profile, uint32_t image);

/*
 * A frame as a chain of places, innermost first, in which all fields are set
 * but file and line only on request. Returns its length, or a negative errno.
 */
int tp_profile_places(struct tp_profile *profile, uint32_t frame, bool lines,
		      bool inlines, struct tp_place places[TP_MAX_INLINES]);

/* A filter, applied to one profile. */
struct tp_matcher {
	struct tp_profile *profile;
	const struct tp_filter *filter;
	bool inlines;
	bool lines;
	uint16_t needs_leaf; /* the keys that the innermost frame must match */
	uint16_t needs_any;
	uint16_t *leaf_matches; /* by frame, or NULL with no such rules */
	uint16_t *any_matches; /* by stack, the same */
};

int tp_matcher_init(struct tp_matcher *matcher, struct tp_profile *profile,
		    const struct tp_filter *filter, bool inlines);
void tp_matcher_uninit(struct tp_matcher *matcher);
bool tp_matcher_origin(const struct tp_matcher *matcher,
		       const struct tp_origin *origin);
/* Looks at the time and the stack only. */
bool tp_matcher_row(const struct tp_matcher *matcher,
		    const struct tp_profile_row *row);
/* Returns 1, 0, or -EINVAL if `list` is not like "0,2-3". */
int tp_cpu_list_has(const char *list, uint32_t cpu);

/* These find or make an item. `ids` is the caller's. TP_NONE: no memory. */
uint32_t tp_tree_add_group(struct tp_tree *tree, struct tp_intern *ids,
			   const struct tp_group *group);
uint32_t tp_tree_add_place(struct tp_tree *tree, struct tp_intern *ids,
			   const struct tp_place *place);
uint32_t tp_tree_add_node(struct tp_tree *tree, uint32_t parent,
			  uint32_t label);
/* As tp_tree_link(), but in no order. */
int tp_tree_link_unsorted(struct tp_tree *tree);
void tp_tree_unlink(struct tp_tree *tree);

static inline void tp_add_weights(uint64_t *sum, const uint64_t *weights,
				  uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		sum[i] += weights[i];
}

/* Never asks for zero bytes, so NULL always means failure. */
static inline void *tp_new_array(size_t count, size_t size)
{
	return calloc(count + 1, size);
}

#endif
