// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/control/events.h"

#include <stdio.h>

#define KEY_SIZE 32
#define TEXT_SIZE 768

/* "alias-2" is the alias of the third event. */
static const char *key_of(const char *field, uint32_t index, char key[KEY_SIZE])
{
	snprintf(key, KEY_SIZE, "%s-%u", field, index);
	return key;
}

static void add_text(struct tp_message *message, uint32_t index,
		     const char *field, const char *text)
{
	char key[KEY_SIZE], cut[TEXT_SIZE];

	snprintf(cut, sizeof(cut), "%s", text ? text : "");
	tp_message_add(message, key_of(field, index, key), cut);
}

static void add_number(struct tp_message *message, uint32_t index,
		       const char *field, uint64_t number)
{
	char key[KEY_SIZE];

	tp_message_add_number(message, key_of(field, index, key), number);
}

void tp_message_add_event(struct tp_message *message,
			  const struct tp_event *event)
{
	uint32_t index = event->index;

	add_text(message, index, "name", event->name);
	add_text(message, index, "alias", event->alias);
	add_text(message, index, "description", event->description);
	add_text(message, index, "cpu-type", event->cpu_type);
	add_text(message, index, "mask-description",
		 event->unit_mask_description);
	add_number(message, index, "flags", event->flags);
	add_number(message, index, "code", event->code);
	add_number(message, index, "mask", event->unit_mask);
	add_number(message, index, "count", event->count);
}

static const char *get_text(const struct tp_message *message, uint32_t index,
			    const char *field)
{
	char key[KEY_SIZE];

	return tp_message_get(message, key_of(field, index, key));
}

static uint64_t get_number(const struct tp_message *message, uint32_t index,
			   const char *field)
{
	char key[KEY_SIZE];

	return tp_message_get_number(message, key_of(field, index, key));
}

void tp_message_get_event(const struct tp_message *message, uint32_t index,
			  struct tp_event *event)
{
	event->index = index;
	event->name = get_text(message, index, "name");
	event->alias = get_text(message, index, "alias");
	event->description = get_text(message, index, "description");
	event->cpu_type = get_text(message, index, "cpu-type");
	event->unit_mask_description =
		get_text(message, index, "mask-description");
	event->flags = (uint32_t)get_number(message, index, "flags");
	event->code = get_number(message, index, "code");
	event->unit_mask = get_number(message, index, "mask");
	event->count = get_number(message, index, "count");
}
