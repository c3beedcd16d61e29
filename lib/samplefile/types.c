// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The types of record: the fields of each, what a reader does with it, and the
 * order in which they are written.
 */
#include "lib/samplefile/private.h"

/* clang-format off */
#define KIND_OF(value) _Generic((value), \
	uint32_t: TP_FIELD_U32, \
	uint64_t: TP_FIELD_U64, \
	int64_t: TP_FIELD_U64, \
	const char *: TP_FIELD_STRING, \
	struct tp_blob: TP_FIELD_BLOB)
#define FIELD(type, member) \
	{ offsetof(struct type, member), KIND_OF(((struct type *)0)->member) }
#define FIELDS(list) .fields = (list), .nr_fields = ARRAY_SIZE(list)
/* clang-format on */

/* A field's tag is its place in its list, from 1: only append. */
static const struct tp_item_field segment_fields[] = {
	FIELD(tp_segment, run_id),
	FIELD(tp_segment, index),
	FIELD(tp_segment, flags),
	FIELD(tp_segment, start_ns),
	FIELD(tp_segment, wall_ns),
	FIELD(tp_segment, earlier_stored),
	FIELD(tp_segment, earlier_lost),
	FIELD(tp_segment, source),
	FIELD(tp_segment, writer),
	FIELD(tp_segment, command),
	FIELD(tp_segment, hz_asked),
	FIELD(tp_segment, period_ns),
	FIELD(tp_segment, slice_ns),
	FIELD(tp_segment, window_ns),
	FIELD(tp_segment, depth),
	FIELD(tp_segment, nr_events),
	FIELD(tp_segment, nr_cpus),
	FIELD(tp_segment, word_size),
	FIELD(tp_segment, hostname),
	FIELD(tp_segment, machine),
	FIELD(tp_segment, kernel_release),
	FIELD(tp_segment, board_model),
	FIELD(tp_segment, cpu_model),
	FIELD(tp_segment, boot_id),
	FIELD(tp_segment, separate),
	FIELD(tp_segment, past.session_id),
	FIELD(tp_segment, past.position),
	FIELD(tp_segment, past.taken),
	FIELD(tp_segment, past.duration_ns),
	FIELD(tp_segment, nr_merged),
};

static const struct tp_item_field event_fields[] = {
	FIELD(tp_event, index),
	FIELD(tp_event, flags),
	FIELD(tp_event, name),
	FIELD(tp_event, alias),
	FIELD(tp_event, description),
	FIELD(tp_event, cpu_type),
	FIELD(tp_event, unit_mask_description),
	FIELD(tp_event, code),
	FIELD(tp_event, unit_mask),
	FIELD(tp_event, count),
};

static const struct tp_item_field image_fields[] = {
	FIELD(tp_image, id),
	FIELD(tp_image, kind),
	FIELD(tp_image, flags),
	FIELD(tp_image, base),
	FIELD(tp_image, size),
	FIELD(tp_image, mtime_ns),
	FIELD(tp_image, name),
	FIELD(tp_image, build_id),
	FIELD(tp_image, content_id),
	FIELD(tp_image, anchor_symbol),
	FIELD(tp_image, anchor_address),
	FIELD(tp_image, code_segments),
};

static const struct tp_item_field section_fields[] = {
	FIELD(tp_section, image),
	FIELD(tp_section, address),
	FIELD(tp_section, name),
};

static const struct tp_item_field symbol_fields[] = {
	FIELD(tp_symbol, image),
	FIELD(tp_symbol, offset),
	FIELD(tp_symbol, size),
	FIELD(tp_symbol, name),
};

/* `application` is stored as the image's id plus one, so that 0 is none. */
static const struct tp_item_field task_fields[] = {
	FIELD(tp_task, id),   FIELD(tp_task, pid),	   FIELD(tp_task, tid),
	FIELD(tp_task, comm), FIELD(tp_task, application),
};

static const struct tp_item_field reading_fields[] = {
	FIELD(tp_reading, time_ns), FIELD(tp_reading, kind),
	FIELD(tp_reading, index),   FIELD(tp_reading, value),
	FIELD(tp_reading, name),
};

static const struct tp_item_field mark_fields[] = {
	FIELD(tp_mark, time_ns),
	FIELD(tp_mark, kind),
	FIELD(tp_mark, name),
};

static const struct tp_item_field remark_fields[] = {
	FIELD(tp_remark, time_ns),
	FIELD(tp_remark, text),
};

static const struct tp_item_field totals_fields[] = {
	FIELD(tp_totals, time_ns),
	FIELD(tp_totals, wall_ns),
	FIELD(tp_totals, flags),
	FIELD(tp_totals, taken),
	FIELD(tp_totals, stored),
	FIELD(tp_totals, lost[TP_LOSS_RING_FULL]),
	FIELD(tp_totals, lost[TP_LOSS_NO_REGS]),
	FIELD(tp_totals, lost[TP_LOSS_BAD_RECORD]),
	FIELD(tp_totals, lost[TP_LOSS_WRITER]),
	FIELD(tp_totals, lost[TP_LOSS_OTHER]),
	FIELD(tp_totals, cost_ns),
	FIELD(tp_totals, nr_pauses),
	FIELD(tp_totals, paused_ns),
};

static const struct tp_item_field gap_fields[] = {
	FIELD(tp_gap, kind),	 FIELD(tp_gap, flags),	FIELD(tp_gap, samples),
	FIELD(tp_gap, start_ns), FIELD(tp_gap, end_ns),
};

static const struct tp_item_field region_fields[] = {
	FIELD(tp_region, begin_ns), FIELD(tp_region, duration_ns),
	FIELD(tp_region, pid),	    FIELD(tp_region, tid),
	FIELD(tp_region, name),	    FIELD(tp_region, nr_missed),
};

static const struct tp_item_field process_fields[] = {
	FIELD(tp_process, pid),		 FIELD(tp_process, start_ns),
	FIELD(tp_process, forebears[0]), FIELD(tp_process, forebears[1]),
	FIELD(tp_process, forebears[2]), FIELD(tp_process, forebears[3]),
	FIELD(tp_process, script),	 FIELD(tp_process, interpreter),
	FIELD(tp_process, arguments),
};

static int take_event(struct tp_decoder *decoder, union tp_item *item)
{
	if (item->event.index >= TICKPROF_MAX_EVENTS)
		return 0;
	return TP_DECODER_CALL(decoder, event, &item->event);
}

static int take_image(struct tp_decoder *decoder, union tp_item *item)
{
	uint32_t handle = 0;
	int err = TP_DECODER_CALL(decoder, image, &item->image, &handle);

	return err ? err :
		     tp_handles_set(&decoder->images, item->image.id, handle);
}

static bool swap_image_for_handle(struct tp_decoder *decoder, uint32_t *image)
{
	return tp_handles_find(&decoder->images, *image, image);
}

static int take_section(struct tp_decoder *decoder, union tp_item *item)
{
	if (!swap_image_for_handle(decoder, &item->section.image))
		return 0;
	return TP_DECODER_CALL(decoder, section, &item->section);
}

static int take_symbol(struct tp_decoder *decoder, union tp_item *item)
{
	if (!swap_image_for_handle(decoder, &item->symbol.image))
		return 0;
	return TP_DECODER_CALL(decoder, symbol, &item->symbol);
}

static int take_task(struct tp_decoder *decoder, union tp_item *item)
{
	uint32_t handle = 0;
	int err;

	if (!item->task.application-- ||
	    !swap_image_for_handle(decoder, &item->task.application))
		item->task.application = TP_NO_IMAGE;
	err = TP_DECODER_CALL(decoder, task, &item->task, &handle);
	return err ? err :
		     tp_handles_set(&decoder->tasks, item->task.id, handle);
}

static int take_reading(struct tp_decoder *decoder, union tp_item *item)
{
	return TP_DECODER_CALL(decoder, reading, &item->reading);
}

static int take_mark(struct tp_decoder *decoder, union tp_item *item)
{
	return TP_DECODER_CALL(decoder, mark, &item->mark);
}

static int take_remark(struct tp_decoder *decoder, union tp_item *item)
{
	return TP_DECODER_CALL(decoder, remark, &item->remark);
}

static int take_gap(struct tp_decoder *decoder, union tp_item *item)
{
	return tp_ledger_gap(&decoder->ledger, &item->gap);
}

static int take_totals(struct tp_decoder *decoder, union tp_item *item)
{
	int err = tp_ledger_totals(&decoder->ledger, &item->totals);

	return err ? err : TP_DECODER_CALL(decoder, totals, &item->totals);
}

/*
 * In order of writing: a type may refer to the types above it. Totals count all
 * the samples before them, so they stay last.
 */
const struct tp_record_spec tp_record_specs[TP_NR_RECORD_TYPES] = {
	{ TP_RECORD_SEGMENT, FIELDS(segment_fields) },
	{ TP_RECORD_EVENTS, FIELDS(event_fields), .take = take_event },
	{ TP_RECORD_IMAGES, FIELDS(image_fields), .take = take_image },
	{ TP_RECORD_SECTIONS, FIELDS(section_fields), .take = take_section },
	{ TP_RECORD_SYMBOLS, FIELDS(symbol_fields), .take = take_symbol },
	{ TP_RECORD_TASKS, FIELDS(task_fields), .take = take_task },
	{ TP_RECORD_FRAMES, .decode = tp_decode_frames },
	{ TP_RECORD_STACKS, .decode = tp_decode_stacks },
	{ TP_RECORD_SUMS, .decode = tp_decode_sums },
	{ TP_RECORD_READINGS, FIELDS(reading_fields), .take = take_reading },
	{ TP_RECORD_MARKS, FIELDS(mark_fields), .take = take_mark,
	  .is_plain = true },
	{ TP_RECORD_REMARKS, FIELDS(remark_fields), .take = take_remark,
	  .is_plain = true },
	{ TP_RECORD_REGIONS, FIELDS(region_fields), .is_plain = true },
	{ TP_RECORD_PROCESSES, FIELDS(process_fields), .is_plain = true },
	{ TP_RECORD_GAPS, FIELDS(gap_fields), .take = take_gap,
	  .is_for_ledger = true },
	{ TP_RECORD_TOTALS, FIELDS(totals_fields), .take = take_totals,
	  .is_for_ledger = true },
};

const struct tp_record_spec *tp_record_spec(unsigned int type)
{
	for (size_t i = 0; i < ARRAY_SIZE(tp_record_specs); i++)
		if (tp_record_specs[i].type == type)
			return &tp_record_specs[i];
	return NULL;
}
