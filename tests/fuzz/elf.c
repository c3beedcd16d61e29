// SPDX-License-Identifier: GPL-2.0-or-later
/* Any bytes as an ELF file, through every call of the board's reader. */
#include <stdlib.h>
#include <string.h>

#include "lib/elf/elf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int check_symbol(const struct tp_elf_symbol *symbol, void *context)
{
	(void)context;
	if (strlen(symbol->name) >= TP_ELF_MAX_NAME)
		abort();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t id[TP_ELF_MAX_BUILD_ID];
	struct tp_elf_section section;
	struct tp_elf *elf;
	uint64_t offset;

	tp_elf_build_id_in_notes(data, size, size & 1, id);
	if (tp_elf_open_memory(data, size, &elf))
		return 0;
	tp_elf_build_id(elf, id);
	tp_elf_content_id(elf, id);
	tp_elf_for_each_dynamic_symbol(elf, check_symbol, NULL);
	if (!tp_elf_find_section(elf, ".text", &section) &&
	    section.offset + section.size > size)
		abort();
	if (!tp_elf_address_to_offset(elf, tp_elf_header(elf)->entry, &offset))
		tp_elf_read_uint(elf, offset, 8, &offset);
	tp_elf_close(elf);
	return 0;
}
