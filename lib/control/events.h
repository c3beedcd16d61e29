/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events that tickctl has put on counters, on their way to tickprofd. */
#ifndef TP_CONTROL_EVENTS_H
#define TP_CONTROL_EVENTS_H

#include "lib/control/message.h"
#include "lib/samplefile/format.h"

/* Long texts are cut, so that all the events of a run fit in one message. */
void tp_message_add_event(struct tp_message *message,
			  const struct tp_event *event);
/* The event's strings point into `message`. */
void tp_message_get_event(const struct tp_message *message, uint32_t index,
			  struct tp_event *event);

#endif
