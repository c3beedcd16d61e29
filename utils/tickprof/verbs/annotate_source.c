// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A function's source. A sample in inlined code counts as "self" on the line
 * that it came from, and as "inlined" on each line that calls down to it.
 */
#include <errno.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/annotate.h"

#define TAB_WIDTH 8
#define WARM_PERCENT 1
#define HOT_PERCENT 10

struct credit {
	uint32_t line;
	uint64_t self;
	uint64_t inlined;
	const struct hit *last_hit; /* so that recursion counts once */
};

/* The lines that one function, inlined or not, has in one file. */
struct block {
	const char *function; /* NULL for the annotated function itself */
	const char *file; /* "" when it is not known */
	uint64_t weight;
	TP_VEC(struct credit) credits;
};

struct blocks {
	TP_VEC(struct block) list;
};

void print_share(const struct annotator *annotator, uint64_t weight,
		 uint64_t whole)
{
	const struct output *output = &annotator->output;
	double percent = percent_of(weight, whole);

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
				    struct tp_binary *binary, const char *file)
{
	const struct tp_source *source = tp_binary_source(binary, file);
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

static bool same_text(const char *a, const char *b)
{
	return a == b || (a && b && !strcmp(a, b));
}

static struct block *get_block(struct blocks *blocks, const char *function,
			       const char *file)
{
	struct block fresh = { .function = function, .file = file ? file : "" };

	tp_vec_for_each(block, &blocks->list)
		if (same_text(block->function, function) &&
		    same_text(block->file, fresh.file))
			return block;
	if (!tp_vec_push(&blocks->list, fresh))
		return NULL;
	return &blocks->list.items[blocks->list.count - 1];
}

static struct credit *get_credit(struct block *block, uint32_t line)
{
	tp_vec_for_each(credit, &block->credits)
		if (credit->line == line)
			return credit;
	if (!tp_vec_push(&block->credits, (struct credit){ .line = line }))
		return NULL;
	return &block->credits.items[block->credits.count - 1];
}

static int credit_chain(struct blocks *blocks, const struct hit *hit,
			const struct tp_line *chain, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		const char *name = chain[i].function ? chain[i].function : "??";
		struct block *block = get_block(
			blocks, i + 1 < length ? name : NULL, chain[i].file);
		struct credit *credit =
			block ? get_credit(block, chain[i].line) : NULL;

		if (!credit)
			return -ENOMEM;
		if (credit->last_hit == hit)
			continue;
		credit->last_hit = hit;
		*(i ? &credit->inlined : &credit->self) += hit->weight;
		block->weight += hit->weight;
	}
	return 0;
}

static int gather(struct blocks *blocks, const struct annotation *function)
{
	struct tp_line chain[TP_MAX_INLINES];
	bool has_lines = false;

	tp_vec_for_each(hit, &function->hits) {
		size_t length = tp_binary_inlines(function->binary,
						  hit->address, chain);

		if (!length)
			chain[length++] = (struct tp_line){ 0 };
		has_lines |= chain[length - 1].file != NULL;
		if (credit_chain(blocks, hit, chain, length))
			return -ENOMEM;
	}
	return has_lines ? 0 : -ENODATA;
}

static int own_then_heaviest(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	if (!a->function != !b->function)
		return a->function ? 1 : -1;
	if (a->weight != b->weight)
		return TP_COMPARE(b->weight, a->weight);
	return a->function && strcmp(a->function, b->function) != 0 ?
		       strcmp(a->function, b->function) :
		       strcmp(a->file, b->file);
}

static int by_line(const void *left, const void *right)
{
	const struct credit *a = left, *b = right;

	return TP_COMPARE(a->line, b->line);
}

struct page {
	const struct annotator *annotator;
	const struct tp_source *source; /* or NULL */
	uint64_t whole;
	uint64_t next; /* the first line not yet printed; 0 before any */
};

static void print_line(struct page *page, const struct credit *credit)
{
	FILE *file = page->annotator->output.file;
	const struct tp_source *source = page->source;

	if (page->next && credit->line > page->next && source)
		fprintf(file, "%*s\n", 2 * SHARE_WIDTH + 7, "...");
	print_share(page->annotator, credit->self, page->whole);
	print_share(page->annotator, credit->inlined, page->whole);
	if (!credit->line) {
		fputs("         (code that belongs to no one line)\n", file);
		return;
	}
	fprintf(file, " %6u", credit->line);
	if (source && credit->line <= source->nr_lines &&
	    source->lines[credit->line - 1][0]) {
		fputs("  ", file);
		print_code(page->annotator, source->lines[credit->line - 1]);
	}
	fputc('\n', file);
	page->next = (uint64_t)credit->line + 1;
}

/* Lines from `first` up to, but not with, `end`. */
static void print_quiet_lines(struct page *page, uint64_t first, uint64_t end)
{
	uint64_t nr_lines = page->source ? page->source->nr_lines : 0;

	for (first = TP_MAX(first, page->next);
	     first < end && first <= nr_lines; first++)
		print_line(page, &(struct credit){ .line = (uint32_t)first });
}

static void print_title(const struct output *output, const struct block *block,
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

static void print_block(struct annotator *annotator,
			const struct annotation *function, struct block *block)
{
	struct page page = {
		.annotator = annotator,
		.source = find_source(annotator, function->binary, block->file),
		.whole = function->weight,
	};
	uint64_t around = annotator->around;

	print_title(&annotator->output, block, page.source);
	tp_vec_sort(&block->credits, by_line);
	tp_vec_for_each(credit, &block->credits) {
		uint64_t line = credit->line;

		if (page.next)
			print_quiet_lines(&page, page.next,
					  TP_MIN(line, page.next + around));
		print_quiet_lines(&page, line > around ? line - around : 1,
				  line);
		print_line(&page, credit);
	}
	if (page.next)
		print_quiet_lines(&page, page.next, page.next + around);
}

int annotate_source(struct annotator *annotator,
		    const struct annotation *function)
{
	struct blocks blocks = { 0 };
	int err = gather(&blocks, function);

	tp_vec_sort(&blocks.list, own_then_heaviest);
	tp_vec_for_each(block, &blocks.list) {
		if (!err)
			print_block(annotator, function, block);
		tp_vec_free(&block->credits);
	}
	tp_vec_free(&blocks.list);
	return err;
}
