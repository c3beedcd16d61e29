/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the structures of format.h into items of tagged fields, and back. */
#ifndef TP_SAMPLEFILE_SCHEMA_H
#define TP_SAMPLEFILE_SCHEMA_H

#include "lib/samplefile/format.h"
#include "lib/samplefile/record.h"

/* Longer strings and blobs are cut, so that any item fits in a record. */
#define TP_MAX_STRING 4096

union tp_item {
	struct tp_segment segment;
	struct tp_event event;
	struct tp_image image;
	struct tp_section section;
	struct tp_symbol symbol;
	struct tp_task task;
	struct tp_reading reading;
	struct tp_mark mark;
	struct tp_remark remark;
	struct tp_totals totals;
};

/* `item` is the structure that records of this type hold. */
void tp_item_put(struct tp_buffer *out, enum tp_record_type type,
		 const void *item);
/* An item with no fields: zeroes and empty strings. */
void tp_item_clear(enum tp_record_type type, union tp_item *item);
/* Strings and blobs point into the payload. False: it is ill-formed. */
bool tp_item_get(struct tp_cursor *payload, enum tp_record_type type,
		 union tp_item *item);

#endif
