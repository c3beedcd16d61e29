/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A profile in memory: the merged samples of any number of inputs. Images,
 * frames, stacks and tasks are each held once, and refer to one another by
 * index. Fill it through builder.h, and ask it questions through
 * host/query. Anyone may read the fields below; an array moves when it grows.
 *
 * The profile owns its strings. They may hold any bytes, and equal strings
 * have equal pointers.
 */
#ifndef TP_PROFILE_PROFILE_H
#define TP_PROFILE_PROFILE_H

#include <stdbool.h>

#include "host/profile/forest.h"
#include "host/profile/kind.h"
#include "host/symbols/symbols.h"
#include "lib/base/intern.h"
#include "lib/samplefile/reader.h"

#define TP_NONE TP_NOT_FOUND

#define TP_PROFILE_MAX_EVENTS 32

/* What is summed. Event i of the profile is TP_MEASURE_EVENT + i. */
enum tp_measure {
	TP_MEASURE_PERIODS,
	TP_MEASURE_SAMPLES,
	TP_MEASURE_TIME, /* in nanoseconds */
	TP_MEASURE_EVENT,
};

#define TP_MAX_MEASURES (TP_MEASURE_EVENT + TP_PROFILE_MAX_EVENTS)

/* One load of a file, the kernel or a module. */
struct tp_profile_image {
	struct tp_image recorded; /* its name is the whole path */
	const char *name; /* the last part of that */
	struct tp_code *code; /* NULL for pseudo-images */
	uint32_t build; /* the first image that is a load of the same build */
	bool in_kernel;
	bool has_namesake; /* another build bears the same name */
};

struct tp_profile_function {
	const char *name; /* "[image+0xOFFSET]" when it has none */
	const char *raw_name;
	/* Where it was first seen; `start` is an offset in it. */
	uint32_t image;
	uint32_t start;
	uint32_t size;
	bool named;
	bool inlined;
};

struct tp_profile_frame {
	uint32_t image;
	uint32_t offset;
	uint32_t function; /* through tp_profile_function() only */
	bool exact;
	bool thumb;
};

/* Where a frame is, as finely as a query asks. */
struct tp_place {
	const char *file;
	uint32_t line;
	uint32_t image; /* the `build` of the frame's image */
	uint32_t function;
	uint32_t frame; /* for TP_KEY_ADDRESS */
};

/* What one process did between two calls of exec. */
struct tp_profile_process {
	const char *name;
	const char *interpreter; /* NULL unless `name` is a script's */
	uint32_t pid;
	uint32_t application; /* an image; TP_NONE until it is known */
	uint32_t earlier; /* the process that had the pid before, or TP_NONE */
	bool has_leader; /* its first thread was sampled, and gave the name */
	bool known_by_name_only; /* `application` is only a label */
};

struct tp_profile_task {
	const char *comm;
	uint32_t tid;
	uint32_t process;
	bool slept_throughout; /* as of tp_profile_settle_waits() */
};

/* Sampling with one set of settings. */
struct tp_profile_run {
	struct tp_segment settings; /* of its first segment that remains */
	uint64_t end_ns; /* on the board's clock, as settings.start_ns is */
	uint64_t end_wall_ns;
	uint32_t slicing; /* its latest entry in `slicings` */
	uint64_t zero_ns; /* subtract it to get the profile's time; may wrap */
	uint64_t full[TP_PROFILE_MAX_EVENTS]; /* totals, by profile event */
	uint64_t window[TP_PROFILE_MAX_EVENTS];
};

/* The slices of one segment, which all have one length. */
struct tp_slicing {
	uint64_t slice_ns; /* 0: each sample has its own time */
	uint64_t end_ns; /* on the board's clock; 0: with the run */
};

struct tp_profile_event {
	struct tp_event recorded;
	TP_VEC(uint64_t)
	weights; /* full and window for each row; may end early */
};

/* Who and where a sample was, and how finely its time is known. */
struct tp_origin {
	uint32_t run;
	uint32_t slicing;
	uint32_t task;
	uint32_t cpu; /* TP_NONE when it was not recorded */
	uint8_t context;
	uint8_t stack_end;
	uint8_t flags; /* as in struct tp_sample */
	bool arc; /* not samples but calls seen: a caller and a callee */
};

struct tp_profile_row {
	uint64_t time_ns; /* the profile's time: from the start of its input */
	uint32_t stack; /* never TP_NONE */
	uint32_t origin;
	uint32_t samples;
	uint32_t periods;
};

struct tp_profile_reading {
	struct tp_reading recorded;
	uint32_t run;
};

struct tp_profile_region {
	uint64_t begin_ns; /* the profile's time */
	uint64_t end_ns;
	uint64_t duration_ns; /* more than that, if it began before its run */
	const char *name;
	uint32_t run;
	uint32_t pid;
	uint32_t tid;
};

struct tp_lineage {
	struct tp_process recorded;
	uint32_t run;
};

struct tp_profile {
	TP_VEC(struct tp_profile_image) images;
	TP_VEC(struct tp_profile_function) functions;
	TP_VEC(struct tp_profile_frame) frames;
	struct tp_forest stacks; /* see tp_stack_frame() */
	TP_VEC(struct tp_profile_process) processes;
	TP_VEC(struct tp_profile_task) tasks;
	TP_VEC(struct tp_profile_run) runs;
	TP_VEC(struct tp_slicing) slicings; /* the first has no slices */
	TP_VEC(struct tp_profile_event) events;
	TP_VEC(struct tp_origin) origins;
	TP_VEC(struct tp_profile_row) rows;
	TP_VEC(struct tp_profile_reading) readings;
	TP_VEC(struct tp_lineage)
	lineages; /* in order of arrival; some repeat */
	TP_VEC(struct tp_profile_region) regions;
	uint64_t nr_missed_regions; /* and marks: the board did not keep them */
	/* Times are the profile's, and wrap if they lie before its start. */
	TP_VEC(struct tp_mark) marks;
	TP_VEC(struct tp_remark) remarks;
	/* Over all inputs, as of the last tp_profile_set_account(). */
	struct tp_account account;
	struct tp_gaps gaps; /* none if the profile is whole */
	/*
	 * Some input is OProfile's, which holds no stacks and at most call
	 * arcs.
	 */
	bool lacks_stacks;
	bool has_arcs;
	/*
	 * Its time is that of threads, on and off the CPU. Where only some runs
	 * have time off the CPU, or it is compared with one that has none, it is not.
	 */
	bool is_wall;
	uint64_t nr_flushes; /* of the daemon: each ends a batch of samples */
	struct tp_finder *finder;
	struct tp_profile_private *priv;
};

/*
 * Borrows `finder`, which must outlive the profile; with NULL nothing gets a
 * name. Copies `log`, which may be NULL. NULL: out of memory.
 */
struct tp_profile *tp_profile_new(struct tp_finder *finder,
				  const struct tp_log *log);
void tp_profile_free(struct tp_profile *profile); /* NULL is harmless */

/* The profile's own copy of `text`; NULL stands for "". NULL: out of memory. */
const char *tp_profile_string(struct tp_profile *profile, const char *text);
/* What tp_profile_new() was given, which may be NULL. */
const struct tp_log *tp_profile_log(const struct tp_profile *profile);

/* Frees what only loading needs. Loading more is slower, but still works. */
void tp_profile_trim(struct tp_profile *profile);
/* For a live view: forgets samples older than `time_ns`, and keeps names. */
void tp_profile_forget(struct tp_profile *profile, uint64_t time_ns);

/*
 * Gives the frames in an archive or in anonymous memory to the ELF file that
 * their code came from, where that can be told. Returns 0 or -ENOMEM.
 */
int tp_profile_move_frames_home(struct tp_profile *profile);

/*
 * Once all is loaded: sets `is_wall`, spreads each long wait over the slices that
 * it lasted, and finds the threads that slept throughout. Returns 0 or -ENOMEM.
 */
int tp_profile_settle_waits(struct tp_profile *profile);

/* A frame's function, looked up at the first call. TP_NONE: out of memory. */
uint32_t tp_profile_function(struct tp_profile *profile, uint32_t frame);

/*
 * Warns of the images whose names or lines have been sought in vain, the one
 * with the most samples first, and each only once. tp_profile_free() calls it.
 */
void tp_profile_flush_warnings(struct tp_profile *profile);

/* A stack is its innermost frame and the stack that called it. */
static inline uint32_t tp_stack_frame(const struct tp_profile *profile,
				      uint32_t stack)
{
	return (uint32_t)profile->stacks.keys.items[stack];
}

/* A lower index, or TP_NONE. */
static inline uint32_t tp_stack_parent(const struct tp_profile *profile,
				       uint32_t stack)
{
	return (uint32_t)(profile->stacks.keys.items[stack] >> 32);
}

/* The frame's flags as host/symbols takes them. */
static inline uint64_t tp_profile_frame_flags(const struct tp_profile_frame *f)
{
	return (f->exact ? TICKPROF_FRAME_EXACT : 0) |
	       (f->thumb ? TICKPROF_FRAME_THUMB : 0);
}

/* By an event's name or alias, in any letter case. TP_NONE: no such thing. */
uint32_t tp_profile_find_measure(const struct tp_profile *profile,
				 const char *name);
const char *tp_profile_measure_name(const struct tp_profile *profile,
				    uint32_t measure);
/* Time if every run knows its period, else periods, else the first event. */
uint32_t tp_profile_default_measure(const struct tp_profile *profile);

#endif
