# SPDX-License-Identifier: GPL-2.0-or-later
tickctl_SOURCES += \
	utils/tickctl/stat/events.c \
	utils/tickctl/stat/spans.c \
	utils/tickctl/stat/stat.c \
	utils/tickctl/stat/stat.h \
	utils/tickctl/stat/usage.c
