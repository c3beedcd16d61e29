// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/samplefile/gaps.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_WARNINGS 4
#define SECONDS_SIZE 32

static const struct gap_words {
	const char *name;
	const char *cause; /* NULL: none is given */
	const char *fate; /* of the samples */
} words[TP_NR_GAP_KINDS] = {
	[TP_GAP_UNKNOWN] = { "unknown", NULL, "not stored" },
	[TP_GAP_LOST] = { "lost", NULL, "lost" },
	[TP_GAP_SIZE_LIMIT] = { "size_limit",
				"recording ended early, at --max-size",
				"lost" },
	[TP_GAP_NO_ROOM] = { "no_room",
			     "recording ended early, to leave room on the file system",
			     "lost" },
	[TP_GAP_WRITE_FAILED] = { "write_failed",
				  "recording ended early, as a write failed",
				  "lost" },
	[TP_GAP_SIGNAL] = { "signal",
			    "recording ended early, as a signal stopped tickprofd",
			    "lost" },
	[TP_GAP_DELETED] = { "deleted",
			     "recording ended early, as its output was deleted",
			     "lost" },
	[TP_GAP_ROTATED] = { "rotated_out", NULL, "rotated out" },
	[TP_GAP_DAMAGED] = { "damaged", "the file is damaged", "lost" },
	[TP_GAP_UNCLOSED] = { "unclosed",
			      "the recording was cut off there, or is still being written",
			      "lost" },
};

static const struct {
	const char *name;
	const char *key; /* NULL: the same as the name */
} losses[TP_NR_LOSSES] = {
	[TP_LOSS_RING_FULL] = { "ring_full", NULL },
	[TP_LOSS_NO_REGS] = { "no_registers", "no_regs" },
	[TP_LOSS_BAD_RECORD] = { "bad_record", NULL },
	[TP_LOSS_WRITER] = { "writer", NULL },
	[TP_LOSS_OTHER] = { "other", NULL },
	[TP_LOSS_DAMAGE] = { "file_damage", "damage" },
};

const char *tp_loss_name(enum tp_loss loss)
{
	return losses[loss].name;
}

const char *tp_loss_key(enum tp_loss loss)
{
	return losses[loss].key ?: losses[loss].name;
}

static const struct gap_words *words_for(uint32_t kind)
{
	return &words[kind < TP_NR_GAP_KINDS ? kind : TP_GAP_UNKNOWN];
}

const char *tp_gap_kind_name(uint32_t kind)
{
	return words_for(kind)->name;
}

/* To a tenth, or to a thousandth where tenths would hide the span. */
static const char *spell_seconds(uint64_t ns, uint64_t span_ns,
				 char text[SECONDS_SIZE])
{
	bool fine = span_ns && span_ns < 200 * TP_NS_PER_MS;
	uint64_t per_second = fine ? 1000 : 10;
	uint64_t unit_ns = TP_NS_PER_S / per_second;
	uint64_t units = (ns + unit_ns / 2) / unit_ns;

	snprintf(text, SECONDS_SIZE, "%" PRIu64 ".%0*u s", units / per_second,
		 fine ? 3 : 1, (unsigned int)(units % per_second));
	return text;
}

static uint64_t since_zero(const struct tp_gap *gap, uint64_t time_ns)
{
	int64_t ns = (int64_t)(time_ns - gap->zero_ns);

	return ns > 0 ? (uint64_t)ns : 0;
}

static int spell_place(const struct tp_gap *gap, char *text)
{
	const char *extent = gap->flags & TP_GAP_EMPTY ? "nothing" : "not all";
	uint64_t span_ns = gap->end_ns - gap->start_ns;
	uint64_t end_ns = since_zero(gap, gap->end_ns);
	char start[SECONDS_SIZE], end[SECONDS_SIZE];

	spell_seconds(since_zero(gap, gap->start_ns), span_ns, start);
	spell_seconds(end_ns, span_ns, end);
	if (gap->flags & TP_GAP_OPEN_END)
		return sprintf(text, "nothing from %s on", start);
	if (gap->flags & TP_GAP_UNTIL_NEXT_RUN)
		return sprintf(text, "nothing from %s until the next run",
			       start);
	if (gap->kind == TP_GAP_ROTATED && !span_ns)
		return sprintf(text, "nothing from before %s", end);
	if (gap->kind == TP_GAP_ROTATED && !end_ns)
		return sprintf(text, "nothing from the %s before its start",
			       spell_seconds(span_ns, span_ns, start));
	return sprintf(text, "%s from %s to %s", extent, start, end);
}

const char *tp_gap_describe(const struct tp_gap *gap,
			    char text[TP_GAP_TEXT_SIZE])
{
	const struct gap_words *said = words_for(gap->kind);
	char *end = text + spell_place(gap, text);

	if (said->cause)
		end += sprintf(end, ": %s", said->cause);
	if (gap->samples || !said->cause)
		sprintf(end, "%s %" PRIu64 " sample%s %s",
			said->cause ? ";" : ":", gap->samples,
			gap->samples == 1 ? " was" : "s were", said->fate);
	return text;
}

/* Any other gap matters more than a loss, and a large one more than a small. */
static bool outranks(const struct tp_gap *a, const struct tp_gap *b)
{
	if ((a->kind == TP_GAP_LOST) != (b->kind == TP_GAP_LOST))
		return b->kind == TP_GAP_LOST;
	return a->samples != b->samples ? a->samples > b->samples : a > b;
}

static bool is_worth_a_warning(const struct tp_gaps *gaps,
			       const struct tp_gap *gap)
{
	unsigned int rank = 0;

	tp_vec_for_each(other, &gaps->list)
		if (outranks(other, gap) && ++rank == MAX_WARNINGS)
			return false;
	return true;
}

void tp_gaps_warn(const struct tp_gaps *gaps, const char *name,
		  const struct tp_log *log)
{
	char text[TP_GAP_TEXT_SIZE];
	uint64_t other_samples = 0;

	tp_vec_for_each(gap, &gaps->list) {
		if (is_worth_a_warning(gaps, gap))
			tp_warn(log, "%s is partial: %s", name,
				tp_gap_describe(gap, text));
		else
			other_samples += gap->samples;
	}
	if (gaps->list.count > MAX_WARNINGS)
		tp_warn(log,
			"%s is partial: %" PRIu64
			" more samples are missing, from %zu other gap(s)",
			name, other_samples, gaps->list.count - MAX_WARNINGS);
}
