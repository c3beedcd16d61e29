// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>

#include "lib/base/macros.h"
#include "lib/unwind/analysis/analysis.h"

#define PIECE_SIZE 2048U
#define MAX_CALL_SIZE 8U /* with its delay slot */

static bool may_have_compact_code(const struct tp_arch *arch,
				  const struct tp_elf_header *header)
{
	return arch->compact_isa && !(arch->elf_compact_flag & ~header->flags);
}

static const struct tp_isa *choose_isa(const struct tp_arch *arch,
				       const struct tp_elf_header *header,
				       bool thumb)
{
	if (header->is_64 != (arch->word_size == 8) ||
	    (arch->decodes_elf && !arch->decodes_elf(header->flags)))
		return NULL;
	if (!thumb)
		return arch->isa;
	return may_have_compact_code(arch, header) ? arch->compact_isa : NULL;
}

static bool code_is_big_endian(const struct tp_arch *arch,
			       const struct tp_elf_header *header)
{
	if (arch->elf_little_code_flag)
		return header->big_endian &&
		       !(header->flags & arch->elf_little_code_flag);
	return header->big_endian && arch->code_order_varies;
}

int tp_elf_code_init(struct tp_elf_code *code, struct tp_elf *elf, uint32_t at,
		     bool thumb)
{
	const struct tp_elf_segment *load = tp_elf_load_at_offset(elf, at);
	const struct tp_elf_header *header = tp_elf_header(elf);
	const struct tp_arch *arch = tp_arch_of_file(elf);
	uint64_t entry = tp_plain_address(elf, header->entry);

	/* The margin keeps sums of a position and a small size from wrapping. */
	if (!load || !(load->flags & PF_X) ||
	    load->offset + load->file_size > UINT32_MAX - (1U << 20))
		return -ERANGE;
	*code = (struct tp_elf_code){
		.elf = elf,
		.arch = arch,
		.blank = tp_insn_blank,
		.isa = choose_isa(arch, header, thumb),
		.start = (uint32_t)load->offset,
		.end = (uint32_t)(load->offset + load->file_size),
		.bias = (uint32_t)(load->address - load->offset),
		.big_endian = code_is_big_endian(arch, header),
	};
	if (entry - load->address < load->file_size)
		code->entry = (uint32_t)(entry - load->address + load->offset);
	return 0;
}

/* Points at four bytes, of which only @size need lie in the segment. */
static const uint8_t *bytes_at(struct tp_elf_code *code, uint32_t at,
			       uint32_t size, uint8_t spare[4])
{
	uint32_t start = TP_MAX(at & ~(PIECE_SIZE - 1), code->start);
	size_t available = 0;

	if (at - code->piece_start < code->piece_size)
		return code->piece + (at - code->piece_start);
	if (at < code->start || at >= code->end || size > code->end - at)
		return NULL;

	code->piece = tp_elf_peek(code->elf, start, &available);
	code->piece_start = start;
	available = TP_MIN(TP_MIN(available, PIECE_SIZE), code->end - start);
	if (at - start + 4 <= available) {
		code->piece_size = (uint32_t)available - 3;
		return code->piece + (at - start);
	}
	code->piece_size = 0;
	memset(spare, 0, 4);
	return tp_elf_read(code->elf, at, spare, TP_MIN(code->end - at, 4U)) ?
		       NULL :
		       spare;
}

bool tp_elf_code_fetch(struct tp_elf_code *code, uint32_t at, uint32_t *bits)
{
	uint32_t unit = code->isa->unit;
	uint8_t spare[4];
	const uint8_t *bytes =
		at & (unit - 1) ? NULL : bytes_at(code, at, unit, spare);

	if (bytes)
		*bits = tp_elf_code_bits(code, bytes);
	return bytes != NULL;
}

void tp_elf_code_finish(struct tp_elf_code *code, uint32_t at,
			struct tp_insn *insn)
{
	if (insn->target)
		insn->target -= code->bias;
	if (TP_BUILDS_MILLICODE && insn->control >= TP_CONTROL_JUMP &&
	    code->isa->millicode_link)
		tp_fold_millicode(code, at, insn);
}

void tp_elf_code_decode(struct tp_elf_code *code, uint32_t at,
			struct tp_insn *insn)
{
	uint32_t skip = at - code->piece_start, bits;

	*insn = code->blank;
	if (skip < code->piece_size && !(at & (code->isa->unit - 1U))) {
		bits = tp_elf_code_bits(code, code->piece + skip);
	} else {
		uint32_t fetched;

		if (!tp_elf_code_fetch(code, at, &fetched)) {
			insn->control = TP_CONTROL_INVALID;
			return;
		}
		bits = fetched;
	}
	code->isa->decode(bits, at + code->bias, insn);
	tp_elf_code_finish(code, at, insn);
}

uint32_t tp_elf_code_call_before(struct tp_elf_code *code, uint32_t at,
				 struct tp_insn *insn)
{
	uint32_t unit = code->isa->unit;

	for (uint32_t back = code->isa->has_delay_slots ? MAX_CALL_SIZE : 4;
	     back >= unit; back -= unit) {
		tp_elf_code_decode(code, at - back, insn);
		if (insn->control == TP_CONTROL_CALL &&
		    tp_insn_return_distance(insn) == back)
			return at - back;
	}
	return at - unit;
}

bool tp_elf_code_data(struct tp_elf_code *code, uint32_t at, unsigned int size,
		      uint32_t *value)
{
	bool big_endian = tp_elf_header(code->elf)->big_endian;
	uint8_t spare[4];
	const uint8_t *bytes = bytes_at(code, at, size, spare);

	if (!bytes)
		*value = 0;
	else if (size == 4)
		*value = tp_load32(bytes, big_endian);
	else
		*value = size == 2 ? tp_load16(bytes, big_endian) : bytes[0];
	return bytes != NULL;
}

bool tp_elf_code_looks_like_thumb(struct tp_elf *elf, uint32_t at)
{
	unsigned int typical = 0;
	struct tp_elf_code code;
	uint32_t bits;

	if (!may_have_compact_code(tp_arch_of_file(elf), tp_elf_header(elf)))
		return false;
	if (at % 4 || tp_elf_code_init(&code, elf, at, false) || !code.isa)
		return true;
	for (uint32_t i = 0; i < 8; i++) {
		if (tp_elf_code_fetch(&code, at + 4 * i, &bits) &&
		    code.isa->is_typical(bits))
			typical += i ? 1 : 3;
	}
	return typical < 6;
}
