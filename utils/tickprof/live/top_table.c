// SPDX-License-Identifier: GPL-2.0-or-later
/* Works out top's header and rows from the recent samples. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/profile/summary.h"
#include "utils/tickprof/labels.h"
#include "utils/tickprof/live/top.h"

#define IMAGE_WIDTH 20

static double context_share(const struct tp_summary *summary,
			    enum tickprof_context context)
{
	return percent_of(summary->by_context[context], summary->all_contexts);
}

static void write_header(struct top *top, const struct tp_summary *summary)
{
	const struct tp_profile *profile = top->input.profile;
	const struct tp_segment *settings = &profile->runs.items[0].settings;
	uint64_t shown_ns = TP_MIN(summary->span_ns, top->span_ns);

	snprintf(top->header[0], TOP_TEXT_SIZE,
		 "%s (%s), %" PRIu32 " CPU%s, %.0f Hz, last %.0f s: %" PRIu64
		 " samples, %" PRIu64 " lost in all",
		 settings->hostname, settings->machine, settings->nr_cpus,
		 settings->nr_cpus == 1 ? "" : "s", summary->hz_achieved,
		 (double)shown_ns / TP_NS_PER_S, summary->samples,
		 summary->account.lost);
	snprintf(
		top->header[1], TOP_TEXT_SIZE,
		"user %.1f%%, kernel %.1f%%, softirq %.1f%%, interrupts off %.1f%%, idle %.1f%%",
		context_share(summary, TICKPROF_CONTEXT_USER),
		context_share(summary, TICKPROF_CONTEXT_KERNEL),
		context_share(summary, TICKPROF_CONTEXT_SOFTIRQ),
		context_share(summary, TICKPROF_CONTEXT_IRQS_OFF),
		context_share(summary, TICKPROF_CONTEXT_IDLE));
	tp_make_printable(top->header[0]);
}

static int add_row(struct top *top, const struct tp_tree *tree, uint32_t place,
		   double self, double total)
{
	const struct top_row row = {
		.function = tree->places.items[place].function,
		.name = place_function(tree, place)->name,
		.image = place_image(tree, place)->name,
		.in_kernel = place_image(tree, place)->in_kernel,
		.self = self,
		.total = total,
	};

	return tp_vec_push(&top->rows, row) ? 0 : -ENOMEM;
}

static int list_functions(struct top *top, const struct tp_tree *tree)
{
	struct tp_table table;
	int err = tp_table_build(&table, tree);

	tp_vec_for_each(row, &table.rows)
		if (!err && (*row->self || top->order != TOP_BY_SELF))
			err = add_row(top, tree, row->place,
				      percent_of(*row->self, tree->sum[0]),
				      percent_of(*row->total, tree->sum[0]));
	tp_table_uninit(&table);
	return err;
}

static int list_callers(struct top *top, const struct tp_tree *tree)
{
	uint32_t function = top->opened[top->depth - 1];
	struct tp_edges edges;
	uint64_t sum = 0;
	int err = tp_edges_build(&edges, tree);

	tp_vec_for_each(edge, &edges.edges)
		if (tree->places.items[edge->callee].function == function)
			sum += *edge->weights;
	tp_vec_for_each(edge, &edges.edges)
		if (!err &&
		    tree->places.items[edge->callee].function == function)
			err = add_row(top, tree, edge->caller,
				      percent_of(*edge->weights, sum),
				      percent_of(*edge->weights, tree->sum[0]));
	tp_edges_uninit(&edges);
	return err;
}

static int compare_rows(const void *left, const void *right, void *data)
{
	const struct top_row *a = left, *b = right;
	const struct top *top = data;

	if (top->order == TOP_BY_SELF && a->self != b->self)
		return TP_COMPARE(b->self, a->self);
	if (top->order != TOP_BY_NAME && a->total != b->total)
		return TP_COMPARE(b->total, a->total);
	return strcmp(a->name, b->name);
}

static int list_rows(struct top *top, const struct tp_filter *filter)
{
	struct tp_query query = input_query(&top->input, TP_KEY_SYMBOL);
	struct tp_tree tree;
	int err;

	query.filter = filter;
	query.stacks = true;
	query.pool_kernel = true;
	err = tp_tree_build(&tree, top->input.profile, &query);
	if (!err)
		err = top->depth ? list_callers(top, &tree) :
				   list_functions(top, &tree);
	tp_tree_uninit(&tree);
	if (top->rows.count)
		qsort_r(top->rows.items, top->rows.count,
			sizeof(*top->rows.items), compare_rows, top);
	return err;
}

int top_refresh(struct top *top)
{
	struct tp_profile *profile = top->input.profile;
	struct tp_filter filter = { 0 };
	struct tp_summary summary;
	int err;

	top->has_news = false;
	top->rows.count = 0;
	if (!profile->runs.count)
		return 0;
	err = tp_profile_summarise(profile, &summary);
	if (!err && summary.span_ns > top->span_ns) {
		tp_profile_forget(profile, summary.span_ns - top->span_ns);
		err = tp_profile_summarise(profile, &summary);
	}
	if (!err && !top->with_idle)
		err = tp_filter_add(&filter, TP_KEY_CONTEXT, TP_RULE_EXCLUDE,
				    "idle", NULL);
	if (!err && *top->process)
		err = tp_filter_add(&filter, TP_KEY_PROCESS, 0, top->process,
				    NULL);
	if (!err) {
		write_header(top, &summary);
		/* With an event, the table follows the first one. */
		top->input.measure = profile->events.count ? TP_MEASURE_EVENT :
							     TP_MEASURE_TIME;
		err = list_rows(top, &filter);
	}
	tp_filter_uninit(&filter);
	return err ? tp_fail_errno(&top->via.error, err,
				   "cannot show the samples") :
		     0;
}

void top_put_titles(const struct top *top, struct tp_buffer *text)
{
	const struct tp_profile *profile = top->input.profile;

	tp_put_format(text, "%7s %7s  %-*s ", top->depth ? "Share" : "Self",
		      "Total", IMAGE_WIDTH, "Image");
	if (top->depth) {
		tp_put_text(text, "Callers of ");
		tp_put_printable(
			text,
			profile->functions.items[top->opened[top->depth - 1]]
				.name);
	} else {
		tp_put_text(text, "Function");
	}
	if (profile->events.count) {
		tp_put_text(text, ", by ");
		tp_put_printable(text, profile->events.items[0].recorded.name);
	}
	if (*top->process) {
		tp_put_text(text, ", in ");
		tp_put_printable(text, top->process);
	}
}

void top_put_row(const struct top *top, const struct top_row *row,
		 struct tp_buffer *text)
{
	char image[IMAGE_WIDTH + 1];

	snprintf(image, sizeof(image), "%s", row->image);
	tp_put_format(text, "%6.2f%% %6.2f%%  %-*s ", row->self, row->total,
		      IMAGE_WIDTH, tp_make_printable(image));
	tp_put_printable(text, row->name);
}
