/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The parts of the source that reads perf_event's cpu-clock. It gives raw
 * addresses, so this side follows each task's mappings, and names the kernel.
 */
#ifndef TICKPROFD_PERF_H
#define TICKPROFD_PERF_H

#include <linux/perf_event.h>

#include "daemon/images/images.h"
#include "daemon/source/source.h"
#include "daemon/unwind/unwind.h"
#include "lib/base/buffer.h"
#include "lib/base/bytes.h"
#include "lib/base/intern.h"
#include "lib/base/vec.h"

/* files.c: finds the file behind a mapping that perf_event or /proc tells of. */

struct perf_mapping {
	uint32_t pid;
	uint64_t time_ns; /* 0: it is mapped now */
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint32_t major;
	uint32_t minor;
	uint64_t inode;
	uint64_t generation;
	bool is_written; /* shared and writable, as only a JIT's code is */
	const char *name;
};

struct perf_file {
	uint32_t image;
	struct perf_mapping latest; /* without its name */
	uint64_t unchanged_until_ns; /* from latest.time_ns; 0: not known */
};

struct perf_files {
	struct images *images;
	TP_VEC(struct perf_file) known;
};

void perf_files_init(struct perf_files *files, struct images *images);
void perf_files_free(struct perf_files *files);

/* TICKPROF_IMAGE_UNKNOWN for anonymous memory, and for a JIT's. */
uint32_t perf_files_image(struct perf_files *files,
			  const struct perf_mapping *mapping);
/* Forgets the files whose image ids are not in `mapped`. */
void perf_files_prune(struct perf_files *files, struct tp_keys *mapped);

/*
 * tasks.c: tasks, their names and their mappings, as perf_event tells of them. One that
 * was there before sampling began is looked up in /proc at its first sample.
 */

struct perf_space;

/* For waits.c: a task's time off the CPU. */
struct perf_absence {
	uint64_t
		since_ns; /* what is earlier has been given; 0: it is not absent */
	struct perf_stack *stack; /* or NULL; free() it */
	uint32_t rest_ns; /* less than a period, for its next absence */
	uint32_t cpu;
	uint8_t context;
};

struct perf_task {
	uint32_t tid;
	uint32_t pid;
	char comm[TICKPROF_COMM_SIZE];
	uint32_t parent; /* of its process, or 0 */
	struct perf_space *space; /* shared by a process's threads */
	bool followed;
	uint32_t exit_round; /* 0 while it lives */
	struct perf_absence absence;
};

struct perf_tasks {
	TP_VEC(struct perf_task) by_tid;
	struct perf_files files;
	struct tp_pids ancestors; /* follow only their families; none: all */
	bool children_only;
	bool tells_arguments;
	uint32_t round;
	uint32_t nr_losses;
	bool have_exits;
};

void perf_tasks_init(struct perf_tasks *tasks, struct images *images);
void perf_tasks_free(struct perf_tasks *tasks);
/*
 * For events that tell of every task, when only some processes and their
 * descendants are wanted. False, with nothing changed, if /proc does not show the
 * first. With `children_only` there is just one.
 */
bool perf_tasks_follow(struct perf_tasks *tasks, struct tp_pids ancestors,
		       bool children_only);

/* Lasts until the next call that takes an id. NULL: out of memory. */
struct perf_task *perf_tasks_get(struct perf_tasks *tasks, uint32_t pid,
				 uint32_t tid);
/* `task` may be NULL. A `pc` that should be mapped helps to mend a loss. */
const struct mappings *perf_task_mappings(struct perf_tasks *tasks,
					  struct perf_task *task, uint64_t pc);
/* The image of the program that the task runs, or 0. */
uint32_t perf_task_application(const struct perf_task *task);

/* Tells the sink of the task's process, once a round. Returns the task's name. */
const char *perf_task_introduce(struct perf_tasks *tasks,
				const struct perf_task *task,
				const struct source_sink *sink);
void perf_tasks_fork(struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
		     uint32_t parent_pid, uint32_t parent_tid);
void perf_tasks_rename(struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
		       const char *comm, bool exec);
void perf_tasks_map(struct perf_tasks *tasks, uint32_t tid,
		    const struct perf_mapping *mapping);
void perf_tasks_exit(struct perf_tasks *tasks, uint32_t tid);
/* Call it when records were lost, as known mappings may then be stale. */
void perf_tasks_doubt(struct perf_tasks *tasks);
void perf_tasks_end_round(struct perf_tasks *tasks);

/* kallsyms.c: the kernel's and modules' functions, from /proc, for when there is no driver. */

struct kallsyms_symbol {
	uint64_t address;
	uint32_t name; /* an offset into `names` */
};

/* The kernel, or a module. It becomes an image when it is first hit. */
struct kallsyms_region {
	uint64_t base;
	uint64_t size;
	uint32_t name;
	uint32_t kind;
	uint32_t image;
	bool is_new; /* this round's samples may be of a module that lay here */
};

/* Set `images`, and zero the rest. */
struct kallsyms {
	struct images *images;
	TP_VEC(struct kallsyms_symbol) symbols;
	TP_VEC(struct kallsyms_region) regions;
	struct tp_buffer names;
	uint64_t anchor_address;
	bool modules_checked; /* in this round */
};

/* Fails if the symbols are missing or hidden; frames then go without names. */
int kallsyms_load(struct kallsyms *kallsyms);
/* Modules may have come and gone by the next round. */
void kallsyms_end_round(struct kallsyms *kallsyms);
void kallsyms_free(struct kallsyms *kallsyms);

uint64_t kallsyms_frame(struct kallsyms *kallsyms, uint64_t address,
			uint64_t flags);
bool kallsyms_name(const struct kallsyms *kallsyms, uint64_t frame,
		   struct tp_symbol *symbol);

/* source.c, events.c, pace.c, sample.c and waits.c */

#define PERF_MAX_RECORD 65536
/* A sample's period tells that of a switch from that of cpu-clock. */
#define PERF_SWITCH_PERIOD 1

struct perf_ring {
	int fd;
	uint32_t cpu;
	bool is_for_stacks; /* of switches; it has no other records */
	struct perf_event_mmap_page *page;
	const uint8_t *data;
	uint64_t head; /* at the start of the round */
	uint64_t tail;
	struct perf_event_header next; /* of the record at the tail */
	uint64_t next_ns; /* its time; UINT64_MAX: there is none */
	uint64_t last_ns; /* of the record before that */
	uint64_t sampled_ns; /* when its event's period last began */
	uint32_t skipped_periods; /* that the next sample is to stand for too */
	/* Since the cost was last asked for: */
	uint32_t nr_records;
	uint32_t nr_samples;
	uint32_t nr_switches;
};

struct perf_pace {
	uint64_t sample_ns; /* what one costs the kernel */
	uint32_t least_stride;
	uint32_t stride; /* the events' period, in the source's periods */
	uint32_t earlier_stride;
	uint64_t changed_ns;
	uint32_t keep_one_in; /* of the samples that the kernel takes */
};

typedef TP_VEC(int) perf_fds;

/* Events that are turned off while they have spent their allowance. */
struct perf_gate {
	perf_fds fds;
	int64_t credit_ns;
	bool is_off;
};

struct perf_waits {
	struct perf_gate times;
	struct perf_gate stacks;
	int timer_fd;
	bool on_exec;
	uint64_t round_ns; /* of the last round */
	uint64_t repeat_ns; /* when the waits that go on are next given */
	uint64_t turned_ns; /* of the start, or then of the stop */
};

struct perf_source {
	struct source source;
	struct perf_event_attr attr;
	perf_fds fds;
	perf_fds family_clocks; /* if `fds` count other tasks' time too */
	TP_VEC(struct perf_ring) rings;
	size_t planned_ring_bytes;
	size_t ring_bytes; /* less, if the kernel will not lock that much */
	bool stopped;
	struct perf_pace pace;
	struct perf_waits waits;
	uint64_t nr_read;
	uint64_t periods_counted; /* that the samples read or lost stand for */
	uint64_t nr_dropped; /* by the kernel: records of any kind and task */
	struct perf_tasks tasks;
	struct kallsyms kallsyms;
	struct tickprof_stack_copy *copy;
	uint64_t frames[TICKPROF_MAX_DEPTH];
	uint8_t record[PERF_MAX_RECORD]; /* for one that wraps */
};

/* Fits the rings and the writer to the memory that is available. */
int perf_events_plan(struct perf_source *perf,
		     const struct tp_settings *settings,
		     const struct tp_log *log, struct tp_error *error);
/* Opens an event for each CPU and thread, with sampling off, and maps rings. */
int perf_events_open(struct perf_source *perf,
		     const struct tp_settings *settings,
		     const struct source_target *target,
		     struct tp_error *error);
/*
 * Opens a further event on each thread and CPU, into `fds`. The one that samples
 * gets rings of its own, and so must be the last.
 */
int perf_events_add(struct perf_source *perf, struct perf_event_attr *attr,
		    const struct tp_task_ids *threads, perf_fds *fds);
void perf_events_close(struct perf_source *perf);
/* Records that the kernel has dropped, or 0 if it is too old to say. */
uint64_t perf_events_dropped(const struct perf_source *perf);
/* How many periods of time the followed tasks, or the CPUs, have had. */
uint64_t perf_events_due(const struct perf_source *perf);

/* Once the events are open, and before they are enabled. */
void perf_pace_init(struct perf_source *perf, uint32_t limit_permille);
/* The periods that the sample at the ring's tail stands for; 0: skip it. */
uint32_t perf_pace_weigh(struct perf_source *perf, struct perf_ring *ring);
/* source_ops.pace */
void perf_pace(struct source *source, uint32_t stride,
	       struct source_cost *cost);

/* The user registers to ask for; 0 if we cannot unwind on this machine. */
uint64_t perf_register_mask(void);
/*
 * False if the sample is of a task that is not followed. With no `periods` it is
 * a switch's, and reaches the sink at once, as waiting.
 */
bool perf_take_sample(struct perf_source *perf, struct tp_cursor *record,
		      uint32_t cpu, uint64_t periods,
		      const struct source_sink *sink);

/* Once the rings are mapped. -EPROTO: the kernel is too old. */
int perf_waits_open(struct perf_source *perf, const struct tp_task_ids *threads,
		    bool follows, bool on_exec);
void perf_waits_run(struct perf_source *perf, bool on);
void perf_waits_take_stack(struct perf_source *perf, struct tp_cursor *record,
			   const struct source_sink *sink);
void perf_waits_take_switch(struct perf_source *perf,
			    const struct perf_ring *ring, uint16_t misc,
			    struct tp_cursor *record,
			    const struct source_sink *sink);
/* Ends every wait, as switches after `now_ns` are missing. */
void perf_waits_forget(struct perf_source *perf, uint64_t now_ns,
		       const struct source_sink *sink);
/* All records before `now_ns` have been taken. */
void perf_waits_end_round(struct perf_source *perf, uint64_t now_ns,
			  const struct source_sink *sink);

#endif
