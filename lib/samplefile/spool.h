/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gathers a segment's items by type, and lets them go as one record of each
 * type, in an order that puts every definition before its use.
 */
#ifndef TP_SAMPLEFILE_SPOOL_H
#define TP_SAMPLEFILE_SPOOL_H

#include "lib/samplefile/record.h"

struct tp_spool {
	int (*write)(void *data, const void *bytes, size_t size);
	void *data;
	uint32_t tag;
	uint32_t sequence;
	uint64_t written;
	int error; /* the first failure, which is final */
	struct tp_buffer pending[TP_NR_RECORD_TYPES];
	struct tp_buffer out;
};

/* Call after adding each item to pending[type]; it spills when it must. */
int tp_spool_added(struct tp_spool *spool, enum tp_record_type type);
int tp_spool_spill(struct tp_spool *spool);
/* What has been written, and what a spill would add. */
uint64_t tp_spool_size(const struct tp_spool *spool);
void tp_spool_free(struct tp_spool *spool);

#endif
