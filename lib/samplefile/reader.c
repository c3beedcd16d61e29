// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/samplefile/reader.h"

#include <errno.h>
#include <inttypes.h>

#include "lib/samplefile/private.h"

/*
 * Bytes that only look like a record's header cost a checksum over up to 64 KB.
 * Past this many bytes checked in vain for each byte of input, only short
 * records are tried, so that crafted input cannot take quadratic time.
 */
#define WASTE_PER_BYTE 16
#define WASTE_ALLOWANCE (1U << 20)
#define SHORT_RECORD 256

struct input {
	const char *name;
	uint64_t position; /* of the first byte that is held back */
	uint64_t wasted;
	uint64_t nr_records;
	uint32_t tag;
	uint32_t next_sequence;
	uint64_t skipping; /* bytes passed over since the last record */
	bool damaged;
	uint64_t first_damage;
	bool unclosed; /* some segment had no closing record */
	bool repeated;
	uint64_t lost_before;
};

struct tp_reader {
	struct tp_decoder decoder;
	struct tp_log log;
	struct tp_buffer held;
	struct input input;
};

struct tp_reader *tp_reader_new(const struct tp_reader_ops *ops, void *data,
				const struct tp_log *log)
{
	struct tp_reader *reader = calloc(1, sizeof(*reader));

	if (!reader)
		return NULL;
	reader->decoder.ops = *ops;
	reader->decoder.data = data;
	if (log)
		reader->log = *log;
	return reader;
}

void tp_reader_free(struct tp_reader *reader)
{
	if (!reader)
		return;
	tp_decoder_free(&reader->decoder);
	tp_buffer_free(&reader->held);
	free(reader);
}

void tp_reader_account(const struct tp_reader *reader,
		       struct tp_account *account)
{
	tp_ledger_account(&reader->decoder.ledger, account);
}

const struct tp_log *tp_reader_log(const struct tp_reader *reader)
{
	return &reader->log;
}

int tp_reader_gaps(const struct tp_reader *reader, struct tp_gaps *gaps)
{
	return tp_ledger_gaps(&reader->decoder.ledger, gaps);
}

void tp_reader_warn_of_gaps(const struct tp_reader *reader, const char *name,
			    const struct tp_log *log)
{
	struct tp_gaps gaps = { 0 };

	tp_reader_gaps(reader, &gaps);
	tp_gaps_warn(&gaps, name, log);
	tp_vec_free(&gaps.list);
}

struct tp_ledger *tp_reader_ledger(struct tp_reader *reader)
{
	return &reader->decoder.ledger;
}

static uint64_t lost_to_damage(const struct tp_reader *reader)
{
	return tp_ledger_damage(&reader->decoder.ledger);
}

static bool is_closed(const struct tp_reader *reader)
{
	const struct tp_segment_books *last =
		tp_ledger_last(&reader->decoder.ledger);

	return last && last->closed;
}

void tp_reader_begin(struct tp_reader *reader, const char *name)
{
	tp_buffer_clear(&reader->held);
	reader->input = (struct input){
		.name = name,
		.lost_before = lost_to_damage(reader),
	};
}

static void note_damage(struct input *input)
{
	if (!input->damaged)
		input->first_damage = input->position - input->skipping;
	input->damaged = true;
}

static int start_segment(struct tp_reader *reader, struct tp_record *record,
			 struct tp_error *error)
{
	struct input *input = &reader->input;
	bool has_header = record->type == TP_RECORD_SEGMENT;
	union tp_item item;
	int err;

	if (has_header) {
		unsigned int major = tp_get_u16(&record->payload);
		unsigned int minor = tp_get_u16(&record->payload);

		if (major > TP_FORMAT_MAJOR)
			return tp_fail(
				error, -EPROTONOSUPPORT,
				"%s is in sample file format %u.%u, and this version reads only %d.x; use a newer tickprof",
				input->name, major, minor, TP_FORMAT_MAJOR);
		has_header =
			tp_item_get(&record->payload, TP_RECORD_SEGMENT, &item);
	}
	if (has_header)
		item.segment.nr_events =
			TP_MIN(item.segment.nr_events, TICKPROF_MAX_EVENTS);
	else
		note_damage(input);
	input->unclosed |= input->nr_records && !is_closed(reader);
	input->tag = record->tag;
	input->next_sequence = 0;
	err = tp_decoder_segment(&reader->decoder,
				 has_header ? &item.segment : NULL);
	input->repeated |= err > 0;
	return TP_MIN(err, 0);
}

static int take_record(struct tp_reader *reader, struct tp_record *record,
		       struct tp_error *error)
{
	struct input *input = &reader->input;
	int err = 0;

	if (record->type == TP_RECORD_SEGMENT || !input->nr_records ||
	    record->tag != input->tag)
		err = start_segment(reader, record, error);
	if (err == -EPROTONOSUPPORT)
		return err;
	if (input->skipping || record->sequence != input->next_sequence)
		note_damage(input);
	input->skipping = 0;
	input->nr_records++;
	/* A record that comes again must not be counted again. */
	if (!err && record->sequence >= input->next_sequence) {
		input->next_sequence = record->sequence + 1;
		reader->decoder.ill_formed = false;
		if (record->type != TP_RECORD_SEGMENT)
			err = tp_decoder_record(&reader->decoder, record);
		if (reader->decoder.ill_formed)
			note_damage(input);
	}
	return err ? tp_fail_errno(error, err, "cannot read %s", input->name) :
		     0;
}

static bool check_record(struct input *input, const uint8_t *bytes,
			 const struct tp_record *record)
{
	size_t size = record->payload.size;

	if (size > SHORT_RECORD &&
	    input->wasted > WASTE_ALLOWANCE + WASTE_PER_BYTE * input->position)
		return false;
	if (tp_record_intact(bytes, record))
		return true;
	input->wasted += size;
	return false;
}

/* Takes all that it can from the held bytes; at the end, that is all. */
static int scan(struct tp_reader *reader, bool at_end, struct tp_error *error)
{
	struct input *input = &reader->input;
	size_t done = 0;
	int err = 0;

	while (!err && done < reader->held.size) {
		const uint8_t *bytes = reader->held.data + done;
		size_t size = reader->held.size - done;
		struct tp_record record;
		enum tp_record_status status =
			tp_record_parse(bytes, size, &record);

		if (status == TP_RECORD_PARTIAL && !at_end)
			break;
		if (status == TP_RECORD_WHOLE &&
		    check_record(input, bytes, &record)) {
			size = TP_RECORD_HEADER_SIZE + record.payload.size;
			err = take_record(reader, &record, error);
		} else {
			size = tp_record_skip(bytes, size);
			input->skipping += size;
		}
		done += size;
		input->position += size;
	}
	tp_buffer_consume(&reader->held, done);
	return err;
}

int tp_reader_feed(struct tp_reader *reader, const void *bytes, size_t size,
		   struct tp_error *error)
{
	tp_put_bytes(&reader->held, bytes, size);
	if (reader->held.failed)
		return tp_fail_errno(error, -ENOMEM, "cannot read %s",
				     reader->input.name);
	return scan(reader, false, error);
}

static void warn_of_faults(struct tp_reader *reader)
{
	const struct input *input = &reader->input;

	if (input->damaged)
		tp_warn(&reader->log,
			"%s is damaged, first at byte %" PRIu64
			"; the intact records were read, and at least %" PRIu64
			" samples count as lost",
			input->name, input->first_damage,
			lost_to_damage(reader) - input->lost_before);
	else if (input->skipping)
		tp_warn(&reader->log,
			"%s is cut off or damaged at byte %" PRIu64
			"; it was read up to there",
			input->name, input->position - input->skipping);
	else if (input->unclosed || !is_closed(reader))
		tp_warn(&reader->log,
			"%s has no closing record: it was cut off, or is still being written (`tickctl dump` closes it); it was read as far as it goes",
			input->name);
	if (input->repeated)
		tp_warn(&reader->log,
			"%s repeats samples that were already read; they count twice",
			input->name);
}

int tp_reader_end(struct tp_reader *reader, struct tp_error *error)
{
	const struct input *input = &reader->input;
	int err = scan(reader, true, error);

	if (err)
		return err;
	if (!input->position)
		return tp_fail(error, -ENOEXEC,
			       "%s is empty: nothing was recorded into it",
			       input->name);
	if (!input->nr_records)
		return tp_fail(
			error, -ENOEXEC,
			"%s is not a sample file, or is cut off before the end of its first record",
			input->name);
	warn_of_faults(reader);
	return 0;
}
