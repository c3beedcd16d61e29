// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns one of perf_event's samples into one of ours. */
#include <string.h>

#include "daemon/perf.h"

#define NO_REG (-1)
#define ARM64_ADDRESS_BITS 48

/* Where perf_event numbers the registers of one kind of task. */
struct register_map {
	uint8_t abi;
	int8_t pc;
	int8_t regs[TICKPROF_NR_REGS]; /* sp, fp, fp2, link */
};

/* For tasks of 32 bits, and of 64. */
static const struct register_map register_maps[2] = {
#if defined(__x86_64__) || defined(__i386__)
	{ TICKPROF_ABI_I386, 8, { 7, 6, NO_REG, NO_REG } },
	{ TICKPROF_ABI_X86_64, 8, { 7, 6, NO_REG, NO_REG } },
#elif defined(__aarch64__)
	{ TICKPROF_ABI_ARM, 32, { 31, 11, 7, 30 } },
	{ TICKPROF_ABI_ARM64, 32, { 31, 29, NO_REG, 30 } },
#elif defined(__arm__)
	{ TICKPROF_ABI_ARM, 15, { 13, 11, 7, 14 } },
#elif defined(__riscv)
	{ TICKPROF_ABI_RISCV32, 0, { 2, 8, NO_REG, 1 } },
	{ TICKPROF_ABI_RISCV64, 0, { 2, 8, NO_REG, 1 } },
#elif defined(__mips__)
	{ TICKPROF_ABI_MIPS32, 0, { 29, 30, NO_REG, 31 } },
#else
	{ TICKPROF_ABI_OTHER, NO_REG, { NO_REG } },
#endif
};

struct walk {
	struct perf_source *perf;
	struct tp_sample sample;
	uint32_t nr_kernel_frames;
	bool too_deep;
};

uint64_t perf_register_mask(void)
{
	uint64_t mask = 0;

	for (size_t i = 0; i < ARRAY_SIZE(register_maps); i++) {
		const struct register_map *map = &register_maps[i];

		if (map->abi == TICKPROF_ABI_OTHER)
			continue;
		mask |= 1ULL << map->pc;
		for (int reg = 0; reg < TICKPROF_NR_REGS; reg++)
			if (map->regs[reg] != NO_REG)
				mask |= 1ULL << map->regs[reg];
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

static void fill_registers(struct tickprof_stack_copy *copy,
			   const struct register_map *map,
			   const uint8_t *values, uint64_t mask)
{
	*copy = (struct tickprof_stack_copy){
		.pc = register_value(values, mask, map->pc),
		.abi = map->abi,
		.flags = TICKPROF_COPY_EXACT,
	};
	/* perf_event doesn't give the status register that tells. */
	if (map->abi == TICKPROF_ABI_ARM)
		copy->flags |= UNWIND_COPY_MODE_UNKNOWN;
	if (map->abi == TICKPROF_ABI_ARM64)
		copy->address_bits = ARM64_ADDRESS_BITS;
	for (int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if (map->regs[reg] != NO_REG)
			copy->regs[reg] =
				register_value(values, mask, map->regs[reg]);
}

/* False for a task that has no user side, or one that we cannot read. */
static bool read_copy(struct perf_source *perf, struct tp_cursor *record)
{
	uint64_t mask = perf->attr.sample_regs_user;
	uint64_t abi = tp_get_u64(record);
	const struct register_map *map =
		&register_maps[abi == PERF_SAMPLE_REGS_ABI_64];
	const uint8_t *values, *stack;
	uint64_t room, used;

	if (abi == PERF_SAMPLE_REGS_ABI_NONE || map->abi == TICKPROF_ABI_OTHER)
		return false;
	values = tp_get_bytes(
		record, sizeof(uint64_t) * (size_t)__builtin_popcountll(mask));
	room = tp_get_u64(record);
	stack = tp_get_bytes(record, room);
	used = room ? tp_get_u64(record) : 0;
	if (record->failed || used > room)
		return false;
	fill_registers(perf->copy, map, values, mask);
	perf->copy->size = (uint32_t)used & ~7U;
	memcpy(perf->copy->bytes, stack, (size_t)used);
	return true;
}

static void take_user_stack(struct walk *walk, struct tp_cursor *record,
			    struct perf_task *task)
{
	struct perf_source *perf = walk->perf;
	struct tp_sample *sample = &walk->sample;
	const struct mappings *maps;

	if (!read_copy(perf, record) || !perf->copy->pc ||
	    !push(walk, user_frame(perf->copy->pc, TICKPROF_FRAME_EXACT)))
		return;
	maps = perf_task_mappings(&perf->tasks, task, perf->copy->pc);
	if (mappings_find(maps, perf->copy->pc))
		sample->nr_frames =
			unwinder_finish(perf->unwinder, perf->copy, maps,
					perf->frames, sample->nr_frames,
					perf->source.depth, &sample->stack_end);
}

void perf_take_sample(struct perf_source *perf, struct tp_cursor *record,
		      uint32_t cpu, const struct source_sink *sink)
{
	static const uint64_t one_period = 1;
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
	sample->cpu = cpu;
	sample->frames = perf->frames;
	sample->weights = &one_period;
	sample->context = in_user     ? TICKPROF_CONTEXT_USER :
			  sample->tid ? TICKPROF_CONTEXT_KERNEL :
					TICKPROF_CONTEXT_IDLE;
	task = perf_tasks_get(&perf->tasks, sample->pid, sample->tid);
	sample->comm = task ? task->comm : "[unknown]";

	take_callchain(&walk, record);
	/* The kernel doesn't say why its walk of frame pointers ended. */
	if (sample->nr_frames > walk.nr_kernel_frames)
		sample->stack_end = TICKPROF_END_NO_RULE;
	if (perf->attr.sample_regs_user)
		take_user_stack(&walk, record, task);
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
	sink->sample(sink->data, sample);
}
