// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells a return address from other words, by the instruction before it. */
#include "lib/unwind/step_private.h"

/* Enough for any call, and for a MIPS call with its delay slot. */
#define CALL_BYTES 8

/* Each of these is given the end of the bytes that come before the pc. */

static bool is_arm_call(const __u8 *end)
{
	__u32 insn = tp_step_insn(end - 4);

	return (insn & 0x0f000000) == 0x0b000000 || /* bl */
	       (insn & 0xfe000000) == 0xfa000000 || /* blx label */
	       (insn & 0x0ffffff0) == 0x012fff30 || /* blx reg */
	       /* Before ARMv5: mov lr, pc, and then any jump. */
	       (tp_step_insn(end - 8) & 0x0fffffff) == 0x01a0e00f;
}

static bool is_thumb_call(const __u8 *end)
{
	__u32 first = tp_step_half(end - 4), last = tp_step_half(end - 2);

	return (last & 0xff87) == 0x4780 || /* blx reg */
	       ((first & 0xf800) == 0xf000 && (last & 0xc000) == 0xc000);
}

static bool is_arm64_call(const __u8 *end)
{
	__u32 insn = tp_step_insn(end - 4);

	return (insn & 0xfc000000) == 0x94000000 || /* bl */
	       (insn & 0xfefff000) == 0xd63f0000; /* blr, signed or not */
}

static bool is_riscv_call(const __u8 *end, bool has_c_jal)
{
	__u32 insn = tp_step_insn(end - 4), last = insn >> 16;

	return (insn & 0x0fff) == 0x00ef || /* jal ra */
	       (insn & 0x7fff) == 0x00e7 || /* jalr ra */
	       ((last & 0xf07f) == 0x9002 && last != 0x9002) || /* c.jalr */
	       (has_c_jal && (last & 0xe003) == 0x2001);
}

static bool is_mips_call(const __u8 *end)
{
	__u32 insn = tp_step_mips_insn(end - 8);
	__u32 last = tp_step_mips_insn(end - 4);

	return insn >> 26 == 0x03 || insn >> 26 == 0x1d || /* jal, jalx */
	       (insn & 0xfc00f83f) == 0x0000f809 || /* jalr ra */
	       (insn & 0xfc1c0000) == 0x04100000 || /* bal, bgezal, bltzal */
	       /* Release 6, with no delay slot: balc and jialc. */
	       last >> 26 == 0x3a || last >> 21 == 0x7c0;
}

/* The length of "call r/m", given its ModRM byte and the byte after it. */
static unsigned int x86_indirect_call_size(unsigned int modrm, unsigned int sib)
{
	unsigned int mod = modrm >> 6, rm = modrm & 7;
	unsigned int size = rm == 4 ? 3 : 2;

	if (mod == 3)
		return 2;
	if (mod == 1)
		return size + 1;
	if (mod == 2 || rm == 5 || (rm == 4 && (sib & 7) == 5))
		return size + 4;
	return size;
}

static bool is_x86_call(const __u8 *end)
{
	unsigned int size;

	if (end[-5] == 0xe8)
		return true;
	for (size = 2; size <= 7; size++) {
		const __u8 *insn = end - size;

		if (insn[0] == 0xff && (insn[1] & 0x38) == 0x10 &&
		    x86_indirect_call_size(insn[1], size > 2 ? insn[2] : 0) ==
			    size)
			return true;
	}
	return false;
}

static bool is_call(const struct tp_step_frame *frame, const __u8 *end)
{
	switch (frame->abi) {
	case TICKPROF_ABI_ARM:
		if (frame->flags & TP_STEP_THUMB)
			return is_thumb_call(end);
		return frame->pc % 4 == 0 && is_arm_call(end);
	case TICKPROF_ABI_ARM64:
		return frame->pc % 4 == 0 && is_arm64_call(end);
	case TICKPROF_ABI_RISCV32:
	case TICKPROF_ABI_RISCV64:
		return frame->pc % 2 == 0 &&
		       is_riscv_call(end, frame->abi == TICKPROF_ABI_RISCV32);
	case TICKPROF_ABI_MIPS32:
		return frame->pc % 4 == 0 && is_mips_call(end);
	case TICKPROF_ABI_I386:
	case TICKPROF_ABI_X86_64:
		return is_x86_call(end);
	default:
		return false;
	}
}

enum tp_step_answer tp_step_follows_call(const struct tp_step_frame *frame,
					 struct tp_step_memory *memory)
{
	__u8 code[CALL_BYTES] = { 0 };
	enum tp_step_answer answer;

	answer = tp_step_read_code(memory, frame->pc - CALL_BYTES, code,
				   CALL_BYTES);
	/* The call may be the first instruction of its mapping. */
	if (answer == TP_STEP_NO)
		answer = tp_step_read_code(memory, frame->pc - 4,
					   code + CALL_BYTES - 4, 4);
	if (answer != TP_STEP_YES)
		return answer;
	return is_call(frame, code + CALL_BYTES) ? TP_STEP_YES : TP_STEP_NO;
}
