/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a sample file that is pushed to it in pieces of any size. It finds its
 * place again after damage, and passes on only what is intact.
 *
 * The ids in a file are private to a segment, so the caller never sees them.
 * Each definition's callback stores a handle of the caller's choosing, and
 * later callbacks get that handle in place of the id.
 */
#ifndef TP_SAMPLEFILE_READER_H
#define TP_SAMPLEFILE_READER_H

#include <stdbool.h>

#include "lib/base/error.h"
#include "lib/samplefile/gaps.h"

/* The parent of an outermost frame, and the stack that has no frames. */
#define TP_NO_STACK UINT32_MAX

/* The sum of samples that agree in everything down to `flags`. */
struct tp_sum {
	uint64_t time_ns; /* the start of the slice */
	uint32_t task;
	uint32_t stack;
	uint32_t cpu;
	uint8_t context; /* a newer writer may use values that we don't know */
	uint8_t stack_end;
	uint8_t flags;
	uint64_t count; /* of samples */
	uint32_t nr_weights;
	const uint64_t *weights;
};

/* Each is optional. A negative errno ends the read, and is passed back. */
struct tp_reader_ops {
	/* Precedes a segment's other calls; blank if its header is lost. */
	int (*segment)(void *data, const struct tp_segment *segment);
	int (*event)(void *data, const struct tp_event *event);
	int (*image)(void *data, const struct tp_image *image,
		     uint32_t *handle);
	int (*section)(void *data, const struct tp_section *section);
	int (*symbol)(void *data, const struct tp_symbol *symbol);
	int (*task)(void *data, const struct tp_task *task, uint32_t *handle);
	/* `flags` holds TICKPROF_FRAME_EXACT and TICKPROF_FRAME_THUMB. */
	int (*frame)(void *data, uint32_t image, uint32_t offset,
		     uint64_t flags, uint32_t *handle);
	/* The stack made by `frame`, called from the stack `parent`. */
	int (*stack)(void *data, uint32_t parent, uint32_t frame,
		     uint32_t *handle);
	int (*sum)(void *data, const struct tp_sum *sum);
	int (*reading)(void *data, const struct tp_reading *reading);
	int (*mark)(void *data, const struct tp_mark *mark);
	int (*remark)(void *data, const struct tp_remark *remark);
	int (*totals)(void *data, const struct tp_totals *totals);
	/* Also gets each item that refers to nothing else, such as a mark. */
	int (*plain_item)(void *data, enum tp_record_type type,
			  const union tp_item *item);
};

/* Over all that a reader has read. taken = stored + lost + rotated_out. */
struct tp_account {
	uint64_t taken;
	uint64_t stored;
	uint64_t lost;
	uint64_t lost_by_cause[TP_NR_LOSSES];
	uint64_t rotated_out;
	uint64_t duration_ns; /* of the segments that remain */
	uint64_t cpu_time_ns; /* the same, times each one's CPUs */
	/* What recording took of one CPU, in the time for which that is known. */
	uint64_t cost_ns;
	uint64_t costed_ns;
	uint32_t nr_segments;
	uint32_t nr_runs;
};

struct tp_ledger;
struct tp_reader;

/* Warnings of damage go to `log`, which may be NULL. NULL: out of memory. */
struct tp_reader *tp_reader_new(const struct tp_reader_ops *ops, void *data,
				const struct tp_log *log);
void tp_reader_free(struct tp_reader *reader);
const struct tp_log *tp_reader_log(const struct tp_reader *reader);

/*
 * One input is a begin, any number of feeds and an end; a reader may take many
 * inputs. `name` is for messages, and must last until the end. An input fails
 * if it holds no record at all (-ENOEXEC) or is of a newer major version
 * (-EPROTONOSUPPORT).
 */
void tp_reader_begin(struct tp_reader *reader, const char *name);
int tp_reader_feed(struct tp_reader *reader, const void *bytes, size_t size,
		   struct tp_error *error);
int tp_reader_end(struct tp_reader *reader, struct tp_error *error);

/* Feeds all that is left in a descriptor, and ends the input. */
int tp_reader_finish_fd(struct tp_reader *reader, int fd, const char *name,
			struct tp_error *error);
/* Reads one whole input from a descriptor. */
int tp_reader_read_fd(struct tp_reader *reader, int fd, const char *name,
		      struct tp_error *error);
/* Reads a file, or each *.tprof in a folder, in order of name. */
int tp_reader_read_path(struct tp_reader *reader, const char *path,
			struct tp_error *error);

/*
 * If `path` is a folder that --session-dir named, gives its current session in
 * `inner`, which has PATH_MAX bytes. Otherwise returns `path`.
 */
const char *tp_session_within(const char *path, char *inner);

/* May be called at any time, also in the middle of an input. */
void tp_reader_account(const struct tp_reader *reader,
		       struct tp_account *account);
/*
 * Appends all that is missing from what has been read: a profile is whole if
 * and only if it has no gap. Returns 0 or -ENOMEM.
 */
int tp_reader_gaps(const struct tp_reader *reader, struct tp_gaps *gaps);
/* Passes the gaps to tp_gaps_warn(). */
void tp_reader_warn_of_gaps(const struct tp_reader *reader, const char *name,
			    const struct tp_log *log);
/* The ledger of what has been read, for a caller that continues a session. */
struct tp_ledger *tp_reader_ledger(struct tp_reader *reader);

/* Whether these first bytes of a file start a record. */
bool tp_samplefile_recognise(const void *bytes, size_t size);

#endif
