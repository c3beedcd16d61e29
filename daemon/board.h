/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the board is, and its state over time. What is missing is left out. */
#ifndef TICKPROFD_BOARD_H
#define TICKPROFD_BOARD_H

#include <sys/utsname.h>

#include "lib/base/error.h"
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

/* Whether the caller, who is running, keeps no other task from a CPU. */
bool board_has_cpu_to_spare(uint32_t nr_cpus);

/* Watches the CPUs' load, for --trigger-load. */
struct trigger {
	uint64_t busy;
	uint64_t total;
	bool fired; /* and the load has not fallen since */
};

int trigger_init(struct trigger *trigger, struct tp_error *error);
/* Whether the load since the last call has newly reached `permille`. */
bool trigger_fires(struct trigger *trigger, uint32_t permille);

#endif
