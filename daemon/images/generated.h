/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names for code in anonymous memory, which only its process can tell: from the
 * list of a JIT, or because the program's own code lay there.
 *
 * A JIT's addresses mean different functions in each process and over time. So
 * each function that is hit gets offsets of its own, in the image "[generated]".
 */
#ifndef TICKPROFD_GENERATED_H
#define TICKPROFD_GENERATED_H

#include "daemon/images/images.h"
#include "lib/base/vec.h"

struct generator;

struct hit {
	uint32_t offset;
	uint32_t size;
	uint32_t name; /* in `names` */
};

/* All zeros is a fresh one. It lasts no longer than its `images`. */
struct generated {
	TP_VEC(struct generator) processes;
	size_t nr_functions; /* of all processes */
	uint32_t image; /* 0 until there is a hit */
	uint32_t next_offset;
	TP_VEC(struct hit) hits;
	struct tp_buffer names;
	struct tp_sample sample;
	TP_VEC(uint64_t) frames;
};

/*
 * Returns the sample, or a copy with named frames that lasts until the next call.
 * Write it before that. `start_ns` is when the recording began.
 */
const struct tp_sample *generated_resolve(struct generated *generated,
					  struct images *images,
					  const struct tp_sample *sample,
					  uint64_t start_ns);
/* Writes the name of a frame, if it is one of ours. */
int generated_name_frame(const struct generated *generated, uint64_t frame,
			 struct tp_writer *writer);
/* Forgets the processes that have ended. None of their samples may be waiting. */
void generated_prune(struct generated *generated);
void generated_uninit(struct generated *generated);

#endif
