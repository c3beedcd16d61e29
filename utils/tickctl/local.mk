# SPDX-License-Identifier: GPL-2.0-or-later
bin_PROGRAMS += tickctl
tickctl_LDADD = $(board_ldadd)
tickctl_SOURCES = \
	utils/tickctl/child.c \
	utils/tickctl/child.h \
	utils/tickctl/client.c \
	utils/tickctl/client.h \
	utils/tickctl/doctor.c \
	utils/tickctl/dump.c \
	utils/tickctl/launch.c \
	utils/tickctl/main.c \
	utils/tickctl/record.c \
	utils/tickctl/recording.c \
	utils/tickctl/recording.h \
	utils/tickctl/remote.c \
	utils/tickctl/reset.c \
	utils/tickctl/save.c \
	utils/tickctl/send.c \
	utils/tickctl/shutdown.c \
	utils/tickctl/snapshot.c \
	utils/tickctl/start.c \
	utils/tickctl/status.c \
	utils/tickctl/stop.c \
	utils/tickctl/stored.c \
	utils/tickctl/stored.h \
	utils/tickctl/summary.c \
	utils/tickctl/tally.c \
	utils/tickctl/tally.h \
	utils/tickctl/verbs.c \
	utils/tickctl/verbs.h

oprofile_links += ophelp:tickctl
tickctl_SOURCES += \
	utils/tickctl/counters.c \
	utils/tickctl/event_options.c \
	utils/tickctl/event_options.h \
	utils/tickctl/events.c \
	utils/tickctl/ophelp.c \
	utils/tickctl/stat.c \
	utils/tickctl/stat.h \
	utils/tickctl/stat_events.c \
	utils/tickctl/stat_spans.c

dist_man_MANS += man/tickctl.1
