// SPDX-License-Identifier: GPL-2.0-or-later
/* tickprof archive: samples and the binaries that they need, in one file. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/symbols/bundle.h"
#include "utils/common/message.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/output.h"
#include "utils/tickprof/progress.h"
#include "utils/tickprof/verbs.h"

static const struct usage usage = {
	.command = "tickprof archive",
	.arguments = "-o FILE [OPTION...] [INPUT...]",
	.description =
		"Writes the samples, and every binary and debug file that they need, into one\n"
		"bundle. Any command takes it as INPUT, on any machine, with no --sysroot.\n",
	.examples = "tickprof archive -o slow-boot.tar --sysroot output\n"
		    "tickprof report slow-boot.tar\n",
};

static bool is_same_file(const struct stat *status, const char *path)
{
	struct stat other;

	return !stat(path, &other) && other.st_dev == status->st_dev &&
	       other.st_ino == status->st_ino;
}

static bool check_input(const char *path, const char *output)
{
	struct stat status;
	bool exists = !stat(path, &status);

	if (!strcmp(path, "-") ||
	    (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))) {
		print_error(
			"%s: archive reads its input twice; save it to a file first",
			path);
		return false;
	}
	if (exists && is_same_file(&status, output)) {
		print_error("%s is also an input; choose another name for -o",
			    output);
		return false;
	}
	return true;
}

static bool check_paths(const char *const *paths, const char *output)
{
	if (!output) {
		print_error("archive needs a name for the bundle; add -o FILE");
		return false;
	}
	if (!strcmp(output, "-") && isatty(STDOUT_FILENO)) {
		print_error(
			"a bundle is not for a terminal; redirect it, or give -o a file");
		return false;
	}
	for (; *paths; paths++)
		if (!check_input(*paths, output))
			return false;
	return true;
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

static int write_bundle(const struct input *input, const char *const *paths,
			int fd, struct tp_error *error)
{
	struct tp_bundle_writer *writer = NULL;
	int result = tp_bundle_writer_open(&writer, fd);
	int nr_files = 0;

	for (; !result && *paths; paths++) {
		result = tp_bundle_add_samples(writer, *paths, error);
		if (result)
			goto free_writer;
	}
	if (!result)
		nr_files = add_binaries(writer, input->profile);
	if (!result)
		result = nr_files < 0 ? nr_files : tp_bundle_finish(writer);
	if (result)
		tp_fail_errno(error, result, "cannot write the bundle");
free_writer:
	tp_bundle_writer_free(writer);
	return result ? result : nr_files;
}

static int save(const struct input *input, const char *const *paths,
		const char *path)
{
	struct tp_error error;
	struct output output;
	int status = output_open_private(&output, path);
	int nr_files;

	if (status)
		return status;
	progress_stage("packing binaries");
	nr_files = write_bundle(input, paths, fileno(output.file), &error);
	progress_end();
	if (nr_files < 0)
		print_error("%s", error.text);
	status = output_close(&output, nr_files < 0 ? EXIT_FAILURE : 0);
	if (!status && output.path)
		print_note("wrote %s, with %d %s", path, nr_files,
			   nr_files == 1 ? "binary" : "binaries");
	return status;
}

static int archive(const struct input_options *options,
		   const char *const *paths, const char *path)
{
	const char *fallback[] = { NULL, NULL };
	struct input input;
	int status;

	if (!check_paths(paths, path))
		return EXIT_USAGE;
	if (!paths[0]) {
		fallback[0] = default_input();
		if (!fallback[0])
			return EXIT_FAILURE;
		paths = fallback;
		if (!check_paths(paths, path))
			return EXIT_USAGE;
	}
	status = input_open(&input, options, paths);
	if (!status)
		status = save(&input, paths, path);
	input_close(&input);
	return status;
}

int archive_main(int argc, const char **argv)
{
	struct input_options options;
	char *path = NULL;
	const struct poptOption table[] = {
		{ "output", 'o', POPT_ARG_STRING, &path, 0,
		  "The bundle to write; - for standard output", "FILE" },
		INPUT_OPTIONS(options),
		POPT_TABLEEND,
	};
	struct cmdline cmdline;

	input_options_init(&options);
	if (cmdline_parse(&cmdline, &usage, table, argc, argv))
		cmdline.status = archive(&options, cmdline.args, path);
	cmdline_uninit(&cmdline);
	return cmdline.status;
}
