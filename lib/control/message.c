// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/control/message.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"

#define MAX_ERRNO 4095

void tp_message_init(struct tp_message *message, const char *verb)
{
	message->size = 0;
	message->overflowed = false;
	tp_message_add(message, TP_CONTROL_VERSION, verb);
}

void tp_message_add(struct tp_message *message, const char *name,
		    const char *value)
{
	size_t name_size = strlen(name) + 1;
	size_t value_size = strlen(value) + 1;

	if (name_size + value_size > sizeof(message->bytes) - message->size) {
		message->overflowed = true;
		return;
	}
	memcpy(message->bytes + message->size, name, name_size);
	memcpy(message->bytes + message->size + name_size, value, value_size);
	message->size += name_size + value_size;
}

void tp_message_add_number(struct tp_message *message, const char *name,
			   uint64_t value)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRIu64, value);
	tp_message_add(message, name, text);
}

int tp_message_check(const struct tp_message *message)
{
	size_t words = 0;

	if (!message->size || message->size > sizeof(message->bytes) ||
	    message->bytes[message->size - 1])
		return -EBADMSG;
	if (strcmp(message->bytes, TP_CONTROL_VERSION) != 0)
		return tp_starts_with(message->bytes, "tickprof/") ?
			       -EPROTONOSUPPORT :
			       -EBADMSG;
	for (size_t i = 0; i < message->size; i++)
		words += !message->bytes[i];
	return words % 2 ? -EBADMSG : 0;
}

static const char *word_after(const char *word)
{
	return word + strlen(word) + 1;
}

const char *tp_message_verb(const struct tp_message *message)
{
	return word_after(message->bytes);
}

bool tp_message_next(const struct tp_message *message, struct tp_field *field)
{
	const char *name = word_after(field->value ? field->value :
						     tp_message_verb(message));

	if (name == message->bytes + message->size)
		return false;
	field->name = name;
	field->value = word_after(name);
	return true;
}

const char *tp_message_get(const struct tp_message *message, const char *name)
{
	struct tp_field field = { 0 };

	while (tp_message_next(message, &field))
		if (!strcmp(field.name, name))
			return field.value;
	return "";
}

uint64_t tp_message_get_number(const struct tp_message *message,
			       const char *name)
{
	uint64_t value;

	return tp_parse_u64(tp_message_get(message, name), 10, &value) ? 0 :
									 value;
}

void tp_message_init_reply(struct tp_message *reply, int err,
			   const struct tp_error *error)
{
	tp_message_init(reply, err ? "error" : "ok");
	if (!err)
		return;
	tp_message_add_number(reply, "errno", (uint64_t)-err);
	tp_message_add(reply, "message", error->text);
}

int tp_message_read_reply(const struct tp_message *reply,
			  const struct tp_log *log, struct tp_error *error)
{
	uint64_t code = tp_message_get_number(reply, "errno");
	struct tp_field field = { 0 };

	while (tp_message_next(reply, &field))
		if (!strcmp(field.name, "warning"))
			tp_warn(log, "%s", field.value);
	if (!strcmp(tp_message_verb(reply), "ok"))
		return 0;
	if (!code || code > MAX_ERRNO)
		code = EINVAL;
	return tp_fail(error, -(int)code, "%s",
		       tp_message_get(reply, "message"));
}

static int add_setting(void *message, const char *name, const char *value)
{
	char option[40];

	snprintf(option, sizeof(option), "--%s", name);
	tp_message_add(message, option, value);
	return 0;
}

void tp_message_add_settings(struct tp_message *message,
			     const struct tp_settings *settings)
{
	tp_settings_for_each(settings, add_setting, message);
}

int tp_message_get_settings(const struct tp_message *message,
			    struct tp_settings *settings,
			    struct tp_error *error)
{
	struct tp_field field = { 0 };
	int err = 0;

	tp_settings_init(settings);
	while (!err && tp_message_next(message, &field))
		if (tp_starts_with(field.name, "--"))
			err = tp_settings_set(settings, field.name + 2,
					      field.value, error);
	return err ? err : tp_settings_check(settings, error);
}
