// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/crc32.h"

#include "lib/base/bytes.h"

/*
 * The CRC is linear, so a byte's entry is the XOR of one constant per set bit.
 * That lets the compiler build the tables.
 */
#define TERM(byte, bit, value) ((byte) >> (bit)&1 ? (value) : 0U)
#define ENTRY(b, v0, v1, v2, v3, v4, v5, v6, v7)                             \
	(TERM(b, 0, v0) ^ TERM(b, 1, v1) ^ TERM(b, 2, v2) ^ TERM(b, 3, v3) ^ \
	 TERM(b, 4, v4) ^ TERM(b, 5, v5) ^ TERM(b, 6, v6) ^ TERM(b, 7, v7))
#define FOUR(b, ...)                                        \
	ENTRY(b, __VA_ARGS__), ENTRY((b) + 1, __VA_ARGS__), \
		ENTRY((b) + 2, __VA_ARGS__), ENTRY((b) + 3, __VA_ARGS__)
#define SIXTEEN(b, ...)                                   \
	FOUR(b, __VA_ARGS__), FOUR((b) + 4, __VA_ARGS__), \
		FOUR((b) + 8, __VA_ARGS__), FOUR((b) + 12, __VA_ARGS__)
#define QUARTER(b, ...)                                          \
	SIXTEEN(b, __VA_ARGS__), SIXTEEN((b) + 16, __VA_ARGS__), \
		SIXTEEN((b) + 32, __VA_ARGS__), SIXTEEN((b) + 48, __VA_ARGS__)
#define TABLE(...)                                         \
	QUARTER(0, __VA_ARGS__), QUARTER(64, __VA_ARGS__), \
		QUARTER(128, __VA_ARGS__), QUARTER(192, __VA_ARGS__)

/* Table n is for a byte that n more follow, so a word takes one step. */
static const uint32_t tables[4][256] = {
	{ TABLE(0x77073096U, 0xee0e612cU, 0x076dc419U, 0x0edb8832U, 0x1db71064U,
		0x3b6e20c8U, 0x76dc4190U, 0xedb88320U) },
	{ TABLE(0x191b3141U, 0x32366282U, 0x646cc504U, 0xc8d98a08U, 0x4ac21251U,
		0x958424a2U, 0xf0794f05U, 0x3b83984bU) },
	{ TABLE(0x01c26a37U, 0x0384d46eU, 0x0709a8dcU, 0x0e1351b8U, 0x1c26a370U,
		0x384d46e0U, 0x709a8dc0U, 0xe1351b80U) },
	{ TABLE(0xb8bc6765U, 0xaa09c88bU, 0x8f629757U, 0xc5b428efU, 0x5019579fU,
		0xa032af3eU, 0x9b14583dU, 0xed59b63bU) },
};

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
