# SPDX-License-Identifier: GPL-2.0-or-later
bin_PROGRAMS += tickprofd
tickprofd_LDADD = libboard.a
# Binding each function at its first call would take time from the recording.
tickprofd_LDFLAGS = $(AM_LDFLAGS) -pthread -Wl,-z,now
tickprofd_SOURCES = \
	daemon/agenda.c \
	daemon/board.c \
	daemon/board.h \
	daemon/budget.c \
	daemon/budget.h \
	daemon/command_line.c \
	daemon/command_line.h \
	daemon/main.c \
	daemon/pacing.c \
	daemon/pacing.h \
	daemon/profiler.c \
	daemon/profiler.h \
	daemon/recorder.c \
	daemon/recorder.h \
	daemon/requests.c \
	daemon/segment.c \
	daemon/segment.h \
	daemon/server.c \
	daemon/server.h \
	daemon/silence.c \
	daemon/silence.h

if HOST_TOOLS
unit_tests += tests/unit/budget
tests_unit_budget_SOURCES = tests/unit/budget.c daemon/budget.c
endif

dist_man_MANS += man/tickprofd.8 man/tickprof.conf.5

include daemon/audit/local.mk
include daemon/images/local.mk
include daemon/regions/local.mk
include daemon/source/local.mk
include daemon/source/driver/local.mk
include daemon/source/perf/local.mk
include daemon/store/local.mk
include daemon/unwind/local.mk
