/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tables that all profiles of an OpenTelemetry message share. An item is
 * known by its encoded bytes, so none is held twice. The calls that add one
 * return its index; if memory runs out, dictionary_put() tells of it.
 */
#ifndef TICKPROF_OTLP_DICTIONARY_H
#define TICKPROF_OTLP_DICTIONARY_H

#include "host/query/tree.h"
#include "lib/base/buffer.h"

/* The field numbers of ProfilesDictionary. */
enum table {
	TABLE_MAPPINGS = 1,
	TABLE_LOCATIONS,
	TABLE_FUNCTIONS,
	TABLE_LINKS,
	TABLE_STRINGS,
	TABLE_ATTRIBUTES,
	TABLE_STACKS,
	TABLE_END
};

struct dictionary {
	const struct tp_tree *tree;
	struct tp_intern tables[TABLE_END];
	TP_VEC(uint32_t) location_of_place; /* 0: it has none yet */
	bool failed;
};

void dictionary_init(struct dictionary *dictionary, const struct tp_tree *tree);
void dictionary_uninit(struct dictionary *dictionary);

uint32_t dictionary_string(struct dictionary *dictionary, const char *text);
uint32_t dictionary_attribute(struct dictionary *dictionary, const char *key,
			      const char *value);
/* The stack that ends in this node of the tree. */
uint32_t dictionary_stack(struct dictionary *dictionary, uint32_t leaf);

/* Appends the fields of ProfilesDictionary. */
void dictionary_put(const struct dictionary *dictionary, struct tp_buffer *to);

/* Appends a field of type AnyValue that holds a string. */
void put_any_text(struct tp_buffer *to, unsigned int field, const char *text);

#endif
