# SPDX-License-Identifier: GPL-2.0-or-later
tickctl_SOURCES += \
	utils/tickctl/record/child.c \
	utils/tickctl/record/child.h \
	utils/tickctl/record/record.c \
	utils/tickctl/record/recording.c \
	utils/tickctl/record/recording.h
