// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/query/own_lines.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "host/query/private.h"

/* A cross compiler has these under its own prefix, or under a sysroot. */
static const char *const usual_libraries[] = { "usr/include",
					       "usr/local/include",
					       "usr/*-linux-*/include",
					       "include/c++",
					       "lib/gcc",
					       "lib/gcc-cross",
					       "lib/clang",
					       "sysroot/include",
					       "rustc/*/library",
					       "rustlib/src",
					       "rust/deps",
					       ".cargo/registry",
					       "cargo/registry",
					       ".cargo/git",
					       ".conan",
					       ".conan2",
					       "vcpkg_installed",
					       "pkg/mod",
					       NULL };

/* Whether the pattern matches some whole components of the path. */
static bool lies_within(const char *path, const char *pattern)
{
	while (fnmatch(pattern, path, FNM_LEADING_DIR) != 0) {
		path = strchr(path, '/');
		if (!path++)
			return false;
	}
	return true;
}

static bool lies_within_any(const char *path, const char *const *patterns)
{
	for (; patterns && *patterns; patterns++)
		if (lies_within(path, *patterns))
			return true;
	return false;
}

bool tp_is_library_file(const struct tp_libraries *libraries, const char *file)
{
	return file && (lies_within_any(file, usual_libraries) ||
			lies_within_any(file, libraries->patterns));
}

/* Returns 1, 0 or -ENOMEM. Each file is matched against the patterns once. */
static int is_library(struct tp_placer *placer, const char *file)
{
	uint32_t *known = tp_map_at(&placer->is_library, (uintptr_t)file);

	if (!known)
		return -ENOMEM;
	if (*known == TP_NONE)
		*known = tp_is_library_file(placer->libraries, file);
	return (int)*known;
}

/* The outermost place stays: that function was not inlined. */
static int drop_libraries(struct tp_placer *placer, struct tp_place *places,
			  int length)
{
	int kept = 0;

	for (int i = 0; i < length; i++) {
		int drop =
			i + 1 < length ? is_library(placer, places[i].file) : 0;

		if (drop < 0)
			return drop;
		if (!drop)
			places[kept++] = places[i];
	}
	return kept;
}

int tp_find_places(struct tp_placer *placer, uint32_t frame, bool lines,
		   struct tp_place places[TP_MAX_INLINES])
{
	bool credits = placer->libraries && (lines || placer->inlines);
	int length = tp_profile_places(placer->profile, frame, lines,
				       placer->inlines || credits, places);

	if (credits && length > 1)
		length = drop_libraries(placer, places, length);
	if (placer->inlines || length <= 1)
		return length;
	places[0].function = places[length - 1].function;
	return 1;
}
