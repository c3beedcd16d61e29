/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The folders under SESSION_DIR/samples: `current`, and the saved ones. Each
 * holds numbered segment files. Below SESSION_DIR no link is ever followed, and
 * no file is deleted unless it is named like one of ours.
 */
#ifndef TP_SESSION_SESSION_H
#define TP_SESSION_SESSION_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/error.h"
#include "lib/base/vec.h"
#include "lib/settings/settings.h"

#define TP_SESSION_CURRENT "current"
/* In a session, the hidden file into which segments are being merged. */
#define TP_SESSION_MERGING ".merging"
#define TP_SESSION_MAX_NAME 128
#define TP_SEGMENT_NAME_SIZE 20

struct tp_sessions {
	int fd; /* locked: there is one writer at a time */
	char path[TP_SETTINGS_MAX_PATH + sizeof("/samples")];
};

struct tp_numbers {
	TP_VEC(uint32_t) list;
};

/* Without `create`, a missing folder gives -ENOENT. */
int tp_sessions_open(struct tp_sessions *sessions, const char *session_dir,
		     bool create, struct tp_error *error);
void tp_sessions_close(struct tp_sessions *sessions);

/* Refuses a name that is unfit for a saved session, or is taken. */
int tp_session_check_name(const struct tp_sessions *sessions, const char *name,
			  struct tp_error *error);
/* Returns the folder's descriptor. */
int tp_session_open(const struct tp_sessions *sessions, const char *name,
		    bool create, struct tp_error *error);
int tp_session_rename(const struct tp_sessions *sessions, const char *from,
		      const char *to, struct tp_error *error);
/* Deletes the segments. A missing session is empty already. */
int tp_session_empty(const struct tp_sessions *sessions, const char *name,
		     struct tp_error *error);
/* Renames `current`, if it holds anything. */
int tp_session_save(const struct tp_sessions *sessions, const char *name,
		    struct tp_error *error);

/* Each N, rising, of the entries named PREFIX, N in eight digits, SUFFIX. */
int tp_list_numbered(int folder_fd, const char *prefix, const char *suffix,
		     struct tp_numbers *numbers);
int tp_segment_list(int folder_fd, struct tp_numbers *numbers);
const char *tp_segment_name(uint32_t number, char name[TP_SEGMENT_NAME_SIZE]);
/* Both return a descriptor for a new file that only its owner can read. */
int tp_session_create_file(int folder_fd, const char *name);
int tp_segment_create(int folder_fd, uint32_t number);

#endif
