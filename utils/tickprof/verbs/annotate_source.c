// SPDX-License-Identifier: GPL-2.0-or-later
/* A function's source, and then that of each function inlined into it. */
#include <errno.h>
#include <string.h>

#include "utils/common/message.h"
#include "utils/tickprof/verbs/annotate.h"

#define TAB_WIDTH 8
#define WARM_PERCENT 1
#define HOT_PERCENT 10

struct tp_listing new_listing(struct annotator *annotator,
			      const struct tp_margin *margin)
{
	const struct input *input = annotator->input;

	return (struct tp_listing){
		.margin = margin,
		.data = annotator,
		.width = NR_COLUMNS,
		.around = &annotator->around,
		.libraries = input->own_lines ? &input->libraries : NULL,
	};
}

void print_share(const struct annotator *annotator, const uint64_t *counts)
{
	const struct output *output = &annotator->output;
	uint64_t weight = counts ? counts[COLUMN_WEIGHT] : 0;
	double percent =
		percent_of(weight, annotator->function->counts[COLUMN_WEIGHT]);

	if (!weight) {
		fprintf(output->file, "%*s", SHARE_WIDTH, "");
		return;
	}
	if (percent >= WARM_PERCENT)
		output_style(output,
			     percent >= HOT_PERCENT ? STYLE_RED : STYLE_YELLOW);
	fprintf(output->file, "%*.2f%%", SHARE_WIDTH - 1, percent);
	output_style(output, STYLE_PLAIN);
}

void print_code(const struct annotator *annotator, const char *text)
{
	struct tp_buffer spaced = { 0 };
	unsigned int column = 0;

	for (; *text; text++) {
		if (*text != '\t') {
			tp_put_u8(&spaced, (uint8_t)*text);
			column += (*text & 0xc0) != 0x80;
			continue;
		}
		do
			tp_put_u8(&spaced, ' ');
		while (++column % TAB_WIDTH);
	}
	output_text(&annotator->output, tp_buffer_string(&spaced));
	tp_buffer_free(&spaced);
}

const struct tp_source *find_source(struct annotator *annotator,
				    const char *file)
{
	const struct tp_source *source =
		tp_binary_source(annotator->function->binary, file);
	uint32_t unused;

	if ((source && !source->newer) || !file[0] ||
	    tp_intern_add_string(&annotator->warned_of, file, &unused) != 1)
		return source;
	if (source)
		print_warning(
			"%s is newer than its binary, so its lines may have moved",
			source->path);
	else
		print_warning(
			"cannot find %s; pass --source-dir DIR or --remap OLD=NEW",
			file);
	return source;
}

static void print_line(void *data, const struct tp_listed_line *line,
		       const char *text)
{
	const struct annotator *annotator = data;
	FILE *file = annotator->output.file;

	print_share(annotator, line->self);
	print_share(annotator, line->inlined);
	if (!line->number) {
		fputs("         (code that belongs to no one line)\n", file);
		return;
	}
	fprintf(file, " %6u", line->number);
	if (text && *text) {
		fputs("  ", file);
		print_code(annotator, text);
	}
	fputc('\n', file);
}

static void print_gap(void *data)
{
	const struct annotator *annotator = data;

	fprintf(annotator->output.file, "%*s\n", 2 * SHARE_WIDTH + 7, "...");
}

static void print_title(const struct output *output,
			const struct tp_block *block,
			const struct tp_source *source)
{
	fputc('\n', output->file);
	output_style(output, STYLE_CYAN);
	if (block->function) {
		output_text(output, block->function);
		fputs(", inlined from ", output->file);
	}
	if (block->file[0])
		output_text(output, source ? source->path : block->file);
	else
		fputs("an unknown file", output->file);
	output_style(output, STYLE_PLAIN);
	fprintf(output->file, "\n%*s%*s   Line\n", SHARE_WIDTH, "Self",
		SHARE_WIDTH, "Inlined");
}

static int shorten_functions(struct tp_listing *listing,
			     struct tp_profile *profile)
{
	struct tp_block *blocks = listing->blocks.items;
	size_t count = listing->blocks.count;
	struct tp_shown_name *names = calloc(count + 1, sizeof(*names));
	int err;

	if (!names)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		names[i].name = blocks[i].function ?: "";
		if (blocks[i].function)
			names[i].raw_name = blocks[i].raw_function;
	}
	err = tp_shorten_names(profile, names, count);
	for (size_t i = 0; !err && i < count; i++)
		if (blocks[i].function)
			blocks[i].function = names[i].shown;
	free(names);
	return err;
}

int annotate_source(struct annotator *annotator)
{
	static const struct tp_margin margin = { .line = print_line,
						 .gap = print_gap };
	struct tp_listing listing = new_listing(annotator, &margin);
	int err = tp_listing_add(&listing, annotator->function);

	if (!err && !listing.has_lines)
		err = -ENODATA;
	tp_listing_sort(&listing);
	if (!err && !annotator->input->whole_names)
		err = shorten_functions(&listing, annotator->input->profile);
	for (size_t i = 0; !err && i < listing.blocks.count; i++) {
		const struct tp_block *block = &listing.blocks.items[i];
		const struct tp_source *source =
			find_source(annotator, block->file);

		print_title(&annotator->output, block, source);
		tp_list_lines(&listing, block, source);
	}
	tp_listing_uninit(&listing);
	return err;
}
