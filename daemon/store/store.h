/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where segments go: a session's folder, memory, or one stream. */
#ifndef TICKPROFD_STORE_H
#define TICKPROFD_STORE_H

#include <limits.h>

#include "lib/session/session.h"

/* Rotation drops about this share of a store at a time. */
#define STORE_SEGMENTS 8

struct store;

/* Each returns 0 or a negative errno. */
struct store_ops {
	/* Starts a segment. -EDOM: the store has reached its cap. */
	int (*begin)(struct store *store);
	int (*write)(struct store *store, const void *bytes, size_t size);
	int (*sync)(struct store *store);
	/* Follows each begin that succeeded, even after a failure. */
	void (*end)(struct store *store);
	/* Between segments: puts all that it holds into an empty folder. */
	int (*copy_to)(struct store *store, int folder_fd);
	void (*close)(struct store *store);
};

struct store {
	const struct store_ops *ops;
	uint64_t size; /* of all that it holds */
	uint64_t cap; /* 0: none */
	uint64_t segment_size; /* at which to start another; 0: any */
	char name[TP_SETTINGS_MAX_PATH + 32]; /* for messages */
};

/*
 * SESSION_DIR/samples/current, after what it holds already. A `cap` of 0 is the
 * default, which refuses a session that is larger rather than trim it.
 */
int folder_store_open(struct store **result, const struct tp_sessions *sessions,
		      uint64_t cap, struct tp_error *error);

int ram_store_open(struct store **store, uint64_t size, struct tp_error *error);
void ram_store_empty(struct store *store);
int ram_store_write_to(struct store *store, int fd);

/* Borrows `fd`. */
int stream_store_open(struct store **store, int fd, const char *name,
		      uint64_t cap, struct tp_error *error);

/* A file system that cannot sync, or a pipe, is no failure. */
int sync_file(int fd);
/* Explains a failure to write to `name`. */
int fail_to_write(struct tp_error *error, int err, const char *name);

#endif
