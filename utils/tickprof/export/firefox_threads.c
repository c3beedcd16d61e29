// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The threads of the Firefox Profiler's format. The viewer wants a time for each
 * sample, and draws a thread's load from the CPU time used since the one before.
 * So the sums of a slice are laid across it one after another, each as wide as
 * its share, and an empty sample marks where a thread woke up.
 */
#include <errno.h>

#include "host/profile/map.h"
#include "utils/tickprof/export/firefox.h"
#include "utils/tickprof/views/busyness.h"

/* What the viewer calls a sample. */
struct point {
	uint64_t time_ns;
	uint64_t weight;
	uint64_t cpu_ns;
	uint32_t stack; /* TP_NONE for an empty one */
};

struct threads {
	struct firefox *firefox;
	const struct tp_profile *profile;
	TP_VEC(struct point) points; /* of the thread being written */
	struct tp_map first_of_pid; /* a process */
	struct tp_map first_of_tid; /* a task */
};

static int compare_samples(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	if (a->task != b->task)
		return TP_COMPARE(a->task, b->task);
	if (a->range.from_ns != b->range.from_ns)
		return TP_COMPARE(a->range.from_ns, b->range.from_ns);
	return TP_COMPARE(a->arrival, b->arrival);
}

static uint64_t cpu_time_of(const struct sample *sample)
{
	const struct tp_kind *kind = tp_kind_of(sample->context);

	return kind->is_cpu_time && !kind->is_idle ? sample->time_ns : 0;
}

static uint64_t time_off_cpu_of(const struct sample *sample)
{
	return tp_kind_of(sample->context)->is_cpu_time ? 0 : sample->time_ns;
}

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return a->busyness != b->busyness ?
		       TP_COMPARE(b->busyness, a->busyness) :
		       TP_COMPARE(a->first->task, b->first->task);
}

/*
 * The order matters, as the first to claim an id gets it unchanged and the first
 * of all gets the marks. Neither should go to the moment before an exec.
 */
int find_firefox_tracks(struct firefox *firefox)
{
	uint64_t running_ns = 0, off_cpu_ns = 0;
	struct track *track = NULL;
	double factor;

	tp_vec_sort(&firefox->samples, compare_samples);
	tp_vec_for_each(sample, &firefox->samples) {
		running_ns += cpu_time_of(sample);
		off_cpu_ns += time_off_cpu_of(sample);
	}
	factor = running_factor(running_ns, off_cpu_ns);
	tp_vec_for_each(sample, &firefox->samples) {
		if (!track || track->first->task != sample->task) {
			if (!tp_vec_push(&firefox->tracks,
					 (struct track){ .first = sample }))
				return -ENOMEM;
			track = &firefox->tracks
					 .items[firefox->tracks.count - 1];
		}
		track->end = sample + 1;
		track->busyness += factor * (double)cpu_time_of(sample) +
				   (double)time_off_cpu_of(sample);
	}
	tp_vec_sort(&firefox->tracks, compare_tracks);
	return 0;
}

/* Times must not go back, which slices of several lengths could make them do. */
static bool add_point(struct threads *threads, struct point point)
{
	size_t count = threads->points.count;

	if (count)
		point.time_ns =
			TP_MAX(point.time_ns,
			       threads->points.items[count - 1].time_ns);
	return tp_vec_push(&threads->points, point);
}

/*
 * A sample that has its own time stands for the time before it. An empty sample
 * would cut a long wait into pieces, so one that used no CPU gets more slack.
 */
static bool mark_waking(struct threads *threads, struct tp_range slice,
			uint64_t time_ns, bool used_cpu)
{
	uint64_t length_ns = TP_MAX(tp_range_length(slice), time_ns);
	uint64_t slack_ns = used_cpu || tp_range_length(slice) > 1 ?
				    length_ns / 2 :
				    2 * length_ns;
	struct point waking = {
		.time_ns = slice.to_ns - TP_MIN(length_ns, slice.to_ns),
		.stack = TP_NONE,
	};
	size_t count = threads->points.count;

	if (count && threads->points.items[count - 1].time_ns + slack_ns >=
			     waking.time_ns)
		return true;
	return add_point(threads, waking);
}

static bool add_slice(struct threads *threads, const struct sample *first,
		      const struct sample *end)
{
	double length_ns = (double)(tp_range_length(first->range) - 1);
	uint64_t total = 0, time_ns = 0, cpu_ns = 0, so_far = 0;
	bool enough;

	for (const struct sample *sample = first; sample < end; sample++) {
		total += sample->weight;
		time_ns += sample->time_ns;
		cpu_ns += cpu_time_of(sample);
	}
	enough = mark_waking(threads, first->range, time_ns, cpu_ns);
	for (const struct sample *sample = first; enough && sample < end;
	     sample++) {
		struct point point = {
			.time_ns = first->range.from_ns,
			.weight = sample->weight,
			.cpu_ns = cpu_time_of(sample),
			.stack = threads->firefox->stack_of_node[sample->node],
		};

		so_far += sample->weight;
		point.time_ns += (uint64_t)(length_ns *
					    ((double)so_far / (double)total));
		enough = add_point(threads, point);
	}
	return enough;
}

static int find_points(struct threads *threads, const struct sample *first,
		       const struct sample *end)
{
	threads->points.count = 0;
	for (const struct sample *next = first; first < end; first = next) {
		while (next < end &&
		       next->range.from_ns == first->range.from_ns)
			next++;
		if (!add_slice(threads, first, next))
			return -ENOMEM;
	}
	return 0;
}

static void write_samples(struct json *json, const struct threads *threads)
{
	bool timed =
		threads->firefox->export->query.measures[0] == TP_MEASURE_TIME;

	json_begin_object(json, "samples");
	json_uint(json, "length", threads->points.count);
	json_begin_array(json, "stack");
	tp_vec_for_each(point, &threads->points)
		if (point->stack == TP_NONE)
			json_string(json, NULL, NULL);
		else
			json_uint(json, NULL, point->stack);
	json_end_array(json);
	json_begin_array(json, "time");
	tp_vec_for_each(point, &threads->points)
		json_fixed(json, NULL, to_ms(point->time_ns), MS_DECIMALS);
	json_end_array(json);
	json_string(json, "weightType", timed ? "tracing-ms" : "samples");
	json_begin_array(json, "weight");
	tp_vec_for_each(point, &threads->points)
		if (timed)
			json_fixed(json, NULL, to_ms(point->weight),
				   MS_DECIMALS);
		else
			json_uint(json, NULL, point->weight);
	json_end_array(json);
	json_begin_array(json, "threadCPUDelta");
	tp_vec_for_each(point, &threads->points)
		json_uint(json, NULL, point->cpu_ns);
	json_end_array(json);
	json_end_object(json);
}

/*
 * The viewer tells processes and threads apart by their ids. An exec, a renaming
 * or another board brings an id back, and then it is written like "412.7".
 */
static int write_id(struct json *json, const char *key, struct tp_map *first_of,
		    uint32_t id, uint32_t index)
{
	uint32_t *first = tp_map_at(first_of, id);
	char text[NUMBER_SIZE];

	if (!first)
		return -ENOMEM;
	if (*first == TP_NONE)
		*first = index;
	if (*first == index)
		snprintf(text, sizeof(text), "%u", id);
	else
		snprintf(text, sizeof(text), "%u.%u", id, index + 1);
	json_string(json, key, text);
	return 0;
}

static int write_thread(struct threads *threads, uint32_t index, bool is_main)
{
	const struct tp_profile_task *task =
		&threads->profile->tasks.items[index];
	const struct tp_profile_process *process =
		&threads->profile->processes.items[task->process];
	struct json *json = &threads->firefox->json;
	int err;

	json_begin_object(json, NULL);
	json_string(json, "name", task->comm);
	json_string(json, "processName", process->name);
	json_string(json, "processType", "default");
	json_bool(json, "isMainThread", is_main);
	err = write_id(json, "pid", &threads->first_of_pid, process->pid, task->process) ?:
		      write_id(json, "tid", &threads->first_of_tid, task->tid,
			       index);
	json_uint(json, "processStartupTime", 0);
	json_string(json, "processShutdownTime", NULL);
	json_uint(json, "registerTime", 0);
	json_string(json, "unregisterTime", NULL);
	write_constant_column(json, "pausedRanges", 0, "");
	write_samples(json, threads);
	if (!err)
		err = write_firefox_markers(
			threads->firefox, index,
			index == threads->firefox->tracks.items->first->task);
	json_end_object(json);
	return err;
}

/* A process has one main thread at most: the viewer would drop any other. */
static bool claim_main(const struct tp_profile *profile, uint32_t index,
		       bool *has_main)
{
	const struct tp_profile_task *task = &profile->tasks.items[index];

	if (has_main[task->process] ||
	    task->tid != profile->processes.items[task->process].pid)
		return false;
	has_main[task->process] = true;
	return true;
}

int write_firefox_threads(struct firefox *firefox)
{
	const struct tp_profile *profile = firefox->export->input->profile;
	struct threads threads = { .firefox = firefox, .profile = profile };
	bool *has_main = calloc(profile->processes.count + 1, sizeof(bool));
	int err = has_main ? 0 : -ENOMEM;

	json_begin_array(&firefox->json, "threads");
	for (size_t i = 0; !err && i < firefox->tracks.count; i++) {
		const struct track *track = &firefox->tracks.items[i];
		uint32_t task = track->first->task;

		err = find_points(&threads, track->first, track->end) ?:
			      write_thread(&threads, task,
					   claim_main(profile, task, has_main));
	}
	json_end_array(&firefox->json);
	tp_vec_free(&threads.points);
	tp_map_free(&threads.first_of_pid);
	tp_map_free(&threads.first_of_tid);
	free(has_main);
	return err;
}
