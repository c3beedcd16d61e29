/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A little-endian program under qemu-user, run through its debugger stub. */
#ifndef TP_TESTS_GUEST_H
#define TP_TESTS_GUEST_H

#include <stdio.h>

#include "lib/base/vec.h"
#include "lib/elf/elf.h"
#include "portable/step/step.h"

struct guest_mapping {
	uint64_t start, end, offset;
	struct tp_elf *elf;
	char *path;
	uint32_t id; /* from 1 */
};

struct guest {
	pid_t pid;
	FILE *stub;
	int memory_fd;
	TP_VEC(struct guest_mapping) mappings;
	const struct tp_arch *arch;
	bool has_exited;
	/* As of the last stop: */
	struct tp_step_frame frame;
	uint8_t registers[2048]; /* the general ones first, in words */
};

/* These exit on any failure. The command is QEMU, its options and the program. */
void guest_start(struct guest *guest, char **command);
void guest_step(struct guest *guest);
void guest_run_to(struct guest *guest, uint64_t address);
void guest_end(struct guest *guest);

uint64_t guest_register(const struct guest *guest, unsigned int number);
/* Returns how many bytes there were. */
size_t guest_read(const struct guest *guest, uint64_t address, void *to,
		  size_t size);
/* Needed only where the guest has run on unseen, and may have loaded files. */
void guest_read_mappings(struct guest *guest);
/* NULL unless the address is in a file's code. Good until the next call. */
const struct guest_mapping *guest_find_code(struct guest *guest,
					    uint64_t address);

#endif
