/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Strict parsers for what people type. Each takes the whole string or nothing,
 * and returns 0, -EINVAL (not of that form) or -ERANGE (too large).
 */
#ifndef TP_BASE_PARSE_H
#define TP_BASE_PARSE_H

#include <stdint.h>

/* Base 0 is decimal, or hexadecimal after "0x". Base 16 allows the "0x". */
int tp_parse_u64(const char *text, unsigned int base, uint64_t *value);
/* Base 0, and at most `max`. */
int tp_parse_u32(const char *text, uint32_t max, uint32_t *value);
/* A decimal such as "2.5", times `scale`, rounded down. */
int tp_parse_scaled(const char *text, uint64_t scale, uint64_t *value);
/* The same, perhaps followed by "%". */
int tp_parse_percent(const char *text, uint64_t scale, uint64_t *value);
/*
 * "20us", "1.5ms", "5s", "2m", "1h", "1m30s". A bare number counts `bare_unit_ns`; if
 * that is 0, only "0" may go without a unit.
 */
int tp_parse_time(const char *text, uint64_t bare_unit_ns, uint64_t *ns);
/* "250", "2k", "1.5kHz" or "100Hz", in whole hertz. */
int tp_parse_rate(const char *text, uint64_t *hz);
/* Bytes, or "64K", "1.5M", "2G": powers of 1024, perhaps with "B" or "iB". */
int tp_parse_size(const char *text, uint64_t *bytes);

#endif
