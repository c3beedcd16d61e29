// SPDX-License-Identifier: GPL-2.0-or-later
/* Without the analysis, no function starts are known in stripped code. */
#include <errno.h>

#include "lib/unwind/function.h"

int tp_function_index_new(struct tp_elf *elf, struct tp_function_index **index)
{
	return -ENOTSUP;
}

void tp_function_index_free(struct tp_function_index *index)
{
}

int tp_function_start(struct tp_function_index *index, uint64_t offset,
		      uint64_t *start)
{
	*start = offset;
	return -ENOENT;
}
