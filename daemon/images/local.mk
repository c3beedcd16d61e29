# SPDX-License-Identifier: GPL-2.0-or-later
tickprofd_SOURCES += \
	daemon/images/filter.c \
	daemon/images/generated.c \
	daemon/images/generated.h \
	daemon/images/images.c \
	daemon/images/images.h \
	daemon/images/kernel.c \
	daemon/images/mappings.c
