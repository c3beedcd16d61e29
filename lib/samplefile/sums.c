// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "lib/samplefile/private.h"

#define CLASS_BYTES 3

static TP_NOINLINE int enter_group(struct tp_sums *sums,
				   struct tp_sum_group *group)
{
	uint64_t time_ns = group->time_ns, end_ns = time_ns + 1;
	int err;

	if (sums->slice_ns && !(group->class >> 16 & TP_SAMPLE_TIMED)) {
		group->time_ns -= time_ns % sums->slice_ns;
		end_ns = group->time_ns + sums->slice_ns;
		if (time_ns >= sums->start_ns)
			group->time_ns = TP_MAX(group->time_ns, sums->start_ns);
	}
	sums->last_end_ns = 0;
	if (!tp_vec_reserve(&sums->first_of_group,
			    sums->first_of_group.count + 1))
		return -ENOMEM;
	err = tp_intern_add(&sums->groups, group, sizeof(*group),
			    &sums->last_id);
	if (err < 0)
		return err;
	if (err)
		sums->first_of_group.items[sums->first_of_group.count++] =
			(uint32_t)sums->keys.count;
	sums->last = *group;
	sums->last_end_ns = end_ns;
	return 0;
}

/* Returns one past the last group's sum for that stack, or 0. */
static uint32_t find_sum(const struct tp_sums *sums, uint32_t stack)
{
	uint32_t first = sums->first_of_group.items[sums->last_id];
	uint32_t at = sums->latest_of_stack.items[stack];

	for (; at > first; at = sums->keys.items[at - 1].earlier)
		if (sums->keys.items[at - 1].group == sums->last_id)
			return at;
	return 0;
}

static int new_sum(struct tp_sums *sums, const struct tp_sample *sample,
		   uint32_t stack, uint64_t nr_samples)
{
	uint16_t *latest = &sums->latest_of_stack.items[stack];
	size_t count = sums->values.count + 1 + sums->nr_weights;
	uint64_t *values;

	if (!tp_vec_reserve(&sums->values, count) ||
	    !tp_vec_push(&sums->keys,
			 (struct tp_sum_key){ sums->last_id, stack, *latest }))
		return -ENOMEM;
	*latest = (uint16_t)sums->keys.count;
	values = sums->values.items + sums->values.count;
	sums->values.count = count;
	values[0] = nr_samples;
	values[1] = sample->weights[0];
	for (uint32_t i = 1; i < sums->nr_weights; i++)
		values[1 + i] = sample->weights[i];
	return 0;
}

int tp_sums_add(struct tp_sums *sums, const struct tp_sample *sample,
		uint32_t task, uint32_t stack, uint64_t count)
{
	uint32_t class = sample->context | (uint32_t)sample->stack_end << 8 |
			 (uint32_t)sample->flags << 16;
	const struct tp_sum_group *last = &sums->last;
	uint64_t *values;
	uint32_t at;

	if (task != last->task || sample->cpu != last->cpu ||
	    class != last->class || sample->time_ns < last->time_ns ||
	    sample->time_ns >= sums->last_end_ns) {
		struct tp_sum_group group = { sample->time_ns, task,
					      sample->cpu, class, 0 };
		int err = enter_group(sums, &group);

		if (err)
			return err;
	}
	if (!tp_vec_extend(&sums->latest_of_stack, (size_t)stack + 1))
		return -ENOMEM;
	at = find_sum(sums, stack);
	if (!at)
		return new_sum(sums, sample, stack, count);
	values = sums->values.items + (at - 1) * (1 + (size_t)sums->nr_weights);
	values[0] += count;
	for (uint32_t i = 0; i < sums->nr_weights; i++)
		values[1 + i] += sample->weights[i];
	return 0;
}

static void put_group(struct tp_buffer *out, const struct tp_sum_group *group,
		      const struct tp_sum_group *last, uint64_t head)
{
	if (group == last) {
		tp_put_uleb(out, head);
		return;
	}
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

	tp_vec_for_each(key, &sums->keys) {
		const struct tp_sum_group *group =
			tp_intern_key(&sums->groups, key->group);
		bool odd_periods = values[1] != values[0];
		int64_t stack = key->stack;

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
		spool->nr_samples += values[0];
		values += 1 + sums->nr_weights;
		last = group;
		last_stack = stack;
		sums->latest_of_stack.items[key->stack] = 0;
		tp_spool_added(spool, TP_RECORD_SUMS);
	}
	tp_intern_clear(&sums->groups);
	sums->first_of_group.count = 0;
	sums->keys.count = 0;
	sums->values.count = 0;
	sums->last_end_ns = 0;
	return spool->error;
}

uint64_t tp_sums_size(const struct tp_sums *sums)
{
	/* A sum that changes every field, with a share of a record's header. */
	const size_t largest_key = 32;

	return TP_RECORD_HEADER_SIZE +
	       sums->keys.count * (largest_key +
				   (size_t)sums->nr_weights * TP_LEB_MAX_SIZE);
}

void tp_sums_free(struct tp_sums *sums)
{
	tp_intern_free(&sums->groups);
	tp_vec_free(&sums->first_of_group);
	tp_vec_free(&sums->keys);
	tp_vec_free(&sums->latest_of_stack);
	tp_vec_free(&sums->values);
}
