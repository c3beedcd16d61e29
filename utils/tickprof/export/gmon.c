// SPDX-License-Identifier: GPL-2.0-or-later
/* Picks one binary, and gathers its samples and calls for gprof. */
#include <errno.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/export/export.h"
#include "utils/tickprof/export/gmon_writer.h"

/* Events are counted in thousands, millions and so on to stay below this. */
#define MAX_EVENT_UNITS (64ULL * UINT16_MAX)

struct gathering {
	const struct export *export;
	uint32_t image;
	uint64_t unit; /* the weight that one count stands for */
	struct gmon gmon;
};

static void ask(struct export *export)
{
	struct tp_query *query = &export->query;

	query->keys = TP_KEY_ADDRESS;
	query->measures[query->nr_measures++] = TP_MEASURE_SAMPLES;
}

/* The heaviest, and a user's file before the kernel. */
static int choose_image(struct gathering *job, const struct tp_table *table)
{
	const struct tp_tree *tree = &job->export->tree;
	const struct tp_profile *profile = tree->profile;
	uint64_t *weights = calloc(profile->images.count + 1, sizeof(*weights));
	uint32_t nr_hit = 0;
	double best = 0;

	if (!weights)
		return fail_errno(-ENOMEM);
	tp_vec_for_each(row, &table->rows)
		weights[tree->places.items[row->place].image] += *row->self;
	for (uint32_t i = 0; i < profile->images.count; i++) {
		const struct tp_profile_image *image =
			&profile->images.items[i];
		double claim = (double)weights[i];

		if (!weights[i] || !image->code)
			continue;
		nr_hit++;
		if (image->recorded.kind == TICKPROF_IMAGE_FILE)
			claim += (double)tree->sum[0];
		if (claim > best) {
			best = claim;
			job->image = i;
		}
	}
	free(weights);
	if (!nr_hit)
		return print_failure(
			"gmon needs samples in a binary, and there are none; check the filters");
	if (nr_hit > 1)
		print_note(
			"gmon holds one binary, so this is %s; choose another with --image",
			profile->images.items[job->image].recorded.name);
	return 0;
}

/* A return address counts as lying inside its call. */
static bool locate(struct gathering *job, const struct tp_tree *tree,
		   uint32_t place, uint64_t *address)
{
	const struct tp_profile *profile = tree->profile;
	const struct tp_profile_frame *frame =
		&profile->frames.items[tree->places.items[place].frame];
	struct tp_binary *binary;

	if (tree->places.items[place].image != job->image)
		return false;
	binary = tp_code_locate(
		profile->images.items[frame->image].code,
		frame->offset - (frame->offset && !frame->exact), address);
	if (binary)
		tp_binary_info(binary, &job->gmon.target);
	return binary;
}

static int find_hits(struct gathering *job, const struct tp_table *table)
{
	const struct tp_tree *tree = &job->export->tree;
	uint64_t carry = job->unit / 2;

	tp_vec_for_each(row, &table->rows) {
		struct gmon_hit hit;

		if (!*row->self || !locate(job, tree, row->place, &hit.address))
			continue;
		carry += *row->self;
		hit.count = carry / job->unit;
		carry %= job->unit;
		if (!tp_vec_push(&job->gmon.hits, hit))
			return fail_errno(-ENOMEM);
	}
	if (job->gmon.hits.count)
		return 0;
	return print_failure(
		"gmon needs the binary %s; pass a folder that holds it with --sysroot",
		tree->profile->images.items[job->image].recorded.name);
}

static void choose_unit(struct gathering *job)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P" };
	const struct tp_tree *tree = &job->export->tree;
	uint32_t measure = job->export->query.measures[0];
	size_t power = 0;

	if (measure == TP_MEASURE_TIME) {
		job->unit = TP_NS_PER_S;
		tp_vec_for_each(run, &tree->profile->runs)
			job->unit = TP_MIN(job->unit,
					   TP_MAX(run->settings.period_ns, 1));
		job->gmon.rate =
			(uint32_t)((TP_NS_PER_S + job->unit / 2) / job->unit);
		strcpy(job->gmon.dimension, "seconds");
		return;
	}
	job->gmon.rate = 1;
	for (job->unit = 1; tree->sum[0] / job->unit > MAX_EVENT_UNITS; power++)
		job->unit *= 1000;
	snprintf(job->gmon.dimension, GMON_DIMENSION_SIZE, "%s%s",
		 prefixes[power],
		 tp_profile_measure_name(tree->profile, measure));
	tp_make_printable(job->gmon.dimension);
}

/* Sampling cannot count calls, so an arc's count is its samples. */
static int find_arcs(struct gathering *job, const struct tp_tree *tree)
{
	struct tp_table calls;
	int err = tp_table_of_calls(&calls, tree);

	tp_vec_for_each(call, &calls.rows) {
		struct gmon_arc arc = { .count = call->total[1] };

		if (locate(job, tree, call->caller, &arc.from) &&
		    locate(job, tree, call->place, &arc.to) &&
		    !tp_vec_push(&job->gmon.arcs, arc))
			err = -ENOMEM;
	}
	tp_table_uninit(&calls);
	return err;
}

static int finish(struct gathering *job)
{
	const struct export *export = job->export;
	struct tp_query query = export->query;
	struct tp_tree old_arcs;
	int err;

	query.arcs = true;
	err = tp_tree_build(&old_arcs, export->tree.profile, &query);
	if (!err)
		err = find_arcs(job, &old_arcs);
	if (!err)
		err = find_arcs(job, &export->tree);
	if (!err)
		err = gmon_write(&job->gmon, export->file);
	tp_tree_uninit(&old_arcs);
	return err ? fail_errno(err) : 0;
}

static int write_gmon(struct export *export)
{
	struct gathering job = { .export = export };
	struct tp_table table;
	int err = tp_table_build(&table, &export->tree);
	int status = err ? fail_errno(err) : choose_image(&job, &table);

	choose_unit(&job);
	if (!status)
		status = find_hits(&job, &table);
	if (!status)
		status = finish(&job);
	tp_table_uninit(&table);
	gmon_uninit(&job.gmon);
	return status;
}

const struct format gmon_format = {
	.name = "gmon",
	.suffix = "gmon.out",
	.binary = true,
	.takes_arcs = true,
	.ask = ask,
	.write = write_gmon,
};
