// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "kernel/images/private.h"

/* The one exported way into kallsyms prints "name+0x10/0x80 [module]". */
static int parse(char *printed, unsigned long size,
		 struct tickprof_name_query *query)
{
	char *plus = strchr(printed, '+');
	unsigned long into, length;

	/* NOLINTNEXTLINE(cert-err34-c): the kernel has no strtoul() */
	if (!plus || sscanf(plus, "+%lx/%lx", &into, &length) != 2 ||
	    into > query->offset || into >= length)
		return -ENOENT;
	*plus = '\0';
	query->offset -= into;
	query->size = min(length, size - query->offset);
	memset(query->name, 0, sizeof(query->name));
	memcpy(query->name, printed, strnlen(printed, sizeof(query->name) - 1));
	return 0;
}

int tp_symbol_find(unsigned long start, unsigned long size,
		   struct tickprof_name_query *query)
{
	char *printed;
	int error;

	if (query->offset >= size)
		return -ENOENT;
	printed = kzalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	if (!printed)
		return -ENOMEM;
	sprint_symbol(printed, start + query->offset);
	error = parse(printed, size, query);
	kfree(printed);
	return error;
}
