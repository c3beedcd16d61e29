// SPDX-License-Identifier: GPL-2.0-or-later
/* A function's instructions, under the source lines that they came from. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/tickprof/verbs/annotate.h"

static int address_width(const struct annotator *annotator)
{
	const struct tp_sheet_row *function = annotator->function;
	int digits = snprintf(NULL, 0, "%" PRIx64,
			      function->address + function->size);

	return TP_MAX(digits, (int)strlen("Address")) + 4;
}

static void print_titles(void *data)
{
	const struct annotator *annotator = data;

	fprintf(annotator->output.file, "\n%*s%*s\n", SHARE_WIDTH, "Self",
		address_width(annotator), "Address");
}

/* A line or an address stands beside each name here, and tells equal ones apart. */
static void print_name(const struct annotator *annotator, const char *name,
		       const char *raw_name)
{
	struct tp_buffer text = { 0 };

	if (annotator->input->whole_names)
		tp_put_text(&text, name);
	else
		tp_put_name(&text, name, raw_name, TP_FORM_SHORT);
	output_text(&annotator->output, tp_buffer_string(&text));
	tp_buffer_free(&text);
}

static void print_origin(void *data, const struct tp_line *chain, size_t length)
{
	struct annotator *annotator = data;
	const struct output *output = &annotator->output;
	const struct tp_source *source = find_source(annotator, chain[0].file);

	fprintf(output->file, "%*s", SHARE_WIDTH + 2, "");
	output_style(output, STYLE_CYAN);
	output_text(output, tp_basename(chain[0].file));
	fprintf(output->file, ":%" PRIu32, chain[0].line);
	if (length > 1 && chain[0].function) {
		fputs(" in ", output->file);
		print_name(annotator, chain[0].function, chain[0].raw_function);
	}
	if (source && chain[0].line <= source->nr_lines) {
		const char *text = source->lines[chain[0].line - 1];

		fputs(":  ", output->file);
		print_code(annotator, text + strspn(text, " \t"));
	}
	output_style(output, STYLE_PLAIN);
	fputc('\n', output->file);
}

/*
 * The disassembler ends a call with "ADDRESS <NAME+OFFSET>", and cuts a long
 * NAME off at its end. Gives the start of NAME if that is a C++ or Rust name.
 */
static const char *find_target(struct tp_binary *binary, const char *text,
			       struct tp_function *target, uint64_t *address)
{
	const char *bracket = strstr(text, " <"), *digits = bracket;

	if (!bracket)
		return NULL;
	while (digits > text && isxdigit((unsigned char)digits[-1]))
		digits--;
	*address = strtoull(digits, NULL, 16);
	if (!tp_binary_function(binary, *address, target) ||
	    !tp_name_can_shorten(target->name, target->raw_name))
		return NULL;
	return bracket + strlen(" <");
}

static void print_operation(const struct annotator *annotator, const char *text)
{
	FILE *file = annotator->output.file;
	struct tp_buffer head = { 0 };
	struct tp_function target;
	uint64_t address;
	const char *name = find_target(annotator->function->binary, text,
				       &target, &address);

	if (!name) {
		print_code(annotator, text);
		return;
	}
	tp_put_bytes(&head, text, (size_t)(name - text));
	print_code(annotator, tp_buffer_string(&head));
	tp_buffer_free(&head);
	print_name(annotator, target.name, target.raw_name);
	if (address != target.start)
		fprintf(file, "+0x%" PRIx64, address - target.start);
	print_code(annotator, strrchr(name, '>') ?: ">");
}

static void print_instruction(void *data, uint64_t address, const char *text,
			      const uint64_t *counts)
{
	const struct annotator *annotator = data;
	FILE *file = annotator->output.file;

	print_share(annotator, counts);
	fprintf(file, "%*" PRIx64 ":  ", address_width(annotator), address);
	print_operation(annotator, text);
	fputc('\n', file);
}

static void print_gap(void *data)
{
	const struct annotator *annotator = data;

	fprintf(annotator->output.file, "%*s\n",
		SHARE_WIDTH + address_width(annotator), "...");
}

int annotate_assembly(struct annotator *annotator)
{
	static const struct tp_margin margin = {
		.titles = print_titles,
		.origin = print_origin,
		.instruction = print_instruction,
		.gap = print_gap,
	};
	struct tp_listing listing = new_listing(annotator, &margin);

	return tp_list_instructions(&listing, annotator->function);
}
