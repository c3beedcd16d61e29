// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The stubs through which a file calls its own indirect functions, as a static
 * program calls memcpy. No symbol marks them, and libbfd misses most. Each jumps
 * through a slot, and that slot's relocation gives the function's resolver.
 */
#include "host/symbols/file/tables.h"

#include "lib/base/bytes.h"

#define THUMB_BX_PC 0x4778U
#define ARM64_BTI_C 0xd503245fU
#define X86_ENDBR64 0xfa1e0ff3U
#define X86_BND 0xf2U

/*
 * Reads a stub from its first byte, which lies at `address`, to its jump.
 * Returns the address of the slot, or 0 if this is no stub.
 */
typedef uint64_t stub_reader(struct tp_cursor *in, uint64_t address);

static uint64_t sign_extend(uint64_t value, unsigned int bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);

	return (value ^ sign) - sign;
}

static uint32_t arm_immediate(uint32_t insn)
{
	uint32_t value = insn & 0xff, rotation = (insn >> 7) & 30;

	return rotation ? value >> rotation | value << (32 - rotation) : value;
}

static uint64_t read_arm_stub(struct tp_cursor *in, uint64_t address)
{
	size_t start = in->position;
	uint32_t insn, slot;

	/* Callers in Thumb that cannot switch for themselves enter here. */
	if (tp_get_u16(in) == THUMB_BX_PC)
		tp_get_u16(in);
	else
		tp_cursor_seek(in, start);
	slot = (uint32_t)(address + in->position - start) + 8;
	insn = tp_get_u32(in);
	if ((insn & ~0xfffU) != 0xe28fc000) /* add ip, pc, #N */
		return 0;
	do {
		slot += arm_immediate(insn);
		insn = tp_get_u32(in);
	} while ((insn & ~0xfffU) == 0xe28cc000); /* add ip, ip, #N */
	if ((insn & ~0xfffU) != 0xe5bcf000) /* ldr pc, [ip, #N]! */
		return 0;
	return slot + (insn & 0xfff);
}

static uint64_t read_arm64_stub(struct tp_cursor *in, uint64_t address)
{
	uint32_t page = tp_get_u32(in), load;
	uint64_t pages;

	if (page == ARM64_BTI_C) {
		page = tp_get_u32(in);
		address += 4;
	}
	load = tp_get_u32(in);
	/* adrp x16, PAGE; ldr x17, [x16, #N] */
	if ((page & 0x9f00001f) != 0x90000010 ||
	    (load & 0xffc003ff) != 0xf9400211)
		return 0;
	pages = sign_extend((page >> 3 & 0x1ffffc) | (page >> 29 & 3), 21);
	return (address & ~UINT64_C(0xfff)) + (pages << 12) +
	       (uint64_t)(load >> 10 & 0xfff) * 8;
}

static uint64_t read_riscv_stub(struct tp_cursor *in, uint64_t address)
{
	uint32_t upper = tp_get_u32(in), load = tp_get_u32(in);

	/* auipc t3, N; lw or ld t3, N(t3) */
	if ((upper & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03)
		return 0;
	return address + sign_extend(upper & ~0xfffU, 32) +
	       sign_extend(load >> 20, 12);
}

static uint64_t read_x86_64_stub(struct tp_cursor *in, uint64_t address)
{
	size_t start = in->position;
	uint64_t distance;
	uint8_t opcode;

	if (tp_get_u32(in) != X86_ENDBR64)
		tp_cursor_seek(in, start);
	opcode = tp_get_u8(in);
	if (opcode == X86_BND)
		opcode = tp_get_u8(in);
	if (opcode != 0xff || tp_get_u8(in) != 0x25) /* jmp *N(%rip) */
		return 0;
	distance = sign_extend(tp_get_u32(in), 32);
	return address + (in->position - start) + distance;
}

static const struct stub_kind {
	uint16_t machine;
	uint32_t relocation;
	uint32_t alignment;
	stub_reader *read;
} stub_kinds[] = {
	{ EM_ARM, R_ARM_IRELATIVE, 4, read_arm_stub },
	{ EM_AARCH64, R_AARCH64_IRELATIVE, 4, read_arm64_stub },
	{ EM_RISCV, R_RISCV_IRELATIVE, 4, read_riscv_stub },
	{ EM_X86_64, R_X86_64_IRELATIVE, 8, read_x86_64_stub },
};

struct slot {
	uint64_t address;
	uint64_t resolver;
};

struct slots {
	TP_VEC(struct slot) list;
};

/* A relocation with no addend leaves the resolver's address in the slot. */
static uint64_t stored_address(const struct tp_file *file, uint64_t address)
{
	struct tp_cursor in = tp_cursor_over(file->bytes.data, file->bytes.size,
					     file->big_endian);
	uint64_t offset;

	if (!tp_file_address_to_offset(file, address, &offset))
		return 0;
	tp_cursor_seek(&in, offset);
	return tp_get_uint(&in, file->is_64 ? 8 : 4);
}

/* If memory runs out, some slots are missed. */
static void read_slots(const struct tp_file *file,
		       const struct tp_file_section *section, uint32_t wanted,
		       struct slots *slots)
{
	struct tp_blob bytes = tp_file_section_bytes(file, section);
	struct tp_cursor in =
		tp_cursor_over(bytes.data, bytes.size, file->big_endian);
	bool has_addends = section->header.sh_type == SHT_RELA;
	size_t word = file->is_64 ? 8 : 4;

	if (!has_addends && section->header.sh_type != SHT_REL)
		return;
	while (tp_cursor_left(&in)) {
		struct slot slot = { .address = tp_get_uint(&in, word) };

		/* The whole field is the type, as it names no symbol. */
		bool is_wanted = tp_get_uint(&in, word) == wanted;

		if (has_addends)
			slot.resolver = tp_get_uint(&in, word);
		if (!is_wanted)
			continue;
		if (!has_addends)
			slot.resolver = stored_address(file, slot.address);
		if (!tp_vec_push(&slots->list, slot))
			return;
	}
}

static int by_address(const void *left, const void *right)
{
	const struct slot *a = left, *b = right;

	return TP_COMPARE(a->address, b->address);
}

struct stub_search {
	const struct tp_file *file;
	const struct stub_kind *kind;
	struct slots slots;
	int (*visit)(void *data, uint64_t resolver, uint64_t address);
	void *data;
};

static uint64_t resolver_of(const struct slots *slots, uint64_t address)
{
	size_t at = tp_vec_bisect(slot, &slots->list, slot->address < address);

	if (at == slots->list.count || slots->list.items[at].address != address)
		return 0;
	return slots->list.items[at].resolver;
}

static int search_section(const struct stub_search *search,
			  const struct tp_file_section *section)
{
	const struct tp_file *file = search->file;
	struct tp_blob bytes = tp_file_section_bytes(file, section);
	bool big_code = file->big_endian &&
			tp_arch_has_big_code(file->arch, file->header.e_flags);
	size_t step = search->kind->alignment, at = 0;
	uint64_t resolver = 0;
	int err = 0;

	while (!err && at < bytes.size) {
		struct tp_cursor in = tp_cursor_over(bytes.data + at,
						     bytes.size - at, big_code);
		uint64_t address = section->header.sh_addr + at;
		uint64_t slot = search->kind->read(&in, address);
		bool follows_one = resolver != 0;

		if (!slot || in.failed) {
			at += step;
			continue;
		}
		at += DIV_ROUND_UP(in.position, step) * step;
		resolver = resolver_of(&search->slots, slot);
		if (resolver || follows_one)
			err = search->visit(search->data, resolver, address);
	}
	return err;
}

int tp_file_for_each_ifunc_stub(const struct tp_file *file,
				int (*visit)(void *data, uint64_t resolver,
					     uint64_t address),
				void *data)
{
	struct stub_search search = { .file = file,
				      .visit = visit,
				      .data = data };
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(stub_kinds); i++)
		if (stub_kinds[i].machine == file->header.e_machine)
			search.kind = &stub_kinds[i];
	for (size_t i = 1; search.kind && i < file->nr_sections; i++)
		read_slots(file, &file->sections[i], search.kind->relocation,
			   &search.slots);
	tp_vec_sort(&search.slots.list, by_address);
	for (size_t i = 1;
	     !err && search.slots.list.count && i < file->nr_sections; i++)
		if (tp_section_holds_stubs(&file->sections[i]))
			err = search_section(&search, &file->sections[i]);
	tp_vec_free(&search.slots.list);
	return err;
}
