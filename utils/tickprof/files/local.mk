# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
tickprof_SOURCES += \
	utils/tickprof/files/precious.c \
	utils/tickprof/files/precious.h \
	utils/tickprof/files/result_file.c \
	utils/tickprof/files/result_file.h
endif
