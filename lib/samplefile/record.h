/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The framing of records, which no version of the format may change. */
#ifndef TP_SAMPLEFILE_RECORD_H
#define TP_SAMPLEFILE_RECORD_H

#include "lib/base/buffer.h"
#include "lib/base/bytes.h"
#include "lib/samplefile/format.h"

#define TP_RECORD_HEADER_SIZE 20

/* A frame's first number: its image, above these flags. */
#define TP_FRAME_FLAG_BITS 4
#define TP_FRAME_FLAG_SHIFT 56
#define TP_FRAME_FLAG_MASK ((1U << TP_FRAME_FLAG_BITS) - 1)

/* A sum's first number: its count, above what differs from the last sum. */
#define TP_SUM_TIME 0x1U
#define TP_SUM_TASK 0x2U
#define TP_SUM_CPU 0x4U
#define TP_SUM_CLASS 0x8U
#define TP_SUM_PERIODS 0x10U /* the first weight differs from the count */
#define TP_SUM_COUNT_SHIFT 5

struct tp_record {
	uint32_t tag; /* the same throughout a segment */
	uint32_t sequence; /* from 0 in each segment */
	uint16_t type;
	struct tp_cursor payload;
};

enum tp_record_status {
	TP_RECORD_WHOLE,
	TP_RECORD_PARTIAL, /* more bytes may make it whole */
	TP_RECORD_INVALID,
};

void tp_record_put(struct tp_buffer *out, const struct tp_record *record);

/* Takes the record at `bytes` apart, without checking its checksum. */
enum tp_record_status tp_record_parse(const uint8_t *bytes, size_t size,
				      struct tp_record *record);
/* `bytes` must have parsed as a whole record. */
bool tp_record_intact(const uint8_t *bytes, const struct tp_record *record);
/* How far it is to the next place after `bytes` where a record could start. */
size_t tp_record_skip(const uint8_t *bytes, size_t size);

/* Appends one item to a payload. `item` is the structure of that `type`. */
void tp_item_put(struct tp_buffer *out, enum tp_record_type type,
		 const void *item);

#endif
