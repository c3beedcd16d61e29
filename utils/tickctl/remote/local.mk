# SPDX-License-Identifier: GPL-2.0-or-later
tickctl_SOURCES += \
	utils/tickctl/remote/remote.c \
	utils/tickctl/remote/send.c
