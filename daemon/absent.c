// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for the unwinder and the perf source, where they are not linked. */
#include <errno.h>

#include "daemon/source.h"
#include "daemon/unwind.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))

WEAK struct unwinder *unwinder_new(struct images *images, int driver_fd)
{
	return NULL;
}

WEAK void unwinder_free(struct unwinder *unwinder)
{
}

WEAK uint32_t unwinder_finish(struct unwinder *unwinder,
			      const struct tickprof_stack_copy *copy,
			      const struct mappings *maps, uint64_t *frames,
			      uint32_t nr_frames, uint32_t max_frames,
			      uint8_t *stack_end)
{
	return nr_frames;
}

WEAK void unwinder_end_round(struct unwinder *unwinder)
{
}

WEAK int perf_source_open(struct source **source,
			  const struct tp_settings *settings,
			  const struct source_target *target,
			  const struct tp_log *log, struct tp_error *error)
{
	return tp_fail(error, -ENODEV, "this build has no perf source");
}
