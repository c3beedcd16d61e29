// SPDX-License-Identifier: GPL-2.0-or-later
/* The start of a walk over a copy. The driver makes copies, but walks none. */
#include "portable/step/step.h"

void tp_step_from_copy(const struct tickprof_stack_copy *copy,
		       struct tp_step_frame *frame,
		       struct tp_step_memory *memory)
{
	unsigned int size = copy->size, registers_size = 0, i;

	if (copy->flags & TICKPROF_COPY_REGISTERS)
		registers_size = tp_step_copied_registers_size(copy->abi);
	if (registers_size > size)
		registers_size = 0;
	size -= registers_size;

	frame->pc = (tp_word)copy->pc;
	for (i = 0; i < TICKPROF_NR_REGS; i++)
		frame->regs[i] = (tp_word)copy->regs[i];
	frame->abi = copy->abi;
	frame->flags = copy->flags & (__u8)~TICKPROF_COPY_REGISTERS;
	frame->address_bits = copy->address_bits;

	*memory = (struct tp_step_memory){
		.bytes = copy->bytes,
		.start = frame->regs[TICKPROF_REG_SP],
		.size = size,
		.limit = frame->regs[TICKPROF_REG_SP] + size,
		.registers = copy->bytes + size,
		.registers_size = registers_size,
	};
}
