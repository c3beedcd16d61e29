// SPDX-License-Identifier: GPL-2.0-or-later
/* From an offset in a recorded image to a link address in its binary. */
#include <errno.h>
#include <string.h>

#include "lib/symbols/finder.h"

/* Back from a return address, over the delay slot and into the call. */
#define MIPS_CALL_DISTANCE 5
#define MIPS_ARCH_32R6 0x90000000U

struct placed_section {
	uint64_t address;
	const char *name;
};

enum shift_state {
	SHIFT_UNTRIED,
	SHIFT_KNOWN,
	SHIFT_UNKNOWN,
};

struct tp_code {
	struct tp_finder *finder;
	struct tp_binary *binary;
	uint32_t kind;
	uint32_t flags;
	uint64_t base;
	struct tp_names strings;

	/* The kernel: run-time address - shift = link address. */
	const char *anchor_symbol;
	uint64_t anchor_address;
	enum shift_state shift_state;
	uint64_t shift;

	TP_VEC(struct placed_section) sections;

	/* What the board named. */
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
	code->finder = finder;
	code->kind = image->kind;
	code->flags = image->flags;
	code->base = image->base;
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
	tp_vec_free(&code->sections);
	tp_vec_free(&code->functions);
	tp_vec_free(&code->ranges.list);
	tp_keys_free(&code->starts);
	tp_names_free(&code->strings);
	free(code);
}

struct tp_binary *tp_code_binary(struct tp_code *code)
{
	return code->binary;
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
	const struct tp_range *range;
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

	/* 32-bit ARM has no KASLR. */
	if (file->header->machine == EM_ARM || !code->base ||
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
	if (code->shift_state == SHIFT_UNTRIED) {
		code->shift_state =
			find_shift(code, file) ? SHIFT_KNOWN : SHIFT_UNKNOWN;
		if (code->shift_state == SHIFT_UNKNOWN)
			tp_warn(&code->finder->log,
				"%s is not used, since the profile does not show where the kernel was loaded; pass an unstripped vmlinux, or record with the driver",
				file->path);
	}
	*address = code->base + offset - code->shift;
	if (!file->header->is_64)
		*address = (uint32_t)*address;
	return code->shift_state == SHIFT_KNOWN;
}

static bool locate_in_module(const struct tp_code *code,
			     const struct tp_file *file, uint32_t offset,
			     uint64_t *address)
{
	uint64_t mask = file->header->is_64 ? UINT64_MAX : UINT32_MAX;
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
		return locate_in_module(code, file, offset, address);
	case TICKPROF_IMAGE_VDSO:
		return tp_file_offset_to_address(file, offset, address);
	default:
		return tp_file_offset_to_address(file, code->base + offset,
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

/* A symbol with no size may be followed by functions that have no symbol. */
static bool overreaches(const struct tp_code *code, uint32_t offset,
			uint64_t into)
{
	uint64_t start;

	return code->kind == TICKPROF_IMAGE_FILE &&
	       tp_binary_function_start(code->binary, code->base + offset,
					&start) &&
	       start > code->base + offset - into;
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
	       !overreaches(code, offset, into);
}

static uint64_t unnamed_start(const struct tp_code *code, uint32_t offset,
			      uint32_t otherwise)
{
	uint64_t start;

	if (code->kind == TICKPROF_IMAGE_FILE &&
	    tp_binary_function_start(code->binary, code->base + offset,
				     &start) &&
	    start >= code->base)
		return start - code->base;
	return otherwise;
}

void tp_code_function(struct tp_code *code, uint32_t offset, uint64_t flags,
		      struct tp_function *function)
{
	uint32_t inside = offset - (offset && !(flags & TICKPROF_FRAME_EXACT));
	const struct tp_function *recorded = find_recorded(code, inside);
	bool found = false;

	/*
	 * The board's names are enough, and spare a search, except in a module:
	 * there it credits a stripped function to the one before it.
	 */
	if (!recorded || code->kind == TICKPROF_IMAGE_MODULE)
		found = find_in_file(code, inside, function);
	else if (code->binary)
		tp_search(code->binary, TP_EFFORT_USUAL_PATHS);

	/* Among aliases the board's choice wins, with or without the file. */
	if (recorded && (!found || function->start == recorded->start)) {
		*function = *recorded;
	} else if (!found) {
		*function = (struct tp_function){
			.start = unnamed_start(code, inside, offset),
		};
		if (code->binary)
			tp_search_explain(code->binary, TP_NEED_NAMES);
	}
}

static bool has_delay_slots(const struct tp_elf_header *header)
{
	return header->machine == EM_MIPS &&
	       (header->flags & EF_MIPS_ARCH) < MIPS_ARCH_32R6;
}

static struct tp_binary *locate_source(struct tp_code *code, uint32_t offset,
				       uint64_t flags, uint64_t *address)
{
	const struct tp_file *file =
		code->binary ? tp_binary_file(code->binary) : NULL;
	uint32_t back = 0;

	if (file && !(flags & TICKPROF_FRAME_EXACT))
		back = has_delay_slots(file->header) ? MIPS_CALL_DISTANCE : 1;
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
