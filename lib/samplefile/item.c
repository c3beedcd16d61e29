// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/samplefile/schema.h"

#include <string.h>

enum field_kind {
	FIELD_U32,
	FIELD_U64,
	FIELD_STRING,
	FIELD_BLOB
};

struct field {
	uint16_t offset;
	uint8_t kind;
};

struct schema {
	const struct field *fields;
	size_t nr_fields;
};

/* clang-format off */
#define KIND_OF(value) _Generic((value), \
	uint32_t: FIELD_U32, \
	uint64_t: FIELD_U64, \
	int64_t: FIELD_U64, \
	const char *: FIELD_STRING, \
	struct tp_blob: FIELD_BLOB)
#define FIELD(type, member) \
	{ offsetof(struct type, member), KIND_OF(((struct type *)0)->member) }
#define SCHEMA(fields) { fields, ARRAY_SIZE(fields) }
/* clang-format on */

/* A field's tag is its place in its list, from 1: only append. */
static const struct field segment_fields[] = {
	FIELD(tp_segment, run_id),	   FIELD(tp_segment, index),
	FIELD(tp_segment, flags),	   FIELD(tp_segment, start_ns),
	FIELD(tp_segment, wall_ns),	   FIELD(tp_segment, earlier_stored),
	FIELD(tp_segment, earlier_lost),   FIELD(tp_segment, source),
	FIELD(tp_segment, writer),	   FIELD(tp_segment, command),
	FIELD(tp_segment, hz_asked),	   FIELD(tp_segment, period_ns),
	FIELD(tp_segment, slice_ns),	   FIELD(tp_segment, window_ns),
	FIELD(tp_segment, depth),	   FIELD(tp_segment, nr_events),
	FIELD(tp_segment, nr_cpus),	   FIELD(tp_segment, word_size),
	FIELD(tp_segment, hostname),	   FIELD(tp_segment, machine),
	FIELD(tp_segment, kernel_release), FIELD(tp_segment, board_model),
	FIELD(tp_segment, cpu_model),	   FIELD(tp_segment, boot_id),
};

static const struct field event_fields[] = {
	FIELD(tp_event, index),
	FIELD(tp_event, flags),
	FIELD(tp_event, name),
	FIELD(tp_event, alias),
	FIELD(tp_event, description),
	FIELD(tp_event, cpu_type),
	FIELD(tp_event, unit_mask_description),
	FIELD(tp_event, code),
	FIELD(tp_event, unit_mask),
	FIELD(tp_event, count),
};

static const struct field image_fields[] = {
	FIELD(tp_image, id),
	FIELD(tp_image, kind),
	FIELD(tp_image, flags),
	FIELD(tp_image, base),
	FIELD(tp_image, size),
	FIELD(tp_image, mtime_ns),
	FIELD(tp_image, name),
	FIELD(tp_image, build_id),
	FIELD(tp_image, content_id),
	FIELD(tp_image, anchor_symbol),
	FIELD(tp_image, anchor_address),
};

static const struct field section_fields[] = {
	FIELD(tp_section, image),
	FIELD(tp_section, address),
	FIELD(tp_section, name),
};

static const struct field symbol_fields[] = {
	FIELD(tp_symbol, image),
	FIELD(tp_symbol, offset),
	FIELD(tp_symbol, size),
	FIELD(tp_symbol, name),
};

static const struct field task_fields[] = {
	FIELD(tp_task, id),
	FIELD(tp_task, pid),
	FIELD(tp_task, tid),
	FIELD(tp_task, comm),
};

static const struct field reading_fields[] = {
	FIELD(tp_reading, time_ns), FIELD(tp_reading, kind),
	FIELD(tp_reading, index),   FIELD(tp_reading, value),
	FIELD(tp_reading, name),
};

static const struct field mark_fields[] = {
	FIELD(tp_mark, time_ns),
	FIELD(tp_mark, kind),
	FIELD(tp_mark, name),
};

static const struct field remark_fields[] = {
	FIELD(tp_remark, time_ns),
	FIELD(tp_remark, text),
};

static const struct field totals_fields[] = {
	FIELD(tp_totals, time_ns),
	FIELD(tp_totals, wall_ns),
	FIELD(tp_totals, flags),
	FIELD(tp_totals, taken),
	FIELD(tp_totals, stored),
	FIELD(tp_totals, lost[TP_LOSS_RING_FULL]),
	FIELD(tp_totals, lost[TP_LOSS_NO_REGS]),
	FIELD(tp_totals, lost[TP_LOSS_BAD_RECORD]),
	FIELD(tp_totals, lost[TP_LOSS_WRITER]),
	FIELD(tp_totals, lost[TP_LOSS_OTHER]),
};

static const struct schema schemas[TP_NR_RECORD_TYPES] = {
	[TP_RECORD_SEGMENT] = SCHEMA(segment_fields),
	[TP_RECORD_EVENTS] = SCHEMA(event_fields),
	[TP_RECORD_IMAGES] = SCHEMA(image_fields),
	[TP_RECORD_SECTIONS] = SCHEMA(section_fields),
	[TP_RECORD_SYMBOLS] = SCHEMA(symbol_fields),
	[TP_RECORD_TASKS] = SCHEMA(task_fields),
	[TP_RECORD_READINGS] = SCHEMA(reading_fields),
	[TP_RECORD_MARKS] = SCHEMA(mark_fields),
	[TP_RECORD_REMARKS] = SCHEMA(remark_fields),
	[TP_RECORD_TOTALS] = SCHEMA(totals_fields),
};

/* A key is a tag above one bit, which is set if bytes follow, not a number. */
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

static void put_field(struct tp_buffer *out, size_t tag, enum field_kind kind,
		      const void *member)
{
	const struct tp_blob *blob = member;
	const char *const *text = member;

	switch (kind) {
	case FIELD_U32:
		put_number(out, tag, *(const uint32_t *)member);
		break;
	case FIELD_U64:
		put_number(out, tag, *(const uint64_t *)member);
		break;
	case FIELD_STRING:
		put_bytes(out, tag, *text, *text ? strlen(*text) : 0, true);
		break;
	case FIELD_BLOB:
		put_bytes(out, tag, blob->data, blob->size, false);
		break;
	}
}

void tp_item_put(struct tp_buffer *out, enum tp_record_type type,
		 const void *item)
{
	const struct schema *schema = &schemas[type];

	for (size_t i = 0; i < schema->nr_fields; i++)
		put_field(out, i + 1, schema->fields[i].kind,
			  (const char *)item + schema->fields[i].offset);
	tp_put_u8(out, 0);
}

static void *member_of(union tp_item *item, const struct field *field)
{
	return (char *)item + field->offset;
}

void tp_item_clear(enum tp_record_type type, union tp_item *item)
{
	const struct schema *schema = &schemas[type];

	memset(item, 0, sizeof(*item));
	for (size_t i = 0; i < schema->nr_fields; i++) {
		void *member = member_of(item, &schema->fields[i]);

		if (schema->fields[i].kind == FIELD_STRING)
			*(const char **)member = "";
		else if (schema->fields[i].kind == FIELD_BLOB)
			((struct tp_blob *)member)->data = (const uint8_t *)"";
	}
}

/* With `bytes`, `number` is how many there are. */
static bool set_field(void *member, enum field_kind kind, uint64_t number,
		      const uint8_t *bytes)
{
	if ((kind == FIELD_STRING || kind == FIELD_BLOB) != (bytes != NULL))
		return false;
	switch (kind) {
	case FIELD_U32:
		*(uint32_t *)member = (uint32_t)number;
		return number <= UINT32_MAX;
	case FIELD_U64:
		*(uint64_t *)member = number;
		return true;
	case FIELD_STRING:
		*(const char **)member = (const char *)bytes;
		return number && !bytes[number - 1];
	case FIELD_BLOB:
		*(struct tp_blob *)member =
			(struct tp_blob){ bytes, (size_t)number };
		return true;
	}
	return false;
}

bool tp_item_get(struct tp_cursor *payload, enum tp_record_type type,
		 union tp_item *item)
{
	const struct schema *schema = &schemas[type];
	uint64_t key;

	tp_item_clear(type, item);
	while ((key = tp_get_uleb(payload))) {
		uint64_t index = (key >> 1) - 1;
		uint64_t number = tp_get_uleb(payload);
		const uint8_t *bytes =
			key & 1 ? tp_get_bytes(payload, number) : NULL;
		const struct field *field;

		if (payload->failed || index >= schema->nr_fields)
			continue;
		field = &schema->fields[index];
		if (!set_field(member_of(item, field), field->kind, number,
			       bytes))
			return false;
	}
	return !payload->failed;
}
