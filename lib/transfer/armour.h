/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A file as lines of text that survive a serial console;
 * docs/internals/file-format.md has the format. Each line is checksummed and
 * numbered, and each group of lines has a parity line that can stand in for any
 * one of them.
 */
#ifndef TP_TRANSFER_ARMOUR_H
#define TP_TRANSFER_ARMOUR_H

#include "lib/base/buffer.h"
#include "lib/base/error.h"

#define TP_ARMOUR_MARKER "~tp1"
#define TP_ARMOUR_MAX_SIZE (64U << 20)

/* A line's bytes, before they are spelled in base 64: */
#define TP_ARMOUR_ID_SIZE 3
#define TP_ARMOUR_NUMBER_SIZE 3
#define TP_ARMOUR_DATA_SIZE 140
#define TP_ARMOUR_CHECK_SIZE 4
#define TP_ARMOUR_DATA_OFFSET (TP_ARMOUR_ID_SIZE + TP_ARMOUR_NUMBER_SIZE)
#define TP_ARMOUR_CHECK_OFFSET (TP_ARMOUR_DATA_OFFSET + TP_ARMOUR_DATA_SIZE)
#define TP_ARMOUR_LINE_BYTES (TP_ARMOUR_CHECK_OFFSET + TP_ARMOUR_CHECK_SIZE)
#define TP_ARMOUR_LINE_DIGITS (TP_ARMOUR_LINE_BYTES / 3 * 4)
/* The last number of each group is its parity line's. */
#define TP_ARMOUR_GROUP 32U
/* The data starts with the file's size, in this many bytes. */
#define TP_ARMOUR_SIZE_SIZE 4

extern const char tp_armour_digits[65];

/* A non-zero result of `put_line` ends the writing, and is returned. */
int tp_armour_write(const uint8_t *bytes, size_t size,
		    int (*put_line)(void *data, const char *line), void *data);
/* The bytes that cross the wire, with CRLF line ends. */
uint64_t tp_armour_text_size(size_t size);

struct tp_armour_report {
	uint32_t nr_files; /* in the log; the last is the one that is read */
	uint32_t nr_missing; /* of its lines, beyond repair */
};

/* Appends the file, with zeroes for what is missing. -ENOENT: none is there. */
int tp_armour_read(const char *log, size_t size, struct tp_buffer *file,
		   struct tp_armour_report *report);

#endif
