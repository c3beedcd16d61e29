// SPDX-License-Identifier: GPL-2.0-or-later
/* Programs read these keys: add to them, but never rename or drop one. */
#include "utils/tickprof/views/info_json.h"

#include "host/query/missing.h"
#include "lib/base/text.h"
#include "utils/tickprof/views/output.h"
#include "utils/tickprof/views/stack_end.h"

static const char *image_kind_name(uint32_t kind)
{
	static const char *const names[] = {
		[TICKPROF_IMAGE_NONE] = "none",
		[TICKPROF_IMAGE_FILE] = "file",
		[TICKPROF_IMAGE_KERNEL] = "kernel",
		[TICKPROF_IMAGE_MODULE] = "module",
		[TICKPROF_IMAGE_ANON] = "anon",
		[TICKPROF_IMAGE_VDSO] = "vdso",
	};

	return kind < ARRAY_SIZE(names) ? names[kind] : "other";
}

static const char *common_source(const struct tp_profile *profile)
{
	const char *source = NULL;

	tp_vec_for_each(run, &profile->runs) {
		if (source && source != run->settings.source)
			return "mixed";
		source = run->settings.source;
	}
	return source ? source : "";
}

static void write_account(struct json *json, const struct tp_summary *summary)
{
	const struct tp_account *account = &summary->account;

	json_uint(json, "taken", account->taken);
	json_uint(json, "stored", account->stored);
	json_uint(json, "lost", account->lost);
	json_uint(json, "rotated_out", account->rotated_out);
	json_uint(json, "complete_stacks",
		  summary->by_end[TICKPROF_END_COMPLETE]);
	json_uint(json, "duration_ns", account->duration_ns);
	json_uint(json, "hz_asked", summary->hz_asked);
	json_double(json, "hz_achieved", summary->hz_achieved);
	json_uint(json, "periods", summary->periods - summary->off_cpu_periods);
	json_uint(json, "time_ns", summary->time_ns - summary->off_cpu);
	json_uint(json, "throttled", summary->throttled);
	if (account->costed_ns)
		json_double(json, "own_cost_percent",
			    percent_of(account->cost_ns, account->costed_ns));
	else
		json_string(json, "own_cost_percent", NULL);
	json_uint(json, "resolved_late", summary->deferred);
	json_uint(json, "segments", account->nr_segments);
	json_uint(json, "first_wall_ns", summary->first_wall_ns);
	json_uint(json, "last_wall_ns", summary->last_wall_ns);
	json_begin_object(json, "lost_by_cause");
	for (size_t i = 0; i < TP_NR_LOSSES; i++)
		json_uint(json, tp_loss_key(i), account->lost_by_cause[i]);
	json_end_object(json);
}

static void write_gaps(struct json *json, const struct tp_profile *profile)
{
	char text[TP_GAP_TEXT_SIZE];

	json_bool(json, "partial",
		  profile->gaps.list.count || profile->account.lost);
	json_begin_array(json, "gaps");
	tp_vec_for_each(gap, &profile->gaps.list) {
		struct tp_range range = tp_gap_range(gap);

		json_begin_object(json, NULL);
		json_string(json, "kind", tp_gap_kind_name(gap->kind));
		json_uint(json, "from_ns", range.from_ns);
		if (gap->flags & TP_GAP_OPEN_END)
			json_string(json, "to_ns", NULL);
		else
			json_uint(json, "to_ns", range.to_ns);
		json_uint(json, "duration_ns", gap->end_ns - gap->start_ns);
		json_uint(json, "samples", gap->samples);
		json_bool(json, "empty", gap->flags & TP_GAP_EMPTY);
		json_string(json, "text", tp_gap_describe(gap, text));
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_shares(struct json *json, const struct tp_summary *summary)
{
	json_begin_object(json, "context_percent");
	for (unsigned int i = 0; i < TICKPROF_NR_CONTEXTS; i++)
		if (tp_kind_of(i)->is_cpu_time)
			json_double(json, tp_context_name(i),
				    percent_of(summary->by_context[i],
					       summary->all_contexts));
	json_end_object(json);
	if (summary->flags & TP_SEGMENT_WALL) {
		json_begin_object(json, "wall");
		json_uint(json, "running_ns",
			  summary->all_contexts - summary->idle);
		json_uint(json, "runnable_ns",
			  summary->by_context[TICKPROF_CONTEXT_RUNNABLE]);
		json_uint(json, "waiting_ns",
			  summary->by_context[TICKPROF_CONTEXT_WAITING]);
		json_end_object(json);
	}
	json_begin_object(json, "stack_ends");
	for (uint32_t i = 0; i <= TICKPROF_NR_ENDS; i++)
		json_uint(json, describe_stack_end(i).key, summary->by_end[i]);
	json_end_object(json);
}

static void write_state(struct json *json, const struct tp_summary *summary)
{
	json_begin_object(json, "state");
	json_bool(json, "frequency_changed", summary->frequency_changed);
	json_uint(json, "min_khz", (uint64_t)summary->min_khz);
	json_uint(json, "max_khz", (uint64_t)summary->max_khz);
	json_uint(json, "max_millicelsius",
		  (uint64_t)summary->max_millicelsius);
	json_bool(json, "memory_short", summary->memory_short);
	json_uint(json, "memory_total_kb", (uint64_t)summary->memory_total_kb);
	json_uint(json, "min_available_kb",
		  (uint64_t)summary->min_available_kb);
	json_end_object(json);
	json_begin_array(json, "interrupts");
	for (uint32_t i = 0; i < summary->nr_interrupts; i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", summary->interrupts[i].name);
		json_uint(json, "count", summary->interrupts[i].count);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_run(struct json *json, const struct tp_profile_run *run)
{
	const struct tp_segment *settings = &run->settings;

	json_begin_object(json, NULL);
	json_string(json, "source", settings->source);
	json_string(json, "command", settings->command);
	json_string(json, "hostname", settings->hostname);
	json_string(json, "machine", settings->machine);
	json_string(json, "kernel_release", settings->kernel_release);
	json_string(json, "board_model", settings->board_model);
	json_string(json, "cpu_model", settings->cpu_model);
	json_string(json, "boot_id", settings->boot_id);
	json_uint(json, "cpus", settings->nr_cpus);
	json_uint(json, "from_ns", settings->start_ns - run->zero_ns);
	json_uint(json, "to_ns", run->end_ns - run->zero_ns);
	json_uint(json, "hz_asked", settings->hz_asked);
	json_uint(json, "period_ns", settings->period_ns);
	json_uint(json, "slice_ns", settings->slice_ns);
	json_uint(json, "depth", settings->depth);
	json_bool(json, "tick", settings->flags & TP_SEGMENT_TICK);
	json_bool(json, "system_wide",
		  settings->flags & TP_SEGMENT_SYSTEM_WIDE);
	json_end_object(json);
}

static void write_events(struct json *json, const struct tp_profile *profile)
{
	json_begin_array(json, "events");
	for (uint32_t i = 0; i < profile->events.count; i++) {
		const struct tp_event *event =
			&profile->events.items[i].recorded;
		struct tp_event_total total =
			tp_profile_event_total(profile, i);

		json_begin_object(json, NULL);
		json_string(json, "name", event->name);
		json_string(json, "alias", event->alias);
		json_uint(json, "total", total.total);
		json_bool(json, "exact",
			  !tp_event_why_estimated(profile, i, NULL));
		json_string(json, "method",
			    total.window_ns ? "window" : "period");
		json_uint(json, "window_ns", total.window_ns);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_images(struct json *json, const struct tp_profile *profile)
{
	struct tp_buffer id = { 0 };

	json_begin_array(json, "images");
	for (uint32_t i = 0; i < profile->images.count; i++) {
		const struct tp_image *image =
			&profile->images.items[i].recorded;

		if (profile->images.items[i].build != i ||
		    image->kind == TICKPROF_IMAGE_NONE)
			continue;
		tp_buffer_clear(&id);
		tp_put_hex(&id, image->build_id.data, image->build_id.size);
		json_begin_object(json, NULL);
		json_string(json, "path", image->name);
		json_string(json, "kind", image_kind_name(image->kind));
		json_string(json, "build_id", tp_buffer_string(&id));
		json_end_object(json);
	}
	json_end_array(json);
	tp_buffer_free(&id);
}

static int write_cuts(struct json *json, const struct tp_profile *profile)
{
	struct tp_cuts cuts;
	int err = tp_profile_cuts(profile, &cuts);

	json_begin_array(json, "cut_stacks");
	tp_vec_for_each(cut, &cuts.list) {
		const struct tp_profile_image *image =
			&profile->images.items[cut->image];
		struct stack_end end = describe_cut(profile, cut);

		json_begin_object(json, NULL);
		json_string(json, "image", image->recorded.name);
		json_string(json, "reason", end.key);
		json_uint(json, "samples", cut->samples);
		json_string(json, "help", end.remedy);
		json_end_object(json);
	}
	json_end_array(json);
	tp_vec_free(&cuts.list);
	return err;
}

int write_info_json(struct json *json, const char *key,
		    const struct tp_profile *profile, struct facts *facts)
{
	int err;

	json_begin_object(json, key);
	json_string(json, "source", common_source(profile));
	write_account(json, &facts->summary);
	write_gaps(json, profile);
	write_shares(json, &facts->summary);
	write_state(json, &facts->summary);
	write_events(json, profile);
	json_begin_array(json, "runs");
	tp_vec_for_each(run, &profile->runs)
		write_run(json, run);
	json_end_array(json);
	write_images(json, profile);
	err = write_cuts(json, profile);
	json_begin_array(json, "warnings");
	tp_vec_for_each(fact, &facts->list)
		if (fact->warning)
			json_string(json, NULL, tp_buffer_string(&fact->text));
	json_end_array(json);
	json_end_object(json);
	return err;
}
