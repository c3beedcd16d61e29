// SPDX-License-Identifier: GPL-2.0-or-later
/* Answers from the files found so far, and looks further when they fail. */
#include "host/symbols/binary.h"

#include <string.h>

#include "host/symbols/private.h"
#include "lib/unwind/analysis/function.h"

void tp_binary_forget(struct tp_binary *binary)
{
	if (!binary)
		return;
	tp_debuginfo_close(binary->debuginfo);
	binary->debuginfo = NULL;
}

void tp_binary_free(struct tp_binary *binary)
{
	if (!binary)
		return;
	tp_function_index_free(binary->starts);
	tp_elf_close(binary->starts_reader);
	tp_vec_free(&binary->jumps);
	tp_vec_free(&binary->split_files);
	free(binary->missing_split);
	tp_symtab_uninit(&binary->table);
	tp_symtab_uninit(&binary->variables);
	tp_go_info_close(binary->go);
	tp_file_close(binary->mini_debug);
	tp_vec_for_each(file, &binary->files)
		tp_file_close(*file);
	tp_vec_free(&binary->files);
	tp_intern_free(&binary->tried);
	tp_buffer_free(&binary->rejects);
	tp_carrier_free(binary->carrier);
	free(binary->fault);
	free(binary->link.name);
	free(binary->link.folder);
	free(binary->name);
	free(binary->kernel_release);
	free(binary);
}

static struct tp_file *best_file(const struct tp_binary *binary)
{
	if (binary->code || !binary->files.count)
		return binary->code;
	return binary->files.items[0];
}

struct tp_file *tp_binary_file(struct tp_binary *binary)
{
	tp_search(binary, TP_EFFORT_USUAL_PATHS);
	if (!binary->code)
		tp_search(binary, TP_EFFORT_EVERYWHERE);
	return best_file(binary);
}

void tp_binary_info(const struct tp_binary *binary, struct tp_binary_info *info)
{
	struct tp_file *file = best_file(binary);
	const struct tp_file *debug =
		binary->debug ? binary->debug : binary->symbols;

	*info = (struct tp_binary_info){
		.path = file->path,
		.debug_path = debug && debug != file ? debug->path : NULL,
		.format = tp_bfd_format(file),
		.first_binutils = file->arch->toolchain.first_binutils,
		.is_64 = file->is_64,
		.big_endian = file->big_endian,
	};
}

bool tp_binary_offset_to_address(const struct tp_binary *binary,
				 uint64_t offset, uint64_t *address)
{
	return tp_file_offset_to_address(best_file(binary), offset, address);
}

bool tp_binary_address_to_offset(const struct tp_binary *binary,
				 uint64_t address, uint64_t *offset)
{
	return tp_file_address_to_offset(best_file(binary), address, offset);
}

const char *tp_binary_section_name(const struct tp_binary *binary,
				   uint64_t address)
{
	const struct tp_file_section *section =
		tp_file_code_section(best_file(binary), address);

	return section ? section->name : NULL;
}

/* A compressed file of just the symbols that .dynsym lacks. */
static void read_mini_debug(struct tp_binary *binary, struct tp_file *file)
{
	struct tp_blob packed = tp_file_section_bytes(
		file, tp_file_section(file, ".gnu_debugdata"));

	if (!packed.size || binary->symbols || binary->mini_debug)
		return;
	if (tp_file_unpack(file->path, packed, &binary->mini_debug))
		tp_warn(&binary->finder->log,
			"%s: its .gnu_debugdata is damaged, so only exported functions have names",
			file->path);
	if (!binary->mini_debug)
		return;
	binary->mini_debug->shift =
		tp_copy_shift(binary->mini_debug, binary->files.items[0]);
	tp_symtab_add_file(&binary->table, binary->mini_debug);
}

static const struct tp_go_info *read_go(struct tp_binary *binary)
{
	if (binary->go_sought || !binary->code)
		return binary->go;
	binary->go_sought = true;
	binary->go = tp_go_info_open(binary->code);
	if (binary->go)
		tp_symtab_add_go(&binary->table, binary->go);
	return binary->go;
}

bool tp_binary_is_go(struct tp_binary *binary)
{
	return tp_binary_file(binary) && read_go(binary);
}

static struct tp_symtab *read_table(struct tp_binary *binary, bool stubs)
{
	while (binary->nr_files_read < binary->files.count) {
		struct tp_file *file =
			binary->files.items[binary->nr_files_read++];

		tp_symtab_add_file(&binary->table, file);
		read_mini_debug(binary, file);
	}
	read_go(binary);
	if (stubs && !binary->stubs_read && binary->code &&
	    binary->code->nr_sections) {
		binary->stubs_read = true;
		tp_symtab_add_stubs(&binary->table, binary->code);
	}
	return &binary->table;
}

static bool is_in_stubs(const struct tp_binary *binary, uint64_t address)
{
	return binary->code && tp_section_holds_stubs(tp_file_code_section(
				       binary->code, address));
}

static const struct tp_address_range *find_function(struct tp_binary *binary,
						    uint64_t address)
{
	const struct tp_address_range *range =
		tp_ranges_find(&read_table(binary, false)->functions, address);

	if (range || binary->stubs_read || !is_in_stubs(binary, address))
		return range;
	return tp_ranges_find(&read_table(binary, true)->functions, address);
}

static struct tp_symtab_entry *describe(struct tp_binary *binary,
					const struct tp_address_range *range,
					struct tp_function *function)
{
	struct tp_symtab_entry *entry =
		&binary->table.entries.items[range->value];

	tp_fold_check(binary, entry);
	tp_symtab_describe(&binary->table, range, function);
	return entry;
}

const struct tp_symtab_entry *tp_binary_lookup(struct tp_binary *binary,
					       uint64_t address,
					       struct tp_function *function)
{
	const struct tp_address_range *range = find_function(binary, address);

	if (!range) {
		tp_search(binary, TP_EFFORT_EVERYWHERE);
		range = find_function(binary, address);
	}
	return range ? describe(binary, range, function) : NULL;
}

bool tp_binary_function(struct tp_binary *binary, uint64_t address,
			struct tp_function *function)
{
	return tp_binary_lookup(binary, address, function) != NULL;
}

size_t tp_binary_nr_functions(struct tp_binary *binary)
{
	if (!read_table(binary, false)->has_locals)
		tp_search(binary, TP_EFFORT_EVERYWHERE);
	return read_table(binary, true)->functions.list.count;
}

void tp_binary_function_at(struct tp_binary *binary, size_t index,
			   struct tp_function *function)
{
	describe(binary, &binary->table.functions.list.items[index], function);
}

bool tp_binary_symbol(struct tp_binary *binary, const char *name,
		      uint64_t *address)
{
	if (!binary->symbols)
		tp_search(binary, TP_EFFORT_EVERYWHERE);
	tp_vec_for_each(file, &binary->files)
		if (tp_file_find_symbol(*file, name, address))
			return true;
	return false;
}

bool tp_binary_function_start(struct tp_binary *binary, uint64_t address,
			      uint64_t *start)
{
	uint64_t offset;

	if (!binary->starts_tried && binary->code) {
		binary->starts_tried = true;
		if (tp_elf_open_memory(binary->code->bytes.data,
				       binary->code->bytes.size,
				       &binary->starts_reader) ||
		    tp_function_index_new(binary->starts_reader,
					  &binary->starts))
			binary->starts = NULL;
	}
	return binary->starts &&
	       tp_file_address_to_offset(binary->code, address, &offset) &&
	       !tp_function_start(binary->starts, offset, &offset) &&
	       tp_file_offset_to_address(binary->code, offset, start);
}

static void open_debuginfo(struct tp_binary *binary)
{
	const struct tp_log *log = &binary->finder->log;
	const struct tp_split_finder finder = { tp_split_find, binary };
	struct tp_file *shared_file = NULL;
	struct tp_binary *shared;

	if (!binary->debug)
		tp_search(binary, TP_EFFORT_EVERYWHERE);
	if (!binary->debug) {
		tp_search_explain(binary, TP_NEED_LINES);
		return;
	}
	shared = tp_search_shared_debug(binary);
	if (shared) {
		/* Find the dwz file ourselves: libdw would not check its id. */
		shared_file = tp_binary_file(shared);
		if (!shared_file) {
			tp_search_explain(shared, TP_NEED_LINES);
			return;
		}
	}
	if (tp_debuginfo_open(binary->debug, shared_file, finder, log,
			      &binary->debuginfo))
		tp_warn(log,
			"%s: its debug data cannot be read, so its code has no source lines",
			binary->debug->path);
}

struct tp_debuginfo *tp_binary_debuginfo(struct tp_binary *binary)
{
	if (!binary->debuginfo_tried) {
		binary->debuginfo_tried = true;
		open_debuginfo(binary);
	}
	return binary->debuginfo;
}

static bool has_lines(struct tp_binary *binary, uint64_t address)
{
	struct tp_function function = { 0 };
	const struct tp_address_range *range;

	if (!tp_binary_debuginfo(binary))
		return false;
	range = find_function(binary, address);
	if (range)
		describe(binary, range, &function);
	return !function.folded;
}

bool tp_binary_line(struct tp_binary *binary, uint64_t address,
		    struct tp_line *line)
{
	*line = (struct tp_line){ 0 };
	if (read_go(binary) && tp_go_info_line(binary->go, address, line))
		return true;
	return has_lines(binary, address) &&
	       tp_debuginfo_line(binary->debuginfo, address, line);
}

size_t tp_binary_inlines(struct tp_binary *binary, uint64_t address,
			 struct tp_line chain[TP_MAX_INLINES])
{
	struct tp_function function;
	size_t count = 0;

	if (read_go(binary))
		count = tp_go_info_inlines(binary->go, address, chain);
	if (count || !has_lines(binary, address))
		return count;
	count = tp_debuginfo_inlines(binary->debuginfo, address, chain);
	tp_split_explain(binary);
	/* The outermost function takes its symbol's name, as in other views. */
	if (count && tp_binary_function(binary, address, &function)) {
		chain[count - 1].function = function.name;
		chain[count - 1].raw_function = function.raw_name;
	}
	return count;
}
