// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes room in a session by giving up detail in time. The oldest of the files
 * with the shortest slices gets slices ten times as long, and joins the file
 * before it, with which it shares most of its stacks. So the recent past keeps
 * the most detail.
 *
 * The result is written under a hidden name, synced, and renamed over the first
 * file; only then is the second deleted. If the power fails in between, the new
 * header tells readers that it has replaced the second.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/store/private.h"
#include "lib/base/io.h"
#include "lib/device/memory.h"

#define SLICE_GROWTH 10
#define STEP_BYTES 8192
/* A run joins a file of at most so many times its size, to spare the flash. */
#define MOST_REWRITTEN 8
#define SMALL_FILE (256U << 10)
/* Twice what a merge may need: for each byte that it reads, and at most. */
#define MEMORY_PER_BYTE 32
#define MOST_MEMORY (4U << 20)

/* Larger files cost more to rewrite, and lose more when they rotate out. */
static uint64_t largest_file(const struct store *store)
{
	return TP_MAX(store->cap / 4, TP_MIN(store->cap / 2, SMALL_FILE));
}

static bool may_merge(const struct segment_file *file,
		      const struct tp_segment_books *books)
{
	return file->nr_segments == 1 && !file->stays_as_is && books->closed &&
	       books->flags & TP_SEGMENT_MAY_MERGE && books->slice_ns;
}

static bool has_gaps(const struct tp_ledger *ledger,
		     const struct tp_segment_books *books)
{
	tp_vec_for_each(noted, &ledger->gaps)
		if (&ledger->segments.items[noted->segment] == books)
			return true;
	return false;
}

/* One header must fit both runs, and each must have ended as it was meant to. */
static bool may_join_runs(const struct folder_store *folder,
			  const struct segment_file *file,
			  const struct tp_segment_books *books)
{
	const struct tp_segment_books *before = books - 1;

	return before->totals.flags & books->totals.flags & TP_TOTALS_STOPPED &&
	       before->past.session_id == books->past.session_id &&
	       before->boot == books->boot &&
	       before->end_ns <= books->start_ns &&
	       before->method == books->method && !before->nr_events &&
	       !books->nr_events && !has_gaps(&folder->store.ledger, before) &&
	       file[-1].size <= MOST_REWRITTEN * file->size;
}

static bool may_join_previous(const struct folder_store *folder,
			      const struct segment_file *file,
			      const struct tp_segment_books *books)
{
	return file != folder->files.items && !file->stays_apart &&
	       may_merge(file - 1, books - 1) &&
	       (books[-1].run_id == books->run_id ||
		may_join_runs(folder, file, books)) &&
	       books[-1].last_position + 1 == books->past.position &&
	       books[-1].nr_cpus == books->nr_cpus &&
	       file[-1].size + file->size <= largest_file(&folder->store);
}

/* Fills in what to do with a file, unless nothing would make it smaller. */
static bool plan_for(const struct folder_store *folder, size_t index,
		     size_t segment, struct compaction *plan)
{
	const struct segment_file *file = &folder->files.items[index];
	const struct tp_segment_books *books =
		&folder->store.ledger.segments.items[segment];
	bool has_detail = books->slice_ns < books->end_ns - books->start_ns;
	uint64_t slice_ns = books->slice_ns * (has_detail ? SLICE_GROWTH : 1);
	bool joins = may_join_previous(folder, file, books) &&
		     (books[-1].slice_ns <= slice_ns || !has_detail);

	if (!joins && !has_detail)
		return false;
	*plan = (struct compaction){
		.first_file = index - joins,
		.first_segment = segment - joins,
		.nr_files = 1U + joins,
		.slice_ns =
			joins ? TP_MAX(slice_ns, books[-1].slice_ns) : slice_ns,
		.input_fd = -1,
		.output_fd = -1,
	};
	return true;
}

static bool make_plan(const struct folder_store *folder,
		      struct compaction *plan)
{
	const struct tp_segment_books *books =
		folder->store.ledger.segments.items;
	uint64_t shortest_ns = UINT64_MAX;
	size_t segment = 0;

	/* The last file is being written. */
	for (size_t i = 0; i + 1 < folder->files.count; i++) {
		const struct segment_file *file = &folder->files.items[i];

		if (may_merge(file, &books[segment]) &&
		    books[segment].slice_ns < shortest_ns &&
		    plan_for(folder, i, segment, plan))
			shortest_ns = books[segment].slice_ns;
		segment += file->nr_segments;
	}
	return shortest_ns != UINT64_MAX;
}

static bool can_afford_plan(const struct folder_store *folder)
{
	const struct compaction *job = &folder->compaction;
	const struct segment_file *file = &folder->files.items[job->first_file];
	uint64_t size = file->size + (job->nr_files > 1 ? file[1].size : 0);

	return disk_limit(folder->folder_fd, 0, LEAVE_EIGHTH) >= size &&
	       tp_memory_available() >=
		       TP_MIN(size * MEMORY_PER_BYTE, MOST_MEMORY);
}

static int start(struct folder_store *folder)
{
	struct compaction *job = &folder->compaction;
	const struct tp_segment_books *books =
		&folder->store.ledger.segments.items[job->first_segment];

	unlinkat(folder->folder_fd, TP_SESSION_MERGING, 0);
	job->output_fd =
		tp_session_create_file(folder->folder_fd, TP_SESSION_MERGING);
	if (job->output_fd < 0)
		return job->output_fd;
	job->merge = merge_new(job->output_fd, job->slice_ns,
			       books[job->nr_files - 1].last_position -
				       books->past.position);
	if (job->merge)
		return 0;
	close(job->output_fd);
	return -ENOMEM;
}

void compact_cancel(struct folder_store *folder)
{
	struct compaction *job = &folder->compaction;

	if (!job->merge)
		return;
	merge_free(job->merge);
	job->merge = NULL;
	if (job->input_fd >= 0)
		close(job->input_fd);
	scribe_close(&folder->scribe, job->output_fd);
	unlinkat(folder->folder_fd, TP_SESSION_MERGING, 0);
}

static int sync_for(struct folder_store *folder, int fd,
		    enum compaction_stage stage)
{
	folder->compaction.stage = stage;
	scribe_sync_apart(&folder->scribe, fd, &folder->compaction_synced);
	return 1;
}

static int replace_files(struct folder_store *folder)
{
	const struct compaction *job = &folder->compaction;
	struct segment_file *file = &folder->files.items[job->first_file];
	struct tp_ledger *ledger = &folder->store.ledger;
	char name[TP_SEGMENT_NAME_SIZE];

	if (renameat(folder->folder_fd, TP_SESSION_MERGING, folder->folder_fd,
		     tp_segment_name(file->number, name)))
		return -errno;
	folder->store.size += job->output_size - file->size;
	file->size = job->output_size;
	ledger->segments.items[job->first_segment].slice_ns = job->slice_ns;
	if (job->nr_files == 1)
		return 0;
	tp_ledger_join(ledger, job->first_segment);
	file[1].nr_segments = 0;
	/* Keep the second file until a power cut can no longer undo the rename. */
	return sync_for(folder, folder->folder_fd, COMPACTION_SYNCING_FOLDER);
}

static int read_on(struct folder_store *folder)
{
	struct compaction *job = &folder->compaction;
	char name[TP_SEGMENT_NAME_SIZE], chunk[STEP_BYTES];
	ssize_t got;

	if (job->input_fd < 0) {
		size_t index = job->first_file + job->nr_opened++;

		job->input_fd =
			openat(folder->folder_fd,
			       tp_segment_name(
				       folder->files.items[index].number, name),
			       O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
		if (job->input_fd < 0)
			return -errno;
	}
	got = tp_read_all(job->input_fd, chunk, sizeof(chunk));
	if (got)
		return got < 0					  ? (int)got :
		       merge_feed(job->merge, chunk, (size_t)got) ?:
								    1;
	close(job->input_fd);
	job->input_fd = -1;
	if (job->nr_opened < job->nr_files)
		return 1;
	return merge_finish(job->merge, &job->output_size) ?:
		       sync_for(folder, job->output_fd,
				COMPACTION_SYNCING_OUTPUT);
}

/* Returns 1 while there is more to do. */
static int advance(struct folder_store *folder)
{
	const struct compaction *job = &folder->compaction;

	if (job->stage == COMPACTION_READING)
		return read_on(folder);
	if (job->stage == COMPACTION_SYNCING_OUTPUT)
		return folder->compaction_synced ?: replace_files(folder);
	if (!folder->compaction_synced)
		folder_delete_file(folder,
				   &folder->files.items[job->first_file + 1]);
	return 0;
}

bool compact_step(struct folder_store *folder)
{
	struct compaction *job = &folder->compaction;
	int result;

	if (!job->merge && (!folder->store.merges || !make_plan(folder, job) ||
			    !can_afford_plan(folder) || start(folder)))
		return false;
	result = advance(folder);
	if (result < 0 && job->nr_files > 1)
		folder->files.items[job->first_file + 1].stays_apart = true;
	else if (result < 0)
		folder->files.items[job->first_file].stays_as_is = true;
	if (result <= 0)
		compact_cancel(folder);
	return true;
}
