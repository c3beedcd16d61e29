# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
libhost_a_SOURCES += \
	lib/profile/builder.c \
	lib/profile/builder.h \
	lib/profile/diff.c \
	lib/profile/diff.h \
	lib/profile/filter.c \
	lib/profile/filter.h \
	lib/profile/forest.c \
	lib/profile/forest.h \
	lib/profile/input.c \
	lib/profile/leaves.c \
	lib/profile/load.h \
	lib/profile/match.c \
	lib/profile/names.c \
	lib/profile/private.h \
	lib/profile/profile.c \
	lib/profile/profile.h \
	lib/profile/query.c \
	lib/profile/read.c \
	lib/profile/reshape.c \
	lib/profile/summary.c \
	lib/profile/summary.h \
	lib/profile/table.c \
	lib/profile/tree.c \
	lib/profile/tree.h

unit_tests += tests/unit/profile
tests_unit_profile_SOURCES = tests/unit/profile.c \
	tests/unit/allocation.c tests/unit/allocation.h
tests_unit_profile_LDFLAGS = $(AM_LDFLAGS) $(failing_allocations)
endif
