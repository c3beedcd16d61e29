/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stream between `tickprof --via` and `tickctl remote`. After the board's
 * greeting, both sides send frames: a type, a two-byte little-endian size and a
 * payload. Unknown types are skipped. Everything shares the one stream, since
 * some transports merge standard error into it, and some drop exit statuses.
 */
#ifndef TP_TRANSFER_LINK_H
#define TP_TRANSFER_LINK_H

#include "lib/base/buffer.h"
#include "lib/base/bytes.h"

/* A terminal that is not raw would change the line ends, and so be found out. */
#define TP_LINK_NAME "\x89tickprof link 1"
#define TP_LINK_GREETING TP_LINK_NAME "\r\n\n"
#define TP_LINK_HEADER_SIZE 3
/* A whole frame fits in one atomic write to a pipe. */
#define TP_LINK_MAX_PAYLOAD (4096 - TP_LINK_HEADER_SIZE)
#define TP_LINK_MAX_ARGUMENTS (1U << 20)
#define TP_LINK_PULSE_MS 1000

enum tp_link_type {
	TP_LINK_PULSE = 'p', /* either way: the host's, and the answer to it */
	/* To the board: */
	TP_LINK_ARGUMENTS =
		'a', /* more of record's words, each ending in NUL */
	TP_LINK_GO =
		'g', /* 4 bytes: the milliseconds of silence to put up with */
	TP_LINK_INTERRUPT = 'i',
	TP_LINK_HANG_UP = 'h', /* a raw terminal has no end of file */
	/* To the host: */
	TP_LINK_SAMPLES = 'S',
	TP_LINK_STDOUT = 'O',
	TP_LINK_STDERR = 'E',
	TP_LINK_STARTED = 'B', /* sampling is on, and the command is running */
	TP_LINK_WHOLE =
		'W', /* the sample file is finished, and is worth keeping */
	TP_LINK_EXIT = 'X', /* 1 byte: record's status */
};

struct tp_link {
	int in;
	int out;
	int timeout_ms; /* for a send; negative for none */
	struct tp_buffer received;
	size_t taken;
	uint64_t heard_ns; /* CLOCK_MONOTONIC */
};

/* In as many frames as it takes. -ETIMEDOUT if the other end takes nothing. */
int tp_link_send(const struct tp_link *link, enum tp_link_type type,
		 const void *payload, size_t size);
/* One read(). Returns 0, or a negative errno: -EPIPE at the end of the stream. */
int tp_link_receive(struct tp_link *link);
/* The next whole frame, if any. The payload lasts until the next receive. */
bool tp_link_take(struct tp_link *link, uint8_t *type,
		  struct tp_cursor *payload);
bool tp_link_is_silent(const struct tp_link *link);

#endif
