# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
tickprof_SOURCES += \
	utils/tickprof/live/kit.c \
	utils/tickprof/live/kit.h \
	utils/tickprof/live/record.c \
	utils/tickprof/live/request.c \
	utils/tickprof/live/request.h \
	utils/tickprof/live/top.c \
	utils/tickprof/live/top.h \
	utils/tickprof/live/top_screen.c \
	utils/tickprof/live/top_table.c \
	utils/tickprof/live/via.c \
	utils/tickprof/live/via.h
endif
