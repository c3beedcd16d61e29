# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/jit/find.c \
	lib/jit/list.c lib/jit/list.h
