// SPDX-License-Identifier: GPL-2.0-or-later
/* Any bytes as an ELF file with unwind tables, and as its prepared rules. */
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/unwind/prepared.h"
#include "tests/fuzz/unwind.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tp_elf_section text = { .size = size };
	struct tp_buffer rules = { 0 };
	struct tp_coverage coverage;
	struct tp_elf *elf;
	int fd;

	if (tp_elf_open_memory(data, size, &elf))
		return 0;
	fd = memfd_create("rules", MFD_CLOEXEC);
	if (!tp_prepare(&elf, 1, &rules, &coverage) && size % 2)
		tp_write_all(fd, rules.data, rules.size);
	else
		tp_write_all(fd, data, size);
	if (tp_elf_find_section(elf, ".text", &text))
		text = (struct tp_elf_section){ .size = size };
	check_rules(elf, text.offset, text.size, fd);
	close(fd);
	tp_buffer_free(&rules);
	tp_elf_close(elf);
	return 0;
}
