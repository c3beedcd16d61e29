# SPDX-License-Identifier: GPL-2.0-or-later
bin_PROGRAMS += tickprofd
tickprofd_LDADD = $(board_ldadd)
tickprofd_SOURCES = \
	daemon/board.c \
	daemon/board.h \
	daemon/driver.h \
	daemon/driver_boot.c \
	daemon/driver_notes.c \
	daemon/driver_rings.c \
	daemon/driver_source.c \
	daemon/events.c \
	daemon/events.h \
	daemon/images.c \
	daemon/images.h \
	daemon/kallsyms.c \
	daemon/kallsyms.h \
	daemon/kernel_images.c \
	daemon/kernel_images.h \
	daemon/main.c \
	daemon/mappings.c \
	daemon/mappings.h \
	daemon/perf.h \
	daemon/perf_events.c \
	daemon/perf_files.c \
	daemon/perf_files.h \
	daemon/perf_sample.c \
	daemon/perf_source.c \
	daemon/perf_tasks.c \
	daemon/perf_tasks.h \
	daemon/profiler.c \
	daemon/profiler.h \
	daemon/recorder.c \
	daemon/recorder.h \
	daemon/requests.c \
	daemon/requests.h \
	daemon/server.c \
	daemon/server.h \
	daemon/sessions.c \
	daemon/sessions.h \
	daemon/snapshot.c \
	daemon/snapshot.h \
	daemon/source.h \
	daemon/store.h \
	daemon/store_folder.c \
	daemon/store_ram.c \
	daemon/store_stream.c \
	daemon/unwind.c \
	daemon/unwind.h \
	daemon/unwind_cache.c \
	daemon/unwind_cache.h \
	daemon/unwind_files.c \
	daemon/unwind_files.h

dist_man_MANS += man/tickprofd.8 man/tickprof.conf.5
