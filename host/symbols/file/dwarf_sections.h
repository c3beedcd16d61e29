/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file's DWARF sections, unpacked and relocated so that libdw can read them. */
#ifndef TP_SYMBOLS_FILE_DWARF_SECTIONS_H
#define TP_SYMBOLS_FILE_DWARF_SECTIONS_H

#include <elfutils/libdw.h>

#include "host/symbols/file/file.h"

/* The caller ends the result with dwarf_end(). NULL: libdw cannot read it. */
Dwarf *tp_dwarf_begin(struct tp_file *file);
/*
 * After that, the bytes of a section, such as "line" for .debug_line. There are
 * none if it is missing, or if `file` is NULL.
 */
struct tp_blob tp_dwarf_part(const struct tp_file *file, const char *wanted);

#endif
