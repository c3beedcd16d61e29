# SPDX-License-Identifier: GPL-2.0-or-later
tickprofd_SOURCES += \
	daemon/source/driver/boot.c \
	daemon/source/driver/driver.h \
	daemon/source/driver/events.c \
	daemon/source/driver/names.c \
	daemon/source/driver/notes.c \
	daemon/source/driver/rings.c \
	daemon/source/driver/samples.c \
	daemon/source/driver/source.c
