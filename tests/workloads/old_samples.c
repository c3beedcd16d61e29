// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes one sample file as OProfile did, from "KEY COUNT" lines:
 *   old_samples LAYOUT little|big MTIME KERNEL CALLEE_KERNEL ANON_START
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CAPACITY 128
#define CORTEX_A9 60

struct layout {
	const char *name;
	uint32_t version;
	size_t size, mhz, mtime, mtime_width, callee_kernel, anon_start;
};

static const struct layout layouts[] = {
	{ "11-64", 0x11, 88, 32, 40, 8, 48, 64 },
	{ "11-a8", 0x11, 88, 32, 40, 4, 44, 64 },
	{ "11-a4", 0x11, 76, 28, 36, 4, 40, 56 },
	{ "12-a8", 0x12, 88, 32, 40, 8, 48, 64 },
	{ "12-a4", 0x12, 80, 28, 36, 8, 44, 60 },
	{ "13-a8", 0x13, 72, 32, 40, 8, 48, 56 },
	{ "13-a4", 0x13, 64, 28, 36, 8, 44, 48 },
	{ NULL },
};

static unsigned char file[88 + 32 + 20 * CAPACITY] = "DAE\n";
static int big_endian;

static void put(size_t offset, size_t width, uint64_t value)
{
	for (size_t i = 0; i < width; i++, value >>= 8)
		file[offset + (big_endian ? width - 1 - i : i)] =
			(unsigned char)value;
}

static void put_table(size_t start)
{
	size_t in_use = 1;
	char line[64];

	while (in_use < CAPACITY - 1 && fgets(line, sizeof(line), stdin)) {
		size_t node = start + 32 + 16 * in_use++;
		char *rest;

		put(node, 8, strtoull(line, &rest, 0));
		put(node + 8, 4, strtoull(rest, NULL, 0));
	}
	/* A table that has grown has leftovers past the nodes in use. */
	put(start + 32 + 16 * in_use + 8, 4, 9999);
	put(start, 4, CAPACITY);
	put(start + 4, 4, in_use);
}

int main(int argc, char **argv)
{
	const struct layout *layout = layouts;
	const double mhz = 666.5;
	uint64_t mhz_bits;

	while (argc == 7 && layout->name && strcmp(layout->name, argv[1]) != 0)
		layout++;
	if (argc != 7 || !layout->name)
		return 2;
	big_endian = !strcmp(argv[2], "big");
	memcpy(&mhz_bits, &mhz, sizeof(mhz));
	put(4, 4, layout->version);
	put(8, 4, CORTEX_A9);
	put(24, 4, strtoull(argv[4], NULL, 0));
	put(layout->mhz, 8, mhz_bits);
	put(layout->mtime, layout->mtime_width, strtoull(argv[3], NULL, 0));
	put(layout->callee_kernel, 4, strtoull(argv[5], NULL, 0));
	put(layout->anon_start, 8, strtoull(argv[6], NULL, 0));
	put_table(layout->size);
	return fwrite(file, layout->size + 32 + 20 * (size_t)CAPACITY, 1,
		      stdout) != 1;
}
