// SPDX-License-Identifier: GPL-2.0-or-later
/* Opening a file: its header, segments and sections. */
#include "lib/elf/private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_identity(struct tp_elf *elf)
{
	uint8_t ident[EI_NIDENT];
	int err = tp_elf_read(elf, 0, ident, sizeof(ident));

	if (err)
		return err;
	if (memcmp(ident, ELFMAG, SELFMAG) != 0 ||
	    (ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
	    (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB))
		return -ENOEXEC;
	elf->header.is_64 = ident[EI_CLASS] == ELFCLASS64;
	elf->header.big_endian = ident[EI_DATA] == ELFDATA2MSB;
	return 0;
}

static int read_segment(struct tp_elf *elf, uint64_t offset,
			struct tp_elf_segment *segment)
{
	uint8_t raw[sizeof(Elf64_Phdr)];
	int err = tp_elf_read(elf, offset, raw, TP_ELF_SIZEOF(elf, Phdr));

	if (err)
		return err;
	segment->type = (uint32_t)TP_ELF_FIELD(elf, raw, Phdr, p_type);
	segment->flags = (uint32_t)TP_ELF_FIELD(elf, raw, Phdr, p_flags);
	segment->offset = TP_ELF_FIELD(elf, raw, Phdr, p_offset);
	segment->address = TP_ELF_FIELD(elf, raw, Phdr, p_vaddr);
	segment->file_size = TP_ELF_FIELD(elf, raw, Phdr, p_filesz);
	segment->memory_size = TP_ELF_FIELD(elf, raw, Phdr, p_memsz);
	if (segment->file_size > UINT64_MAX - segment->offset ||
	    segment->file_size > UINT64_MAX - segment->address)
		return -ENOEXEC;
	return 0;
}

static int read_segments(struct tp_elf *elf, const uint8_t *raw)
{
	uint64_t offset = TP_ELF_FIELD(elf, raw, Ehdr, e_phoff);
	size_t count = (size_t)TP_ELF_FIELD(elf, raw, Ehdr, e_phnum);
	size_t size = TP_ELF_SIZEOF(elf, Phdr);

	elf->headers_end = TP_ELF_SIZEOF(elf, Ehdr);
	if (!count)
		return 0;
	if (count > TP_ELF_MAX_SEGMENTS ||
	    TP_ELF_FIELD(elf, raw, Ehdr, e_phentsize) != size)
		return -ENOEXEC;
	if (offset == elf->headers_end)
		elf->headers_end += count * size;
	elf->segments = calloc(count, sizeof(*elf->segments));
	if (!elf->segments)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		int err =
			read_segment(elf, offset + i * size, &elf->segments[i]);

		if (err)
			return err;
	}
	elf->nr_segments = count;
	return 0;
}

/* A program runs without its sections, so a bad table just counts as none. */
static void note_sections(struct tp_elf *elf, const uint8_t *raw)
{
	elf->section_table = TP_ELF_FIELD(elf, raw, Ehdr, e_shoff);
	if (!elf->section_table ||
	    elf->section_table >= elf->header.file_size ||
	    TP_ELF_FIELD(elf, raw, Ehdr, e_shentsize) !=
		    TP_ELF_SIZEOF(elf, Shdr))
		return;
	elf->nr_sections = (uint32_t)TP_ELF_FIELD(elf, raw, Ehdr, e_shnum);
	elf->names_section = (uint32_t)TP_ELF_FIELD(elf, raw, Ehdr, e_shstrndx);
}

static int read_headers(struct tp_elf *elf)
{
	uint8_t raw[sizeof(Elf64_Ehdr)];
	int err = read_identity(elf);

	if (!err)
		err = tp_elf_read(elf, 0, raw, TP_ELF_SIZEOF(elf, Ehdr));
	if (err)
		return err;
	elf->header.type = (uint16_t)TP_ELF_FIELD(elf, raw, Ehdr, e_type);
	elf->header.machine = (uint16_t)TP_ELF_FIELD(elf, raw, Ehdr, e_machine);
	elf->header.flags = (uint32_t)TP_ELF_FIELD(elf, raw, Ehdr, e_flags);
	elf->header.entry = TP_ELF_FIELD(elf, raw, Ehdr, e_entry);
	note_sections(elf, raw);
	return read_segments(elf, raw);
}

static int open_source(int fd, const void *memory, uint64_t size,
		       struct tp_elf **result)
{
	struct tp_elf *elf = calloc(1, sizeof(*elf));
	int err;

	if (!elf)
		return -ENOMEM;
	elf->fd = fd;
	elf->memory = memory;
	elf->header.file_size = size;
	err = read_headers(elf);
	if (err) {
		tp_elf_close(elf);
		return err == -ERANGE ? -ENOEXEC : err;
	}
	*result = elf;
	return 0;
}

int tp_elf_open_memory(const void *data, size_t size, struct tp_elf **elf)
{
	return open_source(-1, data, size, elf);
}

int tp_elf_open_fd(int fd, struct tp_elf **elf)
{
	struct stat status;

	if (fstat(fd, &status))
		return -errno;
	if (S_ISDIR(status.st_mode))
		return -EISDIR;
	if (!S_ISREG(status.st_mode))
		return -ENOEXEC;
	return open_source(fd, NULL, (uint64_t)status.st_size, elf);
}

int tp_elf_open(const char *path, struct tp_elf **elf)
{
	/* Without O_NONBLOCK a FIFO at this path would hang the caller. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	int err;

	if (fd < 0)
		return -errno;
	err = tp_elf_open_fd(fd, elf);
	if (err)
		close(fd);
	else
		(*elf)->owns_fd = true;
	return err;
}

void tp_elf_close(struct tp_elf *elf)
{
	if (!elf)
		return;
	if (elf->owns_fd)
		close(elf->fd);
	tp_elf_trim(elf);
	free(elf->go_table);
	free(elf->segments);
	free(elf);
}

const struct tp_elf_header *tp_elf_header(const struct tp_elf *elf)
{
	return &elf->header;
}

const struct tp_elf_segment *tp_elf_segments(const struct tp_elf *elf,
					     size_t *count)
{
	*count = elf->nr_segments;
	return elf->segments;
}

const struct tp_elf_segment *tp_elf_find_segment(const struct tp_elf *elf,
						 uint32_t type)
{
	for (size_t i = 0; i < elf->nr_segments; i++)
		if (elf->segments[i].type == type)
			return &elf->segments[i];
	return NULL;
}

const struct tp_elf_segment *tp_elf_load_at_address(const struct tp_elf *elf,
						    uint64_t address)
{
	for (size_t i = 0; i < elf->nr_segments; i++) {
		const struct tp_elf_segment *segment = &elf->segments[i];

		if (segment->type == PT_LOAD &&
		    address - segment->address < segment->file_size)
			return segment;
	}
	return NULL;
}

const struct tp_elf_segment *tp_elf_load_at_offset(const struct tp_elf *elf,
						   uint64_t offset)
{
	for (size_t i = 0; i < elf->nr_segments; i++) {
		const struct tp_elf_segment *segment = &elf->segments[i];

		if (segment->type == PT_LOAD &&
		    offset - segment->offset < segment->file_size)
			return segment;
	}
	return NULL;
}

int tp_elf_address_to_offset(const struct tp_elf *elf, uint64_t address,
			     uint64_t *offset)
{
	const struct tp_elf_segment *load =
		tp_elf_load_at_address(elf, address);

	if (!load)
		return -ERANGE;
	*offset = address - load->address + load->offset;
	return 0;
}

int tp_elf_read_section(struct tp_elf *elf, uint32_t index,
			struct tp_elf_section *section, uint32_t *name)
{
	size_t size = TP_ELF_SIZEOF(elf, Shdr);
	uint8_t raw[sizeof(Elf64_Shdr)];
	int err;

	if (index >= elf->nr_sections)
		return -ENOENT;
	err = tp_elf_read(elf, elf->section_table + (uint64_t)index * size, raw,
			  size);
	if (err)
		return err;
	section->type = (uint32_t)TP_ELF_FIELD(elf, raw, Shdr, sh_type);
	section->flags = TP_ELF_FIELD(elf, raw, Shdr, sh_flags);
	section->address = TP_ELF_FIELD(elf, raw, Shdr, sh_addr);
	section->offset = TP_ELF_FIELD(elf, raw, Shdr, sh_offset);
	section->size = TP_ELF_FIELD(elf, raw, Shdr, sh_size);
	if (name)
		*name = (uint32_t)TP_ELF_FIELD(elf, raw, Shdr, sh_name);
	return 0;
}

static bool has_bytes(const struct tp_elf *elf,
		      const struct tp_elf_section *section)
{
	return section->type != SHT_NOBITS &&
	       section->offset <= elf->header.file_size &&
	       section->size <= elf->header.file_size - section->offset;
}

int tp_elf_find_section(struct tp_elf *elf, const char *name,
			struct tp_elf_section *section)
{
	struct tp_elf_section names;
	char text[TP_ELF_MAX_NAME];
	size_t size = strlen(name) + 2; /* so that a longer name differs */
	uint32_t position;

	if (size > sizeof(text) ||
	    tp_elf_read_section(elf, elf->names_section, &names, NULL) ||
	    !has_bytes(elf, &names))
		return -ENOENT;
	for (uint32_t i = 1; !tp_elf_read_section(elf, i, section, &position);
	     i++) {
		if (has_bytes(elf, section) &&
		    !tp_elf_read_string(elf, names.offset + position,
					names.offset + names.size, text,
					size) &&
		    !strcmp(text, name))
			return 0;
	}
	return -ENOENT;
}

uint64_t tp_elf_code_size(struct tp_elf *elf)
{
	struct tp_elf_section section;
	uint64_t size = 0;

	for (uint32_t i = 1; !tp_elf_read_section(elf, i, &section, NULL); i++)
		if (section.flags & SHF_EXECINSTR)
			size += section.size;
	if (size)
		return size;
	for (size_t i = 0; i < elf->nr_segments; i++)
		if (elf->segments[i].type == PT_LOAD &&
		    elf->segments[i].flags & PF_X)
			size += elf->segments[i].memory_size;
	return size;
}
