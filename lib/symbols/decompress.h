/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gzip, xz and zstd, told apart by their first bytes. */
#ifndef TP_SYMBOLS_DECOMPRESS_H
#define TP_SYMBOLS_DECOMPRESS_H

#include <stdbool.h>
#include <stddef.h>

bool tp_is_compressed(const void *data, size_t size);

/*
 * Returns a descriptor, which the caller closes, of a nameless file that holds
 * the plain bytes. -EBADMSG: damaged, or in no format that we know.
 */
int tp_decompress(const void *data, size_t size);

#endif
