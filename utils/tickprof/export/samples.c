// SPDX-License-Identifier: GPL-2.0-or-later
/* The samples in order of time, a line each, to be read beside a log. */
#include <errno.h>
#include <inttypes.h>

#include "lib/base/text.h"
#include "utils/tickprof/export/export.h"

struct entry {
	struct tp_profile_row row;
	uint64_t weight;
	uint32_t node;
	uint32_t arrival;
};

struct listing {
	TP_VEC(struct entry) entries;
	struct tp_buffer text;
};

static int add_entry(void *data, const struct tp_profile_row *row,
		     uint32_t node, const uint64_t *weights)
{
	struct listing *listing = data;
	const struct entry entry = { *row, weights[0], node,
				     (uint32_t)listing->entries.count };

	return !entry.weight || tp_vec_push(&listing->entries, entry) ? 0 :
									-ENOMEM;
}

static void ask(struct export *export)
{
	export->query.keys = TP_KEY_CUT | TP_KEY_SYMBOL;
	export->query.visit = add_entry;
	export->query.data = export->state;
	ask_periods(export);
}

static void free_listing(void *state)
{
	struct listing *listing = state;

	tp_vec_free(&listing->entries);
	tp_buffer_free(&listing->text);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return TP_COMPARE(a->row.time_ns, b->row.time_ns) ?:
		       TP_COMPARE(a->arrival, b->arrival);
}

static void put_fraction(struct tp_buffer *text, uint64_t ns)
{
	tp_put_format(text, ".%06" PRIu64 "\t",
		      (uint64_t)(ns % TP_NS_PER_S / TP_NS_PER_US));
}

static void put_seconds(struct tp_buffer *text, uint64_t ns)
{
	tp_put_format(text, "%" PRIu64, (uint64_t)(ns / TP_NS_PER_S));
	put_fraction(text, ns);
}

static void put_times(struct tp_buffer *text, const struct tp_profile_run *run,
		      uint64_t time_ns)
{
	uint64_t board_ns = time_ns + run->zero_ns;
	uint64_t wall_ns = run->end_wall_ns -
			   TP_MIN(run->end_wall_ns, run->end_ns - board_ns);

	put_seconds(text, time_ns);
	put_seconds(text, board_ns);
	put_wall_time(text, wall_ns);
	put_fraction(text, wall_ns);
}

/* From the innermost frame outwards, so that a line's start says the most. */
static void put_stack(struct tp_buffer *text, const struct tp_tree *tree,
		      uint32_t node)
{
	const char *separator = "";

	for (; tp_node_parent(tree, node) != TP_NONE;
	     node = tp_node_parent(tree, node), separator = " < ") {
		tp_put_text(text, separator);
		tp_put_printable(
			text,
			place_function(tree, tp_node_label(tree, node))->name);
	}
	if (tree->groups.items[tp_node_label(tree, node)].cut)
		tp_put_text(text, " < " TRUNCATED_LABEL);
}

static void put_entry(struct tp_buffer *text, const struct tp_tree *tree,
		      const struct entry *entry)
{
	const struct tp_profile *profile = tree->profile;
	const struct tp_origin *origin =
		&profile->origins.items[entry->row.origin];
	const struct tp_profile_task *task =
		&profile->tasks.items[origin->task];

	put_times(text, &profile->runs.items[origin->run], entry->row.time_ns);
	if (origin->cpu == TP_NONE)
		tp_put_text(text, "-");
	else
		tp_put_format(text, "%u", origin->cpu);
	tp_put_format(text, "\t%u\t%u\t",
		      profile->processes.items[task->process].pid, task->tid);
	tp_put_printable(text, task->comm);
	tp_put_format(text, "\t%s\t%" PRIu64 "\t",
		      tp_context_name(origin->context), entry->weight);
	put_stack(text, tree, entry->node);
}

static int write_samples(struct export *export)
{
	struct listing *listing = export->state;

	tp_vec_sort(&listing->entries, compare_entries);
	fprintf(export->file,
		"# time\tmonotonic\tUTC\tcpu\tpid\ttid\tthread\tcontext\t%s\tstack\n",
		export->query.measures[0] < TP_MEASURE_EVENT ?
			tp_profile_measure_name(export->tree.profile,
						export->query.measures[0]) :
			"events");
	tp_vec_for_each(entry, &listing->entries) {
		tp_buffer_clear(&listing->text);
		put_entry(&listing->text, &export->tree, entry);
		if (listing->text.failed)
			return fail_errno(-ENOMEM);
		fprintf(export->file, "%s\n", tp_buffer_string(&listing->text));
	}
	return 0;
}

const struct format samples_format = {
	.name = "samples",
	.suffix = ".samples",
	.ask = ask,
	.state_size = sizeof(struct listing),
	.free_state = free_listing,
	.write = write_samples,
};
