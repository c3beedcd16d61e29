// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "lib/samplefile/private.h"

/* Small records keep the cost of one damaged byte small. */
#define SPILL_SIZE 4000

static void put_pending(struct tp_spool *spool, enum tp_record_type type)
{
	struct tp_buffer *items = &spool->pending[type];
	struct tp_record record = {
		.tag = spool->tag,
		.sequence = spool->sequence,
		.type = (uint16_t)type,
		.payload = tp_cursor_over(items->data, items->size, false),
	};

	spool->out.failed |= items->failed;
	if (items->size) {
		tp_record_put(&spool->out, &record);
		spool->sequence++;
	}
	tp_buffer_clear(items);
}

int tp_spool_spill(struct tp_spool *spool)
{
	tp_buffer_clear(&spool->out);
	for (size_t i = 0; i < TP_NR_RECORD_TYPES; i++)
		put_pending(spool, tp_record_specs[i].type);
	if (!spool->error && spool->out.failed)
		spool->error = -ENOMEM;
	if (spool->error || !spool->out.size)
		return spool->error;
	spool->error =
		spool->write(spool->data, spool->out.data, spool->out.size);
	if (spool->error)
		return spool->error;
	spool->written.sequence = spool->sequence;
	spool->written.nr_samples = spool->nr_samples;
	spool->written.size += spool->out.size;
	return 0;
}

void tp_spool_rewind(struct tp_spool *spool)
{
	for (size_t type = 0; type < TP_NR_RECORD_TYPES; type++)
		tp_buffer_clear(&spool->pending[type]);
	spool->sequence = spool->written.sequence;
	spool->nr_samples = spool->written.nr_samples;
	spool->error = 0;
}

int tp_spool_added(struct tp_spool *spool, enum tp_record_type type)
{
	const struct tp_buffer *items = &spool->pending[type];

	if (items->failed || items->size >= SPILL_SIZE)
		return tp_spool_spill(spool);
	return spool->error;
}

uint64_t tp_spool_size(const struct tp_spool *spool)
{
	uint64_t size = spool->written.size;

	for (size_t type = 0; type < TP_NR_RECORD_TYPES; type++)
		if (spool->pending[type].size)
			size += TP_RECORD_HEADER_SIZE +
				spool->pending[type].size;
	return size;
}

void tp_spool_free(struct tp_spool *spool)
{
	for (size_t type = 0; type < TP_NR_RECORD_TYPES; type++)
		tp_buffer_free(&spool->pending[type]);
	tp_buffer_free(&spool->out);
}
