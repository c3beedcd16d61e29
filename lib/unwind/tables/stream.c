// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/tables/tables.h"

#include "lib/base/buffer.h"
#include "lib/base/bytes.h"
#include "lib/base/macros.h"

struct tp_stream tp_stream_at(struct tp_elf *elf, uint64_t address)
{
	const struct tp_elf_segment *load =
		tp_elf_load_at_address(elf, address);

	if (!load)
		return (struct tp_stream){ .elf = elf, .failed = true };
	return (struct tp_stream){
		.elf = elf,
		.at = address - load->address + load->offset,
		.end = load->offset + load->file_size,
		.bias = load->address - load->offset,
	};
}

struct tp_stream tp_stream_take(struct tp_stream *stream, uint64_t size)
{
	struct tp_stream part;

	if (stream->at > stream->end || size > stream->end - stream->at)
		stream->failed = true;
	part = *stream;
	if (!stream->failed)
		part.end = stream->at += size;
	return part;
}

/* A cursor over the next bytes, up to size, which may be copied to spare. */
static struct tp_cursor look(struct tp_stream *stream, size_t size,
			     uint8_t *spare)
{
	const uint8_t *bytes = NULL;
	size_t available = 0;

	if (tp_stream_has_more(stream)) {
		size = (size_t)TP_MIN(size, stream->end - stream->at);
		bytes = stream->memory ? stream->memory + stream->at :
					 tp_elf_peek(stream->elf, stream->at,
						     &available);
		if (!stream->memory && available < size)
			bytes = tp_elf_read(stream->elf, stream->at, spare,
					    size) ?
					NULL :
					spare;
	}
	return tp_cursor_over(bytes, bytes ? size : 0,
			      tp_elf_header(stream->elf)->big_endian);
}

static void pass(struct tp_stream *stream, const struct tp_cursor *cursor)
{
	stream->at += cursor->position;
	stream->failed |= cursor->failed;
}

uint64_t tp_stream_uint(struct tp_stream *stream, size_t size)
{
	uint8_t spare[sizeof(uint64_t)];
	struct tp_cursor cursor = look(stream, size, spare);
	uint64_t value;

	/* Most of the time that goes on searching a table goes here. */
	if (size == 4 && cursor.size == 4) {
		stream->at += 4;
		return tp_load32(cursor.data, cursor.big_endian);
	}
	value = tp_get_uint(&cursor, size);
	pass(stream, &cursor);
	return value;
}

int64_t tp_stream_int(struct tp_stream *stream, size_t size)
{
	uint64_t sign = UINT64_C(1) << (8 * size - 1);

	return (int64_t)((tp_stream_uint(stream, size) ^ sign) - sign);
}

uint64_t tp_stream_uleb(struct tp_stream *stream)
{
	uint8_t spare[TP_LEB_MAX_SIZE];
	struct tp_cursor cursor = look(stream, sizeof(spare), spare);
	uint64_t value = tp_get_uleb(&cursor);

	pass(stream, &cursor);
	return value;
}

int64_t tp_stream_sleb(struct tp_stream *stream)
{
	uint8_t spare[TP_LEB_MAX_SIZE];
	struct tp_cursor cursor = look(stream, sizeof(spare), spare);
	int64_t value = tp_get_sleb(&cursor);

	pass(stream, &cursor);
	return value;
}
