// SPDX-License-Identifier: GPL-2.0-or-later
/* Pairs the beginning of a span with its end, and adds it to a row. */
#include <linux/hash.h>
#include <linux/ktime.h>
#include <linux/string.h>

#include "kernel/task/family.h"
#include "kernel/span/private.h"

/* How far a search goes in either hash table. */
#define MAX_PROBES 16

/* The timekeeper may be suspended, or in mid-update, when a probe runs. */
static u64 now_ns(void)
{
	return ktime_get_mono_fast_ns();
}

static struct tp_span_cpu *this_cpu(struct tp_spans *spans)
{
	return spans->cpus[smp_processor_id()];
}

static bool is_row_for(const struct tickprof_span_row *row, u32 reason, u16 abi,
		       u16 detail, const char *name)
{
	return row->reason == reason && row->abi == abi &&
	       row->detail == detail &&
	       !strncmp(row->name, name, sizeof(row->name) - 1);
}

static struct tickprof_span_row *find_row(struct tp_span_cpu *cpu,
					  const struct tp_open_span *span,
					  const char *name)
{
	u32 first =
		hash_32(span->reason ^ span->detail << 16, TP_SPAN_ROW_BITS);
	unsigned int i;

	for (i = 0; i < MAX_PROBES; i++) {
		struct tickprof_span_row *row =
			&cpu->rows[(first + i) % ARRAY_SIZE(cpu->rows)];

		if (!row->count) {
			row->reason = span->reason;
			row->abi = span->abi;
			row->detail = span->detail;
			strscpy(row->name, name, sizeof(row->name));
			return row;
		}
		if (is_row_for(row, span->reason, span->abi, span->detail,
			       name))
			return row;
	}
	return NULL;
}

static void add_span(struct tp_span_cpu *cpu, const struct tp_open_span *span,
		     const char *name)
{
	/* The fast clock can step back a little, as it is adjusted. */
	u64 ns = max_t(s64, now_ns() - span->start_ns, 0);
	struct tickprof_span_row *row = find_row(cpu, span, name);

	if (!row) {
		cpu->lost++;
		return;
	}
	row->count++;
	row->total_ns += ns;
	row->max_ns = max(row->max_ns, ns);
}

void tp_span_enter_nested(struct tp_spans *spans, u32 reason)
{
	struct tp_span_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_cpu(spans);
	if (cpu->depth < TP_SPAN_MAX_NESTING) {
		cpu->nested[cpu->depth].reason = reason;
		cpu->nested[cpu->depth].start_ns = now_ns();
	}
	cpu->depth++;
	local_irq_restore(flags);
}

void tp_span_leave_nested(struct tp_spans *spans, const char *name)
{
	struct tp_span_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_cpu(spans);
	/* At depth 0, the span began before the probes were attached. */
	if (cpu->depth) {
		if (--cpu->depth < TP_SPAN_MAX_NESTING)
			add_span(cpu, &cpu->nested[cpu->depth], name ?: "");
		else
			cpu->lost++;
	}
	local_irq_restore(flags);
}

static struct tp_task_span *slot_at(struct tp_spans *spans, unsigned int probe)
{
	return &spans->tasks[(hash_ptr(current, TP_SPAN_TASK_BITS) + probe) %
			     BIT(TP_SPAN_TASK_BITS)];
}

static struct tp_task_span *own_slot(struct tp_spans *spans)
{
	unsigned int i;

	for (i = 0; i < MAX_PROBES; i++)
		if (READ_ONCE(slot_at(spans, i)->task) == current)
			return slot_at(spans, i);
	return NULL;
}

static struct tp_task_span *claim_slot(struct tp_spans *spans)
{
	unsigned int i;

	for (i = 0; i < MAX_PROBES; i++) {
		struct tp_task_span *slot = slot_at(spans, i);

		if (!READ_ONCE(slot->task) &&
		    !cmpxchg(&slot->task, NULL, current))
			return slot;
	}
	return NULL;
}

static void release_slot(struct tp_task_span *slot)
{
	/* Our reads of the span come before the next owner's cmpxchg(). */
	smp_store_release(&slot->task, NULL);
}

void tp_span_enter_task(struct tp_spans *spans, u32 reason, u16 abi)
{
	struct tp_task_span *slot;
	unsigned long flags;

	if (spans->subject.process && !tp_subject_has_current(&spans->subject))
		return;
	/*
	 * The task has a slot already if the kernel never ended its last span.
	 */
	slot = own_slot(spans) ?: claim_slot(spans);
	if (slot) {
		slot->span = (struct tp_open_span){
			.reason = reason,
			.abi = abi,
			.start_ns = now_ns(),
		};
		return;
	}
	local_irq_save(flags);
	this_cpu(spans)->lost++;
	local_irq_restore(flags);
}

struct tp_open_span *tp_span_of_task(struct tp_spans *spans)
{
	struct tp_task_span *slot = own_slot(spans);

	return slot ? &slot->span : NULL;
}

static void end_task_span(struct tp_spans *spans, bool finished)
{
	struct tp_task_span *slot = own_slot(spans);
	unsigned long flags;

	if (!slot)
		return;
	local_irq_save(flags);
	if (finished)
		add_span(this_cpu(spans), &slot->span, "");
	else
		this_cpu(spans)->unfinished++;
	local_irq_restore(flags);
	release_slot(slot);
}

void tp_span_leave_task(struct tp_spans *spans)
{
	end_task_span(spans, true);
}

void tp_span_abandon_task(struct tp_spans *spans)
{
	end_task_span(spans, false);
}

static void merge_row(struct tickprof_spans *result,
		      const struct tickprof_span_row *row)
{
	unsigned int i;

	for (i = 0; i < result->nr_rows; i++) {
		struct tickprof_span_row *sum = &result->rows[i];

		if (is_row_for(sum, row->reason, row->abi, row->detail,
			       row->name)) {
			sum->count += row->count;
			sum->total_ns += row->total_ns;
			sum->max_ns = max(sum->max_ns, row->max_ns);
			return;
		}
	}
	if (result->nr_rows < TICKPROF_MAX_SPAN_ROWS)
		result->rows[result->nr_rows++] = *row;
	else
		result->lost += row->count;
}

void tp_spans_merge(const struct tp_spans *spans, struct tickprof_spans *result)
{
	unsigned int number, i;

	for_each_possible_cpu(number) {
		const struct tp_span_cpu *cpu = spans->cpus[number];

		result->lost += cpu->lost;
		result->unfinished += cpu->unfinished + cpu->depth;
		for (i = 0; i < ARRAY_SIZE(cpu->rows); i++)
			if (cpu->rows[i].count)
				merge_row(result, &cpu->rows[i]);
		cond_resched();
	}
	for (i = 0; spans->tasks && i < BIT(TP_SPAN_TASK_BITS); i++)
		result->unfinished +=
			spans->tasks[i].task && spans->tasks[i].task != current;
}
