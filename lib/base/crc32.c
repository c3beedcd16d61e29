// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/crc32.h"

#include "lib/base/bytes.h"

#define POLYNOMIAL 0xedb88320U

/* Table n is for a byte with n bytes after it, so a word takes one step. */
static uint32_t tables[4][256];

/* As constants, the tables would add 4 KB to each of the board's programs. */
static __attribute__((constructor)) void fill_tables(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t crc = byte;

		for (size_t table = 0; table < 4; table++) {
			for (int bit = 0; bit < 8; bit++)
				crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
			tables[table][byte] = crc;
		}
	}
}

uint32_t tp_crc32(uint32_t crc, const void *bytes, size_t size)
{
	const uint8_t *next = bytes;

	crc = ~crc;
	for (; size >= 4; size -= 4, next += 4) {
		crc ^= tp_load32(next, false);
		crc = tables[3][crc & 0xff] ^ tables[2][crc >> 8 & 0xff] ^
		      tables[1][crc >> 16 & 0xff] ^ tables[0][crc >> 24];
	}
	while (size--)
		crc = tables[0][(crc ^ *next++) & 0xff] ^ crc >> 8;
	return ~crc;
}
