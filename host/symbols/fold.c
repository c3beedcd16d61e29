// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Several names at one address are either aliases of one function, or different
 * functions whose identical code was folded into one copy. A sample in folded
 * code may belong to any of them, so that code goes by all their names.
 *
 * Debug data settles it: each folded function has a definition there, and an
 * alias has none. Without debug data the names themselves must tell.
 */
#include <string.h>

#include "host/symbols/private.h"
#include "lib/base/text.h"

#define MAX_SHOWN 4
#define MAX_JUMP_SIZE 12 /* with a landing pad or a delay slot */

struct sharer {
	const char *raw_name;
	const char *name;
};

struct fold {
	struct tp_binary *binary;
	uint64_t start;
	TP_VEC(struct sharer) sharers;
};

static bool is_mangled(const struct sharer *sharer)
{
	return sharer->name != sharer->raw_name;
}

/* Leaves out what gcc appends to the name of a function's variant. */
static size_t stem_length(const struct sharer *sharer)
{
	const char *clone = strstr(sharer->name, " [clone ");

	if (!is_mangled(sharer))
		return strcspn(sharer->name, ".");
	return clone ? (size_t)(clone - sharer->name) : strlen(sharer->name);
}

/* The variants of a C++ constructor demangle alike, and so count once. */
static void add_sharer(void *data, const char *raw_name)
{
	struct fold *fold = data;
	struct sharer new = {
		raw_name,
		tp_display_name(&fold->binary->table.strings, raw_name),
	};
	size_t length = stem_length(&new);

	tp_vec_for_each(known, &fold->sharers)
		if (stem_length(known) == length &&
		    !strncmp(known->name, new.name, length))
			return;
	/* If memory runs out, the name is left out. */
	if (!tp_vec_push(&fold->sharers, new))
		return;
}

static bool is_linked_by_gold(const struct tp_file *file)
{
	return tp_file_section(file, ".note.gnu.gold-version") != NULL;
}

/* GNU ld never folds. gold, lld and mold can, and each marks its output. */
static bool linker_may_fold(const struct tp_file *file)
{
	struct tp_blob comment =
		tp_file_section_bytes(file, tp_file_section(file, ".comment"));

	return is_linked_by_gold(file) ||
	       (comment.size &&
		(memmem(comment.data, comment.size, "LLD ", strlen("LLD ")) ||
		 memmem(comment.data, comment.size, "mold ", strlen("mold "))));
}

/* In C, libraries make their aliases weak or begin them with an underscore. */
static bool looks_like_alias(const struct tp_symtab_entry *entry)
{
	const char *name = entry->raw_name;

	if (tp_starts_with(name, "_Z") || tp_starts_with(name, "_R"))
		return false;
	return name[0] == '_' || entry->binding == STB_WEAK ||
	       !strcmp(name, "init_module") || !strcmp(name, "cleanup_module");
}

/* gcc lets two functions share an address only if no caller can compare them. */
static bool gcc_may_fold(const struct tp_symtab_entry *a,
			 const struct tp_symtab_entry *b)
{
	return a->binding == STB_LOCAL || b->binding == STB_LOCAL ||
	       tp_starts_with(a->raw_name, "_Z");
}

static bool is_twin(const struct tp_symtab_entry *a,
		    const struct tp_symtab_entry *b)
{
	return b->raw_name && b->type == STT_FUNC && a->end == b->end &&
	       b->extent == TP_EXTENT_STATED;
}

/* With `all`, also the names that look like aliases. */
static void add_symbols(struct fold *fold, const struct tp_symtab_entry *best,
			bool all)
{
	const struct tp_symtab *table = &fold->binary->table;
	const struct tp_symtab_entry *end =
		table->entries.items + table->entries.count;
	bool by_linker = linker_may_fold(fold->binary->files.items[0]) ||
			 (fold->binary->symbols &&
			  linker_may_fold(fold->binary->symbols));

	fold->sharers.count = 0;
	add_sharer(fold, best->raw_name);
	for (const struct tp_symtab_entry *other = best + 1;
	     other < end && other->start == best->start; other++)
		if (is_twin(best, other) &&
		    (by_linker || gcc_may_fold(best, other)) &&
		    (all ||
		     (!looks_like_alias(best) && !looks_like_alias(other))))
			add_sharer(fold, other->raw_name);
}

/*
 * Distributions compress their debug data, and unpacking it takes longer than
 * the rest of a report. So compressed data is read only if the symbols' names
 * suggest folding.
 */
static bool has_plain_debug_data(const struct tp_binary *binary)
{
	const struct tp_file_section *section =
		binary->debug ? tp_file_section(binary->debug, ".debug_info") :
				NULL;

	return section && !(section->header.sh_flags & SHF_COMPRESSED);
}

static bool has_unmangled_rival(const struct fold *fold)
{
	for (size_t i = 1; i < fold->sharers.count; i++)
		if (!is_mangled(&fold->sharers.items[i]))
			return true;
	return false;
}

/* Keeps the names that have a definition. False: none has, so nothing is known. */
static bool keep_defined(struct fold *fold)
{
	struct tp_binary *binary = fold->binary;
	struct tp_debuginfo *info = tp_binary_debuginfo(binary);
	bool any_unit = linker_may_fold(binary->debug);
	size_t kept = 0;

	tp_vec_for_each(sharer, &fold->sharers)
		if (info && (is_mangled(sharer) ||
			     tp_debuginfo_defines(info, fold->start, any_unit,
						  sharer->raw_name)))
			fold->sharers.items[kept++] = *sharer;
	if (kept)
		fold->sharers.count = kept;
	return kept != 0;
}

static void add_same_address(struct fold *fold,
			     const struct tp_symtab_entry *best)
{
	add_symbols(fold, best, has_plain_debug_data(fold->binary));
	if (!fold->binary->debug || !has_unmangled_rival(fold))
		return;
	add_symbols(fold, best, true);
	if (!keep_defined(fold))
		add_symbols(fold, best, false);
}

/* gold drops the symbol of a static function that it folds away. */
static void add_dropped_by_gold(struct fold *fold)
{
	struct tp_binary *binary = fold->binary;
	struct fold defined = { .binary = binary, .start = fold->start };

	if (!binary->debug || !is_linked_by_gold(binary->debug) ||
	    !tp_binary_debuginfo(binary))
		return;
	tp_debuginfo_for_each_function_at(binary->debuginfo, fold->start,
					  add_sharer, &defined);
	if (defined.sharers.count > 1 &&
	    defined.sharers.count >= fold->sharers.count) {
		fold->sharers.count = 0;
		tp_vec_for_each(sharer, &defined.sharers)
			add_sharer(fold, sharer->raw_name);
	}
	tp_vec_free(&defined.sharers);
}

static void note_target(void *data, uint64_t address, char *text, size_t size)
{
	*(uint64_t *)data = address;
	if (size)
		text[0] = '\0';
}

/* The last address that a tiny function's instructions name, or 0. */
static uint64_t jump_target(struct tp_file *file,
			    const struct tp_symtab_entry *entry)
{
	struct tp_disassembler *disassembler;
	uint64_t target = 0, at = entry->start;
	const char *text;
	size_t size = 1;

	if (tp_disassembler_new(file, tp_file_code_from(file, at), at,
				note_target, &target, &disassembler))
		return 0;
	for (; size && at < entry->end; at += size)
		size = tp_disassemble(disassembler, at, entry->thumb, &text);
	tp_disassembler_free(disassembler);
	return target;
}

static void find_jumps(struct tp_binary *binary)
{
	binary->jumps_read = true;
	tp_vec_for_each(range, &binary->table.functions.list) {
		const struct tp_symtab_entry *entry =
			&binary->table.entries.items[range->value];
		struct tp_jump jump = { entry->raw_name, entry->start, 0 };

		if (entry->extent != TP_EXTENT_STATED ||
		    entry->end - entry->start > MAX_JUMP_SIZE)
			continue;
		jump.to = jump_target(binary->code, entry);
		if (jump.to && !tp_vec_push(&binary->jumps, jump))
			return;
	}
}

/*
 * Where a folded function needs an address of its own, gcc leaves a jump to its
 * twin. Unlike a wrapper in the source, that jump has no code in the debug data.
 */
static void add_jumps(struct fold *fold)
{
	struct tp_binary *binary = fold->binary;

	if (!binary->code || binary->code->header.e_type == ET_REL ||
	    !has_plain_debug_data(binary))
		return;
	if (!binary->jumps_read)
		find_jumps(binary);
	tp_vec_for_each(jump, &binary->jumps)
		if (jump->to == fold->start && tp_binary_debuginfo(binary) &&
		    tp_debuginfo_defines(binary->debuginfo, fold->start, false,
					 jump->raw_name) &&
		    !tp_debuginfo_for_each_function_at(binary->debuginfo,
						       jump->from, NULL, NULL))
			add_sharer(fold, jump->raw_name);
}

static int by_name(const void *left, const void *right)
{
	const struct sharer *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static const char *join(struct fold *fold, bool raw)
{
	size_t count = fold->sharers.count;
	struct tp_buffer text = { 0 };
	const char *joined = NULL;

	for (size_t i = 0; i < TP_MIN(count, MAX_SHOWN); i++) {
		const struct sharer *sharer = &fold->sharers.items[i];

		tp_put_format(&text, "%s%s", i ? TP_FOLD_SEPARATOR : "",
			      raw ? sharer->raw_name : sharer->name);
	}
	if (count > MAX_SHOWN)
		tp_put_format(&text, TP_FOLD_SEPARATOR "%zu more",
			      count - MAX_SHOWN);
	if (!text.failed)
		joined = tp_keep_string(&fold->binary->table.strings,
					strdup(tp_buffer_string(&text)));
	tp_buffer_free(&text);
	return joined;
}

void tp_fold_check(struct tp_binary *binary, struct tp_symtab_entry *entry)
{
	struct fold fold = { .binary = binary, .start = entry->start };

	if (entry->fold_checked || entry->from_go || entry->type != STT_FUNC ||
	    entry->extent != TP_EXTENT_STATED)
		return;
	entry->fold_checked = true;
	add_same_address(&fold, entry);
	add_dropped_by_gold(&fold);
	add_jumps(&fold);
	if (fold.sharers.count > 1) {
		tp_vec_sort(&fold.sharers, by_name);
		entry->name = join(&fold, false);
		entry->folded_names = join(&fold, true);
	}
	tp_vec_free(&fold.sharers);
}
