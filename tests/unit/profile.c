// SPDX-License-Identifier: GPL-2.0-or-later
/* The query engine, against sums taken the slow way, sample by sample. */
#include <errno.h>
#include <string.h>

#include "host/profile/builder.h"
#include "host/query/results/diff.h"
#include "host/query/results/rank.h"
#include "tests/unit/allocation.h"
#include "tests/unit/unit.h"

#define NR_SAMPLES 400
#define NR_FUNCTIONS 6
#define NR_CPUS 3
#define MAX_DEPTH 9
#define FUNCTION_SIZE 16
#define PERIOD_NS 1000
#define ANY TP_NONE

struct sample {
	uint32_t cpu;
	uint32_t periods;
	uint32_t depth;
	uint32_t functions[MAX_DEPTH]; /* outermost first */
};

static struct sample samples[NR_SAMPLES];

static void invent_samples(uint64_t seed)
{
	for (size_t i = 0; i < NR_SAMPLES; i++) {
		samples[i].cpu = random_below(&seed, NR_CPUS);
		samples[i].periods = 1 + random_below(&seed, 5);
		samples[i].depth = 1 + random_below(&seed, MAX_DEPTH);
		for (size_t j = 0; j < MAX_DEPTH; j++)
			samples[i].functions[j] =
				random_below(&seed, NR_FUNCTIONS);
	}
}

static uint32_t add_stack(struct tp_profile *profile, uint32_t image,
			  const struct sample *sample)
{
	uint32_t stack = TP_NONE;

	for (uint32_t i = 0; i < sample->depth; i++) {
		const char name[] = { (char)('a' + sample->functions[i]),
				      '\0' };
		uint32_t start = sample->functions[i] * FUNCTION_SIZE;
		const struct tp_function function = { .name = name,
						      .start = start };
		uint32_t frame = tp_profile_add_frame(
			profile, image, start + sample->periods % 2, 0);

		if (frame == TP_NONE ||
		    tp_profile_name_frame(profile, frame, &function))
			return TP_NONE;
		stack = tp_profile_add_stack(profile, stack, frame);
		if (stack == TP_NONE)
			break;
	}
	return stack;
}

/* Sample i lies at time i. Its event's window is its periods, of a total of 7. */
static int fill(struct tp_profile *profile, size_t count)
{
	const struct tp_segment run = { .period_ns = PERIOD_NS,
					.window_ns = 1 };
	const struct tp_image app = { .kind = TICKPROF_IMAGE_FILE,
				      .name = "app" };
	const struct tp_task task = { .pid = 1, .tid = 1, .comm = "app" };
	const struct tp_event event = { .name = "misses" };
	struct tp_event_weight weight = { tp_profile_add_event(profile, &event),
					  7, 0 };
	struct tp_profile_sum sum = { .samples = 1,
				      .nr_events = 1,
				      .events = &weight };
	uint32_t image = tp_profile_add_image(profile, &app, NULL);
	int err = 0;

	sum.origin.run = tp_profile_add_run(profile, &run);
	sum.origin.task = tp_profile_add_task(profile, &task, TP_NONE);
	if (image == TP_NONE || weight.event == TP_NONE ||
	    sum.origin.run == TP_NONE || sum.origin.task == TP_NONE)
		return -ENOMEM;
	for (size_t i = 0; !err && i < count; i++) {
		sum.time_ns = i;
		sum.origin.cpu = samples[i].cpu;
		sum.periods = weight.window = samples[i].periods;
		sum.stack = add_stack(profile, image, &samples[i]);
		err = sum.stack == TP_NONE ? -ENOMEM :
					     tp_profile_add_sum(profile, &sum);
	}
	return err;
}

static struct tp_query query_by(unsigned int keys)
{
	return (struct tp_query){
		.keys = keys,
		.stacks = true,
		.nr_measures = 2,
		.measures = { TP_MEASURE_PERIODS, TP_MEASURE_EVENT },
	};
}

static void build(struct tp_tree *tree, uint64_t seed, unsigned int keys)
{
	struct tp_profile *profile = tp_profile_new(NULL, NULL);
	const struct tp_query query = query_by(keys);

	invent_samples(seed);
	ck_assert(!fill(profile, NR_SAMPLES));
	ck_assert(!tp_tree_build(tree, profile, &query));
}

static void release(struct tp_tree *tree)
{
	tp_profile_free(tree->profile);
	tp_tree_uninit(tree);
}

static uint32_t function_of(const struct tp_tree *tree, uint32_t place)
{
	uint32_t function = tree->places.items[place].function;

	return tree->profile->functions.items[function].start / FUNCTION_SIZE;
}

/* The samples on whose stack `caller`, which may be ANY, calls `callee`. */
static uint64_t slow_sum(uint32_t cpu, uint32_t caller, uint32_t callee,
			 bool leaf)
{
	uint64_t sum = 0;

	for (const struct sample *at = samples; at < samples + NR_SAMPLES;
	     at++) {
		bool found = false;

		for (uint32_t i = leaf ? at->depth - 1 : 0; i < at->depth; i++)
			found |= at->functions[i] == callee &&
				 (caller == ANY ||
				  (i && at->functions[i - 1] == caller));
		if (found && (cpu == ANY || cpu == at->cpu))
			sum += at->periods;
	}
	return sum;
}

START_TEST(tables_count_each_sample_once)
{
	struct tp_table table;
	struct tp_tree tree;

	build(&tree, (uint64_t)_i, TP_KEY_CPU | TP_KEY_SYMBOL);
	ck_assert(!tp_table_build(&table, &tree));
	ck_assert_uint_eq(table.rows.count, (size_t)NR_CPUS * NR_FUNCTIONS);
	tp_vec_for_each(row, &table.rows) {
		uint32_t cpu = tree.groups.items[row->group].cpu;
		uint32_t function = function_of(&tree, row->place);

		ck_assert_uint_eq(*row->self,
				  slow_sum(cpu, ANY, function, true));
		ck_assert_uint_eq(*row->total,
				  slow_sum(cpu, ANY, function, false));
	}
	/* Scaled windows add up to the counter's total, to the last event. */
	ck_assert_uint_eq(tree.sum[1], 7ULL * NR_SAMPLES);
	tp_table_uninit(&table);
	release(&tree);
}
END_TEST

static void rank(struct tp_ranking *ranking, struct tp_profile *profile,
		 bool share_nodes)
{
	struct tp_query query = query_by(TP_KEY_CPU | TP_KEY_SYMBOL);
	struct tp_tree tree;

	query.share_nodes = share_nodes;
	ck_assert(!tp_tree_build(&tree, profile, &query));
	ck_assert(!tree.members == !share_nodes);
	ck_assert(!tp_rank_rows(ranking, &tree, &query));
	/* The two trees number their places differently. */
	tp_vec_for_each(row, &ranking->rows)
		row->place = function_of(&tree, row->place);
	tp_tree_uninit(&tree);
}

/* Few samples make many ties, whose order must hold too. */
START_TEST(groups_that_share_nodes_rank_as_separate_trees_do)
{
	struct tp_ranking all = { .by_total = _i % 2 };
	struct tp_ranking top = { .by_total = _i % 2,
				  .limit = (uint32_t)_i / 2 };
	struct tp_profile *profile = tp_profile_new(NULL, NULL);

	invent_samples((uint64_t)_i);
	ck_assert(!fill(profile, _i % 3 ? 12 : NR_SAMPLES));
	rank(&all, profile, false);
	rank(&top, profile, true);
	ck_assert_uint_eq(top.rows.count, top.limit ?: all.rows.count);
	ck_assert_uint_eq(top.nr_all_rows, all.rows.count);
	ck_assert_uint_eq(top.all_self, all.all_self);
	for (size_t i = 0; i < top.rows.count; i++) {
		const struct tp_ranked_row *got = &top.rows.items[i];
		const struct tp_ranked_row *want = &all.rows.items[i];

		ck_assert_uint_eq(got->group, want->group);
		ck_assert_uint_eq(got->place, want->place);
		ck_assert_uint_eq(got->self, want->self);
		ck_assert_uint_eq(got->total, want->total);
		ck_assert_uint_eq(got->weights[1], want->weights[1]);
	}
	tp_ranking_uninit(&all);
	tp_ranking_uninit(&top);
	tp_profile_free(profile);
}
END_TEST

START_TEST(edges_count_each_sample_once)
{
	struct tp_table edges;
	struct tp_tree tree;

	build(&tree, (uint64_t)_i, TP_KEY_CPU | TP_KEY_SYMBOL);
	ck_assert(!tp_table_of_calls(&edges, &tree));
	ck_assert_uint_gt(edges.rows.count, 100);
	tp_vec_for_each(edge, &edges.rows)
		ck_assert_uint_eq(*edge->total,
				  slow_sum(tree.groups.items[edge->group].cpu,
					   function_of(&tree, edge->caller),
					   function_of(&tree, edge->place),
					   false));
	tp_table_uninit(&edges);
	release(&tree);
}
END_TEST

START_TEST(an_inverted_tree_starts_at_the_leaves)
{
	struct tp_tree tree, up;

	build(&tree, (uint64_t)_i, TP_KEY_SYMBOL);
	ck_assert(!tp_tree_reshape(&up, &tree, TP_RESHAPE_INVERT, NULL, 0));
	ck_assert_uint_eq(*tp_node_total(&up, up.first_root), tree.sum[0]);
	for (uint32_t leaf = up.first_child[up.first_root]; leaf != TP_NONE;
	     leaf = up.next_sibling[leaf])
		for (uint32_t caller = up.first_child[leaf]; caller != TP_NONE;
		     caller = up.next_sibling[caller])
			ck_assert_uint_eq(
				*tp_node_total(&up, caller),
				slow_sum(ANY,
					 function_of(&up, tp_node_label(
								  &up, caller)),
					 function_of(&up,
						     tp_node_label(&up, leaf)),
					 true));
	tp_tree_uninit(&up);
	release(&tree);
}
END_TEST

START_TEST(a_focus_holds_the_functions_total)
{
	bool focus[NR_FUNCTIONS] = { true };
	struct tp_tree tree, part;

	build(&tree, 5, TP_KEY_SYMBOL);
	ck_assert(!tp_tree_reshape(&part, &tree, (unsigned int)_i, focus, 0));
	ck_assert_uint_eq(*tp_node_total(&part, part.first_root),
			  slow_sum(ANY, ANY, function_of(&tree, 0), false));
	tp_tree_uninit(&part);
	release(&tree);
}
END_TEST

START_TEST(forgetting_equals_filtering)
{
	const struct tp_filter late = { .from_ns = NR_SAMPLES / 3 };
	struct tp_query query = query_by(TP_KEY_SYMBOL);
	struct tp_tree all, filtered, rest;

	build(&all, 9, TP_KEY_SYMBOL);
	query.filter = &late;
	ck_assert(!tp_tree_build(&filtered, all.profile, &query));
	tp_profile_forget(all.profile, late.from_ns);
	query.filter = NULL;
	ck_assert(!tp_tree_build(&rest, all.profile, &query));
	ck_assert_uint_lt(rest.sum[0], all.sum[0]);
	ck_assert_uint_eq(rest.self.count, filtered.self.count);
	ck_assert_mem_eq(rest.self.items, filtered.self.items,
			 rest.self.count * sizeof(uint64_t));
	tp_tree_uninit(&filtered);
	tp_tree_uninit(&rest);
	release(&all);
}
END_TEST

START_TEST(a_process_is_named_after_its_first_thread)
{
	static const struct tp_task tasks[] = {
		{ .pid = 5, .tid = 6, .comm = "worker" },
		{ .pid = 5, .tid = 5, .comm = "sh" },
		{ .pid = 5, .tid = 5, .comm = "after-exec" },
		{ .pid = 5, .tid = 7, .comm = "worker" },
	};
	struct tp_profile *profile = tp_profile_new(NULL, NULL);

	for (uint32_t i = 0; i < ARRAY_SIZE(tasks); i++) {
		ck_assert_uint_eq(
			tp_profile_add_task(profile, &tasks[i], TP_NONE), i);
		ck_assert_uint_eq(profile->tasks.items[i].process, i / 2);
	}
	ck_assert_str_eq(profile->processes.items[0].name, "sh");
	ck_assert_str_eq(profile->processes.items[1].name, "after-exec");
	tp_profile_free(profile);
}
END_TEST

START_TEST(only_a_compilers_suffixes_are_cut)
{
	ck_assert_uint_eq(tp_name_stem("f.isra.0.cold"), 1);
	ck_assert_uint_eq(tp_name_stem("f(int) [clone .part.1]"), 6);
	ck_assert_uint_eq(tp_name_stem("main.partition"), 14);
	ck_assert_uint_eq(tp_name_stem(".cold"), 5);
}
END_TEST

/* Returns the inverted diff's total, or 0 if any step ran out of memory. */
static uint64_t use_everything(struct tp_profile *profile)
{
	const struct tp_query query = query_by(TP_KEY_CPU | TP_KEY_SYMBOL);
	struct tp_tree tree = { 0 }, up = { 0 };
	struct tp_table table = { 0 };
	struct tp_table edges = { 0 };
	struct tp_diff diff = { 0 };
	uint64_t sum = 0;

	if (profile && !fill(profile, 12) &&
	    !tp_tree_build(&tree, profile, &query) &&
	    !tp_table_of_calls(&edges, &tree) &&
	    !tp_diff_build(&diff, &tree, &tree, false) &&
	    !tp_tree_reshape(&up, &diff.tree, TP_RESHAPE_INVERT, NULL, 0) &&
	    !tp_table_build(&table, &up))
		tp_vec_for_each(row, &table.rows)
			sum += *row->self;
	tp_table_uninit(&table);
	tp_table_uninit(&edges);
	tp_tree_uninit(&up);
	tp_diff_uninit(&diff);
	tp_tree_uninit(&tree);
	tp_profile_free(profile);
	return sum;
}

START_TEST(a_failed_allocation_never_gives_a_wrong_answer)
{
	uint64_t right, sum;
	unsigned int nth = 0;
	bool struck;

	invent_samples(3);
	right = use_everything(tp_profile_new(NULL, NULL));
	ck_assert_uint_gt(right, 0);
	do {
		fail_allocation(++nth);
		sum = use_everything(tp_profile_new(NULL, NULL));
		struck = !suspend_allocation_failure();
		ck_assert_msg(sum == right || (struck && !sum), "allocation %u",
			      nth);
	} while (struck);
	ck_assert_uint_gt(nth, 100);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, tables_count_each_sample_once, 0, 5);
	tcase_add_loop_test(tests,
			    groups_that_share_nodes_rank_as_separate_trees_do,
			    0, 20);
	tcase_add_loop_test(tests, edges_count_each_sample_once, 0, 5);
	tcase_add_loop_test(tests, an_inverted_tree_starts_at_the_leaves, 0, 5);
	/* With each combination of the flags. */
	tcase_add_loop_test(tests, a_focus_holds_the_functions_total, 0, 4);
	tcase_add_test(tests, forgetting_equals_filtering);
	tcase_add_test(tests, a_process_is_named_after_its_first_thread);
	tcase_add_test(tests, only_a_compilers_suffixes_are_cut);
	tcase_add_test(tests, a_failed_allocation_never_gives_a_wrong_answer);
}
