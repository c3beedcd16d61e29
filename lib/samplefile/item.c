// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the structures of format.h into items of tagged fields, and back. */
#include <string.h>

#include "lib/samplefile/private.h"

/* A field starts with its tag times two, plus one if it holds bytes. */
static void put_number(struct tp_buffer *out, size_t tag, uint64_t value)
{
	if (!value)
		return;
	tp_put_uleb(out, tag << 1);
	tp_put_uleb(out, value);
}

static void put_bytes(struct tp_buffer *out, size_t tag, const void *bytes,
		      size_t size, bool add_nul)
{
	if (!size)
		return;
	size = TP_MIN(size, TP_MAX_STRING);
	tp_put_uleb(out, tag << 1 | 1);
	tp_put_uleb(out, size + add_nul);
	tp_put_bytes(out, bytes, size);
	if (add_nul)
		tp_put_u8(out, 0);
}

static void put_field(struct tp_buffer *out, size_t tag,
		      enum tp_field_kind kind, const void *member)
{
	const struct tp_blob *blob = member;
	const char *const *text = member;

	switch (kind) {
	case TP_FIELD_U32:
		put_number(out, tag, *(const uint32_t *)member);
		break;
	case TP_FIELD_U64:
		put_number(out, tag, *(const uint64_t *)member);
		break;
	case TP_FIELD_STRING:
		put_bytes(out, tag, *text, *text ? strlen(*text) : 0, true);
		break;
	case TP_FIELD_BLOB:
		put_bytes(out, tag, blob->data, blob->size, false);
		break;
	}
}

void tp_item_put(struct tp_buffer *out, enum tp_record_type type,
		 const void *item)
{
	const struct tp_record_spec *spec = tp_record_spec(type);

	for (size_t i = 0; i < spec->nr_fields; i++)
		put_field(out, i + 1, spec->fields[i].kind,
			  (const char *)item + spec->fields[i].offset);
	tp_put_u8(out, 0);
}

static void *member_of(union tp_item *item, const struct tp_item_field *field)
{
	return (char *)item + field->offset;
}

void tp_item_clear(enum tp_record_type type, union tp_item *item)
{
	const struct tp_record_spec *spec = tp_record_spec(type);

	memset(item, 0, sizeof(*item));
	for (size_t i = 0; i < spec->nr_fields; i++) {
		void *member = member_of(item, &spec->fields[i]);

		if (spec->fields[i].kind == TP_FIELD_STRING)
			*(const char **)member = "";
		else if (spec->fields[i].kind == TP_FIELD_BLOB)
			((struct tp_blob *)member)->data = (const uint8_t *)"";
	}
}

/* With `bytes`, `number` is how many there are. */
static bool set_field(void *member, enum tp_field_kind kind, uint64_t number,
		      const uint8_t *bytes)
{
	if ((kind == TP_FIELD_STRING || kind == TP_FIELD_BLOB) !=
	    (bytes != NULL))
		return false;
	switch (kind) {
	case TP_FIELD_U32:
		*(uint32_t *)member = (uint32_t)number;
		return number <= UINT32_MAX;
	case TP_FIELD_U64:
		*(uint64_t *)member = number;
		return true;
	case TP_FIELD_STRING:
		*(const char **)member = (const char *)bytes;
		return number && !bytes[number - 1];
	case TP_FIELD_BLOB:
		*(struct tp_blob *)member =
			(struct tp_blob){ bytes, (size_t)number };
		return true;
	}
	return false;
}

bool tp_item_get(struct tp_cursor *payload, enum tp_record_type type,
		 union tp_item *item)
{
	const struct tp_record_spec *spec = tp_record_spec(type);
	uint64_t key;

	tp_item_clear(type, item);
	while ((key = tp_get_uleb(payload))) {
		uint64_t index = (key >> 1) - 1;
		uint64_t number = tp_get_uleb(payload);
		const uint8_t *bytes =
			key & 1 ? tp_get_bytes(payload, number) : NULL;
		const struct tp_item_field *field;

		if (payload->failed || index >= spec->nr_fields)
			continue;
		field = &spec->fields[index];
		if (!set_field(member_of(item, field), field->kind, number,
			       bytes))
			return false;
	}
	return !payload->failed;
}
