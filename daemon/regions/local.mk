# SPDX-License-Identifier: GPL-2.0-or-later
tickprofd_SOURCES += \
	daemon/regions/callers.c \
	daemon/regions/callers.h \
	daemon/regions/regions.c \
	daemon/regions/regions.h

if HOST_TOOLS
unit_tests += tests/unit/regions
tests_unit_regions_SOURCES = tests/unit/regions.c daemon/regions/callers.c \
	daemon/regions/regions.c
endif
