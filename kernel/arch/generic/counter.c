// SPDX-License-Identifier: GPL-2.0-or-later
/* Any other architecture: only memory-mapped counters. */
#include "kernel/arch/counter.h"

static const struct tp_backend *no_probe(struct tickprof_counter_info *info)
{
	return NULL;
}

const struct tp_counter_arch tp_counter_arch = {
	.probe = no_probe,
};
