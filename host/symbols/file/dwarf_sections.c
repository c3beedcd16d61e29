// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/symbols/file/dwarf_sections.h"

#include <string.h>

#include "lib/base/text.h"

/* What follows ".debug_" or ".zdebug_", or NULL. */
static const char *dwarf_part(const struct tp_file_section *section)
{
	if (tp_starts_with(section->name, ".debug_") ||
	    tp_starts_with(section->name, ".zdebug_"))
		return strchr(section->name, '_') + 1;
	return NULL;
}

static bool is_needed(const char *part)
{
	static const char *const needed[] = {
		"abbrev", "addr",     "info", "line",	     "line_str",
		"ranges", "rnglists", "str",  "str_offsets", "types",
	};

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (!strcmp(part, needed[i]))
			return true;
	return false;
}

/* libdw applies no relocations, and older ones cannot unpack zstd. */
static void take_from_libbfd(struct tp_file *file,
			     const struct tp_file_section *section,
			     GElf_Shdr *header)
{
	size_t size;
	void *bytes = tp_bfd_section_contents(file, section->name, &size);

	if (!bytes) {
		header->sh_type = SHT_NOBITS;
		return;
	}
	tp_section_point_at(section->scn, (struct tp_blob){ bytes, size });
	header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
}

/* libdw would unpack every section, so hide those that we never read. */
static void prepare_section(struct tp_file *file,
			    const struct tp_file_section *section)
{
	const char *part = dwarf_part(section);
	GElf_Shdr header;

	if (!part || !gelf_getshdr(section->scn, &header))
		return;
	if (!is_needed(part))
		header.sh_type = SHT_NOBITS;
	else if (file->header.e_type == ET_REL ||
		 ((header.sh_flags & SHF_COMPRESSED) &&
		  elf_compress(section->scn, 0, 0) < 0))
		take_from_libbfd(file, section, &header);
	else
		return;
	gelf_update_shdr(section->scn, &header);
}

Dwarf *tp_dwarf_begin(struct tp_file *file)
{
	for (size_t i = 1; !file->dwarf_prepared && i < file->nr_sections; i++)
		prepare_section(file, &file->sections[i]);
	file->dwarf_prepared = true;
	return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

struct tp_blob tp_dwarf_part(const struct tp_file *file, const char *wanted)
{
	for (size_t i = 1; file && i < file->nr_sections; i++) {
		const char *part = dwarf_part(&file->sections[i]);
		const Elf_Data *data;

		if (!part || strcmp(part, wanted) != 0)
			continue;
		data = elf_getdata(file->sections[i].scn, NULL);
		if (data && data->d_buf)
			return (struct tp_blob){ data->d_buf, data->d_size };
	}
	return (struct tp_blob){ 0 };
}
