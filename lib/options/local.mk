# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/options/command.c \
	lib/options/command.h \
	lib/options/help.c \
	lib/options/option.c \
	lib/options/option.h
