// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libdw finds a .dwo file only where the compiler left it, cannot be told of
 * another place, and reads no .dwp before 0.191. So it gets each split unit as
 * a file by itself, and the addresses, which need the skeleton, are read here.
 */
#include "host/symbols/file/split.h"

#include <dwarf.h>
#include <string.h>

#include "lib/base/bytes.h"

enum part {
	PART_ENTRIES,
	PART_ABBREVIATIONS,
	PART_STRING_OFFSETS,
	PART_STRINGS,
	PART_RANGE_LISTS,
	NR_PARTS
};

static const struct {
	const char *section;
	uint32_t column; /* in a package's index; 0 if all units share it */
} parts[NR_PARTS] = {
	[PART_ENTRIES] = { ".debug_info.dwo", DW_SECT_INFO },
	[PART_ABBREVIATIONS] = { ".debug_abbrev.dwo", DW_SECT_ABBREV },
	[PART_STRING_OFFSETS] = { ".debug_str_offsets.dwo",
				  DW_SECT_STR_OFFSETS },
	[PART_STRINGS] = { ".debug_str.dwo", 0 },
	[PART_RANGE_LISTS] = { ".debug_rnglists.dwo", DW_SECT_RNGLISTS },
};

/* Units of types may have sections of the same name, which come first. */
static struct tp_blob plain_bytes(struct tp_file *file, const char *name)
{
	for (size_t i = file->nr_sections; i-- > 1;) {
		Elf_Scn *scn = file->sections[i].scn;
		const Elf_Data *data;
		GElf_Shdr header;

		if (strcmp(file->sections[i].name, name) != 0)
			continue;
		if (!gelf_getshdr(scn, &header) ||
		    ((header.sh_flags & SHF_COMPRESSED) &&
		     elf_compress(scn, 0, 0) < 0))
			break;
		data = elf_getdata(scn, NULL);
		if (data && data->d_buf)
			return (struct tp_blob){ data->d_buf, data->d_size };
	}
	return (struct tp_blob){ 0 };
}

static uint32_t u32_at(struct tp_cursor *in, uint64_t position)
{
	tp_cursor_seek(in, position);
	return tp_get_u32(in);
}

static struct tp_blob slice(struct tp_blob whole, uint64_t start, uint64_t size)
{
	if (!size || start > whole.size || size > whole.size - start)
		return (struct tp_blob){ 0 };
	return (struct tp_blob){ whole.data + start, (size_t)size };
}

/*
 * A package's index has a hash table of ids, the row of each, the columns'
 * meanings, and then a table of offsets and one of sizes.
 */
static bool narrow_to_unit(struct tp_cursor *in, uint64_t id,
			   struct tp_blob bytes[NR_PARTS])
{
	uint64_t nr_columns = u32_at(in, 4), nr_units = tp_get_u32(in);
	uint64_t nr_slots = tp_get_u32(in), slot = 0, row, columns;

	while (slot < nr_slots && !in->failed && tp_get_u64(in) != id)
		slot++;
	row = u32_at(in, 16 + 8 * nr_slots + 4 * slot);
	columns = 16 + 12 * nr_slots;
	if (slot == nr_slots || !row)
		return false;
	for (uint64_t i = 0; i < nr_columns && !in->failed; i++) {
		uint32_t meaning = u32_at(in, columns + 4 * i);
		uint64_t at = columns + 4 * (row * nr_columns + i);
		uint32_t start = u32_at(in, at);
		uint32_t size = u32_at(in, at + 4 * nr_units * nr_columns);

		for (enum part part = 0; meaning && part < NR_PARTS; part++)
			if (parts[part].column == meaning)
				bytes[part] = slice(bytes[part], start, size);
	}
	return !in->failed;
}

static bool find_parts(struct tp_file *file, uint64_t id,
		       struct tp_blob bytes[NR_PARTS])
{
	struct tp_blob index = plain_bytes(file, ".debug_cu_index");
	struct tp_cursor in =
		tp_cursor_over(index.data, index.size, file->big_endian);

	for (enum part part = 0; part < NR_PARTS; part++)
		bytes[part] = plain_bytes(file, parts[part].section);
	return !index.size || narrow_to_unit(&in, id, bytes);
}

#define STORE(bytes, type, field, value)                   \
	tp_store((bytes) + offsetof(type, field), (value), \
		 sizeof(((type *)NULL)->field), big_endian)

/* An ELF file with a section for each part, all of which hold its own names. */
static void make_image(struct tp_buffer *image, bool big_endian)
{
	const size_t nr_sections = 1 + NR_PARTS + 1;
	const size_t names =
		sizeof(Elf64_Ehdr) + nr_sections * sizeof(Elf64_Shdr);
	uint8_t *start = tp_buffer_reserve(image, names), *section;
	size_t name = 1;

	if (!start)
		return;
	memset(start, 0, names);
	image->size = names;
	tp_put_u8(image, 0);
	for (enum part part = 0; part < NR_PARTS; part++)
		tp_put_bytes(image, parts[part].section,
			     strlen(parts[part].section) + 1);
	start = image->data;
	start[EI_MAG0] = ELFMAG0;
	start[EI_MAG1] = ELFMAG1;
	start[EI_MAG2] = ELFMAG2;
	start[EI_MAG3] = ELFMAG3;
	start[EI_CLASS] = ELFCLASS64;
	start[EI_DATA] = big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	start[EI_VERSION] = EV_CURRENT;
	STORE(start, Elf64_Ehdr, e_shoff, sizeof(Elf64_Ehdr));
	STORE(start, Elf64_Ehdr, e_shentsize, sizeof(Elf64_Shdr));
	STORE(start, Elf64_Ehdr, e_shnum, nr_sections);
	STORE(start, Elf64_Ehdr, e_shstrndx, nr_sections - 1);
	section = start + sizeof(Elf64_Ehdr);
	for (enum part part = 0; part <= NR_PARTS; part++) {
		section += sizeof(Elf64_Shdr);
		STORE(section, Elf64_Shdr, sh_type,
		      part < NR_PARTS ? SHT_PROGBITS : SHT_STRTAB);
		STORE(section, Elf64_Shdr, sh_offset, names);
		STORE(section, Elf64_Shdr, sh_size, image->size - names);
		if (part == NR_PARTS)
			break;
		STORE(section, Elf64_Shdr, sh_name, name);
		name += strlen(parts[part].section) + 1;
	}
}

static bool begin_dwarf(struct tp_split_unit *unit,
			const struct tp_blob bytes[NR_PARTS])
{
	make_image(&unit->image, unit->big_endian);
	if (!unit->image.failed)
		unit->elf =
			elf_memory((char *)unit->image.data, unit->image.size);
	if (!unit->elf)
		return false;
	for (enum part part = 0; part < NR_PARTS; part++)
		tp_section_point_at(elf_getscn(unit->elf, 1 + (size_t)part),
				    bytes[part]);
	unit->dwarf = dwarf_begin_elf(unit->elf, DWARF_C_READ, NULL);
	return unit->dwarf != NULL;
}

static bool find_top(struct tp_split_unit *unit)
{
	Dwarf_CU *cu = NULL;
	uint8_t type;
	uint64_t id;

	while (!dwarf_get_units(unit->dwarf, cu, &cu, &unit->version, &type,
				&unit->top, NULL))
		if (type == DW_UT_split_compile &&
		    !dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &id,
				   &unit->address_size, &unit->offset_size) &&
		    id == unit->skeleton.id)
			return unit->address_size == 4 ||
			       unit->address_size == 8;
	return false;
}

struct tp_split_unit *tp_split_unit_open(struct tp_file *file,
					 const struct tp_skeleton *skeleton)
{
	struct tp_blob bytes[NR_PARTS];
	struct tp_split_unit *unit;

	if (!find_parts(file, skeleton->id, bytes))
		return NULL;
	unit = calloc(1, sizeof(*unit));
	if (!unit)
		return NULL;
	unit->skeleton = *skeleton;
	unit->entries = bytes[PART_ENTRIES];
	unit->strings = bytes[PART_STRINGS];
	unit->range_lists = bytes[PART_RANGE_LISTS];
	unit->big_endian = file->big_endian;
	if (begin_dwarf(unit, bytes) && find_top(unit))
		return unit;
	tp_split_unit_close(unit);
	return NULL;
}

void tp_split_unit_close(struct tp_split_unit *unit)
{
	if (!unit)
		return;
	dwarf_end(unit->dwarf);
	elf_end(unit->elf);
	tp_buffer_free(&unit->image);
	free(unit);
}

static struct tp_cursor cursor_at(const struct tp_split_unit *unit,
				  struct tp_blob bytes, uint64_t position)
{
	struct tp_cursor in =
		tp_cursor_over(bytes.data, bytes.size, unit->big_endian);

	tp_cursor_seek(&in, position);
	return in;
}

static uint64_t listed_address(const struct tp_split_unit *unit, uint64_t index)
{
	struct tp_cursor in = cursor_at(unit, unit->skeleton.addresses,
					index * unit->address_size);

	return tp_get_uint(&in, unit->address_size);
}

/* Reads an address, a length, an offset or an index, as its form has it. */
static bool read_attribute(const struct tp_split_unit *unit, Dwarf_Die *die,
			   unsigned int name, unsigned int *form,
			   uint64_t *value)
{
	Dwarf_Attribute attribute;
	struct tp_cursor in;

	if (!dwarf_attr(die, name, &attribute))
		return false;
	in = cursor_at(unit, unit->entries,
		       (uintptr_t)attribute.valp -
			       (uintptr_t)unit->entries.data);
	*form = attribute.form;
	switch (attribute.form) {
	case DW_FORM_addrx:
	case DW_FORM_GNU_addr_index:
		*form = DW_FORM_addr;
		*value = listed_address(unit, tp_get_uleb(&in));
		break;
	case DW_FORM_rnglistx:
		*value = tp_get_uleb(&in);
		break;
	case DW_FORM_sec_offset:
		*value = tp_get_uint(&in, unit->offset_size);
		break;
	default:
		return name == DW_AT_high_pc &&
		       !dwarf_formudata(&attribute, value);
	}
	return !in.failed;
}

struct range_walk {
	const struct tp_split_unit *unit;
	struct tp_cursor in;
	uint64_t base;
	uint64_t start, end;
};

static uint64_t get_address(struct range_walk *walk)
{
	return tp_get_uint(&walk->in, walk->unit->address_size);
}

static uint64_t get_listed(struct range_walk *walk)
{
	return listed_address(walk->unit, tp_get_uleb(&walk->in));
}

/* Both readers give an empty range for an entry that only sets the base. */
static bool next_old_range(struct range_walk *walk)
{
	uint64_t selector = UINT64_MAX >> (64 - 8 * walk->unit->address_size);
	uint64_t start = get_address(walk), end = get_address(walk);

	if (start == selector) {
		walk->base = end;
		walk->start = walk->end;
		return true;
	}
	walk->start = walk->base + start;
	walk->end = walk->base + end;
	return start || end;
}

static bool next_range(struct range_walk *walk)
{
	uint8_t kind = tp_get_u8(&walk->in);

	walk->start = walk->end;
	switch (kind) {
	case DW_RLE_base_addressx:
		walk->base = get_listed(walk);
		return true;
	case DW_RLE_base_address:
		walk->base = get_address(walk);
		return true;
	case DW_RLE_offset_pair:
		walk->start = walk->base + tp_get_uleb(&walk->in);
		walk->end = walk->base + tp_get_uleb(&walk->in);
		return true;
	case DW_RLE_startx_endx:
		walk->start = get_listed(walk);
		walk->end = get_listed(walk);
		return true;
	case DW_RLE_startx_length:
		walk->start = get_listed(walk);
		walk->end = walk->start + tp_get_uleb(&walk->in);
		return true;
	default:
		return false;
	}
}

/* The lists' header ends with an offset for each list, counted from there. */
static uint64_t indexed_list(const struct tp_split_unit *unit, uint64_t index)
{
	uint64_t offsets = unit->offset_size == 8 ? 20 : 12;
	struct tp_cursor in = cursor_at(unit, unit->range_lists,
					offsets + index * unit->offset_size);

	return offsets + tp_get_uint(&in, unit->offset_size);
}

void tp_split_for_each_range(const struct tp_split_unit *unit, Dwarf_Die *die,
			     bool (*visit)(void *data, uint64_t start,
					   uint64_t end),
			     void *data)
{
	struct range_walk walk = { .unit = unit, .base = unit->skeleton.base };
	bool old = unit->version < 5;
	uint64_t start, end, list;
	unsigned int form;

	if (read_attribute(unit, die, DW_AT_low_pc, &form, &start) &&
	    read_attribute(unit, die, DW_AT_high_pc, &form, &end)) {
		visit(data, start, form == DW_FORM_addr ? end : start + end);
		return;
	}
	if (!read_attribute(unit, die, DW_AT_ranges, &form, &list))
		return;
	if (form == DW_FORM_rnglistx)
		list = indexed_list(unit, list);
	walk.in = cursor_at(
		unit, old ? unit->skeleton.ranges : unit->range_lists, list);
	while ((old ? next_old_range(&walk) : next_range(&walk)) &&
	       !walk.in.failed && visit(data, walk.start, walk.end))
		continue;
}
