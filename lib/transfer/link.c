// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/transfer/link.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"

#define READ_SIZE 16384

static int send_frame(const struct tp_link *link, const uint8_t *frame,
		      size_t size)
{
	struct pollfd room = { .fd = link->out, .events = POLLOUT };

	/* A pipe takes a frame whole. A terminal may have room for only a part. */
	while (size) {
		int ready = poll(&room, 1, link->timeout_ms);
		ssize_t sent = ready > 0 ? write(link->out, frame, size) : -1;

		if (!ready)
			return -ETIMEDOUT;
		if (sent >= 0) {
			frame += sent;
			size -= (size_t)sent;
		} else if (errno != EINTR && errno != EAGAIN) {
			return -errno;
		}
	}
	return 0;
}

int tp_link_send(const struct tp_link *link, enum tp_link_type type,
		 const void *payload, size_t size)
{
	uint8_t frame[TP_LINK_HEADER_SIZE + TP_LINK_MAX_PAYLOAD] = { type };
	size_t done = 0;
	int err;

	do {
		size_t part = TP_MIN(size - done, TP_LINK_MAX_PAYLOAD);

		tp_store(frame + 1, part, 2, false);
		if (part)
			memcpy(frame + TP_LINK_HEADER_SIZE,
			       (const uint8_t *)payload + done, part);
		err = send_frame(link, frame, TP_LINK_HEADER_SIZE + part);
		done += part;
	} while (!err && done < size);
	return err;
}

int tp_link_receive(struct tp_link *link)
{
	uint8_t *room;
	ssize_t got;

	tp_buffer_consume(&link->received, link->taken);
	link->taken = 0;
	room = tp_buffer_reserve(&link->received, READ_SIZE);
	if (!room)
		return -ENOMEM;
	got = read(link->in, room, READ_SIZE);
	if (got < 0)
		return errno == EINTR || errno == EAGAIN ? 0 : -errno;
	if (!got)
		return -EPIPE;
	link->received.size += (size_t)got;
	link->heard_ns = tp_clock_ns(CLOCK_MONOTONIC);
	return 0;
}

bool tp_link_take(struct tp_link *link, uint8_t *type,
		  struct tp_cursor *payload)
{
	struct tp_cursor cursor =
		tp_cursor_over(link->received.data, link->received.size, false);

	tp_cursor_seek(&cursor, link->taken);
	*type = tp_get_u8(&cursor);
	*payload = tp_get_cursor(&cursor, tp_get_u16(&cursor));
	if (!cursor.failed)
		link->taken = cursor.position;
	return !cursor.failed;
}

bool tp_link_is_silent(const struct tp_link *link)
{
	struct pollfd waiting = { .fd = link->in, .events = POLLIN };
	uint64_t silent_ns = tp_clock_ns(CLOCK_MONOTONIC) - link->heard_ns;

	/* If input is waiting, the delay was ours and not the other end's. */
	return link->timeout_ms >= 0 &&
	       silent_ns / TP_NS_PER_MS > (uint32_t)link->timeout_ms &&
	       !poll(&waiting, 1, 0);
}
