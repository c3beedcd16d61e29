// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the input as one of OProfile's sample files. */
#include <stdlib.h>
#include <string.h>

#include "oprofile/files/old_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tp_old_file file;
	size_t nr_nodes = 0;
	uint32_t count;
	uint64_t key;

	if (tp_old_file_parse(&file, data, size, NULL))
		return 0;
	while (tp_old_file_next(&file, &key, &count))
		nr_nodes++;
	if (nr_nodes * 16 > size || !(file.mhz >= 0) ||
	    strlen(tp_old_file_cpu_name(&file)) > 32)
		abort();
	return 0;
}
