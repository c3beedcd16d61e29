// SPDX-License-Identifier: GPL-2.0-or-later
/* Samples that stand for time in which the CPU was not sampled. */
#include "kernel/counter/events.h"
#include "kernel/sampler/sample.h"

void tp_sample_take_blank(struct tp_writer *writer, const char *comm, u64 now,
			  u64 periods, enum tickprof_context context)
{
	struct tickprof_sample *sample;
	u32 bytes = struct_size(sample, data, writer->nr_weights);

	sample = tp_writer_reserve(writer, bytes);
	if (!sample)
		return;
	*sample = (struct tickprof_sample){
		.header = { .type = TICKPROF_RECORD_SAMPLE, .size = bytes },
		.time_ns = now,
		.context = context,
		.stack_end = TICKPROF_END_COMPLETE,
	};
	memcpy(sample->task.comm, comm, sizeof(sample->task.comm));
	sample->data[0] = periods;
	/*
	 * Pass this off as kernel time. With no window open, an idle sample
	 * gets no events, so what a counter gained in idle would go to busy
	 * code.
	 */
	if (writer->events)
		tp_events_fill(writer->events, sample->data,
			       TICKPROF_CONTEXT_KERNEL);
	tp_writer_commit(writer, bytes);
}
