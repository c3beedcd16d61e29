// SPDX-License-Identifier: GPL-2.0-or-later
/* Asks host/symbols everything about a file that may hold anything. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/symbols/symbols.h"
#include "lib/base/io.h"

#define MAX_FUNCTIONS 32
#define MAX_BYTES 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int check_instruction(void *data, const struct tp_instruction *insn)
{
	if (!insn->size || strlen(insn->text) > 4096)
		abort();
	return 0;
}

static void query(struct tp_binary *binary, size_t index)
{
	struct tp_line chain[TP_MAX_INLINES];
	struct tp_function listed, found;
	uint64_t offset, address;

	tp_binary_function_at(binary, index, &listed);
	if (!tp_binary_function(binary, listed.start, &found) ||
	    found.start != listed.start)
		abort();
	if (tp_binary_address_to_offset(binary, listed.start, &offset))
		tp_binary_offset_to_address(binary, offset, &address);
	address = listed.start + listed.size / 2;
	tp_binary_line(binary, address, chain);
	tp_binary_inlines(binary, address, chain);
	tp_binary_disassemble(binary, listed.start,
			      listed.start + TP_MIN(listed.size, MAX_BYTES),
			      false, check_instruction, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tp_finder *finder = tp_finder_new(NULL);
	int fd = memfd_create("input", MFD_CLOEXEC);
	struct tp_binary *binary;
	char path[32];

	unsetenv("DEBUGINFOD_URLS");
	if (!finder || fd < 0 || tp_write_all(fd, data, size))
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (!tp_finder_open_path(finder, path, &binary, NULL)) {
		size_t count = tp_binary_nr_functions(binary);

		for (size_t i = 0; i < TP_MIN(count, MAX_FUNCTIONS); i++)
			query(binary, i);
	}
	tp_finder_free(finder);
	close(fd);
	return 0;
}
