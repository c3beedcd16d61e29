// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where groups share a tree's nodes, each group in turn picks out the nodes
 * that its samples reach, sums them by place, and offers those rows to the
 * ranking. The memory of one group serves the next.
 */
#include "host/query/results/rank.h"

#include <errno.h>
#include <string.h>

#include "host/query/private.h"

#define MEMBERS_AHEAD 8

/* All that is needed of a shared node, together so as to cost one cache miss. */
struct shared_node {
	uint32_t parent;
	uint32_t place;
	uint32_t visit; /* 0 until the current group reaches it */
	bool repeats; /* its place is among its callers too */
};

/* A node that the current group reaches. The first is the root. */
struct visit {
	uint32_t node;
	uint32_t parent; /* an earlier visit */
	uint32_t row;
	uint32_t size; /* the visits at and under it */
	uint32_t next_order; /* of its next child, in a depth-first walk */
	bool repeats;
	uint64_t total;
};

struct ranker {
	struct tp_ranking *ranking;
	const struct tp_tree *tree;
	const struct tp_query *query;
	int (*compare)(const void *left, const void *right);
	bool is_full; /* so a new row must beat the one at the limit */
	struct shared_node *nodes;
	double carry[TP_MAX_MEASURES];

	/* The current group's. Each array has room for the whole tree. */
	struct visit *visits;
	uint32_t nr_visits;
	uint32_t *row_of_place; /* plus one */
	struct tp_ranked_row *rows;
	uint32_t nr_rows;
	uint64_t *weights;
};

static int compare_by_total(const void *left, const void *right)
{
	const struct tp_ranked_row *a = left, *b = right;

	if (a->total != b->total)
		return TP_COMPARE(b->total, a->total);
	return TP_COMPARE(a->order, b->order);
}

int tp_compare_by_self(const void *left, const void *right)
{
	const struct tp_ranked_row *a = left, *b = right;

	if (a->self != b->self)
		return TP_COMPARE(b->self, a->self);
	return compare_by_total(left, right);
}

static void sort_and_cut(struct ranker *ranker)
{
	struct tp_ranking *ranking = ranker->ranking;

	tp_vec_sort(&ranking->rows, ranker->compare);
	while (ranking->limit && ranking->rows.count > ranking->limit) {
		free(ranking->rows.items[--ranking->rows.count].weights);
		ranker->is_full = true;
	}
}

/* Keeps a copy of the row, if it may be among the heaviest. */
static int offer(struct ranker *ranker, const struct tp_ranked_row *row)
{
	struct tp_ranking *ranking = ranker->ranking;
	size_t size = ranker->tree->nr_measures * sizeof(*row->weights);
	struct tp_ranked_row copy;

	ranking->nr_all_rows++;
	ranking->all_self += row->self;
	if ((ranking->by_total ? row->total : row->self) < ranking->cutoff ||
	    (ranker->is_full &&
	     ranker->compare(row, &ranking->rows.items[ranking->limit - 1]) >
		     0))
		return 0;
	copy = *row;
	copy.weights = malloc(size);
	if (!copy.weights || !tp_vec_push(&ranking->rows, copy)) {
		free(copy.weights);
		return -ENOMEM;
	}
	memcpy(copy.weights, row->weights, size);
	if (ranking->rows.count == 2 * (uint64_t)ranking->limit)
		sort_and_cut(ranker);
	return 0;
}

static int offer_whole_table(struct ranker *ranker)
{
	struct tp_table table;
	int err = tp_table_build(&table, ranker->tree);

	for (size_t i = 0; !err && i < table.rows.count; i++) {
		const struct tp_table_row *row = &table.rows.items[i];
		const struct tp_ranked_row ranked = {
			.self = *row->self,
			.total = *row->total,
			.order = (uint64_t)(row->self - table.weights),
			.group = row->group,
			.place = row->place,
			.weights = row->self,
		};

		err = offer(ranker, &ranked);
	}
	tp_table_uninit(&table);
	return err;
}

/* During this walk, `row_of_place` says whether a place is on the path. */
static int enter_node(void *data, uint32_t node, uint32_t depth)
{
	struct ranker *ranker = data;
	struct shared_node *shared = &ranker->nodes[node];

	if (!depth)
		return 0;
	shared->parent = tp_node_parent(ranker->tree, node);
	shared->place = tp_node_label(ranker->tree, node);
	shared->repeats = ranker->row_of_place[shared->place];
	ranker->row_of_place[shared->place] = true;
	return 0;
}

static void leave_node(void *data, uint32_t node)
{
	struct ranker *ranker = data;
	const struct shared_node *shared = &ranker->nodes[node];

	ranker->row_of_place[shared->place] = shared->repeats;
}

static int describe_nodes(struct ranker *ranker)
{
	struct tp_tree linked = *ranker->tree;
	int err = tp_tree_link_unsorted(&linked);

	if (!err)
		err = tp_tree_walk(&linked, enter_node, leave_node, ranker);
	tp_tree_unlink(&linked);
	return err;
}

static uint32_t find_row(struct ranker *ranker, uint32_t place)
{
	size_t width = ranker->tree->nr_measures;

	if (!ranker->row_of_place[place]) {
		ranker->rows[ranker->nr_rows] = (struct tp_ranked_row){
			.order = UINT64_MAX,
			.place = place,
			.weights = &ranker->weights[ranker->nr_rows * width],
		};
		ranker->row_of_place[place] = ++ranker->nr_rows;
	}
	return ranker->row_of_place[place] - 1;
}

/* Visits a node and those of its callers that the group has not yet reached. */
static struct visit *reach(struct ranker *ranker, uint32_t leaf)
{
	struct shared_node *nodes = ranker->nodes;
	uint32_t first = ranker->nr_visits, node = leaf, known;

	for (; node && !nodes[node].visit; node = nodes[node].parent)
		ranker->nr_visits++;
	known = nodes[node].visit;
	node = leaf;
	for (uint32_t i = ranker->nr_visits; i-- > first;) {
		ranker->visits[i] = (struct visit){
			.node = node,
			.parent = i == first ? known : i - 1,
			.row = find_row(ranker, nodes[node].place),
			.size = 1,
			.repeats = nodes[node].repeats,
		};
		nodes[node].visit = i;
		node = nodes[node].parent;
	}
	return &ranker->visits[nodes[leaf].visit];
}

static void add_members(struct ranker *ranker, struct tp_members members)
{
	const struct tp_tree *tree = ranker->tree;
	uint64_t weights[TP_MAX_MEASURES];

	for (uint32_t i = members.first; i < members.end; i++) {
		const struct tp_member *member = &tree->members[i];
		struct visit *visit = reach(ranker, member->node);

		if (members.end - i > MEMBERS_AHEAD) {
			const struct tp_member *soon = member + MEMBERS_AHEAD;

			__builtin_prefetch(&ranker->nodes[soon->node]);
			__builtin_prefetch(
				&tree->profile->rows.items[soon->row]);
		}
		tp_weigh_row(tree->profile, ranker->query, member->row,
			     ranker->carry, weights);
		visit->total += weights[0];
		tp_add_weights(ranker->rows[visit->row].weights, weights,
			       tree->nr_measures);
	}
}

static void sum_totals(struct ranker *ranker)
{
	for (uint32_t i = ranker->nr_visits; --i;) {
		const struct visit *visit = &ranker->visits[i];

		ranker->visits[visit->parent].total += visit->total;
		ranker->visits[visit->parent].size += visit->size;
		if (!visit->repeats)
			ranker->rows[visit->row].total += visit->total;
		ranker->nodes[visit->node].visit = 0;
	}
}

/* As tp_table_build() would meet them, in a tree of this group alone. */
static void order_rows(struct ranker *ranker, uint32_t group)
{
	for (uint32_t i = 1; i < ranker->nr_visits; i++) {
		struct visit *visit = &ranker->visits[i];
		struct visit *parent = &ranker->visits[visit->parent];
		struct tp_ranked_row *row = &ranker->rows[visit->row];

		row->order = TP_MIN(row->order,
				    tp_key_pair(group, parent->next_order));
		visit->next_order = parent->next_order + 1;
		parent->next_order += visit->size;
	}
}

static int offer_group(struct ranker *ranker, uint32_t group)
{
	size_t width = ranker->tree->nr_measures;
	int err = 0;

	ranker->visits[0] = (struct visit){ 0 };
	ranker->nr_visits = 1;
	ranker->nr_rows = 0;
	add_members(ranker, ranker->tree->members_of_group[group]);
	sum_totals(ranker);
	order_rows(ranker, group);
	for (uint32_t i = 0; !err && i < ranker->nr_rows; i++) {
		struct tp_ranked_row *row = &ranker->rows[i];

		row->group = group;
		row->self = row->weights[0];
		err = offer(ranker, row);
		ranker->row_of_place[row->place] = 0;
	}
	memset(ranker->weights, 0, ranker->nr_rows * width * sizeof(uint64_t));
	return err;
}

static int offer_groups(struct ranker *ranker)
{
	const struct tp_tree *tree = ranker->tree;
	size_t nr_nodes = tp_tree_size(tree), nr_places = tree->places.count;
	int err = -ENOMEM;

	ranker->nodes = tp_new_array(nr_nodes, sizeof(*ranker->nodes));
	ranker->visits = tp_new_array(nr_nodes, sizeof(*ranker->visits));
	ranker->row_of_place = tp_new_array(nr_places, sizeof(uint32_t));
	ranker->rows = tp_new_array(nr_places, sizeof(*ranker->rows));
	ranker->weights =
		tp_new_array(nr_places * tree->nr_measures, sizeof(uint64_t));
	if (ranker->nodes && ranker->visits && ranker->row_of_place &&
	    ranker->rows && ranker->weights)
		err = describe_nodes(ranker);
	for (uint32_t group = 0; !err && group < tree->groups.count; group++)
		err = offer_group(ranker, group);
	free(ranker->nodes);
	free(ranker->visits);
	free(ranker->row_of_place);
	free(ranker->rows);
	free(ranker->weights);
	return err;
}

int tp_rank_rows(struct tp_ranking *ranking, const struct tp_tree *tree,
		 const struct tp_query *query)
{
	struct ranker ranker = {
		.ranking = ranking,
		.tree = tree,
		.query = query,
		.compare = ranking->by_total ? compare_by_total :
					       tp_compare_by_self,
	};
	int err = tree->members ? offer_groups(&ranker) :
				  offer_whole_table(&ranker);

	sort_and_cut(&ranker);
	return err;
}

void tp_ranking_uninit(struct tp_ranking *ranking)
{
	tp_vec_for_each(row, &ranking->rows)
		free(row->weights);
	tp_vec_free(&ranking->rows);
}
