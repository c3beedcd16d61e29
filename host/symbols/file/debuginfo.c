// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/symbols/debuginfo.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/symbols/libbfd.h"
#include "lib/symbols/linetable.h"
#include "lib/symbols/symtab.h"

#define NO_SCOPE UINT32_MAX
#define MAX_DIE_DEPTH 512

/* A function, or one inlined call. */
struct scope {
	Dwarf_Die die;
	uint32_t caller; /* NO_SCOPE unless it is inlined */
	bool described;
	struct tp_line call; /* its own name, and where it was called */
};

struct unit {
	Dwarf_Die die;
	bool lines_read;
	bool scopes_read;
	struct tp_line_table *lines;
	TP_VEC(struct scope) scopes;
	struct tp_ranges ranges; /* of the scopes */
};

struct tp_debuginfo {
	const struct tp_log *log;
	bool warned;
	Dwarf *dwarf;
	Dwarf *alt;
	struct tp_line_sections sections;
	struct tp_blob entries; /* .debug_info, which holds strings too */
	struct tp_blob alt_entries;
	TP_VEC(struct unit) units;
	struct tp_ranges ranges; /* of the units */
	struct tp_names memory;
};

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

static void point_at(Elf_Data *data, void *bytes, size_t size)
{
	if (!data)
		return;
	data->d_buf = bytes;
	data->d_size = size;
	data->d_type = ELF_T_BYTE;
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
	point_at(elf_getdata(section->scn, NULL), bytes, size);
	point_at(elf_rawdata(section->scn, NULL), bytes, size);
	header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
}

/* libdw would unpack every section, and half of the bytes are of no use. */
static void prepare_section(struct tp_file *file,
			    const struct tp_file_section *section)
{
	const char *part = dwarf_part(section);
	GElf_Shdr header;

	if (!part || !gelf_getshdr(section->scn, &header))
		return;
	if (!is_needed(part))
		header.sh_type = SHT_NOBITS;
	else if (file->header->type == ET_REL ||
		 ((header.sh_flags & SHF_COMPRESSED) &&
		  elf_compress(section->scn, 0, 0) < 0))
		take_from_libbfd(file, section, &header);
	else
		return;
	gelf_update_shdr(section->scn, &header);
}

static Dwarf *begin_dwarf(struct tp_file *file)
{
	for (size_t i = 1; !file->dwarf_prepared && i < file->nr_sections; i++)
		prepare_section(file, &file->sections[i]);
	file->dwarf_prepared = true;
	return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

static struct tp_blob part_bytes(const struct tp_file *file, const char *wanted)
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

/* Returns how many it added. Code that the linker dropped is in no section. */
static size_t add_ranges(const struct tp_debuginfo *info,
			 struct tp_ranges *ranges, Dwarf_Die *die, size_t value)
{
	const struct tp_file *file = info->sections.file;
	uint64_t thumb_bit = file->header->machine == EM_ARM;
	size_t before = ranges->list.count;
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
		if (tp_file_code_section(file, start) &&
		    !tp_ranges_add(ranges, start & ~thumb_bit, end & ~thumb_bit,
				   value))
			break;
	return ranges->list.count - before;
}

static int index_units(struct tp_debuginfo *info)
{
	struct unit unit = { 0 };
	Dwarf_CU *cu = NULL;
	int status;

	while (!(status = dwarf_get_units(info->dwarf, cu, &cu, NULL, NULL,
					  &unit.die, NULL))) {
		if (!tp_vec_push(&info->units, unit))
			return -ENOMEM;
		if (!add_ranges(info, &info->ranges, &unit.die,
				info->units.count - 1))
			info->units.count--;
	}
	tp_ranges_sort(&info->ranges);
	return status < 0 && !info->units.count ? -EBADMSG : 0;
}

int tp_debuginfo_open(struct tp_file *file, struct tp_file *alt,
		      const struct tp_log *log, struct tp_debuginfo **result)
{
	struct tp_debuginfo *info = calloc(1, sizeof(*info));
	int err = -EBADMSG;

	if (!info)
		return -ENOMEM;
	info->log = log;
	info->dwarf = begin_dwarf(file);
	info->alt = alt ? begin_dwarf(alt) : NULL;
	if (!info->dwarf || (alt && !info->alt))
		goto fail;
	if (alt)
		dwarf_setalt(info->dwarf, info->alt);
	info->sections = (struct tp_line_sections){
		.file = file,
		.line = part_bytes(file, "line"),
		.line_str = part_bytes(file, "line_str"),
		.str = part_bytes(file, "str"),
		.alt_str = part_bytes(alt, "str"),
	};
	info->entries = part_bytes(file, "info");
	info->alt_entries = part_bytes(alt, "info");
	err = index_units(info);
	if (err)
		goto fail;
	*result = info;
	return 0;
fail:
	tp_debuginfo_close(info);
	return err;
}

void tp_debuginfo_close(struct tp_debuginfo *info)
{
	if (!info)
		return;
	tp_vec_for_each(unit, &info->units) {
		tp_line_table_free(unit->lines);
		tp_vec_free(&unit->scopes);
		tp_vec_free(&unit->ranges.list);
	}
	tp_vec_free(&info->units);
	tp_vec_free(&info->ranges.list);
	tp_names_free(&info->memory);
	dwarf_end(info->dwarf);
	dwarf_end(info->alt);
	free(info);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name,
			    Dwarf_Word otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ?
		       otherwise :
		       value;
}

static bool runs_off(struct tp_blob section, const char *text)
{
	uintptr_t offset = (uintptr_t)text - (uintptr_t)section.data;

	return offset < section.size && !memchr(text, 0, section.size - offset);
}

/* libdw checks that a string starts in its section, but not that it ends. */
static const char *string_of(const struct tp_debuginfo *info, Dwarf_Die *die,
			     unsigned int name)
{
	const struct tp_blob holders[] = {
		info->sections.str,	info->sections.line_str,
		info->sections.alt_str, info->entries,
		info->alt_entries,
	};
	Dwarf_Attribute attribute;
	const char *text =
		dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));

	for (size_t i = 0; text && i < ARRAY_SIZE(holders); i++)
		if (runs_off(holders[i], text))
			return NULL;
	return text;
}

static void read_lines(struct tp_debuginfo *info, struct unit *unit)
{
	Dwarf_Word offset = number_of(&unit->die, DW_AT_stmt_list, UINT64_MAX);

	unit->lines_read = true;
	if (offset == UINT64_MAX ||
	    !tp_line_table_read(&info->sections, offset,
				string_of(info, &unit->die, DW_AT_comp_dir),
				&unit->lines) ||
	    info->warned)
		return;
	info->warned = true;
	tp_warn(info->log,
		"%s: some of its line tables cannot be read, so their code has no source lines",
		info->sections.file->path);
}

/* Several units claim a C++ inline function. The linker kept the first's. */
static struct unit *find_unit(struct tp_debuginfo *info, uint64_t address)
{
	uint32_t first = UINT32_MAX;
	struct unit *unit;

	for (const struct tp_range *range =
		     tp_ranges_find(&info->ranges, address);
	     range; range = tp_ranges_next(range, address))
		first = TP_MIN(first, range->value);
	if (first == UINT32_MAX)
		return NULL;
	unit = &info->units.items[first];
	if (!unit->lines_read)
		read_lines(info, unit);
	return unit;
}

bool tp_debuginfo_line(struct tp_debuginfo *info, uint64_t address,
		       struct tp_line *line)
{
	struct unit *unit = find_unit(info, address);

	return unit && unit->lines &&
	       tp_line_table_find(unit->lines, address, line);
}

/* Returns the scope that holds this entry's children. */
static uint32_t add_scope(const struct tp_debuginfo *info, struct unit *unit,
			  Dwarf_Die *die, uint32_t outer)
{
	struct scope scope = { .die = *die, .caller = outer };
	size_t index = unit->scopes.count;
	int tag = dwarf_tag(die);

	if (tag == DW_TAG_subprogram)
		scope.caller = NO_SCOPE;
	else if (tag != DW_TAG_inlined_subroutine)
		return outer;
	else if (outer == NO_SCOPE)
		return NO_SCOPE; /* in a function that the linker dropped */
	if (!tp_vec_push(&unit->scopes, scope))
		return NO_SCOPE;
	if (add_ranges(info, &unit->ranges, die, index) ||
	    tag == DW_TAG_inlined_subroutine)
		return (uint32_t)index;
	unit->scopes.count--;
	return NO_SCOPE;
}

static bool may_hold_code(Dwarf_Die *die)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_array_type:
	case DW_TAG_call_site:
	case DW_TAG_enumeration_type:
	case DW_TAG_GNU_call_site:
	case DW_TAG_subroutine_type:
		return false;
	default:
		return true;
	}
}

static void read_scopes(const struct tp_debuginfo *info, struct unit *unit)
{
	struct {
		Dwarf_Die die;
		uint32_t outer;
	} path[MAX_DIE_DEPTH];
	Dwarf_Die top;
	int depth = 0;

	unit->scopes_read = true;
	/* With -gsplit-dwarf, the entries are in a file of their own. */
	if (dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &top, NULL, NULL,
			  NULL) ||
	    !top.addr)
		top = unit->die;
	path[0].outer = NO_SCOPE;
	if (dwarf_child(&top, &path[0].die))
		return;
	while (depth >= 0) {
		Dwarf_Die *die = &path[depth].die;
		uint32_t scope = add_scope(info, unit, die, path[depth].outer);

		if (depth + 1 < MAX_DIE_DEPTH && may_hold_code(die) &&
		    !dwarf_child(die, &path[depth + 1].die)) {
			path[++depth].outer = scope;
			continue;
		}
		while (depth >= 0 &&
		       dwarf_siblingof(&path[depth].die, &path[depth].die))
			depth--;
	}
	tp_ranges_sort(&unit->ranges);
}

static const struct tp_line *describe(struct tp_debuginfo *info,
				      struct unit *unit, struct scope *scope)
{
	struct tp_line *call = &scope->call;
	Dwarf_Die *die = &scope->die;

	if (scope->described)
		return call;
	scope->described = true;
	call->raw_function = string_of(info, die, DW_AT_linkage_name);
	if (!call->raw_function)
		call->raw_function =
			string_of(info, die, DW_AT_MIPS_linkage_name);
	if (!call->raw_function)
		call->raw_function = string_of(info, die, DW_AT_name);
	if (call->raw_function)
		call->function =
			tp_display_name(&info->memory, call->raw_function);
	if (unit->lines)
		call->file = tp_line_table_path(
			unit->lines,
			number_of(die, DW_AT_call_file, UINT64_MAX));
	call->line = (uint32_t)number_of(die, DW_AT_call_line, 0);
	return call;
}

/* Scopes are numbered outside in. */
static uint32_t innermost_scope(const struct unit *unit, uint64_t address)
{
	const struct tp_range *range = tp_ranges_find(&unit->ranges, address);
	uint32_t scope = range ? range->value : NO_SCOPE;

	for (; range; range = tp_ranges_next(range, address))
		scope = TP_MAX(scope, range->value);
	return scope;
}

size_t tp_debuginfo_inlines(struct tp_debuginfo *info, uint64_t address,
			    struct tp_line chain[TP_MAX_INLINES])
{
	struct unit *unit = find_unit(info, address);
	size_t last = 0;
	uint32_t index;

	if (!unit)
		return 0;
	if (!unit->scopes_read)
		read_scopes(info, unit);
	chain[0] = (struct tp_line){ 0 };
	if (unit->lines)
		tp_line_table_find(unit->lines, address, &chain[0]);
	index = innermost_scope(unit, address);
	if (index == NO_SCOPE)
		return chain[0].file ? 1 : 0;
	for (;;) {
		struct scope *scope = &unit->scopes.items[index];
		const struct tp_line *call = describe(info, unit, scope);

		chain[last].function = call->function;
		chain[last].raw_function = call->raw_function;
		index = scope->caller;
		if (index == NO_SCOPE)
			return last + 1;
		/* A chain that is too long loses calls, not its two ends. */
		if (last + 1 < TP_MAX_INLINES)
			last++;
		chain[last].file = call->file;
		chain[last].line = call->line;
	}
}
