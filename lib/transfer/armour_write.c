// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>

#include "lib/base/bytes.h"
#include "lib/base/crc32.h"
#include "lib/transfer/armour.h"

#define MARKER_SIZE (sizeof(TP_ARMOUR_MARKER) - 1)

const char tp_armour_digits[65] =
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

struct sender {
	int (*put_line)(void *data, const char *line);
	void *data;
	uint32_t id;
};

static int send_line(const struct sender *sender, uint32_t number,
		     const uint8_t *data)
{
	char text[MARKER_SIZE + TP_ARMOUR_LINE_DIGITS + 1] = TP_ARMOUR_MARKER;
	uint8_t line[TP_ARMOUR_LINE_BYTES];
	char *out = text + MARKER_SIZE;

	tp_store(line, sender->id, TP_ARMOUR_ID_SIZE, false);
	tp_store(line + TP_ARMOUR_ID_SIZE, number, TP_ARMOUR_NUMBER_SIZE,
		 false);
	memcpy(line + TP_ARMOUR_DATA_OFFSET, data, TP_ARMOUR_DATA_SIZE);
	tp_store(line + TP_ARMOUR_CHECK_OFFSET,
		 tp_crc32(0, line, TP_ARMOUR_CHECK_OFFSET),
		 TP_ARMOUR_CHECK_SIZE, false);
	for (const uint8_t *in = line; in < line + sizeof(line); in += 3) {
		uint32_t bits = (uint32_t)(in[0] << 16 | in[1] << 8 | in[2]);

		for (int shift = 18; shift >= 0; shift -= 6)
			*out++ = tp_armour_digits[bits >> shift & 63];
	}
	return sender->put_line(sender->data, text);
}

int tp_armour_write(const uint8_t *bytes, size_t size,
		    int (*put_line)(void *data, const char *line), void *data)
{
	const struct sender sender = { put_line, data,
				       tp_crc32(0, bytes, size) };
	uint8_t parity[TP_ARMOUR_DATA_SIZE] = { 0 };
	uint32_t number = 0;
	size_t done = 0;
	int err;

	if (size > TP_ARMOUR_MAX_SIZE)
		return -EFBIG;
	do {
		uint8_t line[TP_ARMOUR_DATA_SIZE] = { 0 };
		size_t skip = number ? 0 : TP_ARMOUR_SIZE_SIZE;
		size_t part = TP_MIN(size - done, sizeof(line) - skip);

		tp_store(line, size, skip, false);
		memcpy(line + skip, bytes + done, part);
		done += part;
		for (size_t i = 0; i < sizeof(line); i++)
			parity[i] ^= line[i];
		err = send_line(&sender, number++, line);
		if (err || (done < size && (number + 1) % TP_ARMOUR_GROUP))
			continue;
		number |= TP_ARMOUR_GROUP - 1;
		err = send_line(&sender, number++, parity);
		memset(parity, 0, sizeof(parity));
	} while (!err && done < size);
	return err;
}

uint64_t tp_armour_text_size(size_t size)
{
	size_t lines =
		DIV_ROUND_UP(size + TP_ARMOUR_SIZE_SIZE, TP_ARMOUR_DATA_SIZE);

	lines += DIV_ROUND_UP(lines, TP_ARMOUR_GROUP - 1);
	return (uint64_t)lines * (MARKER_SIZE + TP_ARMOUR_LINE_DIGITS + 2);
}
