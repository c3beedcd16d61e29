# SPDX-License-Identifier: GPL-2.0-or-later
tickprofd_SOURCES += \
	daemon/source/process.c \
	daemon/source/process.h \
	daemon/source/source.h
