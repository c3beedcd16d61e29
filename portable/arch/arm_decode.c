// SPDX-License-Identifier: GPL-2.0-or-later
/* The 32-bit ARM instruction set. */
#include "portable/arch/arm.h"

enum {
	OP_SUB = 2,
	OP_ADD = 4,
	OP_CMP = 10,
	OP_MOV = 13,
	OP_MVN = 15
};

void tp_arm_decode_jump(uint32_t via, struct tp_insn *insn)
{
	set_indirect(insn,
		     via == ARM_LR ? TP_CONTROL_RETURN : TP_CONTROL_INDIRECT,
		     via);
}

void tp_arm_decode_add(uint32_t dst, uint32_t base, int32_t addend, uint32_t pc,
		       struct tp_insn *insn)
{
	if (base == ARM_PC)
		set_address(insn, dst, (pc & ~3U) + (uint32_t)addend);
	else
		set_op(insn, TP_OP_ADD, dst, base, addend);
}

static void load_pc(uint32_t base, struct tp_insn *insn)
{
	enum tp_control control = TP_CONTROL_INDIRECT;

	if (base == ARM_SP)
		control = TP_CONTROL_RETURN;
	else if (base == ARM_IP || base == ARM_LR || base == ARM_PC)
		control = TP_CONTROL_TAIL;
	set_indirect(insn, control, ARM_PC);
}

void tp_arm_decode_access(const struct tp_arm_access *access, uint32_t pc,
			  struct tp_insn *insn)
{
	int32_t offset = with_sign(access->offset, access->up);

	if (access->load && access->first == ARM_PC)
		load_pc(access->base, insn);
	if (access->base == ARM_PC) {
		if (!access->load)
			return;
		set_op(insn, TP_OP_LITERAL, access->first, 0, 0);
		clobber(insn, access->second);
		insn->target = (pc & ~3U) + (uint32_t)offset;
		insn->literal_size = access->second == TP_NO_REG ? 4 : 8;
		return;
	}
	set_transfer(insn, access->load, access->first, access->base,
		     access->before ? offset : 0);
	insn->second = (uint8_t)access->second;
	if (access->writeback)
		insn->writeback = offset;
}

void tp_arm_decode_multiple(uint32_t bits, struct tp_insn *insn)
{
	uint32_t list = field(bits, 15, 0), base = field(bits, 19, 16);
	int32_t size = 4 * tp_count_regs(list);
	bool up = bit(bits, 23), load = bit(bits, 20);
	int32_t lowest = up ? 0 : -size;

	if (!list || base == ARM_PC) {
		insn->control = TP_CONTROL_INVALID;
		return;
	}
	if (up == bit(bits, 24))
		lowest += 4;
	set_transfer(insn, load, TP_NO_REG, base, lowest);
	insn->list = list;
	if (bit(bits, 21))
		insn->writeback = up ? size : -size;
	if (load && bit(list, ARM_PC))
		set_indirect(insn, TP_CONTROL_RETURN, ARM_PC);
}

void tp_arm_decode_coprocessor(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	int32_t offset = with_sign(4 * field(bits, 7, 0), bit(bits, 23));
	uint32_t base = field(bits, 19, 16), reg = field(bits, 15, 12);
	bool load = bit(bits, 20);

	if (bit(bits, 25)) {
		if (!bit(bits, 24) && bit(bits, 4) && load && reg != ARM_PC)
			clobber(insn, reg); /* mrc, vmov */
	} else if (field(bits, 24, 21) == 2) {
		if (load) /* mrrc, vmov of two */
			insn->clobbers = tp_reg_bit(reg) | tp_reg_bit(base);
	} else if (base == ARM_PC) {
		insn->target = (pc & ~3U) + (uint32_t)offset;
		insn->literal_size = bit(bits, 8) ? 8 : 4;
	} else if (bit(bits, 21)) {
		set_transfer(insn, load, TP_NO_REG, base, 0);
		insn->writeback = offset;
	}
}

static uint32_t rotated_immediate(uint32_t bits)
{
	uint32_t value = field(bits, 7, 0), by = 2 * field(bits, 11, 8);

	return by ? value >> by | value << (32 - by) : value;
}

static void write_to_pc(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	if ((bits & 0x0ffffff0) == 0x01a0f000) {
		tp_arm_decode_jump(field(bits, 3, 0), insn);
	} else if ((bits & 0x0fffffff) == 0x028ef000) {
		tp_arm_decode_jump(ARM_LR, insn); /* Go's add pc, lr, #0 */
	} else if ((bits & 0x0ffffff0) ==
		   0x008ff100) { /* add pc, pc, r, lsl 2 */
		set_direct(insn, TP_CONTROL_TABLE, pc, 0);
		insn->table = TP_TABLE_JUMPS;
	} else if ((bits & 0x0ff00000) == 0x02400000 &&
		   field(bits, 19, 16) < ARM_IP) {
		/* sub pc, r, #n: how ARMv5 code jumps into the helper page. */
		set_indirect(insn, TP_CONTROL_TAIL, TP_NO_REG);
	} else {
		set_indirect(insn, TP_CONTROL_INDIRECT, TP_NO_REG);
	}
}

static void data_immediate(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	uint32_t dst = field(bits, 15, 12), base = field(bits, 19, 16);
	uint32_t op = field(bits, 24, 21), value = rotated_immediate(bits);
	int32_t addend = with_sign(value, op == OP_ADD);

	if (op == OP_MOV || op == OP_MVN)
		set_op(insn, TP_OP_CONST, dst, 0,
		       (int32_t)(op == OP_MOV ? value : ~value));
	else if (op != OP_ADD && op != OP_SUB)
		clobber(insn, dst);
	else
		tp_arm_decode_add(dst, base, addend, pc, insn);
}

static void data_register(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	uint32_t dst = field(bits, 15, 12), base = field(bits, 19, 16);
	uint32_t op = field(bits, 24, 21), index = field(bits, 3, 0);
	bool shifted = field(bits, 11, 4);

	if (shifted || (op != OP_MOV && op != OP_ADD && op != OP_SUB))
		clobber(insn, dst);
	else if (op != OP_MOV)
		set_reg_op(insn, op == OP_ADD ? TP_OP_ADD_REG : TP_OP_SUB_REG,
			   dst, base, index);
	else
		tp_arm_decode_add(dst, index, 0, pc, insn);
	/* Before ARMv5, a call through a register is mov lr, pc and a jump. */
	if ((bits & 0x0fffffff) == 0x01a0e00f)
		insn->links_ahead = 8;
}

/* What lies where a comparison that set no flags would. */
static void miscellaneous(uint32_t bits, struct tp_insn *insn)
{
	uint32_t dst = field(bits, 15, 12);
	int32_t half =
		(int32_t)(field(bits, 19, 16) << 12 | field(bits, 11, 0));

	if (bit(bits, 25)) {
		if (!bit(bits, 21))
			set_op(insn,
			       bit(bits, 22) ? TP_OP_SET_HIGH : TP_OP_CONST,
			       dst, dst, half);
	} else if ((bits & 0x0ffffff0) == 0x012fff10) {
		tp_arm_decode_jump(field(bits, 3, 0), insn);
	} else if ((bits & 0x0ffffff0) == 0x012fff30) {
		set_indirect(insn, TP_CONTROL_CALL, field(bits, 3, 0));
	} else if (field(bits, 7, 4) == 7) {
		insn->control = TP_CONTROL_TRAP;
	} else if (bit(bits, 7)) { /* multiplies of halfwords */
		clobber(insn, field(bits, 19, 16));
		if (field(bits, 22, 21) == 2)
			clobber(insn, dst);
	} else {
		clobber(insn, dst);
	}
}

static void data_processing(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	if (field(bits, 24, 23) == 2) {
		if (!bit(bits, 20))
			miscellaneous(bits, insn);
		else if (bit(bits, 25) && field(bits, 24, 21) == OP_CMP)
			set_compare(insn, rotated_immediate(bits));
	} else if (field(bits, 15, 12) == ARM_PC) {
		write_to_pc(bits, pc, insn);
	} else if (bit(bits, 25)) {
		data_immediate(bits, pc, insn);
	} else {
		data_register(bits, pc, insn);
	}
}

static struct tp_arm_access access_of(uint32_t bits)
{
	return (struct tp_arm_access){
		.base = field(bits, 19, 16),
		.first = TP_NO_REG,
		.second = TP_NO_REG,
		.load = bit(bits, 20),
		.up = bit(bits, 23),
		.before = bit(bits, 24),
		.writeback = bit(bits, 21) || !bit(bits, 24),
	};
}

/* Multiplies, exclusives, and transfers of halfwords and pairs. */
static void extra(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	struct tp_arm_access access = access_of(bits);
	uint32_t reg = field(bits, 15, 12), kind = field(bits, 6, 5);
	bool pair = !access.load && kind >= 2;

	if (!kind) {
		if (!bit(bits, 24))
			clobber(insn, access.base);
		if (field(bits, 24, 23) || field(bits, 23, 21) == 2)
			clobber(insn, reg);
		return;
	}
	if (pair)
		access.load = kind == 2;
	if (access.load && (!pair || !bit(bits, 22)))
		insn->clobbers = (pair ? 3U : 1U) << reg;
	if (!bit(bits, 22)) {
		if (access.writeback)
			clobber(insn, access.base);
		return;
	}
	if (pair) {
		access.first = reg;
		access.second = reg + 1;
	}
	access.offset = field(bits, 11, 8) << 4 | field(bits, 3, 0);
	tp_arm_decode_access(&access, pc, insn);
}

static void single(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	struct tp_arm_access access = access_of(bits);
	uint32_t reg = field(bits, 15, 12);

	if (access.load)
		clobber(insn, reg);
	if (!bit(bits, 25)) {
		if (!bit(bits, 22))
			access.first = reg;
		access.offset = field(bits, 11, 0);
		tp_arm_decode_access(&access, pc, insn);
		return;
	}
	if (access.writeback)
		clobber(insn, access.base);
	if (!access.load || reg != ARM_PC)
		return;
	if (access.base == ARM_PC) {
		set_direct(insn, TP_CONTROL_TABLE, pc, 0);
		insn->table = TP_TABLE_WORDS;
	} else {
		set_indirect(insn, TP_CONTROL_INDIRECT, TP_NO_REG);
	}
}

static void media(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 24, 20);

	if (op == 0x1f && field(bits, 7, 5) == 7)
		insn->control = TP_CONTROL_TRAP;
	else if (op >= 0x10 && op <= 0x18) /* multiplies and divides */
		clobber(insn, field(bits, 19, 16));
	if (op < 0x10 || op > 0x18 || op == 0x14)
		clobber(insn, field(bits, 15, 12));
}

static void unconditional(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	uint32_t distance = field(bits, 23, 0) << 2 | bit(bits, 24) << 1;

	insn->changes_isa = field(bits, 27, 25) == 5;
	if (insn->changes_isa)
		set_direct(insn, TP_CONTROL_CALL, pc,
			   sign_extend(distance, 26));
	else if (field(bits, 27, 25) == 4 || field(bits, 27, 24) == 15)
		insn->control = TP_CONTROL_INVALID;
	else if ((bits & 0x0f100000) == 0x04000000 && field(bits, 3, 0) != 15)
		clobber(insn, field(bits, 19, 16)); /* vldn, vstn */
}

static void decode(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	uint32_t pc = at + 8, group = field(bits, 27, 25);

	insn->padding = !bits || bits == 0xe320f000 || bits == 0xe1a00000;
	if (field(bits, 31, 28) == 15) {
		unconditional(bits, pc, insn);
		return;
	}
	insn->condition = (uint8_t)field(bits, 31, 28);
	if (!group && bit(bits, 7) && bit(bits, 4))
		extra(bits, pc, insn);
	else if (group <= 1)
		data_processing(bits, pc, insn);
	else if (group == 3 && bit(bits, 4))
		media(bits, insn);
	else if (group <= 3)
		single(bits, pc, insn);
	else if (group == 4)
		tp_arm_decode_multiple(bits, insn);
	else if (group == 5)
		set_direct(insn,
			   bit(bits, 24) ? TP_CONTROL_CALL : TP_CONTROL_JUMP,
			   pc, sign_extend(field(bits, 23, 0) << 2, 26));
	else if (field(bits, 27, 24) == 15)
		insn->control = TP_CONTROL_SYSCALL;
	else
		tp_arm_decode_coprocessor(bits, pc, insn);
}

static unsigned int size_if_plain(uint32_t bits)
{
	bool may_trap = field(bits, 6, 4) == 7;

	if (bit(bits, 27) || may_trap || field(bits, 15, 12) >= ARM_FP)
		return 0;
	return field(bits, 19, 16) == ARM_SP ? 0 : 4;
}

static bool may_lower_sp(uint32_t bits)
{
	return (bits & 0xf00f0000) == 0xe00d0000;
}

static bool is_unconditional(uint32_t bits)
{
	return field(bits, 31, 28) == TP_ALWAYS;
}

const struct tp_isa tp_isa_arm = {
	ARM_CONVENTIONS,
	.decode = decode,
	.may_lower_sp = TP_NOT_IN_DRIVER(may_lower_sp),
	.size_if_plain = size_if_plain,
	.is_typical = TP_NOT_IN_DRIVER(is_unconditional),
	.sp_copies = 1U << ARM_IP, /* in APCS frames */
	.unit = 4,
};
