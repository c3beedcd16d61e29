/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of lib/elf share. */
#ifndef TP_ELF_PRIVATE_H
#define TP_ELF_PRIVATE_H

#include "lib/elf/elf.h"

struct tp_elf_cache;
struct tp_go_table;

struct tp_elf {
	struct tp_elf_header header;
	const uint8_t *memory; /* the whole file, or NULL to read fd */
	struct tp_elf_cache *cache;
	int fd;
	bool owns_fd;
	uint64_t headers_end; /* of the ELF header and the program headers */
	uint64_t section_table;
	uint32_t nr_sections;
	uint32_t names_section;
	size_t nr_segments;
	struct tp_elf_segment *segments;
	bool go_table_sought;
	struct tp_go_table *go_table;
};

/* Decodes a field of Elf32_TYPE or Elf64_TYPE from that structure's bytes. */
#define TP_ELF_FIELD(elf, bytes, type, field)                              \
	tp_elf_decode_field(elf, bytes, TP_ELF_PLACE(Elf32_##type, field), \
			    TP_ELF_PLACE(Elf64_##type, field))
/* A field's offset and the logarithm of its size, in one small constant. */
#define TP_ELF_PLACE(type, field)     \
	(offsetof(type, field) << 2 | \
	 (size_t)__builtin_ctz(sizeof(((type *)NULL)->field)))
#define TP_ELF_SIZEOF(elf, type) \
	((elf)->header.is_64 ? sizeof(Elf64_##type) : sizeof(Elf32_##type))

uint64_t tp_elf_decode(const struct tp_elf *elf, const uint8_t *bytes,
		       size_t size);
uint64_t tp_elf_decode_field(const struct tp_elf *elf, const uint8_t *bytes,
			     size_t place_32, size_t place_64);

/* Copies a string that must end before limit, cutting it to fit. */
int tp_elf_read_string(struct tp_elf *elf, uint64_t offset, uint64_t limit,
		       char *text, size_t size);

/* Reads a section's header; name may be NULL. */
int tp_elf_read_section(struct tp_elf *elf, uint32_t index,
			struct tp_elf_section *section, uint32_t *name);

#endif
