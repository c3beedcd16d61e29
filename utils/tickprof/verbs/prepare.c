// SPDX-License-Identifier: GPL-2.0-or-later
/* tickprof prepare: unwind rules for the board, made ahead on the host. */
#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/io.h"
#include "lib/base/vec.h"
#include "lib/unwind/prepared.h"
#include "utils/common/message.h"
#include "utils/tickprof/verbs.h"
#include "utils/tickprof/views/output.h"

/* Rules for less of a file than this are no reason to expect whole stacks. */
#define MIN_PERCENT 25U
/* A file's own tables must cover this much for it to need no rules. */
#define MIN_PERCENT_UNAIDED 75U

/* A file to read. The copies of one build have the same path for their rules. */
struct source {
	char *path;
	char *rules_path;
	off_t size;
	bool was_named; /* and not just found in a folder */
};

struct job {
	const char *dir;
	TP_VEC(struct source) sources;
	unsigned int nr_written, nr_covered, nr_anonymous;
	uint64_t bytes_written;
	int status;
};

static int save(const char *dir, const char *path,
		const struct tp_buffer *rules)
{
	struct output output;
	int err = tp_make_dirs(dir, 0777);
	int status;

	if (err) {
		print_error(
			"cannot make the folder %s: %s; choose another with -o",
			dir, strerror(-err));
		return EXIT_FAILURE;
	}
	status = output_open(&output, path);
	if (status)
		return status;
	fwrite(rules->data, 1, rules->size, output.file);
	return output_close(&output, 0);
}

static int find_rules_path(const struct job *job, const char *source,
			   char *path)
{
	struct tp_elf *elf;
	int err = tp_elf_open(source, &elf);

	if (err)
		return err;
	if (tp_elf_header(elf)->type == ET_REL ||
	    tp_elf_header(elf)->type == ET_CORE || !tp_elf_code_size(elf))
		err = -ENOEXEC;
	else
		err = tp_prepared_path(path, job->dir, elf);
	tp_elf_close(elf);
	return err == -ENOENT ? -ENOKEY : err;
}

static int add_source(struct job *job, const FTSENT *entry)
{
	struct source source = {
		.size = entry->fts_statp->st_size,
		.was_named = !entry->fts_level,
	};
	const char *path = entry->fts_path;
	char rules_path[PATH_MAX];
	int err = find_rules_path(job, path, rules_path);

	if (err)
		return err;
	source.path = strdup(path);
	source.rules_path = strdup(rules_path);
	if (source.path && source.rules_path &&
	    tp_vec_push(&job->sources, source))
		return 0;
	free(source.path);
	free(source.rules_path);
	return -ENOMEM;
}

static void consider_file(struct job *job, const FTSENT *entry)
{
	const char *path = entry->fts_path;
	int err = add_source(job, entry);

	if (!err || (entry->fts_level && (err == -ENOEXEC || err == -ENOKEY))) {
		job->nr_anonymous += err == -ENOKEY;
		return;
	}
	if (err == -ENOEXEC)
		print_error("%s: not an ELF program or library", path);
	else if (err == -ENOKEY)
		print_error(
			"%s: no build id to match it by; link it with -Wl,--build-id",
			path);
	else
		print_error("%s: %s", path, strerror(-err));
	job->status = EXIT_FAILURE;
}

/* Whether an earlier copy is the same file, as BusyBox's many hard links are. */
static bool has_twin(const struct source *copies, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (copies[i].size == copies[index].size)
			return true;
	return false;
}

static int make_rules(const struct source *copies, size_t count,
		      struct tp_buffer *rules, struct tp_coverage *coverage)
{
	struct tp_elf **files = calloc(count, sizeof(struct tp_elf *));
	int err = files ? 0 : -ENOMEM;
	size_t nr_files = 0;

	for (size_t i = 0; !err && i < count; i++)
		if (!has_twin(copies, i))
			err = tp_elf_open(copies[i].path, &files[nr_files++]);
	if (!err)
		err = tp_prepare(files, nr_files, rules, coverage);
	for (size_t i = 0; i < nr_files; i++)
		tp_elf_close(files[i]);
	free(files);
	return err;
}

static void tell_coverage(struct job *job, const struct source *source,
			  const struct tp_coverage *coverage)
{
	static const char remedy[] =
		"give its unstripped copy or its debug file too, from a build with -g";
	unsigned int percent =
		(unsigned int)(100.0 * (double)coverage->covered /
			       (double)coverage->code_size);

	if (percent >=
	    (coverage->nr_ranges ? MIN_PERCENT : MIN_PERCENT_UNAIDED)) {
		print_note(
			coverage->nr_ranges ?
				"%s: rules cover %u%% of its code" :
				"%s: needs no preparing, as its own tables cover %u%% of its code",
			source->path, percent);
		job->nr_covered++;
	} else if (source->was_named) {
		print_error("%s: rules cover only %u%% of its code; %s",
			    source->path, percent, remedy);
		job->status = EXIT_FAILURE;
	} else {
		print_warning("%s: rules cover only %u%% of its code; %s",
			      source->path, percent, remedy);
	}
}

static void prepare_build(struct job *job, const struct source *copies,
			  size_t count)
{
	struct tp_buffer rules = { 0 };
	struct tp_coverage coverage;
	int err = make_rules(copies, count, &rules, &coverage);

	if (err) {
		print_error(
			"%s: %s", copies->path,
			err == -EBADMSG ?
				"its .debug_frame is damaged, or for an unknown CPU" :
				strerror(-err));
		job->status = EXIT_FAILURE;
	} else if (coverage.nr_ranges &&
		   save(job->dir, copies->rules_path, &rules)) {
		job->status = EXIT_FAILURE;
	} else {
		if (coverage.nr_ranges) {
			printf("%s\n", copies->rules_path);
			job->nr_written++;
			job->bytes_written += rules.size;
		}
		tell_coverage(job, copies, &coverage);
	}
	tp_buffer_free(&rules);
}

/* By build, and with the copy that messages are to name first. */
static int compare_sources(const void *left, const void *right)
{
	const struct source *a = left, *b = right;
	int order = strcmp(a->rules_path, b->rules_path);

	if (!order)
		order = TP_COMPARE(b->was_named, a->was_named);
	if (!order)
		order = TP_COMPARE(strlen(a->path), strlen(b->path));
	return order ? order : strcmp(a->path, b->path);
}

static void prepare_builds(struct job *job)
{
	const struct source *sources = job->sources.items;
	size_t end;

	tp_vec_sort(&job->sources, compare_sources);
	for (size_t first = 0; first < job->sources.count; first = end) {
		end = first + 1;
		while (end < job->sources.count &&
		       !strcmp(sources[end].rules_path,
			       sources[first].rules_path))
			end++;
		prepare_build(job, &sources[first], end - first);
	}
}

static void find_sources(struct job *job, const char **paths)
{
	union {
		const char **given;
		char *const *for_fts; /* which does not write to them */
	} roots = { paths };
	FTS *tree = fts_open(roots.for_fts,
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	FTSENT *entry;

	if (!tree) {
		job->status = fail_errno(-errno);
		return;
	}
	while ((entry = fts_read(tree))) {
		int kind = entry->fts_info;

		if (kind == FTS_DNR || kind == FTS_ERR) {
			print_error("%s: %s", entry->fts_path,
				    strerror(entry->fts_errno));
			job->status = EXIT_FAILURE;
		} else if (kind == FTS_F || (!entry->fts_level &&
					     kind != FTS_D && kind != FTS_DP)) {
			consider_file(job, entry);
		}
	}
	fts_close(tree);
}

static int sum_up(const struct job *job)
{
	if (job->nr_anonymous)
		print_warning(
			"passed over %u %s with no build id to match rules by; link with -Wl,--build-id",
			job->nr_anonymous,
			job->nr_anonymous == 1 ? "file" : "files");
	if (job->status)
		return job->status;
	if (!job->nr_covered) {
		print_error(
			"found no file whose rules cover much of its code; give programs or libraries that have a build id, with their debug files");
		return EXIT_FAILURE;
	}
	if (job->nr_written)
		print_note(
			"wrote %" PRIu64
			" KB of rules for %u %s; copy them into " TP_PREPARED_DIR
			" on the board, or give 'make board-kit' RULES=%s",
			(job->bytes_written + 1023) / 1024, job->nr_written,
			job->nr_written == 1 ? "file" : "files", job->dir);
	return EXIT_SUCCESS;
}

struct options {
	const char *dir;
};

static int prepare(void *values, const struct tp_arguments *arguments)
{
	const struct options *options = values;
	const char **paths = arguments->operands;
	struct job job = { .dir = options->dir };

	if (!paths[0]) {
		print_error(
			"prepare needs a program, a library or a folder such as a sysroot; try --help");
		return EXIT_USAGE;
	}
	find_sources(&job, paths);
	prepare_builds(&job);
	tp_vec_for_each(source, &job.sources) {
		free(source->path);
		free(source->rules_path);
	}
	tp_vec_free(&job.sources);
	return sum_up(&job);
}

static const struct tp_option table[] = { { "output", 'o',
					    TP_TEXT(options, dir), "DIR",
					    "write into this folder", "rules" },
					  { 0 } };

const struct verb prepare_verb = {
	.command.name = "tickprof prepare",
	.command.synopsis = "[-o DIR] FILE|FOLDER...",
	.command.description =
		"Makes unwind rules from the debug data and the machine code of files, stripped or\n"
		"not, so that the board need not learn them. Debug data also helps code whose stacks\n"
		"are cut. Copy the rules into " TP_PREPARED_DIR
		" on the board and restart\n"
		"the daemon, or give 'make board-kit' RULES=DIR. They are matched by build id.\n",
	.command.examples = "  tickprof prepare build/my-app\n"
			    "  tickprof prepare -o rootfs" TP_PREPARED_DIR
			    " rootfs/ debug-files/\n",
	.command.options = table,
	.command.operands = TP_ANY_OPERANDS,
	.summary = "make unwind rules for the board",
	.options_size = sizeof(struct options),
	.run = prepare,
};
