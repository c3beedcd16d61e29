// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/export/protobuf.h"

#include "lib/base/text.h"

enum wire_type {
	WIRE_VARINT,
	WIRE_FIXED64,
	WIRE_BYTES
};

static void put_tag(struct tp_buffer *to, unsigned int field,
		    enum wire_type type)
{
	tp_put_uleb(to, field << 3 | type);
}

void proto_number(struct tp_buffer *to, unsigned int field, uint64_t value)
{
	put_tag(to, field, WIRE_VARINT);
	tp_put_uleb(to, value);
}

void proto_fixed64(struct tp_buffer *to, unsigned int field, uint64_t value)
{
	put_tag(to, field, WIRE_FIXED64);
	tp_put_uint(to, value, sizeof(value), false);
}

void proto_bytes(struct tp_buffer *to, unsigned int field, const void *bytes,
		 size_t size)
{
	put_tag(to, field, WIRE_BYTES);
	tp_put_uleb(to, size);
	tp_put_bytes(to, bytes, size);
}

void proto_text(struct tp_buffer *to, unsigned int field, const char *text)
{
	struct tp_buffer printable = { 0 };

	tp_put_printable(&printable, text);
	proto_move(to, field, &printable);
	tp_buffer_free(&printable);
}

void proto_move(struct tp_buffer *to, unsigned int field,
		struct tp_buffer *from)
{
	proto_bytes(to, field, from->data, from->size);
	to->failed |= from->failed;
	tp_buffer_clear(from);
}
