/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one place where bytes become numbers. A cursor never reads outside its
 * bounds: a read past the end gives zero and sets `failed`, which stays set, so
 * that a parser can check once after many reads.
 */
#ifndef TP_BASE_BYTES_H
#define TP_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TP_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* For callers that have checked their bounds. Any alignment will do. */
static inline uint16_t tp_load16(const void *bytes, bool big_endian)
{
	uint16_t value;

	__builtin_memcpy(&value, bytes, sizeof(value));
	return big_endian == TP_HOST_BIG_ENDIAN ? value :
						  __builtin_bswap16(value);
}

static inline uint32_t tp_load32(const void *bytes, bool big_endian)
{
	uint32_t value;

	__builtin_memcpy(&value, bytes, sizeof(value));
	return big_endian == TP_HOST_BIG_ENDIAN ? value :
						  __builtin_bswap32(value);
}

static inline uint64_t tp_load64(const void *bytes, bool big_endian)
{
	uint64_t value;

	__builtin_memcpy(&value, bytes, sizeof(value));
	return big_endian == TP_HOST_BIG_ENDIAN ? value :
						  __builtin_bswap64(value);
}

/* Stores the low `width` bytes of `value`. */
void tp_store(void *bytes, uint64_t value, size_t width, bool big_endian);

struct tp_cursor {
	const uint8_t *data;
	size_t size;
	size_t position;
	bool big_endian;
	bool failed;
};

static inline struct tp_cursor tp_cursor_over(const void *data, size_t size,
					      bool big_endian)
{
	return (struct tp_cursor){
		.data = data,
		.size = size,
		.big_endian = big_endian,
	};
}

/* Zero once the cursor has failed, which ends any loop over it. */
static inline size_t tp_cursor_left(const struct tp_cursor *cursor)
{
	return cursor->failed ? 0 : cursor->size - cursor->position;
}

void tp_cursor_seek(struct tp_cursor *cursor, uint64_t position);
/* Steps over `size` bytes and returns them, or NULL. */
const uint8_t *tp_get_bytes(struct tp_cursor *cursor, uint64_t size);
/* The next `size` bytes, as a cursor of their own. */
struct tp_cursor tp_get_cursor(struct tp_cursor *cursor, uint64_t size);
/* A string that ends in NUL within the bounds, or "". */
const char *tp_get_string(struct tp_cursor *cursor);

uint8_t tp_get_u8(struct tp_cursor *cursor);
uint16_t tp_get_u16(struct tp_cursor *cursor);
uint32_t tp_get_u32(struct tp_cursor *cursor);
uint64_t tp_get_u64(struct tp_cursor *cursor);
/* `width` is 1, 2, 4 or 8. */
uint64_t tp_get_uint(struct tp_cursor *cursor, size_t width);
uint64_t tp_get_uleb(struct tp_cursor *cursor);
int64_t tp_get_sleb(struct tp_cursor *cursor);

#endif
