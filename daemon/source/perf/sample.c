// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns one of perf_event's samples into one of ours. */
#include <string.h>

#include "daemon/source/perf/perf.h"
#include "portable/arch/arch.h"

static const uint8_t task_abis[2] = { TP_CPU_ABI_32, TP_CPU_ABI_64 };

struct walk {
	struct perf_source *perf;
	struct tp_sample sample;
	uint32_t nr_kernel_frames;
	bool too_deep;
};

uint64_t perf_register_mask(void)
{
	uint64_t mask = 0;

	for (size_t i = 0; i < ARRAY_SIZE(task_abis); i++) {
		const struct tp_arch *arch = tp_arch_of(task_abis[i]);

		if (task_abis[i] == TICKPROF_ABI_OTHER)
			continue;
		mask |= 1ULL << arch->perf_pc;
		/* perf_event numbers the general registers as the CPU does. */
		mask |= (1ULL << arch->nr_copied_regs) - 1;
		for (int reg = 0; reg < TICKPROF_NR_REGS; reg++)
			if (arch->perf_regs[reg] != TP_NO_REG)
				mask |= 1ULL << arch->perf_regs[reg];
	}
	return mask;
}

static bool push(struct walk *walk, uint64_t frame)
{
	if (walk->sample.nr_frames == walk->perf->source.depth) {
		walk->too_deep = true;
		return false;
	}
	walk->perf->frames[walk->sample.nr_frames++] = frame;
	return true;
}

static uint64_t user_frame(uint64_t address, uint64_t flags)
{
	if (address & 1 && tp_arch_of(TP_CPU_ABI_32)->compact_isa) {
		address--;
		flags |= TICKPROF_FRAME_THUMB;
	}
	return TICKPROF_FRAME_RAW | flags |
	       (address & TICKPROF_FRAME_ADDRESS_MASK);
}

static void take_callchain(struct walk *walk, struct tp_cursor *record)
{
	uint64_t left = tp_get_u64(record);
	uint64_t context = 0, flags = 0;

	for (; left && tp_cursor_left(record); left--) {
		uint64_t address = tp_get_u64(record);

		if (address >= (uint64_t)PERF_CONTEXT_MAX) {
			context = address;
			flags = TICKPROF_FRAME_EXACT;
			continue;
		}
		if (context == (uint64_t)PERF_CONTEXT_USER)
			push(walk, user_frame(address, flags));
		else if (context == (uint64_t)PERF_CONTEXT_KERNEL && address)
			walk->nr_kernel_frames +=
				push(walk, kallsyms_frame(&walk->perf->kallsyms,
							  address, flags));
		flags = 0;
	}
}

/* Values come in the order of their bits in the mask. */
static uint64_t register_value(const uint8_t *values, uint64_t mask, int number)
{
	int index = __builtin_popcountll(mask & ((1ULL << number) - 1));

	return tp_load64(values + sizeof(uint64_t) * (size_t)index,
			 TP_HOST_BIG_ENDIAN);
}

/*
 * A return address's signature starts where addresses end, which is the kernel's
 * choice: often at bit 39. Our own stack lies at that end, if we are 64-bit too.
 */
static uint8_t address_bits_of(const struct tp_arch *arch)
{
	uintptr_t stack = (uintptr_t)__builtin_frame_address(0);

	if (!arch->usual_address_bits || sizeof(stack) < sizeof(uint64_t))
		return arch->usual_address_bits;
	return (uint8_t)(64 - __builtin_clzll(stack));
}

static void fill_registers(struct tickprof_stack_copy *copy, uint8_t abi,
			   const uint8_t *values, uint64_t mask)
{
	const struct tp_arch *arch = tp_arch_of(abi);

	*copy = (struct tickprof_stack_copy){
		.pc = register_value(values, mask, arch->perf_pc),
		.abi = abi,
		.address_bits = address_bits_of(arch),
		.flags = TICKPROF_COPY_EXACT,
	};
	/* perf_event omits the status register, which tells ARM from Thumb. */
	if (arch->signal.compact_bit) {
		copy->flags |= UNWIND_COPY_MODE_UNKNOWN;
	} else if (arch->compact_isa && copy->pc & 1) {
		copy->flags |= TICKPROF_COPY_THUMB;
		copy->pc--;
	}
	for (int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if (arch->perf_regs[reg] != TP_NO_REG)
			copy->regs[reg] = register_value(values, mask,
							 arch->perf_regs[reg]);
}

/* The record that held the stack and these values was larger than the copy. */
static void append_registers(struct tickprof_stack_copy *copy,
			     const uint8_t *values)
{
	const struct tp_arch *arch = tp_arch_of(copy->abi);

	for (size_t reg = 0; reg < arch->nr_copied_regs; reg++) {
		tp_store(copy->bytes + copy->size,
			 tp_load64(values + sizeof(uint64_t) * reg,
				   TP_HOST_BIG_ENDIAN),
			 arch->word_size, TP_HOST_BIG_ENDIAN);
		copy->size += arch->word_size;
	}
	copy->flags |= TICKPROF_COPY_REGISTERS;
}

/* False for a task that has no user side, or one that we cannot read. */
static bool read_copy(struct perf_source *perf, struct tp_cursor *record)
{
	uint64_t mask = perf->attr.sample_regs_user;
	uint64_t abi = tp_get_u64(record);
	uint8_t task_abi = task_abis[abi == PERF_SAMPLE_REGS_ABI_64];
	const uint8_t *values, *stack;
	uint64_t room, used;

	if (abi == PERF_SAMPLE_REGS_ABI_NONE || task_abi == TICKPROF_ABI_OTHER)
		return false;
	values = tp_get_bytes(
		record, sizeof(uint64_t) * (size_t)__builtin_popcountll(mask));
	room = tp_get_u64(record);
	stack = tp_get_bytes(record, room);
	used = room ? tp_get_u64(record) : 0;
	if (record->failed || used > room)
		return false;
	fill_registers(perf->copy, task_abi, values, mask);
	perf->copy->size = (uint32_t)used & ~7U;
	memcpy(perf->copy->bytes, stack, (size_t)used);
	append_registers(perf->copy, values);
	return true;
}

/* False if the unwinder cannot take the sample. */
static bool unwind(struct walk *walk, struct tp_cursor *record,
		   struct perf_task *task, const struct source_sink *sink)
{
	struct perf_source *perf = walk->perf;
	struct unfinished_sample unfinished = {
		.sample = &walk->sample,
		.copy = perf->copy,
		/* A module's names go when it does. */
		.is_urgent = (walk->nr_kernel_frames &&
			      perf->kallsyms.modules_checked) ||
			     walk->sample.context == TICKPROF_CONTEXT_WAITING,
		.nr_weights = 1,
		.max_frames = perf->source.depth,
	};

	if (!read_copy(perf, record) || !perf->copy->pc ||
	    !push(walk, user_frame(perf->copy->pc | (perf->copy->flags &
						     TICKPROF_COPY_THUMB),
				   TICKPROF_FRAME_EXACT)))
		return false;
	unfinished.maps =
		perf_task_mappings(&perf->tasks, task, perf->copy->pc);
	if (!mappings_find(unfinished.maps, perf->copy->pc))
		return false;
	walk->sample.application = perf_task_application(task);
	unwinder_take(perf->source.unwinder, &unfinished,
		      &(struct sample_sink){ sink->sample, sink->data });
	return true;
}

bool perf_take_sample(struct perf_source *perf, struct tp_cursor *record,
		      uint32_t cpu, uint64_t periods,
		      const struct source_sink *sink)
{
	const struct perf_event_header *header = (const void *)record->data;
	bool in_user = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
		       PERF_RECORD_MISC_USER;
	struct walk walk = { .perf = perf };
	struct tp_sample *sample = &walk.sample;
	uint64_t pc = tp_get_u64(record);
	struct perf_task *task;

	sample->pid = tp_get_u32(record);
	sample->tid = tp_get_u32(record);
	sample->time_ns = tp_get_u64(record);
	tp_get_u64(record); /* the period */
	sample->cpu = cpu;
	sample->frames = perf->frames;
	sample->weights = &periods;
	sample->flags = periods > 1 ? TICKPROF_SAMPLE_THROTTLED : 0;
	sample->context = !periods    ? TICKPROF_CONTEXT_WAITING :
			  in_user     ? TICKPROF_CONTEXT_USER :
			  sample->tid ? TICKPROF_CONTEXT_KERNEL :
					TICKPROF_CONTEXT_IDLE;
	task = perf_tasks_get(&perf->tasks, sample->pid, sample->tid);
	if (task && !task->followed)
		return false;
	sample->comm = task ? perf_task_introduce(&perf->tasks, task, sink) :
			      "[unknown]";

	take_callchain(&walk, record);
	/* The kernel doesn't say why its walk of frame pointers ended. */
	if (sample->nr_frames > walk.nr_kernel_frames)
		sample->stack_end = TICKPROF_END_NO_RULE;
	if (perf->attr.sample_regs_user && unwind(&walk, record, task, sink))
		return true;
	if (!sample->nr_frames) {
		push(&walk, in_user ? user_frame(pc, TICKPROF_FRAME_EXACT) :
				      kallsyms_frame(&perf->kallsyms, pc,
						     TICKPROF_FRAME_EXACT));
		sample->stack_end =
			in_user ? TICKPROF_END_NO_RULE : TICKPROF_END_KERNEL;
	}
	if (walk.too_deep)
		sample->stack_end = TICKPROF_END_DEPTH;
	sample->nr_frames = mappings_resolve(
		perf_task_mappings(&perf->tasks, task, in_user ? pc : 0),
		perf->source.images, perf->frames, sample->nr_frames,
		&sample->stack_end);
	sample->application = perf_task_application(task);
	sink->sample(sink->data, sample);
	return true;
}
