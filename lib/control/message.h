/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The messages between tickctl and tickprofd; tickprofd(8) lists the verbs.
 * Each is one packet of words that end in NUL: the protocol's version, a verb,
 * and then names and values in pairs. A reply's verb is "ok" or "error".
 */
#ifndef TP_CONTROL_MESSAGE_H
#define TP_CONTROL_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/error.h"
#include "lib/settings/settings.h"

#define TP_CONTROL_VERSION "tickprof/1"
#define TP_CONTROL_MAX_SIZE 16384

struct tp_message {
	size_t size;
	bool overflowed; /* a field was left out, so it cannot be sent */
	char bytes[TP_CONTROL_MAX_SIZE];
};

struct tp_field {
	const char *name;
	const char *value;
};

void tp_message_init(struct tp_message *message, const char *verb);
void tp_message_add(struct tp_message *message, const char *name,
		    const char *value);
void tp_message_add_number(struct tp_message *message, const char *name,
			   uint64_t value);

/*
 * Checks bytes that came from elsewhere; the calls below rely on that. Returns
 * -EPROTONOSUPPORT for another version, and -EBADMSG for anything else.
 */
int tp_message_check(const struct tp_message *message);

const char *tp_message_verb(const struct tp_message *message);
/* Steps through the fields, from one that is all NULL. False at the end. */
bool tp_message_next(const struct tp_message *message, struct tp_field *field);
/* The first field of that name; "" or 0 if there is none. */
const char *tp_message_get(const struct tp_message *message, const char *name);
uint64_t tp_message_get_number(const struct tp_message *message,
			       const char *name);

/* Starts a reply: "ok" if `err` is 0, and else "error", with `error`'s text. */
void tp_message_init_reply(struct tp_message *reply, int err,
			   const struct tp_error *error);
/* Hands a reply's warnings to `log`. Returns its result: 0 or a negative errno. */
int tp_message_read_reply(const struct tp_message *reply,
			  const struct tp_log *log, struct tp_error *error);

/* Settings travel as fields whose names start with "--". */
void tp_message_add_settings(struct tp_message *message,
			     const struct tp_settings *settings);
int tp_message_get_settings(const struct tp_message *message,
			    struct tp_settings *settings,
			    struct tp_error *error);

#endif
