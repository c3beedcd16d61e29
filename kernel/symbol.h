/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names of kernel functions, from kallsyms, whatever kptr_restrict says. */
#ifndef TP_SYMBOL_H
#define TP_SYMBOL_H

#include "kernel/uapi/tickprof.h"

/*
 * Finds the function at query->offset in the `size` bytes of text at `start`,
 * and fills in the query's offset, size and name. Returns -ENOENT for none.
 */
int tp_symbol_find(unsigned long start, unsigned long size,
		   struct tickprof_name_query *query);

#endif
