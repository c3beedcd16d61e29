// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Two copies of one build need not be laid out alike. patchelf inserts a page
 * before the code of a program that is not position-independent, which changes
 * its offsets. prelink gives a library a new base, which changes its addresses.
 * Both keep the build id.
 */
#include <string.h>

#include "host/symbols/file/file.h"
#include "lib/base/bytes.h"
#include "lib/base/text.h"

/* For padding and a debuglink. Far less than the page that patchelf inserts. */
#define SIZE_SLACK 512

/* What to add to an address in another copy's segment, for that in `file`. */
static bool find_shift(const struct tp_file *file, uint64_t address,
		       uint64_t size, uint64_t *shift)
{
	bool found = file->header.e_type != ET_DYN;

	*shift = 0;
	tp_vec_for_each(ours, &file->loads) {
		if (!(ours->p_flags & PF_X))
			continue;
		/* A segment may grow at one end without moving its code. */
		if (ours->p_vaddr == address ||
		    ours->p_vaddr + ours->p_memsz == address + size) {
			*shift = 0;
			return true;
		}
		if (!found && ours->p_memsz == size) {
			*shift = ours->p_vaddr - address;
			found = true;
		}
	}
	return found;
}

uint64_t tp_copy_shift(const struct tp_file *copy, const struct tp_file *file)
{
	uint64_t shift;

	tp_vec_for_each(load, &copy->loads)
		if ((load->p_flags & PF_X) &&
		    find_shift(file, load->p_vaddr, load->p_memsz, &shift))
			return shift;
	return 0;
}

struct segment {
	uint64_t offset;
	uint64_t address;
	uint64_t size;
};

/* Finds the segment that holds `place`, which is an offset or an address. */
static bool find_segment(struct tp_blob code_segments, bool by_offset,
			 uint64_t place, struct segment *segment)
{
	struct tp_cursor in =
		tp_cursor_over(code_segments.data, code_segments.size, false);

	while (tp_cursor_left(&in)) {
		segment->offset = tp_get_uleb(&in);
		segment->address = tp_get_uleb(&in);
		segment->size = tp_get_uleb(&in);
		if (place - (by_offset ? segment->offset : segment->address) <
		    segment->size)
			return true;
	}
	return false;
}

bool tp_segments_address(struct tp_blob code_segments, uint64_t offset,
			 uint64_t *address)
{
	struct segment segment;

	if (!find_segment(code_segments, true, offset, &segment))
		return false;
	*address = offset - segment.offset + segment.address;
	return true;
}

bool tp_segments_offset(struct tp_blob code_segments, uint64_t address,
			uint64_t *offset)
{
	struct segment segment;

	if (!find_segment(code_segments, false, address, &segment))
		return false;
	*offset = address - segment.address + segment.offset;
	return true;
}

enum tp_copy_match tp_copy_address(struct tp_blob code_segments,
				   const struct tp_file *file, uint64_t offset,
				   uint64_t *address)
{
	struct segment segment;
	uint64_t shift;

	if (!find_segment(code_segments, true, offset, &segment))
		return TP_COPY_NOT_CODE;
	if (!find_shift(file, segment.address, segment.size, &shift))
		return TP_COPY_REARRANGED;
	*address = offset - segment.offset + segment.address + shift;
	return TP_COPY_FOUND;
}

static bool survives_strip(const struct tp_file_section *section)
{
	return section->header.sh_type != SHT_SYMTAB &&
	       strcmp(section->name, ".strtab") != 0 &&
	       !tp_starts_with(section->name, ".debug") &&
	       !tp_starts_with(section->name, ".zdebug") &&
	       !tp_starts_with(section->name, ".gdb_index");
}

/* What strip leaves after the segments: small sections and their headers. */
static uint64_t stripped_tail(const struct tp_file *file)
{
	uint64_t size = 0;

	for (size_t i = 0; i < file->nr_sections; i++) {
		const struct tp_file_section *section = &file->sections[i];

		if (!survives_strip(section))
			continue;
		size += file->is_64 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
		if (!(section->header.sh_flags & SHF_ALLOC))
			size += section->header.sh_size;
	}
	return size;
}

static bool is_near(uint64_t a, uint64_t b)
{
	return TP_MAX(a, b) - TP_MIN(a, b) <= SIZE_SLACK;
}

bool tp_copy_has_same_offsets(uint64_t size, const struct tp_file *file)
{
	uint64_t end;

	if (!size || size == file->bytes.size ||
	    file->header.e_type != ET_EXEC || !file->is_dynamic)
		return true;
	end = tp_file_segments_end(file);
	/* The sizes that sstrip and strip would give. */
	return is_near(size, end) || is_near(size, end + stripped_tail(file));
}
