// SPDX-License-Identifier: GPL-2.0-or-later
/* Any bytes as machine code. The first says for which CPU. */
#include "lib/base/buffer.h"
#include "lib/base/bytes.h"
#include "tests/fuzz/unwind.h"

#define HEADERS_SIZE (sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr))

#define WRAP(bits, file, machine, code_size)                                  \
	do {                                                                  \
		const Elf##bits##_Ehdr header = {                             \
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,      \
				     ELFCLASS##bits,                          \
				     ELFDATA2LSB + TP_HOST_BIG_ENDIAN },      \
			.e_machine = (machine),                               \
			.e_entry =                                            \
				0x10000 + HEADERS_SIZE + (code_size) / 8 * 4, \
			.e_phoff = sizeof(header),                            \
			.e_phentsize = sizeof(Elf##bits##_Phdr),              \
			.e_phnum = 1,                                         \
		};                                                            \
		const Elf##bits##_Phdr load = {                               \
			.p_type = PT_LOAD,                                    \
			.p_flags = PF_X,                                      \
			.p_vaddr = 0x10000,                                   \
			.p_filesz = HEADERS_SIZE + (code_size),               \
		};                                                            \
		tp_put_bytes(file, &header, sizeof(header));                  \
		tp_put_bytes(file, &load, sizeof(load));                      \
	} while (0)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint16_t machines[] = {
		EM_ARM, EM_MIPS, EM_RISCV, EM_AARCH64, EM_PPC, EM_LOONGARCH
	};
	uint16_t machine;
	struct tp_buffer file = { 0 };
	struct tp_elf *elf;

	if (!size--)
		return 0;
	machine = machines[data[0] & 8 ? 4 + data[0] % 2 : data[0] % 4];
	if (data[0] & 4)
		WRAP(64, &file, machine, (uint32_t)size);
	else
		WRAP(32, &file, machine, (uint32_t)size);
	while (file.size < HEADERS_SIZE)
		tp_put_u8(&file, 0);
	tp_put_bytes(&file, data + 1, size);
	if (tp_elf_open_memory(file.data, file.size, &elf))
		abort();
	check_rules(elf, HEADERS_SIZE, size, -1);
	tp_elf_close(elf);
	tp_buffer_free(&file);
	return 0;
}
