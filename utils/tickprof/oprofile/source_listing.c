// SPDX-License-Identifier: GPL-2.0-or-later
/* opannotate -s: each source file, hottest first, with a margin. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "lib/symbols/source.h"
#include "utils/common/message.h"
#include "utils/tickprof/oprofile/opannotate.h"
#include "utils/tickprof/oprofile/paths.h"

/* Counts are kept under a file and a line; this line stands for all. */
#define WHOLE_FILE UINT32_MAX

struct source_file {
	const char *path;
	struct tp_binary *binary;
	uint32_t id;
	uint64_t heat;
};

struct listing {
	struct opannotate *annotate;
	size_t width;
	struct tp_intern paths;
	TP_VEC(struct source_file) files;
	struct tp_keys lines;
	TP_VEC(uint64_t) counts;
	struct tp_keys first_lines;
	TP_VEC(const struct tp_view_row *) functions; /* by first line */
};

static bool matches_any(const struct tp_names *patterns, const char *path)
{
	tp_vec_for_each(pattern, &patterns->list)
		if (!fnmatch(*pattern, path, 0))
			return true;
	return false;
}

/* Returns 1 and a key for the address's file and line, or 0 if it has none. */
static int find_line(struct listing *listing, struct tp_binary *binary,
		     uint64_t address, uint64_t *key)
{
	const struct opannotate *annotate = listing->annotate;
	struct source_file file = { .binary = binary };
	struct tp_line line;
	int added;

	if (!tp_binary_line(binary, address, &line) || !line.file ||
	    matches_any(&annotate->excluded, line.file) ||
	    (annotate->included.list.count &&
	     !matches_any(&annotate->included, line.file)))
		return 0;
	file.path = line.file;
	added = tp_intern_add_string(&listing->paths, line.file, &file.id);
	if (added < 0 || (added && !tp_vec_push(&listing->files, file)))
		return -ENOMEM;
	*key = tp_key_pair(file.id, line.line);
	return 1;
}

static int add_counts(struct listing *listing, uint64_t key,
		      const uint64_t *counts)
{
	uint32_t id;

	if (tp_keys_add(&listing->lines, key, &id) < 0 ||
	    !tp_vec_extend(&listing->counts, ((size_t)id + 1) * listing->width))
		return -ENOMEM;
	for (size_t i = 0; i < listing->width; i++)
		listing->counts.items[id * listing->width + i] += counts[i];
	return 0;
}

static const uint64_t *counts_at(const struct listing *listing, uint32_t file,
				 uint32_t line)
{
	uint32_t id = tp_keys_find(&listing->lines, tp_key_pair(file, line));

	return id == TP_NOT_FOUND ? NULL :
				    listing->counts.items + id * listing->width;
}

static int add_function(struct listing *listing, const struct tp_view_row *row)
{
	uint64_t key;
	uint32_t id;
	int found = find_line(listing, row->binary, row->address, &key);

	if (found > 0)
		found = tp_keys_add(&listing->first_lines, key, &id);
	if (found < 0 || (found && !tp_vec_push(&listing->functions, row)))
		return -ENOMEM;
	tp_vec_for_each(detail, &row->details) {
		found = find_line(listing, row->binary, detail->address, &key);
		if (found < 0 ||
		    (found &&
		     (add_counts(listing, key, detail->counts) ||
		      add_counts(listing, key | WHOLE_FILE, detail->counts))))
			return -ENOMEM;
	}
	return 0;
}

static void print_file(struct listing *listing, const struct output *output,
		       const struct source_file *file,
		       const struct tp_source *source)
{
	struct opannotate *annotate = listing->annotate;

	fputs("/* \n * Total samples for file : \"", output->file);
	output_text(output, file->path);
	fputs("\"\n * \n * ", output->file);
	op_print_counts(annotate, output->file,
			counts_at(listing, file->id, WHOLE_FILE));
	fputs("\n */\n\n\n", output->file);
	for (uint32_t line = 1; line <= source->nr_lines; line++) {
		uint32_t id = tp_keys_find(&listing->first_lines,
					   tp_key_pair(file->id, line));

		op_print_margin(annotate, output->file,
				counts_at(listing, file->id, line));
		op_print_code(output, source->lines[line - 1]);
		if (id != TP_NOT_FOUND) {
			const struct tp_view_row *row =
				listing->functions.items[id];

			op_print_total(annotate, output,
				       op_symbol_name(&annotate->command, row),
				       row->counts);
		}
		fputc('\n', output->file);
	}
}

static int write_file(struct listing *listing, const struct source_file *file,
		      const struct tp_source *source)
{
	struct output output;
	char path[PATH_MAX];

	if (op_place_under(path, listing->annotate->output_dir, file->path))
		return EXIT_FAILURE;
	if (op_same_file(path, source->path))
		return op_refuse(
			"%s is the source itself; choose another --output-dir",
			path);
	if (output_open(&output, path))
		return EXIT_FAILURE;
	print_file(listing, &output, file, source);
	op_print_heading(listing->annotate, &output);
	return output_close(&output, 0);
}

static int compare_files(const void *left, const void *right)
{
	const struct source_file *a = left, *b = right;

	return a->heat != b->heat ? TP_COMPARE(b->heat, a->heat) :
				    strcmp(a->path, b->path);
}

static int print_files(struct listing *listing)
{
	struct opannotate *annotate = listing->annotate;

	tp_vec_for_each(file, &listing->files) {
		const uint64_t *total =
			counts_at(listing, file->id, WHOLE_FILE);

		file->heat = total ? total[0] : 0;
	}
	tp_vec_sort(&listing->files, compare_files);
	if (!annotate->output_dir)
		op_print_heading(annotate, &annotate->output);
	tp_vec_for_each(file, &listing->files) {
		const uint64_t *total =
			counts_at(listing, file->id, WHOLE_FILE);
		const struct tp_source *source;

		if (!total || !op_passes_threshold(annotate, total))
			continue;
		source = tp_binary_source(file->binary, file->path);
		if (!source)
			print_warning(
				"cannot find %s; --search-dirs and --base-dirs say where sources are",
				file->path);
		else if (!annotate->output_dir)
			print_file(listing, &annotate->output, file, source);
		else if (write_file(listing, file, source))
			return EXIT_FAILURE;
	}
	return 0;
}

int op_annotate_source(struct opannotate *annotate)
{
	const struct tp_view *view = &annotate->command.current.view;
	struct listing listing = { .annotate = annotate,
				   .width = view->columns.count };
	int status = 0;

	tp_vec_for_each(row, &view->rows)
		if (!status && row->binary && add_function(&listing, row))
			status = fail_errno(-ENOMEM);
	if (!status && !listing.counts.count)
		status = op_refuse(
			"none of the chosen samples has a source line; build with -g, or use --assembly");
	if (!status)
		status = print_files(&listing);
	tp_intern_free(&listing.paths);
	tp_vec_free(&listing.files);
	tp_keys_free(&listing.lines);
	tp_vec_free(&listing.counts);
	tp_keys_free(&listing.first_lines);
	tp_vec_free(&listing.functions);
	return status;
}
