/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a sample file holds; docs/internals/file-format.md has the encoding.
 * Zero or "" in a field means that it is not known. A new field or type of
 * record is declared here, and gets a row in types.c.
 *
 * A writer takes NULL for "". A reader never gives NULL, and its strings and
 * blobs last only until the callback returns. Strings may hold any bytes.
 */
#ifndef TP_SAMPLEFILE_FORMAT_H
#define TP_SAMPLEFILE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "include/uapi/tickprof.h"

#define TP_FORMAT_MAJOR 1
#define TP_FORMAT_MINOR 1
#define TP_FILE_SUFFIX ".tprof"

/*
 * The numbers that stand for the types in a file: only append. The order in
 * which they are written is that of the table in types.c.
 */
enum tp_record_type {
	TP_RECORD_SEGMENT,
	TP_RECORD_EVENTS,
	TP_RECORD_IMAGES,
	TP_RECORD_SECTIONS,
	TP_RECORD_SYMBOLS,
	TP_RECORD_TASKS,
	TP_RECORD_FRAMES,
	TP_RECORD_STACKS,
	TP_RECORD_SUMS,
	TP_RECORD_READINGS,
	TP_RECORD_MARKS,
	TP_RECORD_REMARKS,
	TP_RECORD_TOTALS,
	TP_RECORD_GAPS,
	TP_RECORD_REGIONS,
	TP_RECORD_PROCESSES,
	TP_NR_RECORD_TYPES
};

struct tp_blob {
	const uint8_t *data;
	size_t size;
};

/* A frame is packed as in the driver's rings, but is never ANON or RAW. */
static inline uint64_t tp_frame_pack(uint32_t image, uint32_t offset,
				     uint64_t flags)
{
	return flags | (uint64_t)image << TICKPROF_FRAME_IMAGE_SHIFT | offset;
}

static inline uint32_t tp_frame_image(uint64_t frame)
{
	return (uint32_t)(frame >> TICKPROF_FRAME_IMAGE_SHIFT) &
	       TICKPROF_FRAME_IMAGE_MASK;
}

static inline uint32_t tp_frame_offset(uint64_t frame)
{
	return (uint32_t)frame;
}

/* Such a sum stands for the time up to its own, even beyond its slice. */
static inline bool tp_context_is_off_cpu(unsigned int context)
{
	return context >= TICKPROF_CONTEXT_RUNNABLE &&
	       context <= TICKPROF_CONTEXT_WOKEN;
}

/* How the name begins of the image that parts the two stacks of a woken sum. */
#define TP_WAKER_PREFIX "[woken by "

/* A flag of a sample, beside the driver's: it keeps its own time, in no slice. */
#define TP_SAMPLE_TIMED 0x4

#define TP_SEGMENT_TICK 0x1 /* sampled on the kernel's tick */
#define TP_SEGMENT_LOW_RES 0x2 /* the kernel has no high-resolution timers */
#define TP_SEGMENT_SYSTEM_WIDE 0x4
#define TP_SEGMENT_NO_KALLSYMS 0x8
#define TP_SEGMENT_USER_ONLY 0x10 /* the source may not see the kernel */
#define TP_SEGMENT_BIG_ENDIAN 0x20
#define TP_SEGMENT_BOOT 0x40 /* sampled while the kernel started */
#define TP_SEGMENT_AUDITED 0x80 /* checked against the kernel's CPU times */
#define TP_SEGMENT_MAY_MERGE \
	0x100 /* --slice was not given: a merge may widen it */
#define TP_SEGMENT_WALL 0x200 /* it also has threads' time off the CPU */
#define TP_SEGMENT_SOME_IMAGES 0x400 /* --image left samples out */

/* How OProfile's tools are to split the samples; it changes nothing stored. */
#define TP_SEPARATE_GIVEN 0x1
#define TP_SEPARATE_LIB 0x2
#define TP_SEPARATE_KERNEL 0x4
#define TP_SEPARATE_THREAD 0x8
#define TP_SEPARATE_CPU 0x10

/*
 * What came before a segment in its session, over all runs and daemons. A
 * session lasts until a save or a reset; a file of `record` is one by itself.
 */
struct tp_past {
	uint64_t session_id; /* random */
	uint32_t position; /* how many segments */
	uint64_t taken; /* how many samples */
	uint64_t duration_ns; /* the time that they cover */
};

/*
 * A run lasts from a start, save or reset to the next, or to a stop, and has
 * one set of settings. It is stored as segments that each stand alone.
 */
struct tp_segment {
	uint64_t run_id; /* random */
	uint32_t index; /* in the run, from 0 */
	uint32_t flags;
	uint64_t start_ns; /* all times are CLOCK_MONOTONIC */
	uint64_t wall_ns; /* CLOCK_REALTIME at start_ns */
	uint64_t earlier_stored; /* by this run's earlier segments */
	uint64_t earlier_lost;
	const char *source; /* "driver" or "perf" */
	const char *writer; /* the program and its version */
	const char *command; /* what `record` ran */
	uint32_t hz_asked;
	uint32_t period_ns; /* what one unit of the first weight is worth */
	uint64_t slice_ns; /* 0: each sample has its own time */
	uint64_t window_ns; /* 0: events were credited by whole periods */
	uint32_t depth;
	uint32_t nr_events;
	uint32_t nr_cpus; /* online */
	uint32_t word_size; /* the kernel's, in bytes */
	const char *hostname;
	const char *machine; /* as in uname */
	const char *kernel_release;
	const char *board_model;
	const char *cpu_model;
	const char *boot_id;
	uint32_t separate;
	struct tp_past past;
	uint32_t nr_merged; /* the segments after it that it has replaced */
};

#define TP_EVENT_NO_KERNEL 0x1
#define TP_EVENT_NO_USER 0x2

/* Event i owns the weights 1 + 2i (full) and 2 + 2i (window). */
struct tp_event {
	uint32_t index;
	uint32_t flags;
	const char *name; /* as in the CPU's table */
	const char *alias; /* a portable name, such as "cycles" */
	const char *description;
	const char *cpu_type; /* the table, such as "arm/armv7-ca9" */
	const char *unit_mask_description;
	uint64_t code;
	uint64_t unit_mask;
	uint64_t count; /* events to a "sample" in OProfile's views */
};

struct tp_image {
	uint32_t id;
	uint32_t kind; /* enum tickprof_image_kind */
	uint32_t flags; /* TICKPROF_IMAGE_DELETED and its like */
	uint64_t base; /* added to a frame's offset */
	uint64_t size;
	uint64_t mtime_ns;
	const char *name; /* a path, a module's name, "[kernel]" or "[vdso]" */
	struct tp_blob build_id;
	struct tp_blob content_id; /* for a file that has no build id */
	const char *anchor_symbol; /* the kernel's load offset: a symbol... */
	uint64_t anchor_address; /* ...and where it lay */
	struct tp_blob code_segments; /* see tp_elf_put_code_segments() */
};

/* Where one section of a module lay. */
struct tp_section {
	uint32_t image;
	uint64_t address;
	const char *name;
};

/* A function that the board named: in the kernel, a module or the vDSO. */
struct tp_symbol {
	uint32_t image;
	uint32_t offset;
	uint32_t size;
	const char *name;
};

#define TP_NO_IMAGE UINT32_MAX
#define TP_NO_CPU UINT32_MAX

/* Tasks that differ in any field, as across an exec, are different tasks. */
struct tp_task {
	uint32_t id; /* in this segment; the writer assigns it */
	uint32_t pid;
	uint32_t tid;
	const char *comm;
	/* The handle of the image that the process runs, or TP_NO_IMAGE. */
	uint32_t application;
};

/* Where a process came from. It may be told more than once. */
struct tp_process {
	uint32_t pid;
	uint64_t start_ns; /* tells it from others with that pid */
	uint32_t forebears[TICKPROF_NR_FOREBEARS]; /* its parent first */
	/* For a script: the name that its tasks bear, and the one that they had. */
	const char *script;
	const char *interpreter;
	const char *arguments; /* only on request; parted by spaces */
};

enum tp_reading_kind {
	TP_READING_CPU_KHZ, /* index: the CPU */
	TP_READING_MILLICELSIUS, /* index, name: the thermal zone */
	TP_READING_MEMORY_TOTAL_KB,
	TP_READING_MEMORY_AVAILABLE_KB,
	TP_READING_INTERRUPTS, /* of the source `name`, since its last reading */
};

/* The board's state. A value stands until the next reading of its kind. */
struct tp_reading {
	uint64_t time_ns;
	uint32_t kind;
	uint32_t index;
	int64_t value;
	const char *name;
};

enum tp_mark_kind {
	TP_MARK_APPLICATION,
	TP_MARK_BOOT, /* the start of a stage of the kernel's boot */
};

struct tp_mark {
	uint64_t time_ns;
	uint32_t kind;
	const char *name;
};

/* A named stretch of one thread, or with `nr_missed` a count of those not stored. */
struct tp_region {
	uint64_t begin_ns;
	uint64_t duration_ns;
	uint32_t pid;
	uint32_t tid;
	const char *name;
	uint32_t nr_missed;
};

/* A warning from the time of recording, for the reports to show. */
struct tp_remark {
	uint64_t time_ns;
	const char *text;
};

/* Where samples were lost. Stored in files: only append. */
enum tp_loss {
	TP_LOSS_RING_FULL,
	TP_LOSS_NO_REGS,
	TP_LOSS_BAD_RECORD, /* the ring's contents made no sense */
	TP_LOSS_WRITER, /* the daemon had no memory or no disk */
	TP_LOSS_OTHER,
	TP_LOSS_DAMAGE, /* counted by the reader */
	TP_NR_LOSSES
};

/* Why samples are missing. Stored in files: only append. */
enum tp_gap_kind {
	TP_GAP_UNKNOWN, /* stands for any kind that a newer writer knows */
	TP_GAP_LOST, /* on their way to the file; the totals say where */
	/* Recording ended early: */
	TP_GAP_SIZE_LIMIT,
	TP_GAP_NO_ROOM,
	TP_GAP_WRITE_FAILED,
	TP_GAP_SIGNAL,
	TP_GAP_DELETED,
	/* Found by the reader: */
	TP_GAP_ROTATED,
	TP_GAP_DAMAGED,
	TP_GAP_UNCLOSED,
	TP_NR_GAP_KINDS
};

#define TP_GAP_EMPTY 0x1 /* no sample of that time remains */
#define TP_GAP_OPEN_END 0x2 /* its end and its full count are not known */
/* Set by readers in place of TP_GAP_OPEN_END. Its count is still not known. */
#define TP_GAP_UNTIL_NEXT_RUN 0x4

/*
 * A stretch of time from which samples are missing. They count as rotated out
 * if it is TP_GAP_ROTATED, and otherwise as lost.
 */
struct tp_gap {
	uint32_t kind;
	uint32_t flags;
	uint64_t samples;
	/* On the run's clock. A rotated-out gap may start before the clock's zero. */
	uint64_t start_ns; /* may wrap */
	uint64_t end_ns;
	/* Not stored; the reader adds them. */
	uint64_t run_id; /* 0 if the header is damaged */
	uint64_t zero_ns; /* subtract it to get the profile's time; may wrap */
};

#define TP_TOTALS_CLOSED 0x1 /* written by a dump, a stop or a rotation */
#define TP_TOTALS_CONTINUED 0x2 /* by a rotation: another segment follows */
#define TP_TOTALS_STOPPED 0x4 /* by the end of the run */

/* Counts of samples since the segment began. Each flush ends in one. */
struct tp_totals {
	uint64_t time_ns;
	uint64_t wall_ns;
	uint32_t flags;
	uint64_t taken; /* the source's own count */
	uint64_t stored; /* the writer fills this in */
	uint64_t lost[TP_NR_LOSSES];
	uint64_t cost_ns; /* the time that recording has taken of one CPU */
	/* In a merged segment that holds several runs, the stops between them: */
	uint32_t nr_pauses;
	uint64_t paused_ns;
};

/* One item of a record of any type but frames, stacks and sums. */
union tp_item {
	struct tp_segment segment;
	struct tp_event event;
	struct tp_image image;
	struct tp_section section;
	struct tp_symbol symbol;
	struct tp_task task;
	struct tp_reading reading;
	struct tp_mark mark;
	struct tp_remark remark;
	struct tp_totals totals;
	struct tp_gap gap;
	struct tp_region region;
	struct tp_process process;
};

uint64_t tp_totals_lost(const struct tp_totals *totals);

#endif
