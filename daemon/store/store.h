/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where segments go: a session's folder, memory, or one stream. */
#ifndef TICKPROFD_STORE_H
#define TICKPROFD_STORE_H

#include <errno.h>
#include <limits.h>

#include "lib/control/status.h"
#include "lib/samplefile/ledger.h"
#include "lib/session/session.h"

/* Rotation drops about this share of a store at a time. */
#define STORE_SEGMENTS 8
#define STORE_NO_LIMIT UINT64_MAX
/* What a sync gives when the session's folder is no longer where it was. */
#define STORE_DELETED (-EIDRM)

struct store;

/* Each returns 0 or a negative errno. */
struct store_ops {
	/* Starts a segment, for which the caller then opens books. */
	int (*begin)(struct store *store);
	/* A write that fails leaves no part of its bytes, if that can be done. */
	int (*write)(struct store *store, const void *bytes, size_t size);
	/* The rest are optional. */
	/* Without `wait` it only begins, and a later call gives any failure. */
	int (*sync)(struct store *store, bool wait);
	/* Follows each begin that succeeded, even after a failure. */
	void (*end)(struct store *store);
	/* A short step of work in the background, while `untidy` is set. */
	void (*tidy)(struct store *store);
	/* Between segments: puts all that it holds into an empty folder. */
	int (*copy_to)(struct store *store, int folder_fd);
	/* Frees all but the ledger and the structure; see store_close(). */
	void (*release)(struct store *store);
};

/* It is the first member of each kind's own structure. */
struct store {
	const struct store_ops *ops;
	bool in_memory; /* closing it loses the samples */
	bool is_file_in_ram; /* a recording's, which no sync can make safe */
	bool merges; /* near its cap, it makes the slices of old segments longer */
	bool untidy;
	uint64_t size; /* of all that it holds */
	uint64_t cap; /* 0: none */
	uint64_t segment_size; /* at which to start another; 0: any */
	/* The size at which recording must end. Writes and syncs update it. */
	uint64_t limit;
	struct tp_ledger ledger; /* of the segments that it holds */
	char name[TP_SETTINGS_MAX_PATH + 32]; /* for messages */
};

/* Fills in the sizes, counts and gaps of `status`. `noun` names the store there. */
void store_describe(const struct store *store, const char *noun,
		    struct tp_status *status);
/* Appends to `error` where the store's last gap lies. */
void store_describe_last_gap(const struct store *store, struct tp_error *error);
/* Explains a failure to write to `name`. */
int fail_to_write(struct tp_error *error, int err, const char *name);

#endif
