// SPDX-License-Identifier: GPL-2.0-or-later
/* opannotate -a: what objdump would print, with a margin. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "lib/symbols/source.h"
#include "utils/common/message.h"
#include "utils/tickprof/oprofile/opannotate.h"

struct listing {
	struct opannotate *annotate;
	const struct output *output;
	const struct tp_view_row *row;
	int address_width;
	size_t next_detail;
	struct tp_line last_line;
	const char *section;
};

static void print_plain_line(const struct listing *listing, const char *before,
			     const char *text, const char *after)
{
	op_print_margin(listing->annotate, listing->output->file, NULL);
	fputs(before, listing->output->file);
	op_print_code(listing->output, text);
	fprintf(listing->output->file, "%s\n", after);
}

static void print_source_line(struct listing *listing, uint64_t address)
{
	struct tp_binary *binary = listing->row->binary;
	const struct tp_source *source;
	struct tp_line line;

	if (!tp_binary_line(binary, address, &line) || !line.file ||
	    (line.file == listing->last_line.file &&
	     line.line == listing->last_line.line))
		return;
	listing->last_line = line;
	source = tp_binary_source(binary, line.file);
	if (source && line.line && line.line <= source->nr_lines)
		print_plain_line(listing, "", source->lines[line.line - 1], "");
}

static int print_instruction(void *data, const struct tp_instruction *insn)
{
	struct listing *listing = data;
	const struct tp_view_row *row = listing->row;
	const uint64_t *counts = NULL;
	FILE *file = listing->output->file;

	if (listing->annotate->source)
		print_source_line(listing, insn->address);
	while (listing->next_detail < row->details.count &&
	       row->details.items[listing->next_detail].address <
		       insn->address + insn->size)
		counts = row->details.items[listing->next_detail++].counts;
	op_print_margin(listing->annotate, file, counts);
	fprintf(file, "%*" PRIx64 ":\t", listing->address_width, insn->address);
	op_print_code(listing->output, insn->text);
	fputc('\n', file);
	return 0;
}

static void start_binary(struct listing *listing,
			 const struct tp_binary_info *info)
{
	char after[NUMBER_SIZE * 2];

	snprintf(after, sizeof(after), ":     file format %s", info->format);
	print_plain_line(listing, "", "", "");
	print_plain_line(listing, "", info->path, after);
	print_plain_line(listing, "", "", "");
	listing->section = NULL;
}

static void print_function(struct listing *listing,
			   const struct tp_view_row *row)
{
	const char *section = tp_binary_section_name(row->binary, row->address);
	const char *name = op_symbol_name(&listing->annotate->command, row);
	uint64_t end = row->address + row->size;
	const struct output *output = listing->output;
	struct tp_binary_info info;
	int err;

	tp_binary_info(row->binary, &info);
	if (!listing->row || listing->row->binary != row->binary)
		start_binary(listing, &info);
	if (section && section != listing->section) {
		print_plain_line(listing, "", "", "");
		print_plain_line(listing, "Disassembly of section ", section,
				 ":");
	}
	listing->section = section;
	listing->row = row;
	listing->next_detail = 0;
	listing->address_width = end > UINT32_MAX ? 16 : 8;
	print_plain_line(listing, "", "", "");
	fprintf(output->file, "%0*" PRIx64 " <", info.is_64 ? 16 : 8,
		row->address);
	output_text(output, name);
	fputs(">:", output->file);
	op_print_total(listing->annotate, output, name, row->counts);
	fputc('\n', output->file);
	err = tp_binary_disassemble(row->binary, row->address, end, row->thumb,
				    print_instruction, listing);
	if (err)
		print_warning("cannot disassemble %s in %s: %s", name,
			      info.path, strerror(-err));
}

static int compare_rows(const void *left, const void *right)
{
	const struct tp_view_row *a = *(const struct tp_view_row *const *)left;
	const struct tp_view_row *b = *(const struct tp_view_row *const *)right;
	int order = strcmp(a->image, b->image);

	return order ? order : TP_COMPARE(a->address, b->address);
}

int op_annotate_assembly(struct opannotate *annotate)
{
	struct listing listing = { .annotate = annotate,
				   .output = &annotate->output };
	TP_VEC(const struct tp_view_row *) rows = { 0 };

	tp_vec_for_each(row, &annotate->command.current.view.rows) {
		if (row->binary && op_passes_threshold(annotate, row->counts) &&
		    !tp_vec_push(&rows, row)) {
			tp_vec_free(&rows);
			return fail_errno(-ENOMEM);
		}
	}
	if (!rows.count)
		return op_refuse(
			"none of the chosen samples is in a named function of a binary that was found; --root or --image-path says where binaries are");
	tp_vec_sort(&rows, compare_rows);
	op_print_heading(annotate, &annotate->output);
	tp_vec_for_each(row, &rows)
		print_function(&listing, *row);
	tp_vec_free(&rows);
	return 0;
}
