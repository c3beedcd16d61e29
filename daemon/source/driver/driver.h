/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of the source that reads /dev/tickprof. */
#ifndef TICKPROFD_DRIVER_H
#define TICKPROFD_DRIVER_H

#include "daemon/events.h"
#include "daemon/mappings.h"
#include "daemon/source.h"
#include "daemon/unwind.h"
#include "kernel/uapi/tickprof_boot.h"
#include "lib/base/vec.h"

struct driver_ring {
	struct tickprof_ring_page *page;
	const uint8_t *data;
	uint32_t cpu;
	uint32_t tail;
	struct tickprof_ring_page snapshot; /* at the start of the round */
	uint64_t nr_read; /* samples given to the sink */
};

struct driver_maps {
	uint32_t id;
	uint32_t round; /* in which its last note came */
	struct mappings mappings;
};

struct driver_source {
	struct source source;
	int fd;
	struct tickprof_info info;
	struct tickprof_config config;
	TP_VEC(struct driver_ring) rings;
	struct unwinder *unwinder;
	struct events *events;
	uint32_t own_pid;
	uint32_t round;
	struct tickprof_boot boot;
	struct tickprof_mark *marks;

	TP_VEC(struct driver_maps) maps;
	uint32_t last_image;
	uint32_t forgotten_up_to; /* the driver no longer uses these files... */
	uint32_t prune_round; /* ...and by this round, nor does any sample */

	uint64_t frames[TICKPROF_MAX_DEPTH];
};

/* Maps every ring, once the driver is configured. */
int driver_rings_map(struct driver_source *driver, struct tp_error *error);
void driver_rings_unmap(struct driver_source *driver);
void driver_rings_snapshot(struct driver_source *driver);
/* Consumes each ring up to its snapshot, and updates the source's counts. */
void driver_rings_consume(struct driver_source *driver,
			  const struct source_sink *sink);

void driver_notes_read(struct driver_source *driver,
		       const struct source_sink *sink);
const struct mappings *driver_notes_maps(const struct driver_source *driver,
					 uint32_t id);
/* Forgets the mappings and images that no later sample can refer to. */
void driver_notes_end_round(struct driver_source *driver);
void driver_notes_free(struct driver_source *driver);

int driver_boot_collect(struct driver_source *driver, struct tp_error *error);
int driver_boot_write(const struct driver_source *driver,
		      struct tp_writer *writer);

#endif
