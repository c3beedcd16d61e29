// SPDX-License-Identifier: GPL-2.0-or-later
/* tickprof archive: samples and the binaries that they need, in one file. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/input/bundle.h"
#include "lib/base/io.h"
#include "utils/common/message.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/verbs.h"
#include "utils/tickprof/verbs/archive_sources.h"
#include "utils/tickprof/views/output.h"
#include "utils/tickprof/views/progress.h"

#define DEFAULT_THRESHOLD (SHARE_SCALE / 100)

struct options {
	const char *path;
	bool sources;
	const char *threshold;
	struct input_options input;
};

struct job {
	struct input input;
	const char *const *paths;
	bool wants_sources;
	uint64_t threshold; /* of SHARE_SCALE */
	int nr_binaries;
	int nr_sources;
};

static int check_input(const char *path, const char *output)
{
	struct stat status;

	if (!strcmp(path, "-") ||
	    (!stat(path, &status) && !S_ISREG(status.st_mode) &&
	     !S_ISDIR(status.st_mode)))
		return print_misuse(
			"%s: archive reads its input twice; save it to a file first",
			path);
	if (tp_same_file(path, output))
		return print_misuse(
			"%s is also an input; choose another name for -o",
			output);
	return 0;
}

static int check_paths(const char *const *paths, const char *output)
{
	if (!output)
		return print_misuse(
			"archive needs a name for the bundle; add -o FILE");
	if (!strcmp(output, "-") && isatty(STDOUT_FILENO))
		return print_misuse(
			"a bundle is not for a terminal; redirect it, or give -o a file");
	for (; *paths; paths++)
		if (check_input(*paths, output))
			return EXIT_USAGE;
	return 0;
}

/* Returns how many files it added, or a negative errno. */
static int add_binaries(struct tp_bundle_writer *writer,
			const struct tp_profile *profile)
{
	int nr_files = 0;

	tp_vec_for_each(image, &profile->images) {
		int added = image->code ?
				    tp_bundle_add_code(writer, image->code) :
				    0;

		if (added < 0)
			return added;
		nr_files += added;
	}
	return nr_files;
}

static int add_files(struct tp_bundle_writer *writer, struct job *job)
{
	job->nr_binaries = add_binaries(writer, job->input.profile);
	if (job->nr_binaries < 0)
		return job->nr_binaries;
	if (job->wants_sources)
		job->nr_sources =
			add_hot_sources(writer, &job->input, job->threshold);
	return job->nr_sources < 0 ? job->nr_sources : 0;
}

static int write_bundle(struct job *job, int fd, struct tp_error *error)
{
	struct tp_bundle_writer *writer = NULL;
	int err = tp_bundle_writer_open(&writer, fd);

	for (const char *const *path = job->paths; !err && *path; path++) {
		err = tp_bundle_add_samples(writer, *path, error);
		if (err)
			goto free_writer;
	}
	if (!err)
		err = add_files(writer, job) ?: tp_bundle_finish(writer);
	if (err)
		tp_fail_errno(error, err, "cannot write the bundle");
free_writer:
	tp_bundle_writer_free(writer);
	return err;
}

static void announce(const struct job *job, const char *path)
{
	const char *binaries = job->nr_binaries == 1 ? "binary" : "binaries";

	if (job->wants_sources)
		print_note("wrote %s, with %d %s and %d source file%s", path,
			   job->nr_binaries, binaries, job->nr_sources,
			   job->nr_sources == 1 ? "" : "s");
	else
		print_note("wrote %s, with %d %s", path, job->nr_binaries,
			   binaries);
}

static int save(struct job *job, const char *path)
{
	struct tp_error error;
	struct output output;
	int status = output_open_for(&output, path, true, PRECIOUS_BUNDLE);

	if (status)
		return status;
	progress_stage("packing binaries");
	if (write_bundle(job, fileno(output.file), &error))
		status = print_failure("%s", error.text);
	status = output_close(&output, status);
	if (!status && output.path)
		announce(job, path);
	return status;
}

static int check_sources(const struct options *options)
{
	if (options->sources ||
	    !(options->threshold || options->input.source_dirs.count ||
	      options->input.remaps.count))
		return 0;
	return print_misuse(
		"--threshold, --source-dir and --remap are for packing sources; add --sources");
}

static int archive(void *values, const struct tp_arguments *arguments)
{
	const struct options *options = values;
	const char *fallback[] = { NULL, NULL };
	struct job job = { .paths = arguments->operands,
			   .wants_sources = options->sources,
			   .threshold = DEFAULT_THRESHOLD };
	int status;

	if (check_paths(job.paths, options->path) || check_sources(options) ||
	    !parse_percent_option("--threshold", options->threshold,
				  &job.threshold))
		return EXIT_USAGE;
	if (!job.paths[0]) {
		fallback[0] = default_input();
		if (!fallback[0])
			return EXIT_FAILURE;
		job.paths = fallback;
		if (check_paths(job.paths, options->path))
			return EXIT_USAGE;
	}
	status = input_open(&job.input, &options->input, arguments->context,
			    job.paths);
	if (!status)
		status = save(&job, options->path);
	input_close(&job.input);
	return status;
}

static const struct tp_option table[] = {
	{ "output", 'o', TP_TEXT(options, path), "FILE",
	  "the bundle to write; - for standard output" },
	{ "sources", 0, TP_FLAG(options, sources),
	  .help = "add the source files of the hot functions" },
	{ "threshold", 't', TP_TEXT(options, threshold), "PERCENT",
	  "the share that makes a function hot (1)" },
	{ TP_GROUP(source_group, offsetof(struct options, input)) },
	{ TP_GROUP(input_group, offsetof(struct options, input)) },
	{ 0 }
};

const struct verb archive_verb = {
	.command.name = "tickprof archive",
	.command.synopsis = "-o FILE [OPTION...] [INPUT...]",
	.command.description =
		"Writes the samples, and every binary and debug file that they need, into one\n"
		"bundle. Any command takes it as INPUT, on any machine, with no --sysroot.\n",
	.command.examples =
		"  tickprof archive -o slow-boot.tar --sysroot output\n"
		"  tickprof report slow-boot.tar\n",
	.command.options = table,
	.command.operands = TP_ANY_OPERANDS,
	.summary = "bundle a profile with its binaries",
	.options_size = sizeof(struct options),
	.run = archive,
};
