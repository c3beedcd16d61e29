// SPDX-License-Identifier: GPL-2.0-or-later
/* From an offset in a recorded image to a link address in its binary. */
#include <inttypes.h>

#include "host/symbols/code.h"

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
	if (code->fitness == TP_UNTRIED) {
		code->fitness =
			find_shift(code, file) ? TP_USABLE : TP_UNUSABLE;
		if (code->fitness == TP_UNUSABLE)
			tp_explain_fault(
				code->binary,
				"%s is not used, since the profile does not show where the kernel was loaded; pass an unstripped vmlinux, or record with the driver",
				file->path);
	}
	*address = code->base + offset - code->shift;
	if (!file->is_64)
		*address = (uint32_t)*address;
	return code->fitness == TP_USABLE;
}

static bool locate_in_module(const struct tp_code *code,
			     const struct tp_file *file, uint32_t offset,
			     uint64_t *address)
{
	uint64_t mask = file->is_64 ? UINT64_MAX : UINT32_MAX;
	const struct tp_placed_section *nearest = NULL;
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
	if (code->fitness == TP_UNTRIED) {
		code->fitness = code->has_id || agrees_with_board(code, file) ?
					TP_USABLE :
					TP_UNUSABLE;
		if (code->fitness == TP_UNUSABLE)
			tp_explain_fault(
				code->binary,
				"%s is from another build and is not used: its functions lie elsewhere than the board's; pass the module that ran with --sysroot",
				file->path);
	}
	return code->fitness == TP_USABLE;
}

const struct tp_file *tp_locate_layout(struct tp_code *code,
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

static bool locate_in_program(struct tp_code *code, const struct tp_file *file,
			      uint64_t offset, uint64_t *address)
{
	struct tp_blob segments = tp_code_segments(code);
	enum tp_copy_match match;

	if (!segments.size) {
		file = tp_locate_layout(code, file);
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

bool tp_locate(struct tp_code *code, uint32_t offset, uint64_t *address)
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
