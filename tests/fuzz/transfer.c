// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the input as a terminal's log, and as frames of a link. */
#include <stdlib.h>

#include "lib/transfer/armour.h"
#include "lib/transfer/link.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tp_armour_report report;
	struct tp_buffer file = { 0 };
	struct tp_link link = { 0 };
	struct tp_cursor payload;
	uint8_t type;

	tp_armour_read((const char *)data, size, &file, &report);
	if (file.size > TP_ARMOUR_MAX_SIZE)
		abort();
	tp_buffer_free(&file);

	tp_put_bytes(&link.received, data, size);
	while (tp_link_take(&link, &type, &payload))
		if (payload.data + payload.size > link.received.data + size)
			abort();
	tp_buffer_free(&link.received);
	return 0;
}
