# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/device/device.c \
	lib/device/device.h \
	lib/device/module.c
