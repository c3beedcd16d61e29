// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/export/otlp_dictionary.h"

#include "lib/base/text.h"
#include "utils/tickprof/export/protobuf.h"
#include "utils/tickprof/views/labels.h"

#define TRACE_ID_SIZE 16
#define SPAN_ID_SIZE 8

/* The field numbers of each message. */
enum {
	ANY_TEXT = 1
};
enum {
	ATTRIBUTE_KEY = 1,
	ATTRIBUTE_VALUE
};
enum {
	MAPPING_FILE = 4,
	MAPPING_ATTRIBUTES
};
enum {
	FUNCTION_NAME = 1,
	FUNCTION_SYSTEM_NAME,
	FUNCTION_FILE
};
enum {
	LOCATION_MAPPING = 1,
	LOCATION_LINES = 3
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	LINK_TRACE_ID = 1,
	LINK_SPAN_ID
};
enum {
	STACK_LOCATIONS = 1
};

/* Frees `item`. */
static uint32_t add_item(struct dictionary *dictionary, enum table table,
			 struct tp_buffer *item)
{
	const char *bytes = tp_buffer_string(item);
	uint32_t index = 0;

	dictionary->failed |=
		item->failed || tp_intern_add(&dictionary->tables[table], bytes,
					      item->size, &index) < 0;
	tp_buffer_free(item);
	return index;
}

/* Index 0 of each table stands for "none", and must be there. */
void dictionary_init(struct dictionary *dictionary, const struct tp_tree *tree)
{
	static const uint8_t no_id[TRACE_ID_SIZE];

	*dictionary = (struct dictionary){ .tree = tree };
	for (int table = TABLE_MAPPINGS; table < TABLE_END; table++) {
		struct tp_buffer none = { 0 };

		if (table == TABLE_LINKS) {
			proto_bytes(&none, LINK_TRACE_ID, no_id, TRACE_ID_SIZE);
			proto_bytes(&none, LINK_SPAN_ID, no_id, SPAN_ID_SIZE);
		}
		add_item(dictionary, (enum table)table, &none);
	}
}

void dictionary_uninit(struct dictionary *dictionary)
{
	for (size_t i = 0; i < ARRAY_SIZE(dictionary->tables); i++)
		tp_intern_free(&dictionary->tables[i]);
	tp_vec_free(&dictionary->location_of_place);
}

uint32_t dictionary_string(struct dictionary *dictionary, const char *text)
{
	struct tp_buffer printable = { 0 };

	tp_put_printable(&printable, text ? text : "");
	return add_item(dictionary, TABLE_STRINGS, &printable);
}

void put_any_text(struct tp_buffer *to, unsigned int field, const char *text)
{
	struct tp_buffer value = { 0 };

	proto_text(&value, ANY_TEXT, text);
	proto_move(to, field, &value);
	tp_buffer_free(&value);
}

uint32_t dictionary_attribute(struct dictionary *dictionary, const char *key,
			      const char *value)
{
	struct tp_buffer attribute = { 0 };

	proto_number(&attribute, ATTRIBUTE_KEY,
		     dictionary_string(dictionary, key));
	put_any_text(&attribute, ATTRIBUTE_VALUE, value);
	return add_item(dictionary, TABLE_ATTRIBUTES, &attribute);
}

static uint32_t add_mapping(struct dictionary *dictionary,
			    const struct tp_image *image)
{
	struct tp_buffer mapping = { 0 }, id = { 0 };

	if (image->kind == TICKPROF_IMAGE_NONE)
		return 0;
	proto_number(&mapping, MAPPING_FILE,
		     dictionary_string(dictionary, image->name));
	tp_put_hex(&id, image->build_id.data, image->build_id.size);
	if (image->build_id.size)
		proto_number(
			&mapping, MAPPING_ATTRIBUTES,
			dictionary_attribute(dictionary,
					     "process.executable.build_id.gnu",
					     tp_buffer_string(&id)));
	mapping.failed |= id.failed;
	tp_buffer_free(&id);
	return add_item(dictionary, TABLE_MAPPINGS, &mapping);
}

static uint32_t add_function(struct dictionary *dictionary, const char *name,
			     const char *raw_name, const char *file)
{
	struct tp_buffer function = { 0 };

	proto_number(&function, FUNCTION_NAME,
		     dictionary_string(dictionary, name));
	proto_number(&function, FUNCTION_SYSTEM_NAME,
		     dictionary_string(dictionary, raw_name));
	proto_number(&function, FUNCTION_FILE,
		     dictionary_string(dictionary, file));
	return add_item(dictionary, TABLE_FUNCTIONS, &function);
}

static uint32_t add_location(struct dictionary *dictionary, uint32_t mapping,
			     uint32_t function, uint32_t number)
{
	struct tp_buffer location = { 0 }, line = { 0 };

	proto_number(&location, LOCATION_MAPPING, mapping);
	proto_number(&line, LINE_FUNCTION, function);
	proto_number(&line, LINE_NUMBER, number);
	proto_move(&location, LOCATION_LINES, &line);
	tp_buffer_free(&line);
	return add_item(dictionary, TABLE_LOCATIONS, &location);
}

static uint32_t location_of(struct dictionary *dictionary, uint32_t index)
{
	const struct tp_tree *tree = dictionary->tree;
	const struct tp_profile_function *ours = place_function(tree, index);
	const struct tp_place *place = &tree->places.items[index];
	uint32_t *location, mapping, function;

	if (!tp_vec_extend(&dictionary->location_of_place, (size_t)index + 1)) {
		dictionary->failed = true;
		return 0;
	}
	location = &dictionary->location_of_place.items[index];
	if (*location)
		return *location;
	mapping = add_mapping(dictionary, &place_image(tree, index)->recorded);
	function = add_function(dictionary, ours->name, ours->raw_name,
				place->file);
	*location = add_location(dictionary, mapping, function, place->line);
	return *location;
}

uint32_t dictionary_stack(struct dictionary *dictionary, uint32_t leaf)
{
	const struct tp_tree *tree = dictionary->tree;
	struct tp_buffer stack = { 0 }, locations = { 0 };
	uint32_t node = leaf;

	for (; tp_node_parent(tree, node) != TP_NONE;
	     node = tp_node_parent(tree, node))
		tp_put_uleb(&locations,
			    location_of(dictionary, tp_node_label(tree, node)));
	if (tree->groups.items[tp_node_label(tree, node)].cut)
		tp_put_uleb(
			&locations,
			add_location(dictionary, 0,
				     add_function(dictionary, TRUNCATED_LABEL,
						  NULL, NULL),
				     0));
	proto_move(&stack, STACK_LOCATIONS, &locations);
	tp_buffer_free(&locations);
	return add_item(dictionary, TABLE_STACKS, &stack);
}

void dictionary_put(const struct dictionary *dictionary, struct tp_buffer *to)
{
	for (unsigned int field = TABLE_MAPPINGS; field < TABLE_END; field++) {
		const struct tp_intern *table = &dictionary->tables[field];

		for (uint32_t i = 0; i < tp_intern_count(table); i++)
			proto_bytes(to, field, tp_intern_key(table, i),
				    table->entries.items[i].size);
	}
	to->failed |= dictionary->failed;
}
