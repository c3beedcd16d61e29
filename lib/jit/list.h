/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The list in which a JIT names the code that it generates: /tmp/perf-PID.map,
 * or a jitdump file. It grows while the JIT runs. Any user can write one, and
 * root reads it.
 */
#ifndef TP_JIT_LIST_H
#define TP_JIT_LIST_H

#include <stdbool.h>
#include <stdint.h>

#define TP_JIT_NAME_SIZE 256U
#define TP_JIT_MAX_CODE_SIZE (16U << 20) /* of one function */

struct tp_jit_list {
	int fd;
	bool is_dump;
	bool in_long_line; /* the rest of which is to be passed over */
	bool has_own_clock; /* so its times mean nothing to us */
	uint32_t position; /* of what has not been read */
};

struct tp_jit_entry {
	uint64_t start;
	uint64_t time_ns; /* CLOCK_MONOTONIC; 0 if the list does not say */
	uint32_t size;
	uint32_t name; /* for tp_jit_name(); 0 if the code has none */
};

/*
 * Opens the list of a process, as that process sees the file system. It must be
 * the process's owner's or root's, and no link may lead to it. Once the process
 * has gone, only our own user's list in our own /tmp will do.
 */
bool tp_jit_open(uint32_t pid, struct tp_jit_list *list);

/*
 * Visits the whole entries from list->position to `end`, and stops after one for
 * which `visit` gives false. Entries that make no sense are passed over. Returns
 * true if they are too many for one call, and some are left.
 */
bool tp_jit_read(struct tp_jit_list *list, uint32_t end,
		 bool (*visit)(void *data, const struct tp_jit_entry *entry),
		 void *data);

/* Cuts the name to fit. It is empty if it cannot be read. */
void tp_jit_name(const struct tp_jit_list *list, uint32_t position,
		 char name[TP_JIT_NAME_SIZE]);

#endif
