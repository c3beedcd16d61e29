/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TP_BASE_CRC32_H
#define TP_BASE_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* The CRC-32 of Ethernet and gzip. Start from 0, or go on from a result. */
uint32_t tp_crc32(uint32_t crc, const void *bytes, size_t size);

#endif
