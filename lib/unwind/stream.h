/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads numbers in order from a part of a file, or of memory. */
#ifndef TP_UNWIND_STREAM_H
#define TP_UNWIND_STREAM_H

#include "lib/elf/elf.h"

/* As with a tp_cursor, a read past the end gives zero and sets `failed`. */
struct tp_stream {
	struct tp_elf *elf; /* gives the byte order and the word size too */
	const uint8_t *memory; /* if not NULL, positions are in this */
	uint64_t at, end;
	uint64_t bias; /* address - position */
	bool failed;
};

/* From an address to the end of its segment. */
struct tp_stream tp_stream_at(struct tp_elf *elf, uint64_t address);
/* Splits off the next size bytes. */
struct tp_stream tp_stream_take(struct tp_stream *stream, uint64_t size);

static inline bool tp_stream_has_more(const struct tp_stream *stream)
{
	return !stream->failed && stream->at < stream->end;
}

/* size is 1, 2, 4 or 8. */
uint64_t tp_stream_uint(struct tp_stream *stream, size_t size);
int64_t tp_stream_int(struct tp_stream *stream, size_t size);
uint64_t tp_stream_uleb(struct tp_stream *stream);
int64_t tp_stream_sleb(struct tp_stream *stream);

#endif
