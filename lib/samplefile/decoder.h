/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the payloads of one segment's records into the reader's callbacks. */
#ifndef TP_SAMPLEFILE_DECODER_H
#define TP_SAMPLEFILE_DECODER_H

#include "lib/samplefile/ledger.h"
#include "lib/samplefile/record.h"

/* Ids come in order until damage leaves a gap; the rest are hashed. */
struct tp_handles {
	TP_VEC(uint32_t) in_order;
	struct tp_keys scattered_ids;
	TP_VEC(uint32_t) scattered;
};

struct tp_decoder {
	struct tp_reader_ops ops;
	void *data;
	struct tp_ledger ledger;
	bool ill_formed; /* set by a payload that makes no sense */
	bool closed; /* the last record was a closing one */
	struct tp_handles images;
	struct tp_handles tasks;
	struct tp_handles frames;
	struct tp_handles stacks;
};

/* As for tp_ledger_segment(). */
int tp_decoder_segment(struct tp_decoder *decoder,
		       const struct tp_segment *segment);
/* Any record but a segment's header. */
int tp_decoder_record(struct tp_decoder *decoder, struct tp_record *record);
void tp_decoder_free(struct tp_decoder *decoder);

#endif
