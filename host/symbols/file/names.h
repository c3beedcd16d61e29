/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a file says of an address: its function and its source line. */
#ifndef TP_SYMBOLS_FILE_NAMES_H
#define TP_SYMBOLS_FILE_NAMES_H

#include <stdbool.h>
#include <stdint.h>

#define TP_MAX_INLINES 128
#define TP_FOLD_SEPARATOR " | "

struct tp_function {
	const char *name; /* demangled; NULL when it has none */
	const char *raw_name; /* as the linker knows it */
	uint64_t start;
	uint64_t size; /* 0 when it has no name */
	bool folded; /* several functions share the code; the name lists them */
};

struct tp_line {
	const char *function; /* demangled; NULL when not known */
	const char *raw_function;
	const char *file; /* as on the build machine; NULL when not known */
	uint32_t line; /* 0 when not known */
};

/* The caller frees the result. NULL if `name` is no C++, Rust or D name. */
char *tp_demangle(const char *name);

#endif
