/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies of the recent past that rotation leaves alone, and what sets them off. */
#ifndef TICKPROFD_SNAPSHOT_H
#define TICKPROFD_SNAPSHOT_H

#include "daemon/store.h"

#define TRIGGER_NAME_SIZE 16

struct trigger {
	uint64_t busy;
	uint64_t total;
	bool fired; /* and the load has not fallen since */
};

/* The snapshot appears whole or not at all. Call it between segments. */
int snapshot_save(const struct tp_sessions *sessions, struct store *store,
		  const char *name, struct tp_error *error);

int trigger_init(struct trigger *trigger, struct tp_error *error);
/* Whether the load since the last call has newly reached `permille`. */
bool trigger_fires(struct trigger *trigger, uint32_t permille);
/* The name for the next triggered snapshot. */
void trigger_name(const struct tp_sessions *sessions,
		  char name[TRIGGER_NAME_SIZE]);
/* Deletes all but the newest `keep` of them. */
void trigger_prune(const struct tp_sessions *sessions, uint32_t keep);

#endif
