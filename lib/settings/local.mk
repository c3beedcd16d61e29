# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/settings/config.c \
	lib/settings/settings.c \
	lib/settings/settings.h
