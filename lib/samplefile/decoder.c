// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "lib/samplefile/private.h"

static void forget_definitions(struct tp_decoder *decoder)
{
	tp_handles_free(&decoder->images);
	tp_handles_free(&decoder->tasks);
	tp_handles_free(&decoder->frames);
	tp_handles_free(&decoder->stacks);
}

/*
 * Whether this segment was merged into the one before it. A power cut in the
 * middle of a merge leaves both on disk.
 */
static bool is_replaced(const struct tp_decoder *decoder,
			const struct tp_past *past)
{
	const struct tp_segment_books *last = tp_ledger_last(&decoder->ledger);

	return last && last->past.session_id == past->session_id &&
	       past->position > last->past.position &&
	       past->position <= last->last_position;
}

static int is_repeated(struct tp_decoder *decoder, const struct tp_past *past)
{
	uint32_t id;
	int added = tp_keys_add(&decoder->session_ids, past->session_id, &id);

	if (added >= 0)
		added = tp_keys_add(&decoder->segment_ids,
				    tp_key_pair(id, past->position), &id);
	return added < 0 ? added : !added;
}

int tp_decoder_segment(struct tp_decoder *decoder,
		       const struct tp_segment *segment)
{
	union tp_item blank;
	int repeated = 0, err;

	forget_definitions(decoder);
	decoder->replaced = segment && is_replaced(decoder, &segment->past);
	if (decoder->replaced)
		return 0;
	if (segment) {
		struct tp_past past = tp_segment_past(segment);

		repeated = is_repeated(decoder, &past);
	}
	err = repeated < 0 ? repeated :
			     tp_ledger_segment(&decoder->ledger, segment);
	if (err)
		return err;
	err = tp_handles_set(&decoder->stacks, 0, TP_NO_STACK);
	if (err)
		return err;
	tp_item_clear(TP_RECORD_SEGMENT, &blank);
	err = TP_DECODER_CALL(decoder, segment,
			      segment ? segment : &blank.segment);
	return err ? err : repeated;
}

static int decode_items(struct tp_decoder *decoder,
			const struct tp_record_spec *spec,
			struct tp_cursor *payload)
{
	union tp_item item;
	int err = 0;

	while (!err && tp_cursor_left(payload)) {
		if (!tp_item_get(payload, spec->type, &item)) {
			payload->failed = true;
			break;
		}
		if (spec->take)
			err = spec->take(decoder, &item);
		if (!err && spec->is_plain)
			err = TP_DECODER_CALL(decoder, plain_item, spec->type,
					      &item);
	}
	return err;
}

int tp_decoder_record(struct tp_decoder *decoder, struct tp_record *record)
{
	const struct tp_record_spec *spec = tp_record_spec(record->type);
	struct tp_cursor *payload = &record->payload;
	int err;

	if (!spec || decoder->replaced)
		return 0;
	tp_ledger_last(&decoder->ledger)->closed = false;
	if (decoder->ledger.trusts_totals && !spec->is_for_ledger)
		return 0;
	err = spec->decode ? spec->decode(decoder, payload) :
			     decode_items(decoder, spec, payload);
	decoder->ill_formed |= payload->failed;
	return err;
}

void tp_decoder_free(struct tp_decoder *decoder)
{
	forget_definitions(decoder);
	tp_ledger_free(&decoder->ledger);
	tp_keys_free(&decoder->session_ids);
	tp_keys_free(&decoder->segment_ids);
}
