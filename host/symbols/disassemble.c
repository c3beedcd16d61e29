// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "host/symbols/private.h"
#include "lib/base/bytes.h"
#include "lib/base/text.h"

struct listing {
	struct tp_binary *binary;
	struct tp_disassembler *disassembler;
	struct tp_blob code;
	uint64_t start;
	uint64_t end;
	bool relocated; /* the current instruction has a relocation */
	bool thumb; /* where no marker says otherwise */
	bool typed; /* `thumb` came from the function's own symbol */
	char text[1024];
};

static bool find_variable(struct tp_binary *binary, uint64_t address,
			  struct tp_function *variable)
{
	struct tp_file *file = binary->symbols;
	const struct tp_address_range *range;

	if (!file || file->shift)
		file = binary->code;
	if (!binary->variables_read)
		tp_symtab_add_variables(&binary->variables, file);
	binary->variables_read = true;
	range = tp_ranges_find(&binary->variables.functions, address);
	if (range)
		tp_symtab_describe(&binary->variables, range, variable);
	return range != NULL;
}

static bool get_relocation(const struct tp_file_section *table, int index,
			   GElf_Rela *relocation)
{
	Elf_Data *data = elf_getdata(table->scn, NULL);
	GElf_Rel plain;

	if (table->header.sh_type == SHT_RELA)
		return gelf_getrela(data, index, relocation) != NULL;
	if (table->header.sh_type != SHT_REL ||
	    !gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

/* "" for a section's symbol, which tells a reader nothing. */
static const char *relocation_target(const struct tp_file *file,
				     const GElf_Rela *relocation)
{
	const struct tp_file_section *symbols =
		tp_file_section(file, ".symtab");
	const char *name = NULL;
	GElf_Sym symbol;

	if (symbols &&
	    gelf_getsym(elf_getdata(symbols->scn, NULL),
			(int)GELF_R_SYM(relocation->r_info), &symbol))
		name = elf_strptr(file->elf, symbols->header.sh_link,
				  symbol.st_name);
	return name ? name : "";
}

/* What the kernel will put into this instruction of a module, or NULL. */
static const char *find_relocation(const struct tp_file *file,
				   const struct tp_instruction *insn)
{
	const struct tp_file_section *code =
		tp_file_code_section(file, insn->address);
	GElf_Rela relocation;

	for (size_t i = 1; code && i < file->nr_sections; i++) {
		const struct tp_file_section *table = &file->sections[i];

		if (table->header.sh_info != (size_t)(code - file->sections))
			continue;
		for (int j = 0; get_relocation(table, j, &relocation); j++)
			if (code->header.sh_addr + relocation.r_offset -
				    insn->address <
			    insn->size)
				return relocation_target(file, &relocation);
	}
	return NULL;
}

static void name_target(void *data, uint64_t address, char *text, size_t size)
{
	const struct listing *listing = data;
	struct tp_binary *binary = listing->binary;
	struct tp_function function;

	text[0] = '\0';
	if (listing->relocated ||
	    (!tp_binary_function(binary, address, &function) &&
	     !find_variable(binary, address, &function)))
		return;
	if (address == function.start)
		snprintf(text, size, "%s", function.name);
	else
		snprintf(text, size, "%s+0x%" PRIx64, function.name,
			 address - function.start);
}

/* A literal pool, or bytes that are no instruction. */
static void show_as_data(struct listing *listing, struct tp_instruction *insn,
			 uint64_t limit)
{
	bool big_endian = listing->binary->code->big_endian;
	uint64_t left = listing->code.size - (insn->address - listing->start);
	const char *directive = ".byte";
	struct tp_cursor in;

	left = TP_MIN(left, limit - insn->address);
	insn->size = 1;
	if (left >= 4 && insn->address % 4 == 0) {
		directive = ".word";
		insn->size = 4;
	} else if (left >= 2 && insn->address % 2 == 0) {
		directive = ".short";
		insn->size = 2;
	}
	in = tp_cursor_over(insn->bytes, insn->size, big_endian);
	snprintf(listing->text, sizeof(listing->text), "%s\t0x%0*" PRIx64,
		 directive, (int)insn->size * 2, tp_get_uint(&in, insn->size));
	insn->text = listing->text;
}

/* An operand is meaningless until it is relocated, so name its real target. */
static void show_relocation(struct listing *listing,
			    struct tp_instruction *insn, bool thumb)
{
	const char *name = find_relocation(listing->binary->code, insn);

	/* RISC-V relocates even local branches, which are right as they are. */
	if (!name || tp_starts_with(name, ".L"))
		return;
	listing->relocated = true;
	tp_disassemble(listing->disassembler, insn->address, thumb,
		       &insn->text);
	listing->relocated = false;
	if (!name[0])
		return;
	snprintf(listing->text, sizeof(listing->text), "%s <%s>", insn->text,
		 name);
	insn->text = listing->text;
}

static void decode(struct listing *listing, struct tp_instruction *insn)
{
	const struct tp_symtab *table = &listing->binary->table;
	const struct tp_marker *marker = tp_symtab_marker(table, insn->address);
	size_t skip = (size_t)(insn->address - listing->start);
	bool thumb = listing->thumb;

	insn->bytes = listing->code.data + skip;
	/* Markers may have been stripped from just this part of the file. */
	if (marker && marker->address < listing->start && marker->kind == 'd')
		marker = NULL;
	if (marker && marker->kind == 'd') {
		bool last = marker + 1 ==
			    table->markers.items + table->markers.count;

		show_as_data(listing, insn,
			     last ? listing->end : marker[1].address);
		return;
	}
	/* An x only says that code starts again. */
	if (marker && marker->kind != 'x' &&
	    (marker->address >= listing->start || !listing->typed))
		thumb = marker->kind == 't';
	insn->size = tp_disassemble(listing->disassembler, insn->address, thumb,
				    &insn->text);
	if (!insn->size || insn->size > listing->code.size - skip)
		show_as_data(listing, insn, listing->end);
	else if (listing->binary->code->header.e_type == ET_REL)
		show_relocation(listing, insn, thumb);
}

int tp_binary_disassemble(
	struct tp_binary *binary, uint64_t start, uint64_t end, bool thumb,
	int (*visit)(void *data, const struct tp_instruction *insn), void *data)
{
	struct listing listing = { binary, .start = start, .thumb = thumb };
	struct tp_instruction insn = { .address = start };
	const struct tp_symtab_entry *symbol;
	struct tp_function function;
	int err;

	if (!binary->code)
		tp_search(binary, TP_EFFORT_EVERYWHERE);
	if (binary->code)
		listing.code = tp_file_code_from(binary->code, start);
	if (!listing.code.size)
		return -ENODATA;
	listing.end = TP_MIN(end, start + listing.code.size);
	symbol = tp_binary_lookup(binary, start, &function);
	if (symbol && symbol->type != STT_NOTYPE &&
	    symbol->extent != TP_EXTENT_STUB) {
		listing.typed = true;
		listing.thumb = symbol->thumb;
	}
	err = tp_disassembler_new(binary->code, listing.code, start,
				  name_target, &listing, &listing.disassembler);
	for (; !err && insn.address < listing.end; insn.address += insn.size) {
		decode(&listing, &insn);
		err = visit(data, &insn);
	}
	tp_disassembler_free(listing.disassembler);
	return err;
}
