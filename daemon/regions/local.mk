# SPDX-License-Identifier: GPL-2.0-or-later
tickprofd_SOURCES += \
	daemon/regions/callers.c \
	daemon/regions/callers.h \
	daemon/regions/regions.c \
	daemon/regions/regions.h
