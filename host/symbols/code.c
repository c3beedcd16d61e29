// SPDX-License-Identifier: GPL-2.0-or-later
/* A recorded image, and the function, line and inlined calls at its offsets. */
#include <errno.h>
#include <string.h>

#include "host/symbols/code.h"

/* Unnamed code that is in no ELF file is grouped by regions of this size. */
#define REGION_SIZE 0x10000U

static bool may_have_a_file(const struct tp_image *image)
{
	if (image->kind == TICKPROF_IMAGE_VDSO)
		return image->build_id.size != 0;
	return image->kind == TICKPROF_IMAGE_FILE ||
	       image->kind == TICKPROF_IMAGE_KERNEL ||
	       image->kind == TICKPROF_IMAGE_MODULE;
}

struct tp_code *tp_code_new(struct tp_finder *finder,
			    const struct tp_image *image,
			    const char *kernel_release)
{
	struct tp_code *code = calloc(1, sizeof(*code));
	struct tp_image named = *image;

	if (!code || !tp_vec_push(&finder->codes, code)) {
		free(code);
		return NULL;
	}
	code->kind = image->kind;
	code->flags = image->flags;
	code->base = image->base;
	code->has_id = image->build_id.size || image->content_id.size;
	code->size = image->size;
	tp_put_bytes(&code->code_segments, image->code_segments.data,
		     image->code_segments.size);
	code->anchor_address = image->anchor_address;
	if (image->anchor_symbol && image->anchor_symbol[0])
		code->anchor_symbol = tp_keep_string(
			&code->strings, strdup(image->anchor_symbol));
	if (!may_have_a_file(image))
		return code;
	if (!named.name)
		named.name = "";
	code->binary = tp_finder_binary(finder, &named, kernel_release);
	return code->binary ? code : NULL;
}

void tp_code_free(struct tp_code *code)
{
	tp_buffer_free(&code->code_segments);
	tp_vec_free(&code->sections);
	tp_vec_free(&code->functions);
	tp_vec_free(&code->ranges.list);
	tp_keys_free(&code->starts);
	tp_names_free(&code->strings);
	free(code);
}

int tp_code_add_section(struct tp_code *code, const struct tp_section *section)
{
	struct tp_placed_section placed = { section->address, NULL };

	/* kptr_restrict turns every address into zero. */
	if ((!section->address && code->base) || !section->name)
		return 0;
	tp_vec_for_each(known, &code->sections)
		if (!strcmp(known->name, section->name))
			return 0;
	placed.name = tp_keep_string(&code->strings, strdup(section->name));
	return placed.name && tp_vec_push(&code->sections, placed) ? 0 :
								     -ENOMEM;
}

int tp_code_add_symbol(struct tp_code *code, const struct tp_symbol *symbol)
{
	struct tp_function function = { .start = symbol->offset,
					.size = TP_MAX(symbol->size, 1) };
	uint32_t index;
	int added;

	if (!symbol->name || !symbol->name[0] || symbol->name[0] == '$')
		return 0;
	added = tp_keys_add(&code->starts, symbol->offset, &index);
	if (added <= 0)
		return added;
	function.raw_name =
		tp_keep_string(&code->strings, strdup(symbol->name));
	if (!function.raw_name || !tp_vec_push(&code->functions, function))
		return -ENOMEM;
	code->ranges_sorted = false;
	return tp_ranges_add(&code->ranges, function.start,
			     function.start + function.size,
			     code->functions.count - 1) ?
		       0 :
		       -ENOMEM;
}

static const struct tp_function *find_recorded(struct tp_code *code,
					       uint32_t offset)
{
	const struct tp_address_range *range;
	struct tp_function *function;

	if (!code->ranges_sorted)
		tp_ranges_sort(&code->ranges);
	code->ranges_sorted = true;
	range = tp_ranges_find(&code->ranges, offset);
	if (!range)
		return NULL;
	function = &code->functions.items[range->value];
	if (!function->name)
		function->name =
			tp_display_name(&code->strings, function->raw_name);
	return function;
}

static void explain_missing(const struct tp_code *code, enum tp_need need)
{
	if (code->binary && !code->binary->files.count)
		tp_search_explain(code->binary, need);
}

struct tp_binary *tp_code_locate(struct tp_code *code, uint32_t offset,
				 uint64_t *address)
{
	if (tp_locate(code, offset, address))
		return code->binary;
	explain_missing(code, TP_NEED_LINES);
	return NULL;
}

bool tp_code_may_be_archive(const struct tp_code *code)
{
	return code->kind == TICKPROF_IMAGE_FILE && !code->has_id && code->size;
}

bool tp_code_find_member(struct tp_code *code, uint32_t offset,
			 struct tp_home *home)
{
	return tp_code_may_be_archive(code) &&
	       tp_carrier_find_member(code->binary, code->base + offset, home);
}

bool tp_code_own_offset(struct tp_code *program, uint64_t address,
			uint32_t *offset)
{
	const struct tp_file *file;
	uint64_t found;

	if (program->kind != TICKPROF_IMAGE_FILE ||
	    !tp_segments_offset(tp_code_segments(program), address, &found))
		return false;
	file = tp_binary_file(program->binary);
	if (!file || file->header.e_type != ET_EXEC)
		return false;
	*offset = (uint32_t)(found - program->base);
	return true;
}

/* A packer leaves no build id. */
bool tp_code_find_original(struct tp_code *program, uint64_t address,
			   struct tp_home *home)
{
	return program->kind == TICKPROF_IMAGE_FILE &&
	       program->code_segments.size &&
	       program->binary->id.kind == TP_ID_CONTENT &&
	       tp_carrier_find_original(program->binary, address, home);
}

void tp_code_weigh(struct tp_code *code, uint64_t weight, enum tp_naming naming)
{
	struct tp_binary *binary = code->binary;

	if (!binary)
		return;
	binary->samples += weight;
	if (naming == TP_NAMING_FAILED ||
	    (naming == TP_NAMING_NOT_ASKED && !binary->files.count))
		binary->unnamed_samples += weight;
}

const char *tp_code_path(struct tp_code *code)
{
	const struct tp_file *file =
		code->binary ? tp_binary_file(code->binary) : NULL;

	return file ? file->path : NULL;
}

/* A symbol with no size may be followed by functions that have no symbol. */
static bool overreaches(const struct tp_code *code, uint64_t address,
			uint64_t symbol_start)
{
	uint64_t start;

	return code->kind == TICKPROF_IMAGE_FILE &&
	       tp_binary_function_start(code->binary, address, &start) &&
	       start > symbol_start;
}

static bool find_in_file(struct tp_code *code, uint32_t offset,
			 struct tp_function *function)
{
	const struct tp_symtab_entry *symbol;
	uint64_t address, into;

	if (!tp_locate(code, offset, &address))
		return false;
	symbol = tp_binary_lookup(code->binary, address, function);
	if (!symbol)
		return false;
	into = address - function->start;
	function->start = offset - TP_MIN(into, offset);
	return symbol->extent != TP_EXTENT_ASSUMED ||
	       !overreaches(code, address, address - into);
}

static uint64_t unnamed_start(struct tp_code *code, uint32_t offset,
			      uint32_t otherwise)
{
	uint64_t address, start;

	if (code->kind == TICKPROF_IMAGE_ANON ||
	    (tp_code_may_be_archive(code) && !code->binary->files.count))
		return offset - offset % REGION_SIZE;
	if (code->kind == TICKPROF_IMAGE_FILE &&
	    tp_locate(code, offset, &address) &&
	    tp_binary_function_start(code->binary, address, &start) &&
	    address - start <= offset)
		return offset - (address - start);
	return otherwise;
}

void tp_code_function(struct tp_code *code, uint32_t offset, uint64_t flags,
		      struct tp_function *function)
{
	uint32_t inside = offset - (offset && !(flags & TICKPROF_FRAME_EXACT));
	const struct tp_function *recorded = find_recorded(code, inside);
	bool found = false;

	/*
	 * The board's names spare a search for the file. In a module they are
	 * not enough: the board credits a stripped function to the one before
	 * it.
	 */
	if (!recorded || code->kind == TICKPROF_IMAGE_MODULE)
		found = find_in_file(code, inside, function);
	else if (code->binary)
		tp_search(code->binary, TP_EFFORT_USUAL_PATHS);

	/* Among aliases the board's choice wins, with or without the file. */
	if (recorded && (!found || (function->start == recorded->start &&
				    !function->folded))) {
		*function = *recorded;
	} else if (!found) {
		*function = (struct tp_function){
			.start = unnamed_start(code, inside, offset),
		};
		if (code->binary)
			tp_search_explain(code->binary, TP_NEED_NAMES);
	}
}

/* How far back from a return address a byte of its call lies. */
static uint32_t call_distance(const struct tp_file *file, uint64_t flags)
{
	const struct tp_toolchain *toolchain = &file->arch->toolchain;

	/* MIPS16's calls may have no slot, and gcc gives a slot its call's line. */
	if (!toolchain->delay_slot_size || flags & TICKPROF_FRAME_THUMB)
		return 1;
	return 1U + toolchain->delay_slot_size(file->header.e_flags);
}

static struct tp_binary *locate_source(struct tp_code *code, uint32_t offset,
				       uint64_t flags, uint64_t *address)
{
	const struct tp_file *file =
		code->binary ? tp_binary_file(code->binary) : NULL;
	uint32_t back = 0;

	if (file && !(flags & TICKPROF_FRAME_EXACT))
		back = call_distance(file, flags);
	return tp_code_locate(code, offset - TP_MIN(back, offset), address);
}

bool tp_code_is_go(struct tp_code *code)
{
	return code->kind == TICKPROF_IMAGE_FILE && code->binary &&
	       tp_binary_is_go(code->binary);
}

bool tp_code_line(struct tp_code *code, uint32_t offset, uint64_t flags,
		  struct tp_line *line)
{
	uint64_t address;

	*line = (struct tp_line){ 0 };
	return locate_source(code, offset, flags, &address) &&
	       tp_binary_line(code->binary, address, line);
}

size_t tp_code_inlines(struct tp_code *code, uint32_t offset, uint64_t flags,
		       struct tp_line chain[TP_MAX_INLINES])
{
	uint64_t address;

	if (!locate_source(code, offset, flags, &address))
		return 0;
	return tp_binary_inlines(code->binary, address, chain);
}

static int visit_files(struct tp_binary *binary,
		       int (*visit)(void *data,
				    const struct tp_found_file *file),
		       void *data)
{
	int err = 0;

	tp_search(binary, TP_EFFORT_EVERYWHERE);
	if (!binary->files.count)
		tp_search_explain(binary, TP_NEED_NAMES);
	for (size_t i = 0; !err && i < binary->files.count; i++) {
		const struct tp_found_file file = {
			binary->key, binary->name, i,
			binary->files.items[i]->bytes
		};

		err = visit(data, &file);
	}
	return err;
}

int tp_code_for_each_file(struct tp_code *code,
			  int (*visit)(void *data,
				       const struct tp_found_file *file),
			  void *data)
{
	struct tp_binary *binary = code->binary, *shared;
	struct tp_found_file carrier;
	const struct tp_file *file;
	char key[TP_KEY_SIZE];
	int err;

	if (!binary)
		return 0;
	if (tp_carrier_file(binary, key, &carrier))
		return visit(data, &carrier);
	file = tp_binary_file(binary);
	/* tp_locate_layout() may add the board's copy to the binary's files. */
	if (file && code->kind == TICKPROF_IMAGE_FILE &&
	    !code->code_segments.size)
		tp_locate_layout(code, file);
	err = visit_files(binary, visit, data);
	if (!err)
		err = tp_split_for_each_file(binary, visit, data);
	shared = binary->debug ? tp_search_shared_debug(binary) : NULL;
	return err || !shared ? err : visit_files(shared, visit, data);
}
