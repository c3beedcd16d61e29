// SPDX-License-Identifier: GPL-2.0-or-later
/* The dynamic section and its symbols, found without section headers. */
#include "lib/elf/private.h"

#include <errno.h>

#define MAX_DYNAMIC_ENTRIES 4096U
#define MAX_SYMBOLS (1U << 20)

int tp_elf_dynamic(struct tp_elf *elf, uint64_t tag, uint64_t *value)
{
	const struct tp_elf_segment *dynamic =
		tp_elf_find_segment(elf, PT_DYNAMIC);
	size_t size = TP_ELF_SIZEOF(elf, Dyn);
	uint8_t raw[sizeof(Elf64_Dyn)];

	if (!dynamic)
		return -ENOENT;
	for (uint64_t at = 0;
	     at + size <= dynamic->file_size && at < MAX_DYNAMIC_ENTRIES * size;
	     at += size) {
		int err = tp_elf_read(elf, dynamic->offset + at, raw, size);
		uint64_t found;

		if (err)
			return err;
		found = TP_ELF_FIELD(elf, raw, Dyn, d_tag);
		if (found == DT_NULL)
			break;
		if (found == tag) {
			*value = TP_ELF_FIELD(elf, raw, Dyn, d_un);
			return 0;
		}
	}
	return -ENOENT;
}

/* The file offset of the table that a dynamic entry points at. */
static int find_table(struct tp_elf *elf, uint64_t tag, uint64_t *offset)
{
	uint64_t address;
	int err = tp_elf_dynamic(elf, tag, &address);

	return err ? err : tp_elf_address_to_offset(elf, address, offset);
}

/* The GNU table stores no count: the last symbol ends the highest chain. */
static int count_by_gnu_hash(struct tp_elf *elf, uint64_t table,
			     uint64_t *count)
{
	uint64_t nr_buckets, first_hashed, nr_filter_words;
	uint64_t buckets, chains, word, last = 0;

	if (tp_elf_read_uint(elf, table, 4, &nr_buckets) ||
	    tp_elf_read_uint(elf, table + 4, 4, &first_hashed) ||
	    tp_elf_read_uint(elf, table + 8, 4, &nr_filter_words) ||
	    nr_buckets > MAX_SYMBOLS)
		return -ENOEXEC;
	buckets = table + 16 + nr_filter_words * TP_ELF_SIZEOF(elf, Addr);
	chains = buckets + 4 * nr_buckets;
	for (uint64_t at = buckets; at < chains; at += 4) {
		if (tp_elf_read_uint(elf, at, 4, &word))
			return -ENOEXEC;
		if (word > last)
			last = word;
	}
	if (last < first_hashed) {
		*count = first_hashed;
		return 0;
	}
	do {
		if (last >= MAX_SYMBOLS ||
		    tp_elf_read_uint(elf, chains + 4 * (last - first_hashed), 4,
				     &word))
			return -ENOEXEC;
		last++;
	} while (!(word & 1));
	*count = last;
	return 0;
}

static int count_symbols(struct tp_elf *elf, uint64_t *count)
{
	uint64_t table;

	if (!find_table(elf, DT_HASH, &table))
		return tp_elf_read_uint(elf, table + 4, 4, count);
	if (!find_table(elf, DT_GNU_HASH, &table))
		return count_by_gnu_hash(elf, table, count);
	if (elf->header.machine == EM_MIPS)
		return tp_elf_dynamic(elf, DT_MIPS_SYMTABNO, count);
	return -ENOENT;
}

int tp_elf_for_each_dynamic_symbol(
	struct tp_elf *elf,
	int (*visit)(const struct tp_elf_symbol *symbol, void *context),
	void *context)
{
	size_t size = TP_ELF_SIZEOF(elf, Sym);
	uint64_t symbols, names, names_size, count;
	char name[TP_ELF_MAX_NAME];
	int err;

	if (find_table(elf, DT_SYMTAB, &symbols) ||
	    find_table(elf, DT_STRTAB, &names) ||
	    tp_elf_dynamic(elf, DT_STRSZ, &names_size))
		return -ENOENT;
	err = count_symbols(elf, &count);
	if (err)
		return err;
	if (count > MAX_SYMBOLS)
		return -ENOEXEC;
	for (uint64_t i = 1; i < count && !err; i++) {
		struct tp_elf_symbol symbol = { .name = name };
		uint8_t raw[sizeof(Elf64_Sym)];
		uint8_t info;

		err = tp_elf_read(elf, symbols + i * size, raw, size);
		if (err || TP_ELF_FIELD(elf, raw, Sym, st_shndx) == SHN_UNDEF)
			continue;
		if (tp_elf_read_string(
			    elf, names + TP_ELF_FIELD(elf, raw, Sym, st_name),
			    names + names_size, name, sizeof(name)) ||
		    !name[0])
			continue;
		info = (uint8_t)TP_ELF_FIELD(elf, raw, Sym, st_info);
		symbol.address = TP_ELF_FIELD(elf, raw, Sym, st_value);
		symbol.size = TP_ELF_FIELD(elf, raw, Sym, st_size);
		symbol.type = ELF32_ST_TYPE(info);
		symbol.binding = ELF32_ST_BIND(info);
		err = visit(&symbol, context);
	}
	return err;
}
