// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/crc32.h"

/*
 * The CRC is linear, so a byte's entry is the XOR of one constant per set bit.
 * That lets the compiler build the table.
 */
#define TERM(byte, bit, value) ((byte) >> (bit)&1 ? (value) : 0U)
#define ENTRY(b)                                             \
	(TERM(b, 0, 0x77073096U) ^ TERM(b, 1, 0xee0e612cU) ^ \
	 TERM(b, 2, 0x076dc419U) ^ TERM(b, 3, 0x0edb8832U) ^ \
	 TERM(b, 4, 0x1db71064U) ^ TERM(b, 5, 0x3b6e20c8U) ^ \
	 TERM(b, 6, 0x76dc4190U) ^ TERM(b, 7, 0xedb88320U))
#define FOUR(b) ENTRY(b), ENTRY((b) + 1), ENTRY((b) + 2), ENTRY((b) + 3)
#define SIXTEEN(b) FOUR(b), FOUR((b) + 4), FOUR((b) + 8), FOUR((b) + 12)
#define QUARTER(b) \
	SIXTEEN(b), SIXTEEN((b) + 16), SIXTEEN((b) + 32), SIXTEEN((b) + 48)

static const uint32_t table[256] = { QUARTER(0), QUARTER(64), QUARTER(128),
				     QUARTER(192) };

uint32_t tp_crc32(uint32_t crc, const void *bytes, size_t size)
{
	const uint8_t *next = bytes;

	crc = ~crc;
	while (size--)
		crc = table[(crc ^ *next++) & 0xff] ^ crc >> 8;
	return ~crc;
}
