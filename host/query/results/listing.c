// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/query/results/listing.h"

#include <errno.h>
#include <string.h>

#include "host/query/private.h"

/* For `around`, a line of source is worth several instructions. */
#define INSTRUCTIONS_PER_LINE 4

struct instruction {
	uint64_t address;
	size_t text; /* an offset into `texts` */
	size_t first_detail;
	size_t nr_details;
	bool shown;
};

struct disassembly {
	const struct tp_sheet_row *row;
	size_t next_detail;
	TP_VEC(struct instruction) instructions;
	struct tp_buffer texts;
};

/* Where a visit of one block's lines has got to. */
struct line_walk {
	const struct tp_listing *listing;
	const struct tp_source *source; /* or NULL */
	uint64_t next; /* the first line not yet visited; 0 before any */
};

static uint64_t lines_around(const struct tp_listing *listing)
{
	return listing->around ? *listing->around : UINT32_MAX;
}

static size_t find_chain(const struct tp_listing *listing,
			 struct tp_binary *binary, uint64_t address,
			 struct tp_line chain[TP_MAX_INLINES])
{
	size_t length = listing->around ?
				tp_binary_inlines(binary, address, chain) :
				tp_binary_line(binary, address, chain);
	size_t kept = 0;

	if (!length)
		chain[length++] = (struct tp_line){ 0 };
	for (size_t i = 0; i < length; i++)
		if (!listing->libraries || i + 1 == length ||
		    !tp_is_library_file(listing->libraries, chain[i].file))
			chain[kept++] = chain[i];
	return kept;
}

static int keep_instruction(void *data, const struct tp_instruction *insn)
{
	struct disassembly *code = data;
	const struct tp_sheet_row *row = code->row;
	struct instruction kept = { .address = insn->address,
				    .text = code->texts.size,
				    .first_detail = code->next_detail };

	while (code->next_detail < row->details.count &&
	       row->details.items[code->next_detail].address <
		       insn->address + insn->size)
		code->next_detail++;
	kept.nr_details = code->next_detail - kept.first_detail;
	tp_put_bytes(&code->texts, insn->text, strlen(insn->text) + 1);
	return !code->texts.failed && tp_vec_push(&code->instructions, kept) ?
		       0 :
		       -ENOMEM;
}

static void choose_instructions(struct disassembly *code, uint64_t around)
{
	struct instruction *all = code->instructions.items;
	size_t count = code->instructions.count, next = 0;

	for (size_t i = 0; i < count; i++) {
		if (!all[i].nr_details)
			continue;
		if (i > next + around)
			next = (size_t)(i - around);
		for (; next < count && next <= i + around; next++)
			all[next].shown = true;
	}
}

static void visit_origin(struct tp_listing *listing, struct tp_binary *binary,
			 uint64_t address)
{
	struct tp_line chain[TP_MAX_INLINES];
	size_t length = find_chain(listing, binary, address, chain);

	if (!chain[0].file || !chain[0].line ||
	    (chain[0].file == listing->last_origin.file &&
	     chain[0].line == listing->last_origin.line))
		return;
	listing->last_origin = chain[0];
	listing->margin->origin(listing->data, chain, length);
}

/* `sum` is scratch space for one count in each column. */
static void visit_instructions(struct tp_listing *listing,
			       const struct disassembly *code, uint64_t *sum)
{
	const struct tp_sheet_detail *details = code->row->details.items;
	const struct tp_margin *margin = listing->margin;
	bool in_gap = false;

	if (margin->titles)
		margin->titles(listing->data);
	tp_vec_for_each(insn, &code->instructions) {
		if (listing->around && !insn->shown) {
			if (!in_gap && margin->gap)
				margin->gap(listing->data);
			in_gap = true;
			listing->last_origin = (struct tp_line){ 0 };
			continue;
		}
		in_gap = false;
		if (margin->origin)
			visit_origin(listing, code->row->binary, insn->address);
		memset(sum, 0, listing->width * sizeof(*sum));
		for (size_t i = 0; i < insn->nr_details; i++)
			tp_add_weights(sum,
				       details[insn->first_detail + i].counts,
				       listing->width);
		margin->instruction(listing->data, insn->address,
				    (char *)code->texts.data + insn->text,
				    insn->nr_details ? sum : NULL);
	}
}

int tp_list_instructions(struct tp_listing *listing,
			 const struct tp_sheet_row *row)
{
	struct disassembly code = { .row = row };
	uint64_t *sum = tp_new_array(listing->width, sizeof(*sum));
	int err;

	if (!sum)
		return -ENOMEM;
	err = tp_binary_disassemble(row->binary, row->address,
				    row->address + row->size, row->thumb,
				    keep_instruction, &code);
	if (!err) {
		choose_instructions(&code, lines_around(listing) *
						   INSTRUCTIONS_PER_LINE);
		visit_instructions(listing, &code, sum);
	}
	tp_vec_free(&code.instructions);
	tp_buffer_free(&code.texts);
	free(sum);
	return err;
}

static struct tp_block *get_block(struct tp_listing *listing,
				  struct tp_binary *binary,
				  const char *function, const char *file)
{
	struct tp_block fresh = { .function = function,
				  .file = file ? file : "",
				  .binary = binary };
	struct tp_buffer key = { 0 };
	uint32_t id = TP_NONE;

	tp_put_bytes(&key, fresh.file, strlen(fresh.file) + 1);
	if (function)
		tp_put_bytes(&key, function, strlen(function) + 1);
	if (!key.failed)
		id = tp_intern_push(&listing->block_ids, key.data, key.size,
				    &listing->blocks, fresh);
	tp_buffer_free(&key);
	return id == TP_NONE ? NULL : &listing->blocks.items[id];
}

/* NULL if memory runs out, or did for `block`. */
static struct tp_listed_line *get_line(struct tp_listing *listing,
				       struct tp_block *block, uint32_t number)
{
	uint32_t *index;

	if (!block)
		return NULL;
	index = tp_map_at(
		&listing->line_ids,
		tp_key_pair((uint32_t)(block - listing->blocks.items), number));
	if (!index)
		return NULL;
	if (*index == TP_NONE) {
		if (!tp_vec_push(&block->lines,
				 (struct tp_listed_line){ .number = number }))
			return NULL;
		*index = (uint32_t)block->lines.count - 1;
	}
	return &block->lines.items[*index];
}

static int add_detail(struct tp_listing *listing, struct tp_binary *binary,
		      const struct tp_sheet_detail *detail)
{
	struct tp_line chain[TP_MAX_INLINES];
	size_t length = find_chain(listing, binary, detail->address, chain);
	size_t width = listing->width;

	listing->has_lines |= chain[length - 1].file != NULL;
	for (size_t i = 0; i < length; i++) {
		const char *name = chain[i].function ? chain[i].function : "??";
		struct tp_block *block =
			get_block(listing, binary, i + 1 < length ? name : NULL,
				  chain[i].file);
		struct tp_listed_line *line =
			get_line(listing, block, chain[i].line);

		if (!line)
			return -ENOMEM;
		block->raw_function = chain[i].raw_function;
		if (!line->self)
			line->self = tp_new_array(2 * width, sizeof(uint64_t));
		if (!block->counts)
			block->counts = tp_new_array(width, sizeof(uint64_t));
		if (!line->self || !block->counts)
			return -ENOMEM;
		line->inlined = line->self + width;
		/* A function that is inlined into itself counts once. */
		if (line->last_detail == detail)
			continue;
		line->last_detail = detail;
		tp_add_weights(i ? line->inlined : line->self, detail->counts,
			       width);
		tp_add_weights(block->counts, detail->counts, width);
	}
	return 0;
}

int tp_listing_add(struct tp_listing *listing, const struct tp_sheet_row *row)
{
	struct tp_line start;

	if (!listing->around &&
	    tp_binary_line(row->binary, row->address, &start)) {
		struct tp_listed_line *line = get_line(
			listing,
			get_block(listing, row->binary, NULL, start.file),
			start.line);

		if (!line)
			return -ENOMEM;
		if (!line->opens)
			line->opens = row;
	}
	tp_vec_for_each(detail, &row->details)
		if (add_detail(listing, row->binary, detail))
			return -ENOMEM;
	return 0;
}

static int compare_blocks(const void *left, const void *right)
{
	const struct tp_block *a = left, *b = right;
	uint64_t weight_a = a->counts ? a->counts[0] : 0;
	uint64_t weight_b = b->counts ? b->counts[0] : 0;
	int order;

	if (!a->function != !b->function)
		return a->function ? 1 : -1;
	if (weight_a != weight_b)
		return TP_COMPARE(weight_b, weight_a);
	order = a->function ? strcmp(a->function, b->function) : 0;
	return order ? order : strcmp(a->file, b->file);
}

static int compare_lines(const void *left, const void *right)
{
	const struct tp_listed_line *a = left, *b = right;

	return TP_COMPARE(a->number, b->number);
}

void tp_listing_sort(struct tp_listing *listing)
{
	tp_vec_sort(&listing->blocks, compare_blocks);
	tp_vec_for_each(block, &listing->blocks)
		tp_vec_sort(&block->lines, compare_lines);
}

static void visit_line(struct line_walk *walk,
		       const struct tp_listed_line *line)
{
	const struct tp_listing *listing = walk->listing;
	const struct tp_source *source = walk->source;
	uint32_t number = line->number;
	bool has_text = source && number && number <= source->nr_lines;

	if (source && walk->next && number > walk->next && listing->margin->gap)
		listing->margin->gap(listing->data);
	listing->margin->line(listing->data, line,
			      has_text ? source->lines[number - 1] : NULL);
	if (number)
		walk->next = (uint64_t)number + 1;
}

/* Lines with no sample, from `first` up to but not including `end`. */
static void visit_quiet_lines(struct line_walk *walk, uint64_t first,
			      uint64_t end)
{
	uint64_t nr_lines = walk->source ? walk->source->nr_lines : 0;

	for (first = TP_MAX(first, walk->next);
	     first < end && first <= nr_lines; first++)
		visit_line(walk, &(struct tp_listed_line){
					 .number = (uint32_t)first });
}

void tp_list_lines(const struct tp_listing *listing,
		   const struct tp_block *block, const struct tp_source *source)
{
	struct line_walk walk = { listing, source,
				  .next = listing->around ? 0 : 1 };
	uint64_t around = lines_around(listing);

	tp_vec_for_each(line, &block->lines) {
		uint64_t number = line->number;

		if (walk.next)
			visit_quiet_lines(&walk, walk.next,
					  TP_MIN(number, walk.next + around));
		visit_quiet_lines(&walk, number > around ? number - around : 1,
				  number);
		visit_line(&walk, line);
	}
	if (walk.next)
		visit_quiet_lines(&walk, walk.next, walk.next + around);
}

void tp_listing_uninit(struct tp_listing *listing)
{
	tp_vec_for_each(block, &listing->blocks) {
		tp_vec_for_each(line, &block->lines)
			free(line->self);
		tp_vec_free(&block->lines);
		free(block->counts);
	}
	tp_vec_free(&listing->blocks);
	tp_intern_free(&listing->block_ids);
	tp_map_free(&listing->line_ids);
}
