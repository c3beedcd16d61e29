# SPDX-License-Identifier: GPL-2.0-or-later
tickprofd_SOURCES += \
	daemon/source/perf/events.c \
	daemon/source/perf/files.c \
	daemon/source/perf/kallsyms.c \
	daemon/source/perf/pace.c \
	daemon/source/perf/perf.h \
	daemon/source/perf/sample.c \
	daemon/source/perf/source.c \
	daemon/source/perf/tasks.c \
	daemon/source/perf/waits.c
