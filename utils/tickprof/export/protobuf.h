/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Appends the fields of a protocol buffer's message. They may come in any order. */
#ifndef TICKPROF_PROTOBUF_H
#define TICKPROF_PROTOBUF_H

#include "lib/base/buffer.h"

void proto_number(struct tp_buffer *to, unsigned int field, uint64_t value);
void proto_fixed64(struct tp_buffer *to, unsigned int field, uint64_t value);
void proto_bytes(struct tp_buffer *to, unsigned int field, const void *bytes,
		 size_t size);
/* A string field, which readers refuse unless it is well-formed UTF-8. */
void proto_text(struct tp_buffer *to, unsigned int field, const char *text);
/* A message or a packed list. It empties `from`, and passes its failure on. */
void proto_move(struct tp_buffer *to, unsigned int field,
		struct tp_buffer *from);

#endif
