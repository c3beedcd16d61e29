# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/device/device.c \
	lib/device/device.h \
	lib/device/memory.c \
	lib/device/memory.h \
	lib/device/module.c \
	lib/device/ration.c \
	lib/device/ration.h \
	lib/device/trust.c \
	lib/device/trust.h
