# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/session/session.c \
	lib/session/session.h
