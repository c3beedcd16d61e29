/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Credits code that was inlined from a library to the line that called for it.
 * A library is known by where its source lay when the program was built.
 */
#ifndef TP_QUERY_OWN_LINES_H
#define TP_QUERY_OWN_LINES_H

#include <stdbool.h>

/* Besides the compiler's, the system's and the package managers'. */
struct tp_libraries {
	const char *const *patterns; /* ends in NULL, or is NULL */
};

/* A pattern is a glob, or the name of a folder or file within the path. */
bool tp_is_library_file(const struct tp_libraries *libraries, const char *file);

#endif
