// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickcheck/workload.h"

#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "portable/random.h"

#define FEWEST_TURNS 10000
#define TURNS_PER_SYSTEM_CALL 128
#define COUNTED_TURNS 4096

/*
 * The program on a board has no symbols. So each known function has a section of
 * its own, whose two ends the linker names.
 */
#define KNOWN(name)                                                           \
	extern const char name##_start[] __asm__("__start_known_" #name),     \
		name##_end[] __asm__("__stop_known_" #name);                  \
	static __attribute__((section("known_" #name), aligned(64), noinline, \
			      used)) void name

/* After a call, this keeps it from becoming a jump, and `memory` in the frame. */
#define KEEP(memory) __asm__ volatile("" : : "r"(memory) : "memory")

/* Each turn waits for the last one's product, so its speed is steady on any CPU. */
static inline __attribute__((always_inline)) void spin(uint32_t turns)
{
	for (uint32_t state = turns; turns; turns--) {
		state = state * state + turns;
		__asm__ volatile("" : "+r"(state));
	}
}

KNOWN(heavy)(uint32_t turns)
{
	spin(turns);
}

KNOWN(light)(uint32_t turns)
{
	spin(turns);
}

KNOWN(mix)(uint32_t turns)
{
	heavy(turns * (HEAVY_PERCENT / (100 - HEAVY_PERCENT)));
	light(turns);
	KEEP(0);
}

KNOWN(indirect_call)(uint32_t turns)
{
	void (*volatile next)(uint32_t) = mix;

	next(turns);
	KEEP(&next);
}

KNOWN(dynamic_frame)(uint32_t turns)
{
	char *room = __builtin_alloca(1 + turns % 256);

	*room = 0;
	indirect_call(turns);
	KEEP(room);
}

/*
 * The system calls are made from here, since MIPS's kernel does not save the frame
 * pointer that a walk from one of them through dynamic_frame() would need.
 */
KNOWN(large_frame)(uint32_t turns)
{
	char room[5000];

	*room = 0;
	dynamic_frame(turns);
	for (uint32_t i = 0; i < turns / TURNS_PER_SYSTEM_CALL; i++)
		syscall(SYS_getppid);
	KEEP(room);
}

KNOWN(small_frame)(uint32_t turns)
{
	large_frame(turns);
	KEEP(0);
}

/* Rounds differ in length, so that they cannot fall into step with a timer. */
KNOWN(rounds)(uint64_t duration_ns, struct workload_result *result)
{
	uint64_t start_ns = tp_clock_ns(CLOCK_MONOTONIC);
	uint32_t seed = 1;

	while (result->elapsed_ns < duration_ns) {
		uint32_t turns =
			FEWEST_TURNS + tp_random_below(&seed, 2 * FEWEST_TURNS);

		small_frame(turns);
		result->turns += turns;
		result->elapsed_ns = tp_clock_ns(CLOCK_MONOTONIC) - start_ns;
	}
}

struct workload_result workload_mixed(uint64_t duration_ns)
{
	struct workload_result result = { 0 };

	rounds(duration_ns, &result);
	return result;
}

/* A line for each instruction, since the compiler takes its size from them. */
#define FOUR(text) text text text text
#define NOPS FOUR(FOUR(FOUR(FOUR("nop\n"))))

struct workload_result workload_counted(uint64_t duration_ns)
{
	uint64_t start_ns = tp_clock_ns(CLOCK_MONOTONIC);
	struct workload_result result = { 0 };

	while (result.elapsed_ns < duration_ns) {
		for (uint32_t turns = COUNTED_TURNS; turns; turns--)
			__asm__ volatile(NOPS);
		result.turns += COUNTED_TURNS;
		result.elapsed_ns = tp_clock_ns(CLOCK_MONOTONIC) - start_ns;
	}
	return result;
}

/* The first object is the program. Gives an address in its code, less its offset. */
static int find_code_bias(struct dl_phdr_info *object, size_t size, void *bias)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			*(uintptr_t *)bias = object->dlpi_addr +
					     segment->p_vaddr -
					     segment->p_offset;
	}
	return 1;
}

#define PLACE_OF(function)                                                 \
	((struct landmark_place){                                          \
		#function, (uint32_t)((uintptr_t)function##_start - bias), \
		(uint32_t)((uintptr_t)function##_end - bias) })

void workload_find_landmarks(struct landmark_place places[NR_LANDMARKS])
{
	uintptr_t bias = 0;

	dl_iterate_phdr(find_code_bias, &bias);
	places[ROUNDS] = PLACE_OF(rounds);
	places[SMALL_FRAME] = PLACE_OF(small_frame);
	places[LARGE_FRAME] = PLACE_OF(large_frame);
	places[DYNAMIC_FRAME] = PLACE_OF(dynamic_frame);
	places[INDIRECT_CALL] = PLACE_OF(indirect_call);
	places[MIX] = PLACE_OF(mix);
	places[HEAVY] = PLACE_OF(heavy);
	places[LIGHT] = PLACE_OF(light);
}
