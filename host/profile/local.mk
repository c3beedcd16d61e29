# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
libhost_a_SOURCES += \
	host/profile/application.c \
	host/profile/builder.c \
	host/profile/builder.h \
	host/profile/forest.c \
	host/profile/forest.h \
	host/profile/homes.c \
	host/profile/kind.c \
	host/profile/kind.h \
	host/profile/map.h \
	host/profile/names.c \
	host/profile/private.h \
	host/profile/profile.c \
	host/profile/profile.h \
	host/profile/summary.c \
	host/profile/summary.h \
	host/profile/tasks.c \
	host/profile/waits.c \
	host/profile/warnings.c

unit_tests += tests/unit/profile
tests_unit_profile_SOURCES = tests/unit/profile.c \
	tests/unit/allocation.c tests/unit/allocation.h
tests_unit_profile_LDFLAGS = $(AM_LDFLAGS) $(failing_allocations)
endif
