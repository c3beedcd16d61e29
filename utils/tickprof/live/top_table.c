// SPDX-License-Identifier: GPL-2.0-or-later
/* Works out top's header and rows from the recent samples. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "host/query/missing.h"
#include "host/profile/summary.h"
#include "lib/base/text.h"
#include "utils/tickprof/live/top.h"
#include "utils/tickprof/views/labels.h"

#define IMAGE_WIDTH 20

static void write_contexts(char line[TOP_TEXT_SIZE],
			   const struct tp_summary *summary)
{
	struct tp_buffer text = { 0 };

	for (unsigned int i = 0; i < TP_NR_KINDS; i++) {
		/* The usual kinds keep their places from refresh to refresh. */
		if (i > TICKPROF_CONTEXT_IDLE && !summary->by_context[i])
			continue;
		if (tp_kind_of(i)->is_cpu_time)
			tp_put_format(&text, "%s%s %.1f%%", i ? ", " : "",
				      tp_kind_of(i)->label,
				      percent_of(summary->by_context[i],
						 summary->all_contexts));
	}
	snprintf(line, TOP_TEXT_SIZE, "%s", tp_buffer_string(&text));
	tp_buffer_free(&text);
}

/* The largest gap in what is shown. A live stream always lacks its end. */
static void write_gap(char line[TOP_TEXT_SIZE],
		      const struct tp_profile *profile, uint64_t from_ns)
{
	const struct tp_filter shown = { .from_ns = from_ns };
	const struct tp_gap *largest = NULL;
	char text[TP_GAP_TEXT_SIZE];

	tp_vec_for_each(gap, &profile->gaps.list)
		if (gap->kind != TP_GAP_UNCLOSED &&
		    tp_gap_concerns(gap, &shown) &&
		    (!largest || gap->samples >= largest->samples))
			largest = gap;
	*line = '\0';
	if (largest)
		snprintf(line, TOP_TEXT_SIZE, "This view is partial: %s",
			 tp_gap_describe(largest, text));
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
	write_contexts(top->header[1], summary);
	write_gap(top->header[2], profile, summary->span_ns - shown_ns);
	tp_make_printable(top->header[0]);
}

static int add_row(struct top *top, const struct tp_tree *tree, uint32_t place,
		   double self, double total)
{
	const struct top_row row = {
		.function = tree->places.items[place].function,
		.name = tp_place_name(tree, place),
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
	struct tp_table calls;
	uint64_t sum = 0;
	int err = tp_table_of_calls(&calls, tree);

	top->opened_name = tree->profile->functions.items[function].name;
	for (uint32_t i = 0; i < tree->places.count; i++)
		if (tree->places.items[i].function == function)
			top->opened_name = tp_place_name(tree, i);
	tp_vec_for_each(call, &calls.rows)
		if (tree->places.items[call->place].function == function)
			sum += *call->total;
	tp_vec_for_each(call, &calls.rows)
		if (!err &&
		    tree->places.items[call->place].function == function)
			err = add_row(top, tree, call->caller,
				      percent_of(*call->total, sum),
				      percent_of(*call->total, tree->sum[0]));
	tp_table_uninit(&calls);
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
	tp_vec_sort_with(&top->rows, compare_rows, top);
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
	err = tp_loader_balance(top->input.loader);
	if (!err)
		err = tp_profile_summarise(profile, &summary);
	if (!err && summary.span_ns > top->span_ns) {
		tp_profile_forget(profile, summary.span_ns - top->span_ns);
		err = tp_profile_summarise(profile, &summary);
	}
	if (!err && !top->with_idle)
		err = tp_filter_drop_idle(&filter, NULL);
	if (!err && *top->process)
		err = tp_filter_add(&filter, TP_KEY_PROCESS, 0, top->process,
				    NULL);
	if (!err) {
		write_header(top, &summary);
		/* With an event, the table follows the first one. */
		top->input.measure = profile->events.count ? TP_MEASURE_EVENT :
							     TP_MEASURE_TIME;
		err = list_rows(top, &filter);
		tp_profile_flush_warnings(profile);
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
		tp_put_printable(text, top->opened_name);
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

void top_put_row(const struct top_row *row, struct tp_buffer *text)
{
	char image[IMAGE_WIDTH + 1];

	snprintf(image, sizeof(image), "%s", row->image);
	tp_put_format(text, "%6.2f%% %6.2f%%  %-*s ", row->self, row->total,
		      IMAGE_WIDTH, tp_make_printable(image));
	tp_put_printable(text, row->name);
}
