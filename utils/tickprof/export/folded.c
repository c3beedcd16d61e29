// SPDX-License-Identifier: GPL-2.0-or-later
/* "task;outermost;...;leaf WEIGHT", with each distinct line once. */
#include <errno.h>
#include <inttypes.h>

#include "lib/base/text.h"
#include "utils/tickprof/export/export.h"

/*
 * Functions of one name in two images read the same here, so the stacks are
 * merged again, by their text.
 */
struct folding {
	struct tp_intern names;
	struct tp_keys nodes; /* a parent and a name */
	TP_VEC(uint64_t) weights;
	struct tp_buffer text;
};

static void ask(struct export *export)
{
	export->query.keys = TP_KEY_COMM | TP_KEY_CUT | TP_KEY_SYMBOL;
	ask_periods(export);
}

static int add_name(struct folding *folding, const char *name,
		    const char *suffix, uint32_t *id)
{
	struct tp_buffer *text = &folding->text;

	tp_buffer_clear(text);
	tp_put_printable(text, *name ? name : "_");
	for (size_t i = 0; i < text->size; i++)
		if (text->data[i] == ';')
			text->data[i] = '_';
	tp_put_text(text, suffix);
	if (text->failed ||
	    tp_intern_add(&folding->names, text->data, text->size, id) < 0)
		return -ENOMEM;
	return 0;
}

/* Gives each place a name, and after those each group. */
static int name_labels(struct folding *folding, const struct tp_tree *tree,
		       uint32_t *ids)
{
	int err = 0;

	for (uint32_t i = 0; !err && i < tree->places.count; i++) {
		const struct tp_profile_function *function =
			place_function(tree, i);
		const char *suffix =
			place_image(tree, i)->in_kernel ? "_[k]" : "";

		err = add_name(folding, function->name,
			       function->inlined ? "_[i]" : suffix, ids++);
	}
	for (uint32_t i = 0; !err && i < tree->groups.count; i++) {
		const struct tp_group *group = &tree->groups.items[i];

		err = add_name(folding, group->comm,
			       group->cut ? ";" TRUNCATED_LABEL : "", ids++);
	}
	return err;
}

static int fold(struct folding *folding, const struct tp_tree *tree)
{
	size_t nr_labels = tree->places.count + tree->groups.count;
	uint32_t *names = calloc(nr_labels + 1, sizeof(*names));
	uint32_t *folded = calloc(tp_tree_size(tree) + 1, sizeof(*folded));
	int err = names && folded ? name_labels(folding, tree, names) : -ENOMEM;

	for (uint32_t node = 0; !err && node < tp_tree_size(tree); node++) {
		uint32_t parent = tp_node_parent(tree, node);
		uint32_t label = tp_node_label(tree, node);
		uint64_t key =
			parent == TP_NONE ?
				tp_key_pair(TP_NONE,
					    names[tree->places.count + label]) :
				tp_key_pair(folded[parent], names[label]);

		if (tp_keys_add(&folding->nodes, key, &folded[node]) < 0 ||
		    !tp_vec_extend(&folding->weights, (size_t)folded[node] + 1))
			err = -ENOMEM;
		else
			folding->weights.items[folded[node]] +=
				*tp_node_self(tree, node);
	}
	free(folded);
	free(names);
	return err;
}

static int write_lines(const struct folding *folding, FILE *file)
{
	TP_VEC(uint32_t) path = { 0 };
	int err = 0;

	for (uint32_t i = 0; !err && i < folding->weights.count; i++) {
		if (!folding->weights.items[i])
			continue;
		for (uint32_t at = i; !err && at != TP_NONE;) {
			uint64_t key = folding->nodes.keys.items[at];

			if (!tp_vec_push(&path, (uint32_t)key))
				err = -ENOMEM;
			at = (uint32_t)(key >> 32);
		}
		while (path.count) {
			fputs_unlocked(tp_intern_key(&folding->names,
						     path.items[--path.count]),
				       file);
			putc_unlocked(path.count ? ';' : ' ', file);
		}
		fprintf(file, "%" PRIu64 "\n", folding->weights.items[i]);
	}
	tp_vec_free(&path);
	return err;
}

static int write_folded(struct export *export)
{
	struct folding folding = { 0 };
	int err = fold(&folding, &export->tree);

	if (!err)
		err = write_lines(&folding, export->file);
	tp_intern_free(&folding.names);
	tp_keys_free(&folding.nodes);
	tp_vec_free(&folding.weights);
	tp_buffer_free(&folding.text);
	return err ? fail_errno(err) : 0;
}

const struct format folded_format = {
	.name = "folded",
	.suffix = ".folded",
	.ask = ask,
	.write = write_folded,
};
