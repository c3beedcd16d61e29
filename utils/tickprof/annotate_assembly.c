// SPDX-License-Identifier: GPL-2.0-or-later
/* A function's instructions, under the source lines that they came from. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/tickprof/annotate.h"

/* A line of source is worth several instructions. */
#define INSTRUCTIONS_PER_LINE 4

struct row {
	uint64_t address;
	uint64_t weight;
	size_t text; /* an offset */
	bool shown;
};

struct listing {
	struct annotator *annotator;
	const struct annotation *function;
	size_t next_hit;
	TP_VEC(struct row) rows;
	struct tp_buffer texts;
	struct tp_line line; /* the last one printed */
};

static int add_row(void *data, const struct tp_instruction *insn)
{
	struct listing *listing = data;
	const struct annotation *function = listing->function;
	struct row row = { insn->address, .text = listing->texts.size };

	for (; listing->next_hit < function->hits.count; listing->next_hit++) {
		const struct hit *hit =
			&function->hits.items[listing->next_hit];

		if (hit->address >= insn->address + insn->size)
			break;
		row.weight += hit->weight;
	}
	tp_put_bytes(&listing->texts, insn->text, strlen(insn->text) + 1);
	return !listing->texts.failed && tp_vec_push(&listing->rows, row) ?
		       0 :
		       -ENOMEM;
}

static void choose_rows(struct listing *listing)
{
	uint64_t around =
		(uint64_t)listing->annotator->around * INSTRUCTIONS_PER_LINE;
	size_t next = 0;

	for (size_t i = 0; i < listing->rows.count; i++) {
		if (!listing->rows.items[i].weight)
			continue;
		if (i > next + around)
			next = (size_t)(i - around);
		for (; next < listing->rows.count && next <= i + around; next++)
			listing->rows.items[next].shown = true;
	}
}

static void print_origin(struct listing *listing, uint64_t address)
{
	struct annotator *annotator = listing->annotator;
	const struct output *output = &annotator->output;
	struct tp_binary *binary = listing->function->binary;
	struct tp_line chain[TP_MAX_INLINES];
	size_t length = tp_binary_inlines(binary, address, chain);
	const struct tp_source *source;

	if (!length || !chain[0].file || !chain[0].line ||
	    (chain[0].file == listing->line.file &&
	     chain[0].line == listing->line.line))
		return;
	listing->line = chain[0];
	source = find_source(annotator, binary, chain[0].file);
	fprintf(output->file, "%*s", SHARE_WIDTH + 2, "");
	output_style(output, STYLE_CYAN);
	output_text(output, tp_basename(chain[0].file));
	fprintf(output->file, ":%" PRIu32, chain[0].line);
	if (length > 1 && chain[0].function) {
		fputs(" in ", output->file);
		output_text(output, chain[0].function);
	}
	if (source && chain[0].line <= source->nr_lines) {
		const char *text = source->lines[chain[0].line - 1];

		fputs(":  ", output->file);
		print_code(annotator, text + strspn(text, " \t"));
	}
	output_style(output, STYLE_PLAIN);
	fputc('\n', output->file);
}

static void print_rows(struct listing *listing)
{
	const struct annotator *annotator = listing->annotator;
	FILE *file = annotator->output.file;
	int width = snprintf(NULL, 0, "%" PRIx64, listing->function->end);
	bool in_gap = false;

	width = TP_MAX(width, (int)strlen("Address")) + 4;
	fprintf(file, "\n%*s%*s\n", SHARE_WIDTH, "Self", width, "Address");
	tp_vec_for_each(row, &listing->rows) {
		if (!row->shown) {
			if (!in_gap)
				fprintf(file, "%*s\n", SHARE_WIDTH + width,
					"...");
			in_gap = true;
			listing->line = (struct tp_line){ 0 };
			continue;
		}
		in_gap = false;
		print_origin(listing, row->address);
		print_share(annotator, row->weight, listing->function->weight);
		fprintf(file, "%*" PRIx64 ":  ", width, row->address);
		print_code(annotator, (char *)listing->texts.data + row->text);
		fputc('\n', file);
	}
}

int annotate_assembly(struct annotator *annotator,
		      const struct annotation *function)
{
	struct listing listing = { annotator, .function = function };
	int err = tp_binary_disassemble(function->binary, function->start,
					function->end, function->thumb, add_row,
					&listing);

	if (!err) {
		choose_rows(&listing);
		print_rows(&listing);
	}
	tp_vec_free(&listing.rows);
	tp_buffer_free(&listing.texts);
	return err;
}
