# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
tickprof_SOURCES += \
	utils/tickprof/views/busyness.h \
	utils/tickprof/views/caveats.c \
	utils/tickprof/views/caveats.h \
	utils/tickprof/views/facts.c \
	utils/tickprof/views/facts.h \
	utils/tickprof/views/grid.c \
	utils/tickprof/views/grid.h \
	utils/tickprof/views/info_json.c \
	utils/tickprof/views/info_json.h \
	utils/tickprof/views/labels.c \
	utils/tickprof/views/labels.h \
	utils/tickprof/views/output.c \
	utils/tickprof/views/output.h \
	utils/tickprof/views/progress.c \
	utils/tickprof/views/progress.h \
	utils/tickprof/views/regions.c \
	utils/tickprof/views/regions.h \
	utils/tickprof/views/scripts.c \
	utils/tickprof/views/scripts.h \
	utils/tickprof/views/stack_end.c \
	utils/tickprof/views/stack_end.h
endif
