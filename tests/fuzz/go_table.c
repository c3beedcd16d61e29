// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Any bytes as a Go program, through the board's reader of its table. The host's
 * part, which adds lines and inlined calls, is under the target `binary`.
 */
#include <stdlib.h>
#include <string.h>

#include "lib/elf/go_table.h"

#define MAX_FUNCTIONS 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_function(const struct tp_go_table *table,
			   const struct tp_go_function *function)
{
	uint64_t reached = function->start;
	struct tp_go_function found;
	struct tp_go_series series;
	char name[32];

	tp_go_function_name(table, function, name, sizeof(name));
	if (strlen(name) >= sizeof(name))
		abort();
	if (tp_go_function_at(table, function->start, &found) &&
	    found.end <= function->start)
		abort();
	tp_go_series_init(&series, table, function,
			  tp_go_field(table, function, TP_GO_FRAME_SIZES));
	while (tp_go_series_step(&series)) {
		if (series.start != reached || series.end > function->end)
			abort();
		reached = series.end;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct tp_go_table *table;
	struct tp_go_function function;
	struct tp_elf *elf;

	if (tp_elf_open_memory(data, size, &elf))
		return 0;
	table = tp_go_table(elf);
	for (uint32_t i = 0; table && i < MAX_FUNCTIONS &&
			     tp_go_function_by_index(table, i, &function);
	     i++)
		check_function(table, &function);
	tp_elf_close(elf);
	return 0;
}
