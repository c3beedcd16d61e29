// SPDX-License-Identifier: GPL-2.0-or-later
/* Any bytes as a JIT's list of either kind, which grows while it is read. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/jit/list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct reading {
	struct tp_jit_list list;
	uint64_t digest;
};

static bool check_entry(void *data, const struct tp_jit_entry *entry)
{
	struct reading *reading = data;
	char name[TP_JIT_NAME_SIZE];

	tp_jit_name(&reading->list, entry->name, name);
	if (!entry->size || entry->size > TP_JIT_MAX_CODE_SIZE ||
	    entry->start + entry->size < entry->start ||
	    entry->name > reading->list.position || strchr(name, '\n'))
		abort();
	reading->digest = reading->digest * 31 + entry->start + entry->name;
	return true;
}

static uint64_t read_in_two(int fd, bool is_dump, uint32_t first, uint32_t size)
{
	struct reading reading = { .list = { .fd = fd, .is_dump = is_dump } };

	tp_jit_read(&reading.list, first, check_entry, &reading);
	tp_jit_read(&reading.list, size, check_entry, &reading);
	if (reading.list.position > size)
		abort();
	return reading.digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	uint32_t end = (uint32_t)size;

	if (fd < 0 || tp_write_all(fd, data, size))
		abort();
	/* Where the reader had to pause must change nothing. */
	for (int is_dump = 0; is_dump < 2; is_dump++)
		if (read_in_two(fd, is_dump, end, end) !=
		    read_in_two(fd, is_dump, end / 2, end))
			abort();
	close(fd);
	return 0;
}
