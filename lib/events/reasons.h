/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names for the reasons of spans, from the files spans/ABI/KIND in a folder of
 * tables. Each line has a number and a name.
 */
#ifndef TP_EVENTS_REASONS_H
#define TP_EVENTS_REASONS_H

#include "include/uapi/tickprof_span.h"
#include "lib/events/catalog.h"

#define TP_REASON_NAME_SIZE 160

/* "irq" for TICKPROF_SPAN_IRQ, and so on; NULL past the last. */
const char *tp_span_kind_name(uint32_t kind);

/*
 * Names a row in TP_REASON_NAME_SIZE bytes, by its number if no table does. A
 * broken table is an error, and still leaves a name.
 */
int tp_reason_name(struct tp_catalog *catalog, uint32_t kind,
		   const struct tickprof_span_row *row, char *name,
		   struct tp_error *error);

#endif
