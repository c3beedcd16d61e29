// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/bytes.h"

#include <string.h>

#include "lib/base/macros.h"

void tp_store(void *bytes, uint64_t value, size_t width, bool big_endian)
{
	uint8_t *out = bytes;

	for (size_t i = 0; i < width; i++, value >>= 8)
		out[big_endian ? width - 1 - i : i] = (uint8_t)value;
}

void tp_cursor_seek(struct tp_cursor *cursor, uint64_t position)
{
	if (position > cursor->size)
		cursor->failed = true;
	else
		cursor->position = (size_t)position;
}

const uint8_t *tp_get_bytes(struct tp_cursor *cursor, uint64_t size)
{
	const uint8_t *bytes;

	if (cursor->failed || size > tp_cursor_left(cursor)) {
		cursor->failed = true;
		return NULL;
	}
	if (!cursor->data)
		return NULL;
	bytes = cursor->data + cursor->position;
	cursor->position += (size_t)size;
	return bytes;
}

struct tp_cursor tp_get_cursor(struct tp_cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = tp_get_bytes(cursor, size);
	struct tp_cursor part = tp_cursor_over(bytes, bytes ? (size_t)size : 0,
					       cursor->big_endian);

	part.failed = cursor->failed;
	return part;
}

const char *tp_get_string(struct tp_cursor *cursor)
{
	size_t left = tp_cursor_left(cursor);
	const char *start, *end;

	if (left) {
		start = (const char *)cursor->data + cursor->position;
		end = memchr(start, 0, left);
		if (end) {
			cursor->position += (size_t)(end - start) + 1;
			return start;
		}
	}
	cursor->failed = true;
	return "";
}

uint8_t tp_get_u8(struct tp_cursor *cursor)
{
	if (!tp_cursor_left(cursor)) {
		cursor->failed = true;
		return 0;
	}
	return cursor->data[cursor->position++];
}

uint16_t tp_get_u16(struct tp_cursor *cursor)
{
	const uint8_t *bytes = tp_get_bytes(cursor, 2);

	return bytes ? tp_load16(bytes, cursor->big_endian) : 0;
}

uint32_t tp_get_u32(struct tp_cursor *cursor)
{
	const uint8_t *bytes = tp_get_bytes(cursor, 4);

	return bytes ? tp_load32(bytes, cursor->big_endian) : 0;
}

uint64_t tp_get_u64(struct tp_cursor *cursor)
{
	const uint8_t *bytes = tp_get_bytes(cursor, 8);

	return bytes ? tp_load64(bytes, cursor->big_endian) : 0;
}

uint64_t tp_get_uint(struct tp_cursor *cursor, size_t width)
{
	switch (width) {
	case 1:
		return tp_get_u8(cursor);
	case 2:
		return tp_get_u16(cursor);
	case 4:
		return tp_get_u32(cursor);
	case 8:
		return tp_get_u64(cursor);
	default:
		cursor->failed = true;
		return 0;
	}
}

static TP_NOINLINE uint64_t get_leb(struct tp_cursor *cursor, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		uint8_t byte = tp_get_u8(cursor);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if (is_signed && (byte & 0x40) && shift + 7 < 64)
			value |= UINT64_MAX << (shift + 7);
		return cursor->failed ? 0 : value;
	}
	cursor->failed = true;
	return 0;
}

/* Reading a sample file is mostly this, with numbers of up to three bytes. */
uint64_t tp_get_uleb(struct tp_cursor *cursor)
{
	const uint8_t *bytes;

	if (cursor->failed || cursor->size - cursor->position < 3)
		return get_leb(cursor, false);
	bytes = cursor->data + cursor->position;
	if (bytes[0] < 0x80) {
		cursor->position += 1;
		return bytes[0];
	}
	if (bytes[1] < 0x80) {
		cursor->position += 2;
		return (bytes[0] & 0x7fU) | (uint32_t)bytes[1] << 7;
	}
	if (bytes[2] < 0x80) {
		cursor->position += 3;
		return (bytes[0] & 0x7fU) | (bytes[1] & 0x7fU) << 7 |
		       (uint32_t)bytes[2] << 14;
	}
	return get_leb(cursor, false);
}

int64_t tp_get_sleb(struct tp_cursor *cursor)
{
	/* The low seven bits, with the highest of them as the sign. */
	if (tp_cursor_left(cursor) && cursor->data[cursor->position] < 0x80)
		return (cursor->data[cursor->position++] ^ 0x40) - 0x40;
	return (int64_t)get_leb(cursor, true);
}
