// SPDX-License-Identifier: GPL-2.0-or-later
/* From an offset in a recorded image to a link address in its binary. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "host/symbols/private.h"

/* Unnamed code that is in no ELF file is grouped by regions of this size. */
#define REGION_SIZE 0x10000U

struct placed_section {
	uint64_t address;
	const char *name;
};

enum fitness {
	UNTRIED,
	USABLE,
	UNUSABLE,
};

struct tp_code {
	struct tp_binary *binary;
	uint32_t kind;
	uint32_t flags;
	uint64_t base;
	bool has_id;
	enum fitness fitness; /* whether a kernel's or module's file fits */
	struct tp_names strings;

	/* A program or library: the copy that the board ran. */
	struct tp_buffer code_segments; /* empty in files of format 1.0 */
	uint64_t size;
	bool layout_sought;
	const struct tp_file
		*layout; /* a file with the same offsets, or NULL */

	/* The kernel: run-time address - shift = link address. */
	const char *anchor_symbol;
	uint64_t anchor_address;
	uint64_t shift;

	TP_VEC(struct placed_section) sections;

	/* The functions that the board recorded in the sample file. */
	struct tp_keys starts;
	TP_VEC(struct tp_function) functions; /* by start */
	struct tp_ranges ranges;
	bool ranges_sorted;
};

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
	struct placed_section placed = { section->address, NULL };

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

/* Without an anchor, two functions that the board named must agree. */
static bool shift_from_names(struct tp_code *code)
{
	unsigned int agreed = 0;
	uint64_t address;

	tp_vec_for_each(function, &code->functions) {
		uint64_t shift = code->base + function->start;

		if (!tp_binary_symbol(code->binary, function->raw_name,
				      &address))
			continue;
		shift -= address;
		agreed = agreed && shift == code->shift ? agreed + 1 : 1;
		code->shift = shift;
		if (agreed == 2)
			return true;
	}
	return false;
}

static bool was_not_moved(const struct tp_code *code,
			  const struct tp_file *file)
{
	static const char *const starts[] = { "_text", "_stext" };
	const struct tp_file_section *text = tp_file_section(file, ".text");
	uint64_t address;

	if (file->arch->toolchain.kernel_never_moves || !code->base ||
	    (text && text->header.sh_addr == code->base))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (tp_binary_symbol(code->binary, starts[i], &address) &&
		    address == code->base)
			return true;
	return false;
}

static bool find_shift(struct tp_code *code, const struct tp_file *file)
{
	uint64_t address;

	if (code->anchor_symbol && code->anchor_address &&
	    tp_binary_symbol(code->binary, code->anchor_symbol, &address)) {
		code->shift = code->anchor_address - address;
		/* The anchor may be a Thumb function. */
		code->shift &= ~(uint64_t)1;
		return true;
	}
	if (shift_from_names(code))
		return true;
	code->shift = 0;
	return was_not_moved(code, file);
}

static bool locate_in_kernel(struct tp_code *code, const struct tp_file *file,
			     uint32_t offset, uint64_t *address)
{
	if (code->fitness == UNTRIED) {
		code->fitness = find_shift(code, file) ? USABLE : UNUSABLE;
		if (code->fitness == UNUSABLE)
			tp_explain_fault(
				code->binary,
				"%s is not used, since the profile does not show where the kernel was loaded; pass an unstripped vmlinux, or record with the driver",
				file->path);
	}
	*address = code->base + offset - code->shift;
	if (!file->is_64)
		*address = (uint32_t)*address;
	return code->fitness == USABLE;
}

static bool locate_in_module(const struct tp_code *code,
			     const struct tp_file *file, uint32_t offset,
			     uint64_t *address)
{
	uint64_t mask = file->is_64 ? UINT64_MAX : UINT32_MAX;
	const struct placed_section *nearest = NULL;
	const struct tp_file_section *section;
	uint64_t into = mask;

	if (!code->sections.count)
		return tp_file_module_address(file,
					      code->flags & TICKPROF_IMAGE_INIT,
					      offset, address);
	tp_vec_for_each(placed, &code->sections) {
		uint64_t distance =
			(code->base + offset - placed->address) & mask;

		if (distance > into || distance > offset)
			continue;
		section = tp_file_section(file, placed->name);
		if (!section || !tp_section_is_code(section) ||
		    distance >= section->header.sh_size)
			continue;
		nearest = placed;
		into = distance;
		*address = section->header.sh_addr + distance;
	}
	return nearest != NULL;
}

/* Whether the file's functions start where the board saw them start. */
static bool agrees_with_board(struct tp_code *code, const struct tp_file *file)
{
	tp_vec_for_each(recorded, &code->functions) {
		struct tp_function function;
		uint64_t address;

		if (locate_in_module(code, file, (uint32_t)recorded->start,
				     &address) &&
		    tp_binary_function(code->binary, address, &function) &&
		    function.start != address)
			return false;
	}
	return true;
}

/* A module with no id was found by its name alone. */
static bool module_is_usable(struct tp_code *code, const struct tp_file *file)
{
	if (code->fitness == UNTRIED) {
		code->fitness = code->has_id || agrees_with_board(code, file) ?
					USABLE :
					UNUSABLE;
		if (code->fitness == UNUSABLE)
			tp_explain_fault(
				code->binary,
				"%s is from another build and is not used: its functions lie elsewhere than the board's; pass the module that ran with --sysroot",
				file->path);
	}
	return code->fitness == USABLE;
}

/* Format 1.0 has only the size of the board's copy to judge its layout by. */
static const struct tp_file *find_layout(struct tp_code *code,
					 const struct tp_file *file)
{
	if (code->layout_sought)
		return code->layout;
	code->layout_sought = true;
	code->layout = tp_copy_has_same_offsets(code->size, file) ?
			       file :
			       tp_search_copy(code->binary, code->size);
	if (!code->layout)
		tp_explain_fault(
			code->binary,
			"%s: %s is not used: the board's copy has another size (%" PRIu64
			" bytes), so a tool such as patchelf may have moved its code; also pass the board's copy with --sysroot, or record again with this version",
			code->binary->name, file->path, code->size);
	return code->layout;
}

static bool locate_by_layout(struct tp_code *code, const struct tp_file *file,
			     uint64_t offset, uint64_t *address)
{
	if (tp_file_offset_to_address(file, offset, address)) {
		*address += file->shift;
		return true;
	}
	if (!file->has_code)
		tp_explain_fault(
			code->binary,
			"%s: its debug file alone does not show where all of its code lay; also pass the board's copy with --sysroot, or record again with this version",
			code->binary->name);
	return false;
}

static struct tp_blob segments_of(const struct tp_code *code)
{
	return (struct tp_blob){ code->code_segments.data,
				 code->code_segments.size };
}

static bool locate_in_program(struct tp_code *code, const struct tp_file *file,
			      uint64_t offset, uint64_t *address)
{
	struct tp_blob segments = segments_of(code);
	enum tp_copy_match match;

	if (!segments.size) {
		file = find_layout(code, file);
		return file && locate_by_layout(code, file, offset, address);
	}
	match = tp_copy_address(segments, file, offset, address);
	if (match == TP_COPY_REARRANGED)
		tp_explain_fault(
			code->binary,
			"%s: the board's copy has code that is laid out otherwise in %s, and that code gets no names; pass the board's copy, unstripped, as the first --sysroot",
			code->binary->name, file->path);
	return match == TP_COPY_FOUND;
}

static bool locate(struct tp_code *code, uint32_t offset, uint64_t *address)
{
	const struct tp_file *file =
		code->binary ? tp_binary_file(code->binary) : NULL;

	if (!file)
		return false;
	switch (code->kind) {
	case TICKPROF_IMAGE_KERNEL:
		return locate_in_kernel(code, file, offset, address);
	case TICKPROF_IMAGE_MODULE:
		return module_is_usable(code, file) &&
		       locate_in_module(code, file, offset, address);
	case TICKPROF_IMAGE_VDSO:
		return tp_file_offset_to_address(file, offset, address);
	default:
		return locate_in_program(code, file, code->base + offset,
					 address);
	}
}

static void explain_missing(const struct tp_code *code, enum tp_need need)
{
	if (code->binary && !code->binary->files.count)
		tp_search_explain(code->binary, need);
}

struct tp_binary *tp_code_locate(struct tp_code *code, uint32_t offset,
				 uint64_t *address)
{
	if (locate(code, offset, address))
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
	    !tp_segments_offset(segments_of(program), address, &found))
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

	if (!locate(code, offset, &address))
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
	    locate(code, offset, &address) &&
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
	/* find_layout() may add the board's copy to the binary's files. */
	if (file && code->kind == TICKPROF_IMAGE_FILE &&
	    !code->code_segments.size)
		find_layout(code, file);
	err = visit_files(binary, visit, data);
	if (!err)
		err = tp_split_for_each_file(binary, visit, data);
	shared = binary->debug ? tp_search_shared_debug(binary) : NULL;
	return err || !shared ? err : visit_files(shared, visit, data);
}
