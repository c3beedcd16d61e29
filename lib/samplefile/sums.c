// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/samplefile/sums.h"

#include <errno.h>

#define MAX_SUMS 1500
#define CLASS_BYTES 3

static int enter_group(struct tp_sums *sums, struct tp_sum_group *group)
{
	uint64_t time_ns = group->time_ns, end_ns = time_ns + 1;
	int err;

	if (sums->slice_ns) {
		group->time_ns -= time_ns % sums->slice_ns;
		end_ns = group->time_ns + sums->slice_ns;
		if (time_ns >= sums->start_ns)
			group->time_ns = TP_MAX(group->time_ns, sums->start_ns);
	}
	sums->last_end_ns = 0;
	err = tp_intern_add(&sums->groups, group, sizeof(*group),
			    &sums->last_id);
	if (err < 0)
		return err;
	sums->last = *group;
	sums->last_end_ns = end_ns;
	return 0;
}

static bool in_last_group(const struct tp_sums *sums,
			  const struct tp_sum_group *group)
{
	return group->task == sums->last.task && group->cpu == sums->last.cpu &&
	       group->class == sums->last.class &&
	       group->time_ns >= sums->last.time_ns &&
	       group->time_ns < sums->last_end_ns;
}

int tp_sums_add(struct tp_sums *sums, const struct tp_sample *sample,
		uint32_t task, uint32_t stack)
{
	struct tp_sum_group group = {
		.time_ns = sample->time_ns,
		.task = task,
		.cpu = sample->cpu,
		.class = sample->context | (uint32_t)sample->stack_end << 8 |
			 (uint32_t)sample->flags << 16,
	};
	size_t stride = 1 + sums->nr_weights;
	uint64_t *values;
	uint32_t id;
	int err;

	err = in_last_group(sums, &group) ? 0 : enter_group(sums, &group);
	if (err)
		return err;
	/* Room first, so that no key is ever left without its values. */
	if (!tp_vec_extend(&sums->values, (sums->keys.keys.count + 1) * stride))
		return -ENOMEM;
	err = tp_keys_add(&sums->keys, tp_key_pair(sums->last_id, stack), &id);
	if (err < 0)
		return err;
	values = sums->values.items + id * stride;
	values[0]++;
	for (uint32_t i = 0; i < sums->nr_weights; i++)
		values[1 + i] += sample->weights[i];
	return 0;
}

bool tp_sums_full(const struct tp_sums *sums)
{
	return sums->keys.keys.count >= MAX_SUMS;
}

static void put_group(struct tp_buffer *out, const struct tp_sum_group *group,
		      const struct tp_sum_group *last, uint64_t head)
{
	head |= group->time_ns != last->time_ns ? TP_SUM_TIME : 0;
	head |= group->task != last->task ? TP_SUM_TASK : 0;
	head |= group->cpu != last->cpu ? TP_SUM_CPU : 0;
	head |= group->class != last->class ? TP_SUM_CLASS : 0;
	tp_put_uleb(out, head);
	if (head & TP_SUM_TIME)
		tp_put_sleb(out, (int64_t)(group->time_ns - last->time_ns));
	if (head & TP_SUM_TASK)
		tp_put_uleb(out, group->task);
	if (head & TP_SUM_CPU)
		tp_put_uleb(out, group->cpu);
	if (head & TP_SUM_CLASS)
		tp_put_uint(out, group->class, CLASS_BYTES, false);
}

int tp_sums_drain(struct tp_sums *sums, struct tp_spool *spool)
{
	static const struct tp_sum_group blank;
	struct tp_buffer *out = &spool->pending[TP_RECORD_SUMS];
	const uint64_t *values = sums->values.items;
	const struct tp_sum_group *last = &blank;
	int64_t last_stack = 0;

	tp_vec_for_each(key, &sums->keys.keys) {
		const struct tp_sum_group *group =
			tp_intern_key(&sums->groups, (uint32_t)(*key >> 32));
		bool odd_periods = values[1] != values[0];
		int64_t stack = (uint32_t)*key;

		if (!out->size) {
			tp_put_uleb(out, sums->nr_weights);
			last = &blank;
			last_stack = 0;
		}
		put_group(out, group, last,
			  values[0] << TP_SUM_COUNT_SHIFT |
				  (odd_periods ? TP_SUM_PERIODS : 0));
		tp_put_sleb(out, stack - last_stack);
		for (uint32_t i = !odd_periods; i < sums->nr_weights; i++)
			tp_put_uleb(out, values[1 + i]);
		values += 1 + sums->nr_weights;
		last = group;
		last_stack = stack;
		tp_spool_added(spool, TP_RECORD_SUMS);
	}
	tp_intern_clear(&sums->groups);
	tp_keys_clear(&sums->keys);
	sums->values.count = 0;
	sums->last_end_ns = 0;
	return spool->error;
}

uint64_t tp_sums_size(const struct tp_sums *sums)
{
	/* A sum that changes every field, with a share of a record's header. */
	const size_t largest_key = 32;

	return TP_RECORD_HEADER_SIZE +
	       sums->keys.keys.count * (largest_key + (size_t)sums->nr_weights *
							      TP_LEB_MAX_SIZE);
}

void tp_sums_free(struct tp_sums *sums)
{
	tp_intern_free(&sums->groups);
	tp_keys_free(&sums->keys);
	tp_vec_free(&sums->values);
}
