// SPDX-License-Identifier: GPL-2.0-or-later
/* tickprof prepare: exact unwind rules from unstripped files, for the board. */
#include <errno.h>
#include <fts.h>
#include <string.h>

#include "lib/base/io.h"
#include "lib/unwind/prepared.h"
#include "utils/common/message.h"
#include "utils/tickprof/cmdline.h"
#include "utils/tickprof/output.h"
#include "utils/tickprof/verbs.h"

static const struct usage usage = {
	.command = "tickprof prepare",
	.arguments = "[-o DIR] FILE|FOLDER...",
	.description =
		"Makes exact unwind rules from the debug data of unstripped files, for code whose\n"
		"stacks are cut. Copy them into " TP_PREPARED_DIR
		" on the board, and\n"
		"restart the daemon there. They are matched by build id. Most code needs none.\n",
	.examples =
		"tickprof prepare build/my-app\n"
		"tickprof prepare -o rootfs" TP_PREPARED_DIR " debug-files/\n",
};

struct job {
	const char *dir;
	unsigned int nr_written;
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

/* What is wrong with a file that is simply not of use, or NULL. */
static const char *why_unsuited(int err)
{
	switch (-err) {
	case ENOEXEC:
		return "not an ELF program or library";
	case ENODATA:
		return "no .debug_frame; give a build with -g, before stripping (code that has .eh_frame needs no preparing)";
	case ENOKEY:
		return "no build id to match it by; link it with -Wl,--build-id";
	default:
		return NULL;
	}
}

/* Returns the number of ranges, or a negative errno. */
static int make_rules(const struct job *job, const char *source, char *path,
		      struct tp_buffer *rules)
{
	struct tp_elf *elf;
	int result = tp_elf_open(source, &elf);
	int err;

	if (result)
		return result;
	result = tp_elf_header(elf)->type == ET_REL ? -ENOEXEC :
						      tp_prepare(elf, rules);
	err = result < 0 ? result : tp_prepared_path(path, job->dir, elf);
	tp_elf_close(elf);
	if (err == -ENOENT)
		return -ENOKEY;
	return err ? err : result;
}

static void prepare_file(struct job *job, const char *source, bool was_named)
{
	struct tp_buffer rules = { 0 };
	char path[PATH_MAX];
	int result = make_rules(job, source, path, &rules);
	const char *why = why_unsuited(result);

	if (result == -EBADMSG) {
		print_error(
			"%s: its .debug_frame is damaged, or for an unknown CPU",
			source);
		job->status = EXIT_FAILURE;
	} else if (result < 0 && (was_named || !why)) {
		print_error("%s: %s", source, why ? why : strerror(-result));
		job->status = EXIT_FAILURE;
	} else if (result > 0 && save(job->dir, path, &rules)) {
		job->status = EXIT_FAILURE;
	} else if (result > 0) {
		printf("%s\n", path);
		job->nr_written++;
	}
	tp_buffer_free(&rules);
}

static void prepare_all(struct job *job, const char **paths)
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
			prepare_file(job, entry->fts_path, !entry->fts_level);
		}
	}
	fts_close(tree);
}

static int prepare(const char *dir, const char **paths)
{
	struct job job = { .dir = dir ? dir : "rules" };

	if (!paths[0]) {
		print_error(
			"prepare needs an unstripped file or a folder of them; try --help");
		return EXIT_USAGE;
	}
	prepare_all(&job, paths);
	if (job.nr_written) {
		print_note(
			"wrote rules for %u %s; the board looks for them in " TP_PREPARED_DIR,
			job.nr_written, job.nr_written == 1 ? "file" : "files");
	} else if (!job.status) {
		print_error(
			"found no file with both .debug_frame and a build id; give builds with -g, before stripping");
		return EXIT_FAILURE;
	}
	return job.status;
}

int prepare_main(int argc, const char **argv)
{
	char *dir = NULL;
	const struct poptOption options[] = {
		{ "output", 'o', POPT_ARG_STRING, &dir, 0,
		  "write into this folder (default: rules)", "DIR" },
		POPT_TABLEEND
	};
	struct cmdline cmdline;

	if (cmdline_parse(&cmdline, &usage, options, argc, argv))
		cmdline.status = prepare(dir, cmdline.args);
	cmdline_uninit(&cmdline);
	return cmdline.status;
}
