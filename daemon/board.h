/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the board is, and its state over time. What is missing is left out. */
#ifndef TICKPROFD_BOARD_H
#define TICKPROFD_BOARD_H

#include <sys/utsname.h>

#include "lib/base/intern.h"
#include "lib/samplefile/writer.h"

#define BOARD_MAX_GAUGES 64

/* A file in /sys that holds one number. */
struct board_gauge {
	uint32_t kind;
	uint32_t index;
	int64_t written;
	char name[24];
};

/* All zeroes is ready for board_inspect(). */
struct board {
	bool inspected;
	struct utsname system;
	char model[96];
	char cpu_model[96];
	char boot_id[40];

	TP_VEC(struct board_gauge) gauges;
	int64_t written_available_kb;
	struct tp_keys interrupt_sources;
	TP_VEC(uint32_t) interrupt_counts;
	bool have_interrupt_counts;
};

void board_inspect(struct board *board);
void board_free(struct board *board);

/* The strings last as long as `board`. */
void board_describe(const struct board *board, struct tp_segment *segment);
/* Writes the readings that have changed or, for a new segment, them all. */
void board_read(struct board *board, struct tp_writer *writer, uint64_t now_ns,
		bool new_segment);
/* Makes the next reading of interrupts only a starting point. */
void board_forget_interrupts(struct board *board);

/* The time that all CPUs have spent, and have spent busy, in ticks. */
int board_cpu_times(uint64_t *busy, uint64_t *total);

#endif
