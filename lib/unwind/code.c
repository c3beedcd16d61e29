// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/code.h"

#include <errno.h>

#include "lib/base/bytes.h"
#include "lib/base/macros.h"
#include "lib/unwind/decode.h"

#define MIPS_ARCH_32R6 0x90000000U
#define WINDOW_SIZE 2048U

static const struct tp_isa *choose_isa(const struct tp_elf_header *header,
				       bool thumb)
{
	switch (header->machine) {
	case EM_ARM:
		return thumb ? &tp_isa_thumb : &tp_isa_arm;
	case EM_AARCH64:
		return header->is_64 ? &tp_isa_arm64 : NULL;
	case EM_RISCV:
		return &tp_isa_riscv;
	case EM_MIPS:
		/* Release 6 gave the branches' encodings new meanings. */
		if (header->is_64 || (header->flags & EF_MIPS_ABI2) ||
		    (header->flags & EF_MIPS_ARCH) >= MIPS_ARCH_32R6)
			return NULL;
		return &tp_isa_mips;
	default:
		return NULL;
	}
}

static bool code_is_big_endian(const struct tp_elf_header *header)
{
	if (header->machine == EM_ARM)
		return header->big_endian && !(header->flags & EF_ARM_BE8);
	return header->big_endian && header->machine == EM_MIPS;
}

int tp_code_init(struct tp_code *code, struct tp_elf *elf, uint32_t at,
		 bool thumb)
{
	const struct tp_elf_segment *load = tp_elf_load_at_offset(elf, at);
	const struct tp_elf_header *header = tp_elf_header(elf);
	uint64_t entry = header->entry;

	/* The margin keeps sums of a position and a small size from wrapping. */
	if (!load || !(load->flags & PF_X) ||
	    load->offset + load->file_size > UINT32_MAX - (1U << 20))
		return -ERANGE;
	*code = (struct tp_code){
		.elf = elf,
		.isa = choose_isa(header, thumb),
		.start = (uint32_t)load->offset,
		.end = (uint32_t)(load->offset + load->file_size),
		.bias = (uint32_t)(load->address - load->offset),
		.word_size = header->is_64 ? 8 : 4,
		.big_endian = code_is_big_endian(header),
	};
	if (header->machine == EM_ARM)
		entry &= ~UINT64_C(1);
	if (entry - load->address < load->file_size)
		code->entry = (uint32_t)(entry - load->address + load->offset);
	return 0;
}

static const uint8_t *move_window(struct tp_code *code, uint32_t at,
				  uint32_t size, uint8_t *spare)
{
	uint32_t start = TP_MAX(at & ~(WINDOW_SIZE - 1), code->start);
	size_t available = 0;

	if (at < code->start || at >= code->end || size > code->end - at)
		return NULL;

	code->window = tp_elf_peek(code->elf, start, &available);
	code->window_start = start;
	available = TP_MIN(available, WINDOW_SIZE);
	code->window_size = TP_MIN((uint32_t)available, code->end - start);
	if (at - start + size <= code->window_size)
		return code->window + (at - start);
	code->window_size = 0;
	return tp_elf_read(code->elf, at, spare, size) ? NULL : spare;
}

/* Points at size bytes, in the file's cache if they are together there. */
static inline const uint8_t *bytes_at(struct tp_code *code, uint32_t at,
				      uint32_t size, uint8_t *spare)
{
	uint32_t skip = at - code->window_start;

	if (skip < code->window_size && size <= code->window_size - skip)
		return code->window + skip;
	return move_window(code, at, size, spare);
}

bool tp_code_fetch(struct tp_code *code, uint32_t at, uint32_t *bits)
{
	uint32_t unit = code->isa->unit;
	uint8_t spare[4];
	const uint8_t *bytes;

	if (at & (unit - 1))
		return false;
	bytes = bytes_at(code, at, 4, spare);
	if (bytes) {
		*bits = tp_load32(bytes, code->big_endian);
		if (unit == 2 && code->big_endian)
			*bits = *bits << 16 | *bits >> 16;
		return true;
	}
	bytes = unit == 2 ? bytes_at(code, at, 2, spare) : NULL;
	if (bytes)
		*bits = tp_load16(bytes, code->big_endian);
	return bytes != NULL;
}

void tp_code_decode(struct tp_code *code, uint32_t at, struct tp_insn *insn)
{
	static const struct tp_insn blank = {
		.size = 4,
		.condition = TP_ALWAYS,
		.dst = TP_NO_REG,
		.first = TP_NO_REG,
		.second = TP_NO_REG,
		.via = TP_NO_REG,
	};
	uint32_t bits;

	*insn = blank;
	if (tp_code_fetch(code, at, &bits))
		code->isa->decode(code, at, bits, insn);
	else
		insn->control = TP_CONTROL_INVALID;
}

bool tp_code_data(struct tp_code *code, uint32_t at, unsigned int size,
		  uint32_t *value)
{
	uint8_t spare[4];
	const uint8_t *bytes = bytes_at(code, at, size, spare);
	struct tp_cursor cursor = tp_cursor_over(
		bytes, bytes ? size : 0, tp_elf_header(code->elf)->big_endian);

	*value = (uint32_t)tp_get_uint(&cursor, size);
	return !cursor.failed;
}

bool tp_code_looks_like_thumb(struct tp_elf *elf, uint32_t at)
{
	unsigned int unconditional = 0;
	struct tp_code code;
	uint32_t bits;

	if (at % 4 || tp_code_init(&code, elf, at, false) || !code.isa)
		return true;
	/* Most ARM instructions start with 0xe, and few words of Thumb do. */
	for (uint32_t i = 0; i < 8; i++) {
		if (tp_code_fetch(&code, at + 4 * i, &bits) &&
		    bits >> 28 == TP_ALWAYS)
			unconditional += i ? 1 : 3;
	}
	return unconditional < 6;
}

static uint32_t transferred(const struct tp_insn *insn)
{
	return insn->list | reg_bit(insn->first) | reg_bit(insn->second);
}

uint32_t tp_insn_writes(const struct tp_insn *insn)
{
	uint32_t written = insn->clobbers | reg_bit(insn->dst);

	if (insn->op == TP_OP_LOAD)
		written |= transferred(insn);
	if (insn->writeback)
		written |= reg_bit(insn->base);
	return written;
}

bool tp_insn_stores(const struct tp_insn *insn, unsigned int reg)
{
	return insn->op == TP_OP_STORE && (transferred(insn) & reg_bit(reg));
}

bool tp_insn_lowers_sp(const struct tp_insn *insn, const struct tp_isa *isa)
{
	unsigned int sp = isa->regs[TICKPROF_REG_SP];

	if (insn->base != sp || insn->condition != TP_ALWAYS)
		return false;
	if (insn->op == TP_OP_ADD)
		return insn->dst == sp && insn->value < 0;
	return insn->writeback < 0;
}
