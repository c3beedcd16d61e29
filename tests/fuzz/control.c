// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the input as a control message, and as a configuration file. */
#include <stdlib.h>
#include <string.h>

#include "lib/control/status.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct tp_settings settings, again;
static struct tp_message message;
static struct tp_error error;

/* Settings that were accepted must reach the daemon as they are. */
static void send_on(void)
{
	static struct tp_message first, second;

	tp_message_init(&first, "start");
	tp_message_add_settings(&first, &settings);
	if (first.overflowed || tp_message_check(&first) ||
	    tp_message_get_settings(&first, &again, &error))
		abort();
	tp_message_init(&second, "start");
	tp_message_add_settings(&second, &again);
	if (first.size != second.size ||
	    memcmp(first.bytes, second.bytes, first.size) != 0)
		abort();
}

static void read_as_message(const uint8_t *data, size_t size)
{
	struct tp_status status;

	message.size = size;
	memcpy(message.bytes, data, TP_MIN(size, sizeof(message.bytes)));
	if (tp_message_check(&message))
		return;
	tp_message_get_status(&message, &status);
	if (!tp_message_get_settings(&message, &settings, &error))
		send_on();
}

static void read_as_file(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	tp_settings_init(&settings);
	if (text && !tp_settings_read_text(&settings, text, "input", &error) &&
	    !tp_settings_check(&settings, &error))
		send_on();
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;
	read_as_message(data, size);
	read_as_file(data, size);
	return 0;
}
