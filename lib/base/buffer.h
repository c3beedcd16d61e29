/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A growing run of bytes; all zeroes is an empty one. If memory runs out,
 * `failed` is set and later writes do nothing, so check once at the end.
 */
#ifndef TP_BASE_BUFFER_H
#define TP_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/macros.h"

#define TP_LEB_MAX_SIZE 10

struct tp_buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool failed;
};

void tp_buffer_free(struct tp_buffer *buffer);
/* Empties it and forgets a failure, but keeps the memory. */
void tp_buffer_clear(struct tp_buffer *buffer);
/* Removes `size` bytes from the front. */
void tp_buffer_consume(struct tp_buffer *buffer, size_t size);
/* Returns room for `size` more bytes, without using it up, or NULL. */
uint8_t *tp_buffer_reserve(struct tp_buffer *buffer, size_t size);
/* The contents, with a NUL after them; "" after a failure. */
const char *tp_buffer_string(struct tp_buffer *buffer);

void tp_put_bytes(struct tp_buffer *buffer, const void *bytes, size_t size);
void tp_put_uint(struct tp_buffer *buffer, uint64_t value, size_t width,
		 bool big_endian);
void tp_put_u8(struct tp_buffer *buffer, uint8_t value);
void tp_put_uleb(struct tp_buffer *buffer, uint64_t value);
void tp_put_sleb(struct tp_buffer *buffer, int64_t value);
/* Neither adds a NUL. */
void tp_put_text(struct tp_buffer *buffer, const char *text);
void tp_put_format(struct tp_buffer *buffer, const char *format, ...)
	TP_PRINTF(2, 3);

#endif
