// SPDX-License-Identifier: GPL-2.0-or-later
/* page/model.js describes the data. Names reach the page only inside it. */
#include "utils/tickprof/page.h"

#include <errno.h>

#include "lib/base/text.h"
#include "lib/profile/diff.h"
#include "utils/tickprof/export.h"
#include "utils/tickprof/json.h"

/* As Kind in page/model.js. */
enum kind {
	KIND_USER,
	KIND_KERNEL,
	KIND_INLINED,
	KIND_PSEUDO,
	KIND_TASK
};

struct node {
	uint32_t parent;
	uint32_t label;
};

struct task {
	const char *comm;
	uint32_t node;
};

/* The page's labels are the places, these two, and then the tasks. */
enum {
	LABEL_ALL,
	LABEL_TRUNCATED,
	LABEL_FIRST_TASK
};

struct writer {
	const struct page *page;
	struct json json;
	TP_VEC(struct node) nodes; /* the first is "all" */
	uint32_t *node_of; /* for each of the tree's */
	struct tp_keys task_ids;
	TP_VEC(struct task) tasks;
	struct tp_buffer text;
};

static uint32_t add_node(struct writer *writer, uint32_t parent, size_t label)
{
	if (!tp_vec_push(&writer->nodes,
			 (struct node){ parent, (uint32_t)label }))
		return TP_NONE;
	return (uint32_t)writer->nodes.count - 1;
}

static uint32_t add_root(struct writer *writer, const struct tp_group *group)
{
	size_t base = writer->page->tree->places.count;
	struct task task = { .comm = group->comm };
	uint32_t id;
	int added;

	if (!group->comm)
		return 0;
	added = tp_keys_add(&writer->task_ids, (uintptr_t)group->comm, &id);
	if (added > 0)
		task.node = add_node(writer, 0, base + LABEL_FIRST_TASK + id);
	if (added < 0 || task.node == TP_NONE ||
	    (added && !tp_vec_push(&writer->tasks, task)))
		return TP_NONE;
	task = writer->tasks.items[id];
	return group->cut ?
		       add_node(writer, task.node, base + LABEL_TRUNCATED) :
		       task.node;
}

static int arrange_nodes(struct writer *writer)
{
	const struct tp_tree *tree = writer->page->tree;
	uint32_t *node_of = calloc(tp_tree_size(tree) + 1, sizeof(*node_of));

	writer->node_of = node_of;
	if (!node_of ||
	    add_node(writer, 0, tree->places.count + LABEL_ALL) == TP_NONE)
		return -ENOMEM;
	for (uint32_t i = 0; i < tp_tree_size(tree); i++) {
		uint32_t parent = tp_node_parent(tree, i);
		uint32_t label = tp_node_label(tree, i);

		node_of[i] =
			parent == TP_NONE ?
				add_root(writer, &tree->groups.items[label]) :
				add_node(writer, node_of[parent], label);
		if (node_of[i] == TP_NONE)
			return -ENOMEM;
	}
	return 0;
}

static void write_text(struct writer *writer, const char *key, const char *text)
{
	writer->text.size = 0;
	tp_put_printable(&writer->text, text);
	json_string(&writer->json, key, tp_buffer_string(&writer->text));
}

static void write_label(struct writer *writer, const char *name,
			const char *image, enum kind kind)
{
	json_begin_array(&writer->json, NULL);
	write_text(writer, NULL, name);
	write_text(writer, NULL, image);
	json_uint(&writer->json, NULL, kind);
	json_end_array(&writer->json);
}

static enum kind kind_of(const struct tp_tree *tree, uint32_t place)
{
	const struct tp_profile_image *image = place_image(tree, place);

	if (image->recorded.kind == TICKPROF_IMAGE_NONE)
		return KIND_PSEUDO;
	if (image->in_kernel)
		return KIND_KERNEL;
	return place_function(tree, place)->inlined ? KIND_INLINED : KIND_USER;
}

static void write_tree(struct writer *writer)
{
	const struct tp_tree *tree = writer->page->tree;
	struct json *json = &writer->json;

	json_begin_array(json, "labels");
	for (uint32_t i = 0; i < tree->places.count; i++)
		write_label(writer, place_function(tree, i)->name,
			    kind_of(tree, i) == KIND_PSEUDO ?
				    "" :
				    place_image(tree, i)->name,
			    kind_of(tree, i));
	write_label(writer, "all", "", KIND_TASK);
	write_label(writer, TRUNCATED_LABEL, "", KIND_PSEUDO);
	tp_vec_for_each(task, &writer->tasks)
		write_label(writer, task->comm, "", KIND_TASK);
	json_end_array(json);
	json_begin_array(json, "up");
	for (size_t i = 0; i < writer->nodes.count; i++)
		json_uint(json, NULL, i - writer->nodes.items[i].parent);
	json_end_array(json);
	json_begin_array(json, "label");
	tp_vec_for_each(node, &writer->nodes)
		json_uint(json, NULL, node->label);
	json_end_array(json);
}

static uint64_t common_factor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* Without a timeline, each node of the tree is a cell. */
static size_t count_cells(const struct page *page)
{
	return page->timeline ? page->timeline->cells.keys.count :
				tp_tree_size(page->tree);
}

static uint64_t cell_key(const struct page *page, size_t cell)
{
	return page->timeline ? page->timeline->cells.keys.items[cell] :
				tp_key_pair((uint32_t)cell, 0);
}

static void write_measure(struct writer *writer, uint32_t index)
{
	const struct page *page = writer->page;
	const uint64_t *weights = page->timeline ?
					  page->timeline->weights.items :
					  page->tree->self.items;
	size_t stride = page->tree->nr_measures, count = count_cells(page);
	struct json *json = &writer->json;
	uint64_t unit = 0;

	for (size_t i = 0; i < count && unit != 1; i++)
		unit = common_factor(weights[i * stride + index], unit);
	unit = TP_MAX(unit, 1);
	json_begin_object(json, NULL);
	write_text(writer, "name",
		   measure_title(page->tree->profile, page->measures[index]));
	json_bool(json, "timed", page->measures[index] == TP_MEASURE_TIME);
	json_uint(json, "unit", unit);
	json_begin_array(json, "weights");
	for (size_t i = 0; i < count; i++)
		json_uint(json, NULL, weights[i * stride + index] / unit);
	json_end_array(json);
	json_end_object(json);
}

static void write_cells(struct writer *writer)
{
	const struct page *page = writer->page;
	struct json *json = &writer->json;
	size_t count = count_cells(page);

	json_uint(json, "bins", page->timeline ? page->timeline->nr_bins : 1);
	json_uint(json, "binNs", page->timeline ? page->timeline->bin_ns : 0);
	json_begin_array(json, "cellNode");
	for (size_t i = 0; i < count; i++)
		json_uint(json, NULL, writer->node_of[cell_key(page, i) >> 32]);
	json_end_array(json);
	json_begin_array(json, "cellBin");
	for (size_t i = 0; i < count; i++)
		json_uint(json, NULL, (uint32_t)cell_key(page, i) & ~CELL_IDLE);
	json_end_array(json);
	json_begin_array(json, "idleCells");
	for (size_t i = 0; i < count; i++)
		if (cell_key(page, i) & CELL_IDLE)
			json_uint(json, NULL, i);
	json_end_array(json);
	json_begin_array(json, "measures");
	for (uint32_t i = 0; i < page->tree->nr_measures; i++)
		write_measure(writer, i);
	json_end_array(json);
}

static void write_data(struct writer *writer)
{
	const struct page *page = writer->page;
	struct json *json = &writer->json;

	json_begin_object(json, NULL);
	write_text(writer, "title", page->title);
	json_begin_array(json, "facts");
	tp_vec_for_each(fact, &page->facts->list) {
		json_begin_object(json, NULL);
		json_string(json, "label", fact->label);
		write_text(writer, "text", tp_buffer_string(&fact->text));
		json_bool(json, "warning", fact->warning);
		json_end_object(json);
	}
	json_end_array(json);
	if (page->work) {
		json_begin_object(json, "diff");
		json_double(json, "newWork", page->work[TP_DIFF_NEW]);
		json_double(json, "oldWork", page->work[TP_DIFF_OLD]);
		json_double(json, "sigmas", TP_DIFF_SIGMAS);
		json_end_object(json);
	}
	write_tree(writer);
	write_cells(writer);
	json_end_object(json);
}

int write_page(const struct page *page, FILE *file)
{
	struct writer writer = { .page = page, .json.file = file };
	int err = arrange_nodes(&writer);

	if (!err) {
		fprintf(file,
			"%s<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">",
			page_body, page_style);
		write_data(&writer);
		fprintf(file,
			"</script>\n<script>\n%s</script>\n</body>\n</html>\n",
			page_script);
	}
	if (writer.text.failed)
		err = -ENOMEM;
	tp_vec_free(&writer.nodes);
	tp_vec_free(&writer.tasks);
	tp_keys_free(&writer.task_ids);
	tp_buffer_free(&writer.text);
	free(writer.node_of);
	return err ? fail_errno(err) : 0;
}
