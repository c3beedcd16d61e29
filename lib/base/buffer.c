// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/bytes.h"

#define FIRST_CAPACITY 64

void tp_buffer_free(struct tp_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct tp_buffer){ 0 };
}

void tp_buffer_clear(struct tp_buffer *buffer)
{
	buffer->size = 0;
	buffer->failed = false;
}

void tp_buffer_consume(struct tp_buffer *buffer, size_t size)
{
	if (!size)
		return;
	buffer->size -= size;
	memmove(buffer->data, buffer->data + size, buffer->size);
}

static TP_NOINLINE uint8_t *grow(struct tp_buffer *buffer, size_t size)
{
	size_t capacity = TP_MAX(buffer->capacity * 2, FIRST_CAPACITY);
	uint8_t *data = NULL;

	if (size < SIZE_MAX / 2 - buffer->size) {
		capacity = TP_MAX(capacity, buffer->size + size);
		data = realloc(buffer->data, capacity);
	}
	if (!data) {
		buffer->failed = true;
		return NULL;
	}
	buffer->data = data;
	buffer->capacity = capacity;
	return data + buffer->size;
}

static inline uint8_t *reserve(struct tp_buffer *buffer, size_t size)
{
	if (buffer->failed)
		return NULL;
	if (buffer->data && size <= buffer->capacity - buffer->size)
		return buffer->data + buffer->size;
	return grow(buffer, size);
}

uint8_t *tp_buffer_reserve(struct tp_buffer *buffer, size_t size)
{
	return reserve(buffer, size);
}

const char *tp_buffer_string(struct tp_buffer *buffer)
{
	uint8_t *end = tp_buffer_reserve(buffer, 1);

	if (!end)
		return "";
	*end = 0;
	return (const char *)buffer->data;
}

void tp_put_bytes(struct tp_buffer *buffer, const void *bytes, size_t size)
{
	uint8_t *out = tp_buffer_reserve(buffer, size);

	if (!out || !size)
		return;
	memcpy(out, bytes, size);
	buffer->size += size;
}

void tp_put_uint(struct tp_buffer *buffer, uint64_t value, size_t width,
		 bool big_endian)
{
	uint8_t *out = tp_buffer_reserve(buffer, width);

	if (!out)
		return;
	tp_store(out, value, width, big_endian);
	buffer->size += width;
}

void tp_put_u8(struct tp_buffer *buffer, uint8_t value)
{
	uint8_t *out = tp_buffer_reserve(buffer, 1);

	if (!out)
		return;
	*out = value;
	buffer->size++;
}

void tp_put_uleb(struct tp_buffer *buffer, uint64_t value)
{
	uint8_t *out = reserve(buffer, TP_LEB_MAX_SIZE);
	size_t used = 0;

	if (!out)
		return;
	for (; value >= 0x80; value >>= 7)
		out[used++] = (uint8_t)(value | 0x80);
	out[used++] = (uint8_t)value;
	buffer->size += used;
}

void tp_put_sleb(struct tp_buffer *buffer, int64_t value)
{
	uint8_t *out = reserve(buffer, TP_LEB_MAX_SIZE);
	size_t used = 0;

	if (!out)
		return;
	for (; value < -0x40 || value >= 0x40; value >>= 7)
		out[used++] = (uint8_t)(value | 0x80);
	out[used++] = (uint8_t)(value & 0x7f);
	buffer->size += used;
}

void tp_put_text(struct tp_buffer *buffer, const char *text)
{
	tp_put_bytes(buffer, text, strlen(text));
}

void tp_put_format(struct tp_buffer *buffer, const char *format, ...)
{
	va_list args;
	uint8_t *out;
	int length;

	va_start(args, format);
	length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (length < 0) {
		buffer->failed = true;
		return;
	}
	out = tp_buffer_reserve(buffer, (size_t)length + 1);
	if (!out)
		return;
	va_start(args, format);
	vsnprintf((char *)out, (size_t)length + 1, format, args);
	va_end(args);
	buffer->size += (size_t)length;
}
