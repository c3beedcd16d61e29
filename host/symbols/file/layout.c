// SPDX-License-Identifier: GPL-2.0-or-later
/* How a file's offsets relate to its link addresses. */
#include <string.h>

#include "host/symbols/file/file.h"

enum region {
	REGION_CORE_TEXT,
	REGION_INIT_TEXT,
	REGION_DATA,
	REGION_NOT_LOADED,
};

#define REGION_ALIGN 4096

static uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return alignment > 1 ? value + (-value & (alignment - 1)) : value;
}

static enum region region_of(const struct tp_file_section *section)
{
	if (!(section->header.sh_flags & SHF_ALLOC))
		return REGION_NOT_LOADED;
	if (!tp_section_is_code(section))
		return REGION_DATA;
	return strncmp(section->name, ".init", 5) ? REGION_CORE_TEXT :
						    REGION_INIT_TEXT;
}

/* Within a region of text, this is also how the kernel packs sections. */
void tp_file_lay_out_module(struct tp_file *file)
{
	uint64_t next = 0;

	for (enum region region = 0; region < REGION_NOT_LOADED; region++) {
		next = align_up(next, REGION_ALIGN);
		for (size_t i = 1; i < file->nr_sections; i++) {
			GElf_Shdr *header = &file->sections[i].header;

			if (region_of(&file->sections[i]) != region)
				continue;
			header->sh_addr = align_up(next, header->sh_addralign);
			next = header->sh_addr + header->sh_size;
		}
	}
}

/* The kernel resizes these, or moves them as its configuration has it. */
static bool kernel_may_move(const struct tp_file_section *section)
{
	return strstr(section->name, ".plt") ||
	       strstr(section->name, "ftrace_trampoline") ||
	       !strncmp(section->name, ".exit", 5);
}

bool tp_file_module_address(const struct tp_file *file, bool init,
			    uint64_t offset, uint64_t *address)
{
	enum region region = init ? REGION_INIT_TEXT : REGION_CORE_TEXT;
	bool first = true;

	for (size_t i = 1; i < file->nr_sections; i++) {
		const struct tp_file_section *section = &file->sections[i];

		if (region_of(section) != region)
			continue;
		if (kernel_may_move(section))
			break;
		if (first)
			*address = section->header.sh_addr + offset;
		first = false;
		if (*address - section->header.sh_addr <
		    section->header.sh_size)
			return true;
	}
	return false;
}

struct extent {
	uint64_t offset;
	uint64_t address;
	uint64_t size;
};

static bool starts_with_a_section(const struct tp_file *file,
				  const GElf_Phdr *segment)
{
	for (size_t i = 1; i < file->nr_sections; i++)
		if ((file->sections[i].header.sh_flags & SHF_ALLOC) &&
		    file->sections[i].header.sh_addr == segment->p_vaddr)
			return true;
	return false;
}

/* How much of a segment had bytes in the file: all that precedes its .bss. */
static uint64_t stored_size(const struct tp_file *file,
			    const GElf_Phdr *segment)
{
	uint64_t size = segment->p_memsz;

	for (size_t i = 1; i < file->nr_sections; i++) {
		const struct tp_file_section *section = &file->sections[i];

		if (!strcmp(section->name, ".bss") ||
		    !strcmp(section->name, ".sbss"))
			size = TP_MIN(size, section->header.sh_addr -
						    segment->p_vaddr);
	}
	return size;
}

/*
 * Where the segments lie in the file that has the code. A debug file keeps each
 * segment's address, size and alignment, but not its offset. Linkers put a
 * segment at the first free offset that agrees with its address modulo the
 * alignment, so the offsets can be had again.
 */
static size_t find_extents(const struct tp_file *file,
			   struct extent extents[TP_ELF_MAX_SEGMENTS])
{
	uint64_t free_offset = 0;
	bool after_data = false;
	size_t count = 0;

	tp_vec_for_each(load, &file->loads) {
		if (file->has_code) {
			extents[count++] =
				(struct extent){ load->p_offset, load->p_vaddr,
						 load->p_filesz };
			continue;
		}
		/* The offset of code that follows data cannot be deduced. */
		if (!load->p_align || (after_data && (load->p_flags & PF_X)))
			break;
		after_data |= (load->p_flags & (PF_W | PF_X)) == PF_W;
		if (!count && starts_with_a_section(file, load))
			free_offset = sizeof(Elf32_Ehdr) +
				      file->header.e_phnum * sizeof(Elf32_Phdr);
		free_offset +=
			(load->p_vaddr - free_offset) & (load->p_align - 1);
		extents[count] = (struct extent){ free_offset, load->p_vaddr,
						  stored_size(file, load) };
		free_offset += extents[count++].size;
	}
	return count;
}

uint64_t tp_file_segments_end(const struct tp_file *file)
{
	struct extent extents[TP_ELF_MAX_SEGMENTS];
	size_t count = find_extents(file, extents);
	uint64_t end = 0;

	for (size_t i = 0; i < count; i++)
		end = TP_MAX(end, extents[i].offset + extents[i].size);
	return end;
}

static bool within(struct extent extent, bool by_offset, uint64_t from,
		   uint64_t *to)
{
	uint64_t into = from - (by_offset ? extent.offset : extent.address);

	if (into >= extent.size)
		return false;
	*to = (by_offset ? extent.address : extent.offset) + into;
	return true;
}

static bool convert_in_module(const struct tp_file *file, bool by_offset,
			      uint64_t from, uint64_t *to)
{
	for (size_t i = 1; i < file->nr_sections; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		struct extent extent = { header->sh_offset, header->sh_addr,
					 header->sh_size };

		if ((header->sh_flags & SHF_ALLOC) &&
		    header->sh_type != SHT_NOBITS &&
		    within(extent, by_offset, from, to))
			return true;
	}
	return false;
}

static bool convert(const struct tp_file *file, bool by_offset, uint64_t from,
		    uint64_t *to)
{
	struct extent extents[TP_ELF_MAX_SEGMENTS];
	size_t count;

	if (file->header.e_type == ET_REL)
		return convert_in_module(file, by_offset, from, to);
	count = find_extents(file, extents);
	for (size_t i = 0; i < count; i++)
		if (within(extents[i], by_offset, from, to))
			return true;
	return false;
}

bool tp_file_offset_to_address(const struct tp_file *file, uint64_t offset,
			       uint64_t *address)
{
	return convert(file, true, offset, address);
}

bool tp_file_address_to_offset(const struct tp_file *file, uint64_t address,
			       uint64_t *offset)
{
	return convert(file, false, address, offset);
}
