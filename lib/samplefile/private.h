/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of the reader and the writer share. */
#ifndef TP_SAMPLEFILE_PRIVATE_H
#define TP_SAMPLEFILE_PRIVATE_H

#include "lib/base/intern.h"
#include "lib/samplefile/format.h"
#include "lib/samplefile/ledger.h"
#include "lib/samplefile/record.h"
#include "lib/samplefile/writer.h"

/* item.c: items of tagged fields. See also tp_item_put(). */

/* Longer strings and blobs are cut, so that any item fits in a record. */
#define TP_MAX_STRING 4096

/* An item with no fields: zeroes and empty strings. */
void tp_item_clear(enum tp_record_type type, union tp_item *item);
/* Strings and blobs point into the payload. False: it is ill-formed. */
bool tp_item_get(struct tp_cursor *payload, enum tp_record_type type,
		 union tp_item *item);

/* decoder.c: turns the payloads of one segment's records into the reader's callbacks. */

/*
 * The caller's handle for each id of a segment. Ids come in order, unless damage
 * has removed some; those after the damage are hashed.
 */
struct tp_handles {
	TP_VEC(uint32_t) in_order;
	struct tp_keys scattered_ids;
	TP_VEC(uint32_t) scattered;
};

int tp_handles_set(struct tp_handles *handles, uint64_t id, uint32_t handle);
void tp_handles_free(struct tp_handles *handles);

static inline bool tp_handles_find(const struct tp_handles *handles,
				   uint64_t id, uint32_t *handle)
{
	uint32_t index;

	if (id < handles->in_order.count) {
		*handle = handles->in_order.items[id];
		return true;
	}
	index = tp_keys_find(&handles->scattered_ids, id);
	if (index == TP_NOT_FOUND)
		return false;
	*handle = handles->scattered.items[index];
	return true;
}

struct tp_decoder {
	struct tp_reader_ops ops;
	void *data;
	struct tp_ledger ledger;
	bool ill_formed; /* set by a payload that makes no sense */
	bool replaced; /* the segment is part of the merged one before it */
	struct tp_keys session_ids;
	struct tp_keys segment_ids; /* session and position */
	struct tp_handles images;
	struct tp_handles tasks;
	struct tp_handles frames;
	struct tp_handles stacks;
};

/* Calls one of the optional reader ops. */
#define TP_DECODER_CALL(decoder, op, ...)                                      \
	((decoder)->ops.op ? (decoder)->ops.op((decoder)->data, __VA_ARGS__) : \
			     0)

/* NULL: the header was lost. Returns 1 if this segment was read before. */
int tp_decoder_segment(struct tp_decoder *decoder,
		       const struct tp_segment *segment);
/* Any record but a segment's header. */
int tp_decoder_record(struct tp_decoder *decoder, struct tp_record *record);
void tp_decoder_free(struct tp_decoder *decoder);

int tp_decode_frames(struct tp_decoder *decoder, struct tp_cursor *payload);
int tp_decode_stacks(struct tp_decoder *decoder, struct tp_cursor *payload);
int tp_decode_sums(struct tp_decoder *decoder, struct tp_cursor *payload);

/* types.c: the table of record types. */

enum tp_field_kind {
	TP_FIELD_U32,
	TP_FIELD_U64,
	TP_FIELD_STRING,
	TP_FIELD_BLOB
};

struct tp_item_field {
	uint16_t offset;
	uint8_t kind;
};

/* A type has either `fields`, for records of items, or `decode`. */
struct tp_record_spec {
	uint8_t type; /* enum tp_record_type */
	uint8_t nr_fields;
	bool is_plain; /* see tp_reader_ops.plain_item */
	bool is_for_ledger; /* read even when only the totals are wanted */
	const struct tp_item_field *fields;
	/* Optional. Gets each item, and may change it. */
	int (*take)(struct tp_decoder *decoder, union tp_item *item);
	int (*decode)(struct tp_decoder *decoder, struct tp_cursor *payload);
};

extern const struct tp_record_spec tp_record_specs[TP_NR_RECORD_TYPES];

/* NULL for a type that only a newer writer knows. */
const struct tp_record_spec *tp_record_spec(unsigned int type);

/*
 * spool.c: gathers a segment's items by type, and writes one record of each
 * type at a time, in the order of tp_record_specs.
 */

/* What the sink has taken. */
struct tp_spool_progress {
	uint32_t sequence;
	uint64_t nr_samples;
	uint64_t size;
};

struct tp_spool {
	int (*write)(void *data, const void *bytes, size_t size);
	void *data;
	uint32_t tag;
	uint32_t sequence;
	uint64_t nr_samples; /* in the sums, pending or written */
	struct tp_spool_progress written;
	int error; /* the first failure, which is final */
	struct tp_buffer pending[TP_NR_RECORD_TYPES];
	struct tp_buffer out;
};

/* Call after adding each item to pending[type]; it spills when it must. */
int tp_spool_added(struct tp_spool *spool, enum tp_record_type type);
int tp_spool_spill(struct tp_spool *spool);
/* Forgets a failure, and all that the sink has not taken. */
void tp_spool_rewind(struct tp_spool *spool);
/* What has been written, and what a spill would add. */
uint64_t tp_spool_size(const struct tp_spool *spool);
void tp_spool_free(struct tp_spool *spool);

/* sums.c: the writer's table of weights, summed until it fills or is flushed. */

/* A sum's key, less its stack. It is hashed as bytes, so it has no padding. */
struct tp_sum_group {
	uint64_t time_ns;
	uint32_t task;
	uint32_t cpu;
	uint32_t class; /* from the low byte up: context, stack end, flags */
	uint32_t zero;
};

struct tp_sum_key {
	uint32_t group;
	uint32_t stack;
	uint32_t earlier; /* one past the stack's previous sum, or 0 */
};

struct tp_sums {
	uint64_t start_ns;
	uint64_t slice_ns;
	uint32_t nr_weights;
	uint16_t max_keys;
	struct tp_intern groups;
	TP_VEC(uint32_t) first_of_group; /* no sum before it is the group's */
	TP_VEC(struct tp_sum_key) keys;
	TP_VEC(uint16_t) latest_of_stack; /* one past its last sum, or 0 */
	TP_VEC(uint64_t) values; /* for each key, a count and the weights */
	/* Most samples are in the last one's group, until its slice ends. */
	struct tp_sum_group last;
	uint32_t last_id;
	uint64_t last_end_ns;
};

/* The table must not be full. */
int tp_sums_add(struct tp_sums *sums, const struct tp_sample *sample,
		uint32_t task, uint32_t stack, uint64_t count);

static inline bool tp_sums_full(const struct tp_sums *sums)
{
	return sums->keys.count >= sums->max_keys;
}

/* Moves all the sums to the spool. */
int tp_sums_drain(struct tp_sums *sums, struct tp_spool *spool);
/* No less than the bytes that a drain would add. */
uint64_t tp_sums_size(const struct tp_sums *sums);
void tp_sums_free(struct tp_sums *sums);

/* ledger.c and account.c */

static inline uint64_t tp_excess(uint64_t count, uint64_t over)
{
	return count - TP_MIN(count, over);
}

static inline uint64_t tp_books_taken(const struct tp_segment_books *books)
{
	return books->totals.taken + books->read_since + books->undefined_since;
}

static inline uint64_t tp_books_damage(const struct tp_segment_books *books)
{
	return books->undefined_since +
	       tp_excess(books->totals.stored, books->read);
}

static inline uint64_t tp_books_duration(const struct tp_segment_books *books)
{
	return tp_excess(books->end_ns - books->start_ns,
			 books->totals.paused_ns);
}

/* The past of the segment that comes next after `books`. */
static inline struct tp_past tp_past_after(const struct tp_segment_books *books)
{
	return (struct tp_past){
		.session_id = books->past.session_id,
		.position = books->last_position + 1,
		.taken = books->past.taken + tp_books_taken(books),
		.duration_ns =
			books->past.duration_ns + tp_books_duration(books),
	};
}

#endif
