/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The three kinds of store, and what they share. */
#ifndef TICKPROFD_STORE_PRIVATE_H
#define TICKPROFD_STORE_PRIVATE_H

#include <stdint.h>

#include "daemon/store/scribe.h"
#include "daemon/store/store.h"
#include "lib/base/error.h"
#include "lib/samplefile/format.h"

/*
 * SESSION_DIR/samples/current, after what it holds already. A `cap` of 0 is the
 * default, which refuses a session that is larger rather than trim it.
 */
int folder_store_open(struct store **result, const struct tp_sessions *sessions,
		      uint64_t cap, struct tp_error *error);

int ram_store_open(struct store **store, uint64_t size, struct tp_error *error);
void ram_store_empty(struct store *store);
/* Rotates out what the file system has no room for, and writes the rest. */
int ram_store_spill(struct store *store, int fd);

/* Borrows `fd`. Its disk is to gain `promised` bytes just after the first write. */
int stream_store_open(struct store **store, int fd, const char *name,
		      uint64_t cap, uint64_t promised, struct tp_error *error);

/* NULL is harmless. */
void store_close(struct store *store);

/* What folder.c shares with compact.c, which makes its files smaller. */

struct segment_file {
	uint32_t number;
	uint32_t nr_segments; /* 1, unless another program wrote the file */
	uint64_t size;
	bool stays_apart; /* a merge with the file before it has failed */
	bool stays_as_is; /* a merge of this file alone has failed */
};

enum compaction_stage {
	COMPACTION_READING,
	COMPACTION_SYNCING_OUTPUT,
	COMPACTION_SYNCING_FOLDER,
};

/* A merge that is under way. It replaces one file, or two in a row. */
struct compaction {
	struct merge *merge; /* NULL: there is none */
	enum compaction_stage stage;
	size_t first_file;
	size_t nr_files;
	size_t nr_opened;
	size_t first_segment; /* in the ledger */
	uint64_t slice_ns;
	int input_fd;
	int output_fd;
	uint64_t output_size;
};

struct folder_store {
	struct store store;
	int folder_fd;
	int fd; /* of the last file, while it is being written or if deleted */
	bool folder_changed; /* since it was last synced */
	bool deleted;
	bool has_default_cap;
	uint32_t last_number;
	TP_VEC(struct segment_file) files; /* oldest first */
	struct compaction compaction;
	int compaction_synced; /* the outcome of its last sync */
	struct scribe scribe;
};

/* Deletes a file from the folder and from `files`, but not from the ledger. */
int folder_delete_file(struct folder_store *folder, struct segment_file *file);

/* Does a little work; the scribe must be idle. False: no file can be made smaller. */
bool compact_step(struct folder_store *folder);
void compact_cancel(struct folder_store *folder);

/* disk.c: how the stores treat a file system: they write whole records, and leave room. */

/* The part of the space that we leave to others, as a divisor. */
enum disk_share {
	LEAVE_HALF = 2, /* where the user has given no size */
	LEAVE_EIGHTH = 8,
};

/*
 * The size to which our `held` bytes may grow on the file system of `fd`. In
 * RAM, the free memory counts too. UINT64_MAX for a pipe or a device.
 */
uint64_t disk_limit(int fd, uint64_t held, enum disk_share share);

/* Whether `fd` is a file that a power cut would lose, synced or not. */
bool disk_is_in_ram(int fd);

/* Takes back a write that fails half way, if `fd` is a file. */
int disk_append(int fd, const void *bytes, size_t size);
/* A file system that cannot sync, or a pipe, is no failure. */
int disk_sync(int fd);

/*
 * merge.c: rewrites consecutive segments as one, with longer slices. Every
 * sample, weight, stack, mark and gap is kept; only detail in time is given up.
 */

struct merge;

/*
 * `nr_merged` is for the new header. It borrows `fd` to write to. NULL: out of
 * memory.
 */
struct merge *merge_new(int fd, uint64_t slice_ns, uint32_t nr_merged);
/*
 * Takes the next bytes of the segments. -E2BIG: together they have more stacks
 * than the merge may hold in memory.
 */
int merge_feed(struct merge *merge, const void *bytes, size_t size);
/* Writes the rest, and gives the size. -EBADMSG: a segment was damaged. */
int merge_finish(struct merge *merge, uint64_t *size);
void merge_free(struct merge *merge);

#endif
