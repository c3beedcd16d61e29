// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/page/lanes.h"

#include <errno.h>

#include "utils/tickprof/views/busyness.h"

/* A pool by name is allowed for each so many threads with their own lanes. */
#define THREADS_FOR_A_NAME 4

/* What the threads of one lane have in common. */
enum bond {
	BOND_TASK,
	BOND_PROCESS,
	BOND_NAME,
	BOND_NOTHING
};

struct assignment {
	struct lanes *lanes;
	struct tp_keys lane_ids; /* by bond and by what is shared */
	struct tp_keys shown_processes;
	struct tp_keys names;
	TP_VEC(struct ranked) name_weights; /* keys are ids in `names` */
};

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return a->weight != b->weight ? TP_COMPARE(b->weight, a->weight) :
					TP_COMPARE(a->key, b->key);
}

static bool is_on_cpu(const struct page_samples *samples, size_t sample)
{
	return tp_kind_of(sample_origin(samples, sample)->context)->is_cpu_time;
}

static double factor_on_cpu(const struct page_samples *samples)
{
	uint64_t sums[2] = { 0 };

	for (size_t i = 0; i < samples->list.count; i++)
		sums[is_on_cpu(samples, i)] += *sample_weights(samples, i);
	return running_factor(sums[true], sums[false]);
}

int lanes_init(struct lanes *lanes, const struct page_samples *samples)
{
	const struct tp_profile *profile = samples->profile;
	uint32_t *seen; /* for each task, its place in lanes->tasks plus one */
	double factor;

	*lanes = (struct lanes){ .profile = profile };
	if (!profile)
		return 0;
	seen = calloc(profile->tasks.count + 1, sizeof(*seen));
	if (!seen)
		return -ENOMEM;
	/* lanes_assign() overwrites it. */
	lanes->lane_of_task = seen;
	factor = factor_on_cpu(samples);
	for (size_t i = 0; i < samples->list.count; i++) {
		uint32_t task = sample_origin(samples, i)->task;

		if (!seen[task]) {
			if (!tp_vec_push(&lanes->tasks,
					 (struct ranked){ .key = task }))
				return -ENOMEM;
			seen[task] = (uint32_t)lanes->tasks.count;
		}
		lanes->tasks.items[seen[task] - 1].weight +=
			(is_on_cpu(samples, i) ? factor : 1) *
			(double)*sample_weights(samples, i);
	}
	tp_vec_sort(&lanes->tasks, compare_ranked);
	return 0;
}

static const struct tp_profile_task *task_at(const struct lanes *lanes,
					     size_t rank)
{
	return &lanes->profile->tasks.items[lanes->tasks.items[rank].key];
}

static int join_lane(struct assignment *job, size_t rank, enum bond bond,
		     uint32_t shared)
{
	struct lanes *lanes = job->lanes;
	const struct tp_profile_task *task = task_at(lanes, rank);
	uint32_t index = (uint32_t)lanes->tasks.items[rank].key;
	struct lane *lane = tp_keys_item(
		&job->lane_ids, tp_key_pair(bond, shared), &lanes->list);

	if (!lane)
		return -ENOMEM;
	if (!lane->nr_tasks)
		*lane = (struct lane){ task->comm, task->process, index, 0 };
	if (lane->comm != task->comm)
		lane->comm = NULL;
	if (lane->process != task->process)
		lane->process = TP_NONE;
	lane->nr_tasks++;
	lanes->lane_of_task[index] = (uint32_t)(lane - lanes->list.items);
	return 0;
}

static bool is_shown(const struct assignment *job, uint32_t process)
{
	return tp_keys_find(&job->shown_processes, process) != TP_NOT_FOUND;
}

static int weigh_name(struct assignment *job, size_t rank)
{
	struct ranked *name = tp_keys_item(
		&job->names, (uintptr_t)task_at(job->lanes, rank)->comm,
		&job->name_weights);

	if (!name)
		return -ENOMEM;
	name->key = (uint64_t)(name - job->name_weights.items);
	name->weight += job->lanes->tasks.items[rank].weight;
	return 0;
}

/* Places the threads whose process gets a lane, and weighs the others' names. */
static int assign_by_process(struct assignment *job, uint32_t limit)
{
	int err = 0;

	for (size_t rank = 0; !err && rank < job->lanes->tasks.count; rank++) {
		uint32_t process = task_at(job->lanes, rank)->process, unused;

		if (rank < limit &&
		    tp_keys_add(&job->shown_processes, process, &unused) < 0)
			err = -ENOMEM;
		else if (rank < limit)
			err = join_lane(job, rank, BOND_TASK, (uint32_t)rank);
		else if (is_shown(job, process))
			err = join_lane(job, rank, BOND_PROCESS, process);
		else
			err = weigh_name(job, rank);
	}
	return err;
}

static int assign_by_name(struct assignment *job, uint32_t limit)
{
	bool *has_lane = calloc(job->name_weights.count + 1, sizeof(bool));
	int err = has_lane ? 0 : -ENOMEM;

	tp_vec_sort(&job->name_weights, compare_ranked);
	for (size_t i = 0; !err && i < job->name_weights.count; i++)
		has_lane[job->name_weights.items[i].key] = i < limit;
	for (size_t rank = 0; !err && rank < job->lanes->tasks.count; rank++) {
		const struct tp_profile_task *task = task_at(job->lanes, rank);
		uint32_t name;

		if (is_shown(job, task->process))
			continue;
		name = tp_keys_find(&job->names, (uintptr_t)task->comm);
		err = has_lane[name] ? join_lane(job, rank, BOND_NAME, name) :
				       join_lane(job, rank, BOND_NOTHING, 0);
	}
	free(has_lane);
	return err;
}

int lanes_assign(struct lanes *lanes, uint32_t limit)
{
	struct assignment job = { .lanes = lanes };
	int err;

	tp_vec_free(&lanes->list);
	err = assign_by_process(&job, limit);
	if (!err)
		err = assign_by_name(&job, limit / THREADS_FOR_A_NAME);
	tp_keys_free(&job.lane_ids);
	tp_keys_free(&job.shown_processes);
	tp_keys_free(&job.names);
	tp_vec_free(&job.name_weights);
	return err;
}

static void write_lane(const struct tp_profile *profile,
		       const struct lane *lane, struct json *json)
{
	json_begin_object(json, NULL);
	json_string(json, "name", lane->comm);
	json_uint(json, "count", lane->nr_tasks);
	if (lane->nr_tasks == 1)
		json_uint(json, "tid", profile->tasks.items[lane->task].tid);
	if (lane->process != TP_NONE) {
		const struct tp_profile_process *process =
			&profile->processes.items[lane->process];

		json_begin_object(json, "process");
		json_uint(json, "id", lane->process);
		json_uint(json, "pid", process->pid);
		json_string(json, "name", process->name);
		json_end_object(json);
	}
	json_end_object(json);
}

void lanes_write(const struct lanes *lanes, struct json *json)
{
	json_begin_array(json, "threads");
	tp_vec_for_each(lane, &lanes->list)
		write_lane(lanes->profile, lane, json);
	json_end_array(json);
}

void lanes_uninit(struct lanes *lanes)
{
	tp_vec_free(&lanes->tasks);
	tp_vec_free(&lanes->list);
	free(lanes->lane_of_task);
}
