// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/page/sources.h"

#include <errno.h>

#include "host/symbols/source.h"

/* Lighter lines keep their numbers and their weights, but get no text. */
#define MAX_LINES_WITH_TEXT 2000U
#define LINES_AROUND 2U
#define MAX_LINE_SIZE 240

/* The files that gave trouble of one kind. The first is the hottest. */
struct trouble {
	const char *first;
	bool several;
};

static int compare_lines(const void *left, const void *right)
{
	const struct sampled_line *a = left, *b = right;

	return a->weight != b->weight ? TP_COMPARE(b->weight, a->weight) :
					TP_COMPARE(a->place, b->place);
}

static int add_sample(struct sources *sources,
		      const struct page_samples *samples, size_t index)
{
	const struct tp_tree *tree = sources->tree;
	uint32_t place = tp_node_label(tree, samples->list.items[index].node);
	uint32_t *line = &sources->line_of_place[place];

	if (!tree->places.items[place].file)
		return 0;
	if (!*line) {
		uint32_t frame = tp_stack_frame(
			tree->profile, sample_row(samples, index)->stack);

		if (!tp_vec_push(&sources->lines,
				 (struct sampled_line){ 0, place, frame }))
			return -ENOMEM;
		*line = (uint32_t)sources->lines.count;
	}
	sources->lines.items[*line - 1].weight +=
		*sample_weights(samples, index);
	return 0;
}

int sources_gather(struct sources *sources, const struct tp_tree *tree,
		   const struct page_samples *samples)
{
	*sources = (struct sources){ .tree = tree };
	if (!(tree->keys & TP_KEY_LINE))
		return 0;
	sources->line_of_place =
		calloc(tree->places.count + 1, sizeof(uint32_t));
	if (!sources->line_of_place)
		return -ENOMEM;
	for (size_t i = 0; i < samples->list.count; i++)
		if (add_sample(sources, samples, i))
			return -ENOMEM;
	tp_vec_sort(&sources->lines, compare_lines);
	for (uint32_t i = 0; i < sources->lines.count; i++)
		sources->line_of_place[sources->lines.items[i].place] = i + 1;
	return 0;
}

uint32_t sources_line_of(const struct sources *sources, uint32_t node)
{
	if (!sources->line_of_place)
		return 0;
	return sources->line_of_place[tp_node_label(sources->tree, node)];
}

static const struct tp_source *find_source(const struct tp_profile *profile,
					   uint32_t frame, const char *file)
{
	const struct tp_profile_frame *at = &profile->frames.items[frame];
	struct tp_code *code = profile->images.items[at->image].code;
	uint64_t address;
	struct tp_binary *binary =
		code ? tp_code_locate(code, at->offset, &address) : NULL;

	return binary ? tp_binary_source(binary, file) : NULL;
}

static void note_trouble(struct trouble *trouble, const char *file)
{
	if (!trouble->first)
		trouble->first = file;
	trouble->several |= trouble->first != file;
}

static void write_text(const struct tp_source *source, uint32_t number,
		       struct json *json)
{
	size_t first = number > LINES_AROUND ? number - LINES_AROUND : 1;
	size_t last = TP_MIN((size_t)number + LINES_AROUND, source->nr_lines);
	char text[MAX_LINE_SIZE];

	json_uint(json, "first", first);
	json_begin_array(json, "text");
	for (size_t i = first; i <= last; i++) {
		snprintf(text, sizeof(text), "%s", source->lines[i - 1]);
		json_string(json, NULL, text);
	}
	json_end_array(json);
}

static void warn(const struct tp_log *log, const struct trouble *missing,
		 const struct trouble *newer)
{
	if (missing->first)
		tp_warn(log,
			"cannot find %s%s; pass --source-dir DIR or --remap OLD=NEW",
			missing->first,
			missing->several ? " and other sources" : "");
	if (newer->first)
		tp_warn(log,
			newer->several ?
				"%s and other sources are newer than their binaries, so their lines may have moved" :
				"%s is newer than its binary, so its lines may have moved",
			newer->first);
}

void sources_write(const struct sources *sources, struct json *json)
{
	const struct tp_tree *tree = sources->tree;
	struct trouble missing = { 0 }, newer = { 0 };

	if (!sources->line_of_place)
		return;
	json_begin_array(json, "lines");
	for (size_t i = 0; i < sources->lines.count; i++) {
		const struct sampled_line *line = &sources->lines.items[i];
		const struct tp_place *place = &tree->places.items[line->place];
		bool wanted = i < MAX_LINES_WITH_TEXT && place->line;
		const struct tp_source *source =
			wanted ? find_source(tree->profile, line->frame,
					     place->file) :
				 NULL;

		json_begin_object(json, NULL);
		json_string(json, "file", place->file);
		json_uint(json, "number", place->line);
		if (source)
			write_text(source, place->line, json);
		json_end_object(json);
		if (wanted && !source)
			note_trouble(&missing, place->file);
		if (source && source->newer)
			note_trouble(&newer, place->file);
	}
	json_end_array(json);
	warn(tp_profile_log(tree->profile), &missing, &newer);
}

void sources_uninit(struct sources *sources)
{
	tp_vec_free(&sources->lines);
	free(sources->line_of_place);
}
