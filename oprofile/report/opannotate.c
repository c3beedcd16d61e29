// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * opannotate. With -a its margin goes beside what objdump would print, and with
 * -s beside each source file, hottest first.
 */
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "host/query/results/listing.h"
#include "oprofile/report/command.h"

/* A count, a space, a share, and the space after them. */
#define MARGIN_WIDTH 15

struct opannotate {
	struct op_command command;
	struct output output;
	bool source;
	bool assembly;
	const char *output_dir;
	tp_option_list search_dirs;
	tp_option_list base_dirs;
	tp_option_list include_files;
	tp_option_list exclude_files;
	tp_option_list objdump_params;
	struct tp_names included;
	struct tp_names excluded;
};

struct printer {
	struct opannotate *annotate;
	const struct output *output;
	struct tp_listing listing;
	/* Of the function whose instructions are being listed: */
	const struct tp_sheet_row *row;
	const char *section;
};

static void print_heading(const struct opannotate *annotate,
			  const struct output *output)
{
	const struct op_command *command = &annotate->command;
	FILE *file = output->file;

	fprintf(file, "/* \n * Command line: %s ", command->name);
	for (int i = 1; command->arguments->argv[i]; i++) {
		output_text(output, command->arguments->argv[i]);
		fputc(' ', file);
	}
	fputs("\n * \n * Interpretation of command line:\n", file);
	if (annotate->assembly)
		fputs(" * Output annotated assembly listing with samples\n",
		      file);
	else
		fputs(" * Output annotated source file with samples\n", file);
	if (!annotate->assembly && command->threshold > 0)
		fprintf(file,
			" * Output files with at least %g%% of the samples\n",
			command->threshold);
	else if (!annotate->assembly)
		fputs(" * Output all files\n", file);
	fputs(" * \n", file);
	op_print_preamble(output, &command->current.sheet, " * ");
	fputs(" */\n", file);
}

/* A count and a share for each column, with no space after the last. */
static void print_counts(const struct opannotate *annotate, FILE *file,
			 const uint64_t *counts)
{
	const struct tp_sheet *sheet = &annotate->command.current.sheet;
	char text[NUMBER_SIZE];

	for (size_t i = 0; i < sheet->columns.count; i++) {
		double share =
			percent_of(counts[i], sheet->columns.items[i].total);

		fprintf(file, "%s%6" PRIu64 " %s", i ? "  " : "", counts[i],
			op_format_percent(text, share, false));
	}
}

/* What precedes a line, up to its colon. `counts` may be NULL. */
static void print_margin(const struct opannotate *annotate, FILE *file,
			 const uint64_t *counts)
{
	int width = (int)annotate->command.current.sheet.columns.count;

	if (!counts) {
		fprintf(file, "%*s:", width * (MARGIN_WIDTH + 1) - 1, "");
		return;
	}
	print_counts(annotate, file, counts);
	fputs(" :", file);
}

/* The comment that follows a function's first line. */
static void print_total(struct opannotate *annotate,
			const struct output *output, const char *name,
			const uint64_t *counts)
{
	fputs(" /* ", output->file);
	output_text(output, name);
	fputs(" total: ", output->file);
	print_counts(annotate, output->file, counts);
	fputs(" */", output->file);
}

/* Keeps tabs, and replaces whatever else could steer a terminal. */
static void print_code(const struct output *output, const char *text)
{
	char *copy = strdup(text), *rest = copy;

	while (rest) {
		output_text(output, strsep(&rest, "\t"));
		if (rest)
			fputc('\t', output->file);
	}
	free(copy);
}

static bool passes_threshold(const struct opannotate *annotate,
			     const uint64_t *counts)
{
	const struct op_command *command = &annotate->command;

	return percent_of(counts[0],
			  command->current.sheet.columns.items[0].total) >=
	       command->threshold;
}

static void print_plain_line(const struct printer *printer, const char *before,
			     const char *text, const char *after)
{
	print_margin(printer->annotate, printer->output->file, NULL);
	fputs(before, printer->output->file);
	print_code(printer->output, text);
	fprintf(printer->output->file, "%s\n", after);
}

static void print_origin(void *data, const struct tp_line *chain, size_t length)
{
	const struct printer *printer = data;
	const struct tp_source *source =
		tp_binary_source(printer->row->binary, chain->file);

	if (source && chain->line <= source->nr_lines)
		print_plain_line(printer, "", source->lines[chain->line - 1],
				 "");
}

static void print_instruction(void *data, uint64_t address, const char *text,
			      const uint64_t *counts)
{
	const struct printer *printer = data;
	uint64_t end = printer->row->address + printer->row->size;
	FILE *file = printer->output->file;

	print_margin(printer->annotate, file, counts);
	fprintf(file, "%*" PRIx64 ":\t", end > UINT32_MAX ? 16 : 8, address);
	print_code(printer->output, text);
	fputc('\n', file);
}

static void start_binary(struct printer *printer,
			 const struct tp_binary_info *info)
{
	char after[NUMBER_SIZE * 2];

	snprintf(after, sizeof(after), ":     file format %s", info->format);
	print_plain_line(printer, "", "", "");
	print_plain_line(printer, "", info->path, after);
	print_plain_line(printer, "", "", "");
	printer->section = NULL;
}

static void print_function(struct printer *printer,
			   const struct tp_sheet_row *row)
{
	const char *section = tp_binary_section_name(row->binary, row->address);
	const char *name = op_symbol_name(&printer->annotate->command, row);
	const struct output *output = printer->output;
	struct tp_binary_info info;
	int err;

	tp_binary_info(row->binary, &info);
	if (!printer->row || printer->row->binary != row->binary)
		start_binary(printer, &info);
	if (section && section != printer->section) {
		print_plain_line(printer, "", "", "");
		print_plain_line(printer, "Disassembly of section ", section,
				 ":");
	}
	printer->section = section;
	printer->row = row;
	print_plain_line(printer, "", "", "");
	fprintf(output->file, "%0*" PRIx64 " <", info.is_64 ? 16 : 8,
		row->address);
	output_text(output, name);
	fputs(">:", output->file);
	print_total(printer->annotate, output, name, row->counts);
	fputc('\n', output->file);
	err = tp_list_instructions(&printer->listing, row);
	if (err)
		print_warning("cannot disassemble %s in %s: %s", name,
			      info.path, strerror(-err));
}

static int compare_rows(const void *left, const void *right)
{
	const struct tp_sheet_row *a = left, *b = right;
	int order = strcmp(a->image, b->image);

	return order ? order : TP_COMPARE(a->address, b->address);
}

static int annotate_assembly(struct opannotate *annotate)
{
	struct tp_sheet *sheet = &annotate->command.current.sheet;
	const struct tp_margin margin = {
		.origin = annotate->source ? print_origin : NULL,
		.instruction = print_instruction,
	};
	struct printer printer = {
		.annotate = annotate,
		.output = &annotate->output,
		.listing = { &margin, &printer, .width = sheet->columns.count },
	};

	tp_vec_sort(&sheet->rows, compare_rows);
	tp_vec_for_each(row, &sheet->rows) {
		if (!row->binary || !passes_threshold(annotate, row->counts))
			continue;
		if (!printer.row)
			print_heading(annotate, printer.output);
		print_function(&printer, row);
	}
	if (!printer.row)
		return print_failure(
			"none of the chosen samples is in a named function of a binary that was found; --root or --image-path says where binaries are");
	return 0;
}

static void print_line(void *data, const struct tp_listed_line *line,
		       const char *text)
{
	const struct printer *printer = data;
	struct opannotate *annotate = printer->annotate;

	if (!text)
		return;
	print_margin(annotate, printer->output->file, line->self);
	print_code(printer->output, text);
	if (line->opens)
		print_total(annotate, printer->output,
			    op_symbol_name(&annotate->command, line->opens),
			    line->opens->counts);
	fputc('\n', printer->output->file);
}

static void print_file(struct printer *printer, const struct output *output,
		       const struct tp_block *block,
		       const struct tp_source *source)
{
	printer->output = output;
	fputs("/* \n * Total samples for file : \"", output->file);
	output_text(output, block->file);
	fputs("\"\n * \n * ", output->file);
	print_counts(printer->annotate, output->file, block->counts);
	fputs("\n */\n\n\n", output->file);
	tp_list_lines(&printer->listing, block, source);
	printer->output = NULL;
}

static int write_file(struct printer *printer, const struct tp_block *block,
		      const struct tp_source *source)
{
	struct output output;
	char path[PATH_MAX];

	if (op_place_under(path, printer->annotate->output_dir, block->file))
		return EXIT_FAILURE;
	if (tp_same_file(path, source->path))
		return print_failure(
			"%s is the source itself; choose another --output-dir",
			path);
	if (output_open(&output, path))
		return EXIT_FAILURE;
	print_file(printer, &output, block, source);
	print_heading(printer->annotate, &output);
	return output_close(&output, 0);
}

static bool matches_any(const struct tp_names *patterns, const char *path)
{
	tp_vec_for_each(pattern, &patterns->list)
		if (!fnmatch(*pattern, path, 0))
			return true;
	return false;
}

static bool is_chosen(const struct opannotate *annotate,
		      const struct tp_block *block)
{
	return block->counts && *block->file &&
	       !matches_any(&annotate->excluded, block->file) &&
	       (!annotate->included.list.count ||
		matches_any(&annotate->included, block->file));
}

static int print_files(struct printer *printer)
{
	struct opannotate *annotate = printer->annotate;
	size_t nr_chosen = 0;

	tp_listing_sort(&printer->listing);
	tp_vec_for_each(block, &printer->listing.blocks) {
		const struct tp_source *source;

		if (!is_chosen(annotate, block))
			continue;
		if (!nr_chosen++ && !annotate->output_dir)
			print_heading(annotate, &annotate->output);
		if (!passes_threshold(annotate, block->counts))
			continue;
		source = tp_binary_source(block->binary, block->file);
		if (!source)
			print_warning(
				"cannot find %s; --search-dirs and --base-dirs say where sources are",
				block->file);
		else if (!annotate->output_dir)
			print_file(printer, &annotate->output, block, source);
		else if (write_file(printer, block, source))
			return EXIT_FAILURE;
	}
	if (!nr_chosen)
		return print_failure(
			"none of the chosen samples has a source line; build with -g, or use --assembly");
	return 0;
}

static int annotate_source(struct opannotate *annotate)
{
	static const struct tp_margin margin = { .line = print_line };
	const struct tp_sheet *sheet = &annotate->command.current.sheet;
	struct printer printer = {
		.annotate = annotate,
		.listing = { &margin, &printer, .width = sheet->columns.count },
	};
	int err = 0, status;

	tp_vec_for_each(row, &sheet->rows)
		if (!err && row->binary)
			err = tp_listing_add(&printer.listing, row);
	status = err ? fail_errno(err) : print_files(&printer);
	tp_listing_uninit(&printer.listing);
	return status;
}

static int check_options(const struct opannotate *annotate)
{
	if (!annotate->source && !annotate->assembly)
		return print_failure("give --source, --assembly or both");
	if (annotate->command.specs.differential)
		return print_failure("only opreport compares two profiles");
	if (annotate->output_dir && annotate->assembly)
		return print_failure(
			"--output-dir does not go with --assembly");
	if (annotate->base_dirs.count && !annotate->search_dirs.count)
		return print_failure("--base-dirs needs --search-dirs");
	if (annotate->objdump_params.count && !annotate->assembly)
		return print_failure("--objdump-params needs --assembly");
	if (annotate->objdump_params.count)
		print_warning("--objdump-params is ignored: no objdump is run");
	return 0;
}

static int add_source_dirs(const struct opannotate *annotate)
{
	struct tp_finder *finder = annotate->command.current.input.finder;
	struct tp_names bases = { 0 }, folders = { 0 };
	int err = 0;

	if (op_split_options(&annotate->base_dirs, &bases) ||
	    op_split_options(&annotate->search_dirs, &folders))
		err = -ENOMEM;
	tp_vec_for_each(folder, &folders.list) {
		tp_vec_for_each(base, &bases.list)
			if (!err)
				err = tp_finder_remap_source(finder, *base,
							     *folder);
		if (!err)
			err = tp_finder_add_source_dir(finder, *folder);
	}
	tp_names_free(&bases);
	tp_names_free(&folders);
	return err ? fail_errno(err) : 0;
}

static int run(struct opannotate *annotate)
{
	struct op_command *command = &annotate->command;

	command->request.symbols = true;
	command->request.details = true;
	/* Code is listed once, whichever applications ran it. */
	command->request.merge |= OP_MERGE_LIB;
	if (check_options(annotate) ||
	    op_split_options(&annotate->include_files, &annotate->included) ||
	    op_split_options(&annotate->exclude_files, &annotate->excluded) ||
	    op_command_load(command) ||
	    op_check_axes(&command->current.sheet) ||
	    add_source_dirs(annotate) || output_open(&annotate->output, NULL))
		return EXIT_FAILURE;
	return output_close(&annotate->output,
			    annotate->assembly ? annotate_assembly(annotate) :
						 annotate_source(annotate));
}

static int run_tool(void *values, const struct tp_arguments *arguments)
{
	struct opannotate *annotate = values;
	int status = op_command_init(&annotate->command, arguments);

	if (!status)
		status = run(annotate);
	tp_names_free(&annotate->included);
	tp_names_free(&annotate->excluded);
	op_command_uninit(&annotate->command);
	return status;
}

static const struct tp_option table[] = {
	{ "source", 's', TP_FLAG(opannotate, source),
	  .help = "list the source" },
	{ "assembly", 'a', TP_FLAG(opannotate, assembly),
	  .help = "list the machine code" },
	{ "output-dir", 'o', TP_TEXT(opannotate, output_dir), "DIR",
	  "write a file for each source under this folder" },
	{ "search-dirs", 'd', TP_LIST(opannotate, search_dirs), "LIST",
	  "where sources are now" },
	{ "base-dirs", 'b', TP_LIST(opannotate, base_dirs), "LIST",
	  "where they were when built" },
	{ "include-file", 0, TP_LIST(opannotate, include_files), "GLOBS",
	  "only sources that match" },
	{ "exclude-file", 0, TP_LIST(opannotate, exclude_files), "GLOBS",
	  "no source that matches" },
	{ "objdump-params", 0, TP_LIST(opannotate, objdump_params), "WORDS",
	  "accepted, and has no effect" },
	{ TP_GROUP(op_symbol_group, offsetof(struct opannotate, command)) },
	{ TP_GROUP(op_session_group, offsetof(struct opannotate, command)) },
	{ 0 }
};

const struct verb opannotate_verb = {
	OP_TOOL("opannotate"),
	.command.synopsis =
		"--source|--assembly [OPTION...] [PROFILE SPECIFICATION]",
	.command.description =
		"Lists source or machine code with its samples, in OProfile's layout.\n",
	.command.examples =
		"  opannotate --source --base-dirs=/build --search-dirs=src\n"
		"  opannotate --assembly -i hot_loop\n",
	.command.options = table,
	.options_size = sizeof(struct opannotate),
	.run = run_tool,
};
