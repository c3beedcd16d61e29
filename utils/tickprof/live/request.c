// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/live/request.h"

#include <string.h>

void request_add(struct request *request, const char *option, const char *value)
{
	tp_put_bytes(&request->words, option, strlen(option) + 1);
	if (value)
		tp_put_bytes(&request->words, value, strlen(value) + 1);
}

static const struct tp_option link_table[] = {
	{ "via", 0, TP_TEXT(request, via), "PREFIX",
	  "reach the board with this command, such as 'ssh root@board', 'adb shell' or 'docker exec -i NAME'; else run here" },
	{ "tickctl", 0, TP_TEXT(request, tickctl), "PATH",
	  "where tickctl is there, if not on its PATH or in /tmp/tickprof" },
	{ "link-timeout", 0, TP_SECONDS(request, timeout_ns), "TIME",
	  "both ends give up after this much silence", "30s",
	  TP_LIMITS(2 * TP_NS_PER_S, 86400 * TP_NS_PER_S, "2s to 24h") },
	{ 0 }
};

const struct tp_option_group link_group = { .options = link_table,
					    .title = "Link" };

static void init_settings(void *values)
{
	struct request *request = values;

	tp_settings_init(&request->settings);
}

/* The board gets the value as it was typed, as a folder or file is one of its own. */
static int forward_setting(void *values, const struct tp_option *setting,
			   const char *value, struct tp_error *error)
{
	struct request *request = values;
	int err = tp_settings_set(&request->settings, setting->name, value,
				  error);

	if (err)
		return err;
	tp_put_format(&request->words, value ? "--%s=%s" : "--%s",
		      setting->name, value);
	tp_put_u8(&request->words, 0);
	return 0;
}

static void free_words(void *values)
{
	struct request *request = values;

	tp_buffer_free(&request->words);
}

const struct tp_option_group remote_settings_group = {
	.options = tp_settings_table,
	.title = TP_SETTINGS_TITLE,
	.init = init_settings,
	.set = forward_setting,
	.uninit = free_words,
};
