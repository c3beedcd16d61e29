// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/samplefile/record.h"

#include <string.h>

#include "lib/base/crc32.h"
#include "lib/samplefile/reader.h"

#define CHECKSUM_OFFSET 16

static const uint8_t magic[] = { 0x89, 'T', 'P', 'F' };

static uint32_t checksum(const uint8_t *header, const struct tp_cursor *payload)
{
	return tp_crc32(tp_crc32(0, header, CHECKSUM_OFFSET), payload->data,
			payload->size);
}

void tp_record_put(struct tp_buffer *out, const struct tp_record *record)
{
	size_t start = out->size;

	tp_put_bytes(out, magic, sizeof(magic));
	tp_put_uint(out, record->tag, 4, false);
	tp_put_uint(out, record->sequence, 4, false);
	tp_put_uint(out, record->type, 2, false);
	tp_put_uint(out, record->payload.size, 2, false);
	if (out->failed)
		return;
	tp_put_uint(out, checksum(out->data + start, &record->payload), 4,
		    false);
	tp_put_bytes(out, record->payload.data, record->payload.size);
}

enum tp_record_status tp_record_parse(const uint8_t *bytes, size_t size,
				      struct tp_record *record)
{
	struct tp_cursor cursor = tp_cursor_over(bytes, size, false);
	uint16_t length;

	if (memcmp(bytes, magic, TP_MIN(size, sizeof(magic))) != 0)
		return TP_RECORD_INVALID;
	tp_cursor_seek(&cursor, sizeof(magic));
	record->tag = tp_get_u32(&cursor);
	record->sequence = tp_get_u32(&cursor);
	record->type = tp_get_u16(&cursor);
	length = tp_get_u16(&cursor);
	tp_cursor_seek(&cursor, TP_RECORD_HEADER_SIZE);
	record->payload = tp_get_cursor(&cursor, length);
	return cursor.failed ? TP_RECORD_PARTIAL : TP_RECORD_WHOLE;
}

bool tp_record_intact(const uint8_t *bytes, const struct tp_record *record)
{
	return tp_load32(bytes + CHECKSUM_OFFSET, false) ==
	       checksum(bytes, &record->payload);
}

size_t tp_record_skip(const uint8_t *bytes, size_t size)
{
	const uint8_t *next = memchr(bytes + 1, magic[0], size - 1);

	return next ? (size_t)(next - bytes) : size;
}

bool tp_samplefile_recognise(const void *bytes, size_t size)
{
	return size >= sizeof(magic) && !memcmp(bytes, magic, sizeof(magic));
}
