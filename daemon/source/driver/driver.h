/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of the source that reads /dev/tickprof. */
#ifndef TICKPROFD_DRIVER_H
#define TICKPROFD_DRIVER_H

#include "daemon/images/images.h"
#include "daemon/source/source.h"
#include "daemon/unwind/unwind.h"
#include "include/uapi/tickprof_boot.h"
#include "lib/base/intern.h"
#include "lib/base/vec.h"

/* events.c: turns --event and --window into the driver's setup and the file's records. */

struct events;

/*
 * Call it before TICKPROF_IOC_CONFIGURE. It fills in the source's events and
 * window, which last until events_free(); call that even after a failure.
 */
int events_select(struct events **events, struct source *source, int driver_fd,
		  const struct tp_settings *settings, const struct tp_log *log,
		  struct tp_error *error);
/* NULL is harmless. */
void events_free(struct events *events);

struct driver_ring {
	struct tickprof_ring_page *page;
	const uint8_t *data;
	uint32_t cpu;
	uint32_t tail;
	struct tickprof_ring_page snapshot; /* at the start of the round */
	uint64_t nr_read; /* samples given to the sink */
	/* The last stack, which the next may share. It ends at `stack_end`. */
	uint64_t *stack_end;
	uint32_t nr_frames;
};

/* Our reads of all before `tail` are done before the driver may write there. */
static inline void driver_ring_give_back(struct driver_ring *ring,
					 uint32_t tail)
{
	__atomic_store_n(&ring->page->tail, tail, __ATOMIC_RELEASE);
}

struct driver_maps {
	uint32_t id;
	uint32_t round; /* in which its note came */
	bool partial; /* TICKPROF_MAPS_PARTIAL */
	struct mappings mappings;
};

/* A function of the kernel or a module. */
struct driver_function {
	uint32_t image;
	uint32_t offset;
	uint32_t size;
	uint32_t name_at; /* in driver_source.names */
};

#define DRIVER_NR_PROCESSES 256
#define DRIVER_MAX_HOLDERS 512U

/* The executable that a process was last seen to run. */
struct driver_process {
	uint32_t pid;
	uint32_t exec_id;
	uint32_t application;
};

struct driver_source {
	struct source source;
	int fd;
	struct tickprof_info info;
	struct tickprof_config config;
	TP_VEC(struct driver_ring) rings;
	uint64_t *stacks; /* the memory of the rings' last stacks */
	struct events *events;
	uint32_t round;
	struct tickprof_boot boot;
	struct tickprof_mark *marks;

	TP_VEC(struct driver_maps) maps;
	uint32_t last_image;
	uint32_t forgotten_up_to; /* the driver no longer uses these files... */
	uint32_t prune_round; /* ...and by this round, nor does any sample */

	TP_VEC(struct driver_function) functions; /* by image and offset */
	struct tp_buffer names;
	struct tp_intern holder_names;

	struct driver_process processes[DRIVER_NR_PROCESSES]; /* by pid */
	uint32_t holder_images[DRIVER_MAX_HOLDERS]; /* by name */
	uint64_t frames[TICKPROF_MAX_DEPTH];
};

/* Maps every ring, once the driver is configured. */
int driver_rings_map(struct driver_source *driver, struct tp_error *error);
void driver_rings_unmap(struct driver_source *driver);
/* Whether the driver has samples that it gives only once a ring is empty. */
bool driver_rings_withhold(const struct driver_source *driver);
void driver_rings_snapshot(struct driver_source *driver);
/* Consumes each ring up to its snapshot, and updates the source's counts. */
void driver_rings_consume(struct driver_source *driver,
			  const struct source_sink *sink);

/*
 * Takes the records from `at`, which is the ring's tail, to `end`. Returns how
 * many were samples.
 */
uint32_t driver_samples_deliver(struct driver_source *driver,
				struct driver_ring *ring, const uint8_t *at,
				const uint8_t *end,
				const struct source_sink *sink);

void driver_notes_read(struct driver_source *driver,
		       const struct source_sink *sink);
const struct driver_maps *driver_notes_maps(const struct driver_source *driver,
					    uint32_t id);
/* Forgets the mappings and images that no later sample can refer to. */
void driver_notes_end_round(struct driver_source *driver);
void driver_notes_free(struct driver_source *driver);

/* Gives the writer the function around a frame, if the driver can name it. */
int driver_names_write(struct driver_source *driver, uint64_t frame,
		       struct tp_writer *writer);
/*
 * A frame in an image that is named after the task which held a CPU or ended a
 * wait, or 0 for none. `comm` is as in TICKPROF_SAMPLE_HOLDER.
 */
uint64_t driver_names_holder(struct driver_source *driver, const char *comm,
			     bool is_waker);
void driver_names_free(struct driver_source *driver);

int driver_boot_collect(struct driver_source *driver, struct tp_error *error);
int driver_boot_write(const struct driver_source *driver,
		      struct tp_writer *writer);

#endif
