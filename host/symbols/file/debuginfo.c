// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/symbols/file/tables.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <string.h>

#include "host/symbols/file/dwarf_sections.h"
#include "host/symbols/file/split.h"
#include "lib/base/intern.h"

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
	bool definitions_read;
	struct tp_line_table *lines;
	const struct tp_split_unit *split; /* of its scopes, or NULL */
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
	struct tp_split_finder finder;
	struct tp_keys split_ids;
	TP_VEC(struct tp_split_unit *) splits; /* by id; NULL: not found */
	bool all_definitions_read;
	struct tp_intern definitions; /* raw names of functions */
	struct tp_names memory;
};

struct range_adder {
	const struct tp_file *file;
	struct tp_ranges *ranges;
	size_t value;
};

/* Code that the linker dropped is in no section. */
static bool add_range(void *data, uint64_t start, uint64_t end)
{
	const struct range_adder *adder = data;
	uint64_t mode_bit = adder->file->arch->toolchain.has_mode_bit;

	return !tp_file_code_section(adder->file, start) ||
	       tp_ranges_add(adder->ranges, start & ~mode_bit, end & ~mode_bit,
			     adder->value);
}

/* Returns how many it added. `split` is the entry's unit, if that is split. */
static size_t add_ranges(const struct tp_debuginfo *info,
			 const struct tp_split_unit *split,
			 struct tp_ranges *ranges, Dwarf_Die *die, size_t value)
{
	struct range_adder adder = { info->sections.file, ranges, value };
	size_t before = ranges->list.count;
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	if (split)
		tp_split_for_each_range(split, die, add_range, &adder);
	while (!split &&
	       (next = dwarf_ranges(die, next, &base, &start, &end)) > 0 &&
	       add_range(&adder, start, end))
		continue;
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
		if (!add_ranges(info, NULL, &info->ranges, &unit.die,
				info->units.count - 1))
			info->units.count--;
	}
	tp_ranges_sort(&info->ranges);
	return status < 0 && !info->units.count ? -EBADMSG : 0;
}

int tp_debuginfo_open(struct tp_file *file, struct tp_file *alt,
		      struct tp_split_finder finder, const struct tp_log *log,
		      struct tp_debuginfo **result)
{
	struct tp_debuginfo *info = calloc(1, sizeof(*info));
	int err = -EBADMSG;

	if (!info)
		return -ENOMEM;
	info->log = log;
	info->finder = finder;
	info->dwarf = tp_dwarf_begin(file);
	info->alt = alt ? tp_dwarf_begin(alt) : NULL;
	if (!info->dwarf || (alt && !info->alt))
		goto fail;
	if (alt)
		dwarf_setalt(info->dwarf, info->alt);
	info->sections = (struct tp_line_sections){
		.file = file,
		.line = tp_dwarf_part(file, "line"),
		.line_str = tp_dwarf_part(file, "line_str"),
		.str = tp_dwarf_part(file, "str"),
		.alt_str = tp_dwarf_part(alt, "str"),
	};
	info->entries = tp_dwarf_part(file, "info");
	info->alt_entries = tp_dwarf_part(alt, "info");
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
	tp_vec_for_each(split, &info->splits)
		tp_split_unit_close(*split);
	tp_vec_free(&info->splits);
	tp_keys_free(&info->split_ids);
	tp_vec_free(&info->units);
	tp_vec_free(&info->ranges.list);
	tp_intern_free(&info->definitions);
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
static const char *string_of(const struct tp_debuginfo *info,
			     const struct tp_split_unit *split, Dwarf_Die *die,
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

	if (text && split &&
	    (runs_off(split->strings, text) || runs_off(split->entries, text)))
		return NULL;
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
	    !tp_line_table_read(
		    &info->sections, offset,
		    string_of(info, NULL, &unit->die, DW_AT_comp_dir),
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

	for (const struct tp_address_range *range =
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

/* The rows for MIPS16 have the mode bit, so they start a byte late. */
static bool find_line(const struct tp_debuginfo *info, const struct unit *unit,
		      uint64_t address, struct tp_line *line)
{
	address |= info->sections.file->arch->toolchain.has_mode_bit;
	return tp_line_table_find(unit->lines, address, line);
}

bool tp_debuginfo_line(struct tp_debuginfo *info, uint64_t address,
		       struct tp_line *line)
{
	struct unit *unit;

	address -= info->sections.file->shift;
	unit = find_unit(info, address);
	return unit && unit->lines && find_line(info, unit, address, line);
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
	if (add_ranges(info, unit->split, &unit->ranges, die, index) ||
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

struct split_opener {
	struct tp_skeleton skeleton;
	struct tp_split_unit *unit;
};

static bool take_split_file(void *data, struct tp_file *file)
{
	struct split_opener *opener = data;

	opener->unit = tp_split_unit_open(file, &opener->skeleton);
	return opener->unit != NULL;
}

static struct tp_blob part_from(const struct tp_debuginfo *info,
				const char *part, uint64_t start)
{
	struct tp_blob bytes = tp_dwarf_part(info->sections.file, part);

	if (start >= bytes.size)
		return (struct tp_blob){ 0 };
	return (struct tp_blob){ bytes.data + start,
				 bytes.size - (size_t)start };
}

static struct tp_split_unit *open_split(struct tp_debuginfo *info,
					Dwarf_Die *die, uint64_t id)
{
	bool old = dwarf_hasattr(die, DW_AT_GNU_dwo_name);
	Dwarf_Word addresses =
		number_of(die, old ? DW_AT_GNU_addr_base : DW_AT_addr_base, 0);
	Dwarf_Word ranges = number_of(die, DW_AT_GNU_ranges_base, 0);
	struct split_opener opener = {
		.skeleton.id = id,
		.skeleton.addresses = part_from(info, "addr", addresses),
		.skeleton.ranges = part_from(info, "ranges", ranges),
	};
	const struct tp_split_request request = {
		.folder = string_of(info, NULL, die, DW_AT_comp_dir) ?: ".",
		.name = string_of(info, NULL, die,
				  old ? DW_AT_GNU_dwo_name : DW_AT_dwo_name),
		.take = take_split_file,
		.data = &opener,
	};

	if (dwarf_hasattr(die, DW_AT_low_pc))
		dwarf_lowpc(die, &opener.skeleton.base);
	if (request.name)
		info->finder.find(info->finder.data, &request);
	return opener.unit;
}

/* NULL unless the unit is a skeleton, and the rest of it can be found. */
static const struct tp_split_unit *split_of(struct tp_debuginfo *info,
					    Dwarf_Die *unit)
{
	size_t nr_known = info->splits.count;
	struct tp_split_unit **split;
	uint8_t type;
	uint64_t id;

	if (dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, &id, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return NULL;
	split = tp_keys_item(&info->split_ids, id, &info->splits);
	if (split && info->splits.count > nr_known)
		*split = open_split(info, unit, id);
	return split ? *split : NULL;
}

void tp_debuginfo_open_split_units(struct tp_debuginfo *info)
{
	tp_vec_for_each(unit, &info->units)
		split_of(info, &unit->die);
}

static void read_scopes(struct tp_debuginfo *info, struct unit *unit)
{
	struct {
		Dwarf_Die die;
		uint32_t outer;
	} path[MAX_DIE_DEPTH];
	Dwarf_Die top;
	int depth = 0;

	unit->scopes_read = true;
	unit->split = split_of(info, &unit->die);
	top = unit->split ? unit->split->top : unit->die;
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

static const char *raw_name_of(const struct tp_debuginfo *info,
			       const struct tp_split_unit *split,
			       Dwarf_Die *die)
{
	return string_of(info, split, die, DW_AT_linkage_name)		    ?:
		       string_of(info, split, die, DW_AT_MIPS_linkage_name) ?:
		       string_of(info, split, die, DW_AT_name);
}

static const struct tp_line *describe(struct tp_debuginfo *info,
				      struct unit *unit, struct scope *scope)
{
	struct tp_line *call = &scope->call;
	Dwarf_Die *die = &scope->die;

	if (scope->described)
		return call;
	scope->described = true;
	call->raw_function = raw_name_of(info, unit->split, die);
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
	const struct tp_address_range *range =
		tp_ranges_find(&unit->ranges, address);
	uint32_t scope = range ? range->value : NO_SCOPE;

	for (; range; range = tp_ranges_next(range, address))
		scope = TP_MAX(scope, range->value);
	return scope;
}

size_t tp_debuginfo_inlines(struct tp_debuginfo *info, uint64_t address,
			    struct tp_line chain[TP_MAX_INLINES])
{
	struct unit *unit;
	size_t last = 0;
	uint32_t index;

	address -= info->sections.file->shift;
	unit = find_unit(info, address);
	if (!unit)
		return 0;
	if (!unit->scopes_read)
		read_scopes(info, unit);
	chain[0] = (struct tp_line){ 0 };
	if (unit->lines)
		find_line(info, unit, address, &chain[0]);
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
		/*
		 * A chain that is too long loses its middle, and keeps both
		 * ends.
		 */
		if (last + 1 < TP_MAX_INLINES)
			last++;
		chain[last].file = call->file;
		chain[last].line = call->line;
	}
}

/* An assembler describes every symbol as a function, even an alias. */
static bool is_assembly(Dwarf_Die *unit)
{
	return dwarf_srclang(unit) == DW_LANG_Mips_Assembler;
}

size_t tp_debuginfo_for_each_function_at(
	struct tp_debuginfo *info, uint64_t address,
	void (*visit)(void *data, const char *raw_name), void *data)
{
	const struct tp_address_range *in_unit, *range;
	size_t count = 0;

	address -= info->sections.file->shift;
	for (in_unit = tp_ranges_find(&info->ranges, address); in_unit;
	     in_unit = tp_ranges_next(in_unit, address)) {
		struct unit *unit = &info->units.items[in_unit->value];

		if (is_assembly(&unit->die))
			continue;
		if (!unit->scopes_read)
			read_scopes(info, unit);
		for (range = tp_ranges_find(&unit->ranges, address); range;
		     range = tp_ranges_next(range, address)) {
			struct scope *scope = &unit->scopes.items[range->value];
			const char *name =
				raw_name_of(info, unit->split, &scope->die);

			if (scope->caller != NO_SCOPE ||
			    range->start != address || !name)
				continue;
			count++;
			if (visit)
				visit(data, name);
		}
	}
	return count;
}

/* If memory runs out, some definitions are missed. */
static void read_definitions(struct tp_debuginfo *info, Dwarf_Die *unit)
{
	const struct tp_split_unit *split = split_of(info, unit);
	Dwarf_Die top = split ? split->top : *unit, die;
	uint32_t unused;

	if (is_assembly(&top) || dwarf_child(&top, &die))
		return;
	do {
		const char *name;

		if (dwarf_tag(&die) != DW_TAG_subprogram ||
		    dwarf_hasattr(&die, DW_AT_declaration))
			continue;
		name = raw_name_of(info, split, &die);
		if (name)
			tp_intern_add_string(&info->definitions, name, &unused);
	} while (!dwarf_siblingof(&die, &die));
}

/* Walks the file itself, as `units` lacks those whose code was all folded. */
static void read_all_definitions(struct tp_debuginfo *info)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;

	while (!info->all_definitions_read &&
	       !dwarf_get_units(info->dwarf, cu, &cu, NULL, NULL, &die, NULL))
		read_definitions(info, &die);
	info->all_definitions_read = true;
}

/* gcc's link-time optimiser makes units of code from all over the program. */
static bool is_from_lto(const struct tp_debuginfo *info, struct unit *unit)
{
	const char *name = string_of(info, NULL, &unit->die, DW_AT_name);

	return name && !strcmp(name, "<artificial>");
}

bool tp_debuginfo_defines(struct tp_debuginfo *info, uint64_t address,
			  bool any_unit, const char *raw_name)
{
	struct unit *unit =
		find_unit(info, address - info->sections.file->shift);

	if (!unit)
		return false;
	if (any_unit || is_from_lto(info, unit))
		read_all_definitions(info);
	else if (!unit->definitions_read)
		read_definitions(info, &unit->die);
	unit->definitions_read = true;
	/* The source knows nothing of suffixes such as ".constprop.0". */
	return tp_intern_find(&info->definitions, raw_name,
			      strcspn(raw_name, ".")) != TP_NOT_FOUND;
}
