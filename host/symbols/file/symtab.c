// SPDX-License-Identifier: GPL-2.0-or-later
/* Symbols come through libelf, since libbfd does not publish their sizes. */
#include "host/symbols/file/tables.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"

#define IFUNC_STUB_PREFIX "*ABS*+0x"

struct symbol {
	struct tp_elf_symbol elf;
	const struct tp_file_section *section; /* NULL: undefined or absolute */
};

struct symbol_loader {
	struct tp_symtab *table;
	const struct tp_file *file;
	size_t nr_stubs;
};

const char *tp_keep_string(struct tp_names *strings, char *text)
{
	if (text && tp_vec_push(&strings->list, text))
		return text;
	free(text);
	return NULL;
}

const char *tp_display_name(struct tp_names *strings, const char *raw_name)
{
	const char *name = tp_keep_string(strings, tp_demangle(raw_name));

	return name ? name : raw_name;
}

static Elf_Data *extended_indices(const struct tp_file *file)
{
	for (size_t i = 1; i < file->nr_sections; i++)
		if (file->sections[i].header.sh_type == SHT_SYMTAB_SHNDX)
			return elf_getdata(file->sections[i].scn, NULL);
	return NULL;
}

static int visit_table(const struct tp_file *file,
		       const struct tp_file_section *table,
		       int (*visit)(void *data, const struct symbol *symbol),
		       void *data)
{
	Elf_Data *symbols = elf_getdata(table->scn, NULL);
	Elf_Data *indices = table->header.sh_type == SHT_SYMTAB ?
				    extended_indices(file) :
				    NULL;
	Elf32_Word index;
	GElf_Sym raw;
	int err = 0;

	for (int i = 1;
	     !err && gelf_getsymshndx(symbols, indices, i, &raw, &index); i++) {
		struct symbol symbol = { 0 };

		symbol.elf.name = elf_strptr(file->elf, table->header.sh_link,
					     raw.st_name);
		if (!symbol.elf.name || !symbol.elf.name[0])
			continue;
		symbol.elf.address = raw.st_value;
		symbol.elf.size = raw.st_size;
		symbol.elf.type = GELF_ST_TYPE(raw.st_info);
		symbol.elf.binding = (uint8_t)GELF_ST_BIND(raw.st_info);
		if (symbol.elf.type == STT_FUNC &&
		    raw.st_other & file->arch->toolchain.mode_flag)
			symbol.elf.address |= 1;
		if (raw.st_shndx != SHN_XINDEX)
			index = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx : 0;
		if (index && index < file->nr_sections)
			symbol.section = &file->sections[index];
		if (symbol.section && file->header.e_type == ET_REL)
			symbol.elf.address += symbol.section->header.sh_addr;
		err = visit(data, &symbol);
	}
	return err;
}

static int for_each_symbol(const struct tp_file *file,
			   int (*visit)(void *data,
					const struct symbol *symbol),
			   void *data)
{
	int err = 0;

	for (size_t i = 1; !err && i < file->nr_sections; i++) {
		uint32_t type = file->sections[i].header.sh_type;

		if (type == SHT_SYMTAB || type == SHT_DYNSYM)
			err = visit_table(file, &file->sections[i], visit,
					  data);
	}
	return err;
}

static bool is_function(uint8_t type)
{
	return type == STT_FUNC || type == STT_GNU_IFUNC;
}

/* Bit 0 of a function's address selects Thumb, MIPS16 or microMIPS. */
static uint64_t mode_bit(const struct tp_file *file,
			 const struct tp_elf_symbol *symbol)
{
	if (!file->arch->toolchain.has_mode_bit || !is_function(symbol->type))
		return 0;
	return symbol->address & 1;
}

static uint64_t section_end(const struct tp_file_section *section)
{
	return section->header.sh_addr + section->header.sh_size;
}

int tp_symtab_add_entry(struct tp_symtab *table, struct tp_symtab_entry entry)
{
	return tp_vec_push(&table->entries, entry) ? 0 : -ENOMEM;
}

static int add_entry(const struct symbol_loader *loader,
		     const struct tp_elf_symbol *symbol, uint64_t limit)
{
	uint64_t mode = mode_bit(loader->file, symbol);
	struct tp_symtab_entry entry = {
		.start = symbol->address - mode,
		.end = limit,
		.raw_name = symbol->type == STT_OBJECT ? NULL : symbol->name,
		.extent = symbol->size ? TP_EXTENT_STATED : TP_EXTENT_ASSUMED,
		.type = symbol->type,
		.binding = symbol->binding,
		.thumb = mode,
	};

	if (entry.start >= limit)
		return 0;
	if (symbol->size && symbol->size < limit - entry.start)
		entry.end = entry.start + symbol->size;
	return tp_symtab_add_entry(loader->table, entry);
}

/* With no `target` the stub gets no name, but still ends the stub before it. */
static int add_stub(struct symbol_loader *loader, const char *target,
		    uint64_t address)
{
	const struct tp_file_section *section =
		tp_file_code_section(loader->file, address);
	struct tp_symtab_entry entry = {
		.start = address,
		.extent = TP_EXTENT_STUB,
		.type = STT_FUNC,
		.binding = STB_GLOBAL,
	};
	char *name;

	if (!section)
		return 0;
	entry.end = section_end(section);
	if (target &&
	    asprintf(&name, "%.*s@plt", (int)strcspn(target, "@"), target) >= 0)
		entry.raw_name = tp_keep_string(&loader->table->strings, name);
	loader->nr_stubs++;
	return tp_symtab_add_entry(loader->table, entry);
}

static int add_marker(const struct symbol_loader *loader, uint64_t address,
		      char kind)
{
	struct tp_marker marker = { address, kind };

	if (!kind || !strchr("adtx", kind))
		return 0;
	return tp_vec_push(&loader->table->markers, marker) ? 0 : -ENOMEM;
}

/* In MIPS16, gcc puts labels around each literal pool and each switch's table. */
static bool is_data_label(const struct tp_elf_symbol *symbol)
{
	static const char *const prefixes[] = { "__pool_", "__pend_", "__jump_",
						"__jend_" };

	for (size_t i = 0; !symbol->size && i < ARRAY_SIZE(prefixes); i++)
		if (tp_starts_with(symbol->name, prefixes[i]))
			return true;
	return false;
}

/* On MIPS, an undefined function's value is the address of its stub. */
static int add_undefined(struct symbol_loader *loader,
			 const struct tp_elf_symbol *symbol)
{
	const char *stubs = loader->file->arch->toolchain.stub_section;
	const struct tp_file_section *section;

	if (!stubs || !symbol->address || symbol->type != STT_FUNC)
		return 0;
	section = tp_file_code_section(loader->file, symbol->address);
	if (!section || strcmp(section->name, stubs) != 0)
		return 0;
	return add_stub(loader, symbol->name, symbol->address);
}

static int add_symbol(void *data, const struct symbol *symbol)
{
	struct symbol_loader *loader = data;
	struct tp_elf_symbol elf = symbol->elf;
	const char *version;

	if (!symbol->section)
		return add_undefined(loader, &elf);
	if (!tp_section_is_code(symbol->section) ||
	    elf.address < symbol->section->header.sh_addr)
		return 0;
	if (!is_function(elf.type) && elf.type != STT_NOTYPE &&
	    elf.type != STT_OBJECT)
		return 0;
	if (elf.name[0] == '$' && elf.type == STT_NOTYPE)
		return add_marker(loader, elf.address, elf.name[1]);
	if (loader->file->arch->toolchain.mode_flag && is_data_label(&elf))
		return add_marker(loader, elf.address & ~UINT64_C(1),
				  elf.type == STT_OBJECT ? 'd' : 'x');
	if (tp_starts_with(elf.name, ".L") ||
	    tp_starts_with(elf.name, "L0\001"))
		return 0;
	version = strchr(elf.name + 1, '@');
	if (version)
		elf.name = tp_keep_string(
			&loader->table->strings,
			strndup(elf.name, (size_t)(version - elf.name)));
	if (elf.binding == STB_LOCAL && is_function(elf.type))
		loader->table->has_locals = true;
	return add_entry(loader, &elf, section_end(symbol->section));
}

static int add_sectionless(const struct tp_elf_symbol *symbol, void *data)
{
	struct symbol_loader *loader = data;
	struct tp_elf_symbol copy = *symbol;

	if (!is_function(symbol->type))
		return 0;
	copy.name =
		tp_keep_string(&loader->table->strings, strdup(symbol->name));
	return add_entry(loader, &copy,
			 symbol->address + TP_MAX(symbol->size, 1));
}

/* libelf finds symbols only through section headers, and lib/elf needs none. */
static int add_dynamic_symbols(struct symbol_loader *loader)
{
	struct tp_blob bytes = loader->file->bytes;
	struct tp_elf *elf;
	int err = tp_elf_open_memory(bytes.data, bytes.size, &elf);

	if (err)
		return err;
	err = tp_elf_for_each_dynamic_symbol(elf, add_sectionless, loader);
	tp_elf_close(elf);
	return err;
}

/* Of the names at one address, the one that a programmer would have written. */
static size_t alias_penalty(const struct tp_symtab_entry *entry)
{
	const char *name = entry->raw_name;
	size_t penalty = 1U + entry->extent;

	if (!name)
		return SIZE_MAX;
	/* Go's tools use these names, and strip leaves them. */
	if (entry->from_go)
		return 0;
	penalty = penalty * 2 + !is_function(entry->type);
	penalty = penalty * 2 + (!strcmp(name, "init_module") ||
				 !strcmp(name, "cleanup_module"));
	penalty = penalty * 2 + (entry->binding == STB_LOCAL);
	penalty = penalty * 8 + TP_MIN(strspn(name, "_"), 7);
	return penalty * 2 + (entry->binding == STB_WEAK);
}

static int best_alias_first(const void *left, const void *right)
{
	const struct tp_symtab_entry *a = left, *b = right;

	if (a->start != b->start)
		return TP_COMPARE(a->start, b->start);
	if (alias_penalty(a) != alias_penalty(b))
		return TP_COMPARE(alias_penalty(a), alias_penalty(b));
	if (!a->raw_name || !b->raw_name)
		return 0;
	if (strlen(a->raw_name) != strlen(b->raw_name))
		return TP_COMPARE(strlen(a->raw_name), strlen(b->raw_name));
	return strcmp(a->raw_name, b->raw_name);
}

static int by_address(const void *left, const void *right)
{
	const struct tp_marker *a = left, *b = right;

	return TP_COMPARE(a->address, b->address);
}

/* Linked statically, glibc's malloc is local and only __malloc is global. */
static void prefer_plain_spelling(struct tp_symtab_entry *aliases, size_t count)
{
	const struct tp_symtab_entry best = aliases[0];
	const char *plain = best.raw_name + strspn(best.raw_name, "_");

	for (size_t i = 1; plain != best.raw_name && i < count; i++) {
		if (!aliases[i].raw_name || aliases[i].extent != best.extent ||
		    strcmp(aliases[i].raw_name, plain) != 0)
			continue;
		aliases[0] = aliases[i];
		aliases[i] = best;
		return;
	}
}

/* If memory runs out, the last functions get no names. */
void tp_symtab_index(struct tp_symtab *table)
{
	struct tp_symtab_entry *entries;
	size_t count = table->entries.count, next;
	uint64_t covered = 0;

	tp_vec_sort(&table->markers, by_address);
	tp_vec_sort(&table->entries, best_alias_first);
	entries = table->entries.items;
	table->functions.list.count = 0;
	for (size_t i = 0; i < count; i = next) {
		const struct tp_symtab_entry *entry = &entries[i];
		uint64_t end;

		for (next = i; next < count; next++)
			if (entries[next].start != entry->start)
				break;
		if (!entry->raw_name)
			continue;
		prefer_plain_spelling(&entries[i], next - i);
		end = entry->end;
		if (entry->extent == TP_EXTENT_STATED)
			covered = TP_MAX(covered, end);
		else if (entry->start < covered)
			continue; /* a label inside a function */
		else if (entry->extent == TP_EXTENT_ASSUMED &&
			 !table->has_locals)
			end = entry->start + 1;
		else if (next < count)
			end = TP_MIN(end, entries[next].start);
		if (!tp_ranges_add(&table->functions, entry->start, end, i))
			break;
	}
	tp_ranges_sort(&table->functions);
}

int tp_symtab_add_file(struct tp_symtab *table, struct tp_file *file)
{
	struct symbol_loader loader = { table, file, 0 };
	size_t entry = table->entries.count, marker = table->markers.count;
	int err;

	if (file->nr_sections)
		err = for_each_symbol(file, add_symbol, &loader);
	else
		err = add_dynamic_symbols(&loader);
	/* The new file may add aliases, so forget the names chosen so far. */
	for (size_t i = 0; i < entry; i++) {
		struct tp_symtab_entry *known = &table->entries.items[i];

		known->name = known->folded_names = NULL;
		known->fold_checked = false;
	}
	for (; entry < table->entries.count; entry++) {
		table->entries.items[entry].start += file->shift;
		table->entries.items[entry].end += file->shift;
	}
	for (; marker < table->markers.count; marker++)
		table->markers.items[marker].address += file->shift;
	tp_symtab_index(table);
	return err == -ENOMEM ? err : 0;
}

static int add_variable(void *data, const struct symbol *symbol)
{
	struct tp_elf_symbol elf = symbol->elf;

	if (!symbol->section || elf.type != STT_OBJECT || !elf.size)
		return 0;
	elf.type = STT_NOTYPE; /* add_entry() would drop an object's name */
	return add_entry(data, &elf, section_end(symbol->section));
}

int tp_symtab_add_variables(struct tp_symtab *table, struct tp_file *file)
{
	struct symbol_loader loader = { table, file, 0 };
	int err = for_each_symbol(file, add_variable, &loader);

	tp_symtab_index(table);
	return err;
}

bool tp_section_holds_stubs(const struct tp_file_section *section)
{
	return section && (tp_starts_with(section->name, ".plt") ||
			   !strcmp(section->name, ".iplt") ||
			   !strcmp(section->name, ".glink"));
}

/* The symbol of an indirect function has the address of its resolver. */
static const char *resolved_by(const struct symbol_loader *loader,
			       uint64_t address)
{
	const struct tp_symtab *table = loader->table;
	const struct tp_address_range *range;

	address &= ~(uint64_t)loader->file->arch->toolchain.has_mode_bit;
	range = tp_ranges_find(&table->functions, address);
	if (!range || range->start != address)
		return NULL;
	for (size_t i = range->value; i < table->entries.count &&
				      table->entries.items[i].start == address;
	     i++)
		if (table->entries.items[i].type == STT_GNU_IFUNC)
			return table->entries.items[i].raw_name;
	return table->entries.items[range->value].raw_name;
}

static int add_ifunc_stub(void *data, uint64_t resolver, uint64_t address)
{
	return add_stub(data, resolved_by(data, resolver), address);
}

static int add_bfd_stub(void *data, const char *name, uint64_t address)
{
	struct symbol_loader *loader = data;

	/* An indirect function's stub is known by its resolver's address. */
	if (tp_starts_with(name, IFUNC_STUB_PREFIX))
		name = resolved_by(
			loader,
			strtoull(name + strlen(IFUNC_STUB_PREFIX), NULL, 16));
	else if (name[0] == '*' || !tp_ends_with(name, "@plt"))
		name = NULL;
	return add_stub(loader, name, address);
}

/* libbfd does not know lld's stubs for ARM, which follow the relocations. */
static int add_lld_stubs(struct symbol_loader *loader)
{
	const struct tp_file *file = loader->file;
	const struct tp_toolchain *toolchain = &file->arch->toolchain;
	const struct tp_file_section *plt = tp_file_section(file, ".plt");
	const struct tp_file_section *rel = tp_file_section(file, ".rel.plt");
	const struct tp_file_section *names = tp_file_section(file, ".dynsym");
	uint64_t address;
	GElf_Rel slot;
	GElf_Sym target;
	int err = 0;

	if (!toolchain->lld_plt_entry || !plt || !rel || !names ||
	    plt->header.sh_size - toolchain->lld_plt_header !=
		    rel->header.sh_size / sizeof(Elf32_Rel) *
			    toolchain->lld_plt_entry)
		return 0;
	address = plt->header.sh_addr + toolchain->lld_plt_header;
	for (int i = 0;
	     !err && gelf_getrel(elf_getdata(rel->scn, NULL), i, &slot) &&
	     gelf_getsym(elf_getdata(names->scn, NULL),
			 (int)GELF_R_SYM(slot.r_info), &target);
	     i++, address += toolchain->lld_plt_entry)
		err = add_stub(loader,
			       elf_strptr(file->elf, names->header.sh_link,
					  target.st_name),
			       address);
	return err;
}

int tp_symtab_add_stubs(struct tp_symtab *table, struct tp_file *file)
{
	struct symbol_loader loader = { table, file, 0 };
	int err = tp_bfd_for_each_plt_stub(file, add_bfd_stub, &loader);

	if (!err && !loader.nr_stubs)
		err = add_lld_stubs(&loader);
	if (!err)
		err = tp_file_for_each_ifunc_stub(file, add_ifunc_stub,
						  &loader);
	tp_symtab_index(table);
	return err;
}

void tp_symtab_describe(struct tp_symtab *table,
			const struct tp_address_range *range,
			struct tp_function *function)
{
	struct tp_symtab_entry *entry = &table->entries.items[range->value];

	if (!entry->name)
		entry->name = tp_display_name(&table->strings, entry->raw_name);
	*function = (struct tp_function){
		.name = entry->name,
		.raw_name = entry->folded_names ?: entry->raw_name,
		.folded = entry->folded_names != NULL,
		.start = range->start,
		.size = range->end - range->start,
	};
}

const struct tp_marker *tp_symtab_marker(const struct tp_symtab *table,
					 uint64_t address)
{
	size_t next = tp_vec_bisect(marker, &table->markers,
				    marker->address <= address);

	return next ? &table->markers.items[next - 1] : NULL;
}

void tp_symtab_uninit(struct tp_symtab *table)
{
	tp_vec_free(&table->entries);
	tp_vec_free(&table->functions.list);
	tp_vec_free(&table->markers);
	tp_names_free(&table->strings);
}

struct symbol_query {
	const struct tp_file *file;
	const char *name;
	uint64_t address;
};

static int match_name(void *data, const struct symbol *symbol)
{
	struct symbol_query *query = data;

	if ((!symbol->section && !symbol->elf.address) ||
	    strcmp(symbol->elf.name, query->name) != 0)
		return 0;
	query->address =
		symbol->elf.address - mode_bit(query->file, &symbol->elf);
	return 1;
}

bool tp_file_find_symbol(const struct tp_file *file, const char *name,
			 uint64_t *address)
{
	struct symbol_query query = { file, name, 0 };

	if (!for_each_symbol(file, match_name, &query))
		return false;
	*address = query.address;
	return true;
}
