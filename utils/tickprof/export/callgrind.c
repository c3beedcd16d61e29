// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The Callgrind format, for KCachegrind and callgrind_annotate. Sampling cannot
 * count calls, so the count of a call is its first cost.
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/tickprof/export/export.h"

#define NO_FILE "???"

enum name_space {
	OBJECTS,
	FILES,
	FUNCTIONS,
	NR_NAME_SPACES
};

struct callgrind {
	const struct tp_tree *tree;
	FILE *file;
	struct tp_intern names[NR_NAME_SPACES];
	struct tp_buffer text;
	struct tp_line *homes; /* where each function starts */
	bool failed;
};

static void ask(struct export *export)
{
	export->query.keys =
		TP_KEY_CUT | TP_KEY_SYMBOL | (export->lines ? TP_KEY_LINE : 0);
	ask_periods(export);
	add_other_measures(&export->query, export->input->profile);
}

static const char *printable(struct callgrind *out, const char *text)
{
	tp_buffer_clear(&out->text);
	tp_put_printable(&out->text, text[strspn(text, " ")] ? text : "_");
	out->failed |= out->text.failed;
	return tp_buffer_string(&out->text);
}

/* A name is spelt out once, and from then on is its number. */
static void write_name(struct callgrind *out, const char *key,
		       enum name_space space, const char *name)
{
	const char *text = printable(out, name ? name : NO_FILE);
	uint32_t id = 0;
	int added = tp_intern_add_string(&out->names[space], text, &id);

	out->failed |= added < 0;
	fprintf(out->file, "%s=(%u)%s%s\n", key, id + 1, added ? " " : "",
		added ? text : "");
}

static void write_costs(const struct callgrind *out, const uint64_t *weights)
{
	for (uint32_t i = 0; i < out->tree->nr_measures; i++)
		fprintf(out->file, " %" PRIu64, weights[i]);
	fputc('\n', out->file);
}

static void write_header(struct callgrind *out, struct export *export)
{
	const struct tp_profile *profile = out->tree->profile;

	fputs("# callgrind format\nversion: 1\ncreator: " PACKAGE_STRING "\n",
	      out->file);
	if (profile->runs.count && *profile->runs.items[0].settings.command)
		fprintf(out->file, "cmd: %s\n",
			printable(out,
				  profile->runs.items[0].settings.command));
	tp_vec_for_each(fact, &export->facts.list)
		fprintf(out->file, "desc: %s: %s\n", fact->label,
			printable(out, tp_buffer_string(&fact->text)));
	fputs("positions: line\nevents:", out->file);
	for (uint32_t i = 0; i < export->query.nr_measures; i++) {
		uint32_t measure = export->query.measures[i];
		const char *name = measure == TP_MEASURE_TIME ?
					   "ns" :
					   measure_title(profile, measure);

		fputs(isalpha((unsigned char)*name) ? " " : " e", out->file);
		for (; *name; name++)
			fputc(isalnum((unsigned char)*name) && isascii(*name) ?
				      *name :
				      '_',
			      out->file);
	}
	fputs("\nsummary:", out->file);
	write_costs(out, out->tree->sum);
}

/* Readers know a function by its file and name, so it must have one file. */
static void find_homes(struct callgrind *out)
{
	const struct tp_tree *tree = out->tree;

	tp_vec_for_each(place, &tree->places) {
		const struct tp_profile_function *function =
			&tree->profile->functions.items[place->function];
		struct tp_code *code =
			tree->profile->images.items[function->image].code;
		struct tp_line *home = &out->homes[place->function];

		if (home->file || !place->file)
			continue;
		if (function->inlined ||
		    !tp_code_line(code, function->start, TICKPROF_FRAME_EXACT,
				  home) ||
		    !home->file)
			*home = (struct tp_line){ .file = place->file,
						  .line = place->line };
	}
}

static void write_position(struct callgrind *out, uint32_t index)
{
	const struct tp_place *place = &out->tree->places.items[index];
	const char *home = out->homes[place->function].file;

	fputc('\n', out->file);
	write_name(out, "ob", OBJECTS,
		   place_image(out->tree, index)->recorded.name);
	write_name(out, "fl", FILES, home);
	write_name(out, "fn", FUNCTIONS,
		   place_function(out->tree, index)->name);
	if (place->file && home && strcmp(place->file, home) != 0)
		write_name(out, "fi", FILES, place->file);
}

static void write_call(struct callgrind *out, uint32_t line, uint32_t callee,
		       const uint64_t *weights)
{
	const struct tp_tree *tree = out->tree;
	const struct tp_line *home =
		&out->homes[tree->places.items[callee].function];

	write_name(out, "cob", OBJECTS,
		   place_image(tree, callee)->recorded.name);
	write_name(out, "cfi", FILES, home->file);
	write_name(out, "cfn", FUNCTIONS, place_function(tree, callee)->name);
	fprintf(out->file, "calls=%" PRIu64 " %u\n%u", TP_MAX(*weights, 1),
		home->line, line);
	write_costs(out, weights);
}

static void write_self_costs(struct callgrind *out)
{
	struct tp_table table;

	out->failed |= tp_table_build(&table, out->tree) != 0;
	tp_vec_for_each(row, &table.rows) {
		uint64_t any = 0;

		for (uint32_t i = 0; i < out->tree->nr_measures; i++)
			any |= row->self[i];
		if (!any)
			continue;
		write_position(out, row->place);
		fprintf(out->file, "%u",
			out->tree->places.items[row->place].line);
		write_costs(out, row->self);
	}
	tp_table_uninit(&table);
}

static void write_calls(struct callgrind *out)
{
	const struct tp_place *places = out->tree->places.items;
	uint32_t last = TP_NONE;
	struct tp_table calls;

	out->failed |= tp_table_of_calls(&calls, out->tree) != 0;
	tp_vec_for_each(call, &calls.rows) {
		/* Readers would add it to the function's total once more. */
		if (places[call->caller].function ==
		    places[call->place].function)
			continue;
		if (call->caller != last)
			write_position(out, call->caller);
		last = call->caller;
		write_call(out, places[last].line, call->place, call->total);
	}
	tp_table_uninit(&calls);
}

static void write_cut_calls(struct callgrind *out)
{
	const struct tp_tree *tree = out->tree;

	for (uint32_t root = tree->first_root; root != TP_NONE;
	     root = tree->next_sibling[root]) {
		if (!tree->groups.items[tp_node_label(tree, root)].cut)
			continue;
		fputc('\n', out->file);
		write_name(out, "ob", OBJECTS, NULL);
		write_name(out, "fl", FILES, NULL);
		write_name(out, "fn", FUNCTIONS, TRUNCATED_LABEL);
		for (uint32_t node = tree->first_child[root]; node != TP_NONE;
		     node = tree->next_sibling[node])
			write_call(out, 0, tp_node_label(tree, node),
				   tp_node_total(tree, node));
	}
}

static int write_callgrind(struct export *export)
{
	struct callgrind out = {
		.tree = &export->tree,
		.file = export->file,
		.homes = calloc(export->tree.profile->functions.count + 1,
				sizeof(*out.homes)),
	};

	if (!out.homes)
		return fail_errno(-ENOMEM);
	find_homes(&out);
	write_header(&out, export);
	write_self_costs(&out);
	write_calls(&out);
	write_cut_calls(&out);
	for (size_t i = 0; i < NR_NAME_SPACES; i++)
		tp_intern_free(&out.names[i]);
	tp_buffer_free(&out.text);
	free(out.homes);
	return out.failed ? fail_errno(-ENOMEM) : 0;
}

const struct format callgrind_format = {
	.name = "callgrind",
	.suffix = ".callgrind",
	.arguments = ARGUMENTS_ALWAYS,
	.ask = ask,
	.write = write_callgrind,
};
