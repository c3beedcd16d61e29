# SPDX-License-Identifier: GPL-2.0-or-later
tickprofd_SOURCES += \
	daemon/images/filter.c \
	daemon/images/generated.c \
	daemon/images/generated.h \
	daemon/images/images.c \
	daemon/images/images.h \
	daemon/images/kernel.c \
	daemon/images/mappings.c

if HOST_TOOLS
unit_tests += tests/unit/generated
tests_unit_generated_SOURCES = tests/unit/generated.c daemon/images/generated.c \
	daemon/images/images.c daemon/images/kernel.c
endif
