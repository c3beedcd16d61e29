# SPDX-License-Identifier: GPL-2.0-or-later
bin_PROGRAMS += tickctl
tickctl_LDADD = $(board_ldadd)
tickctl_SOURCES = \
	utils/tickctl/client.c \
	utils/tickctl/client.h \
	utils/tickctl/counters.c \
	utils/tickctl/doctor.c \
	utils/tickctl/event_options.c \
	utils/tickctl/event_options.h \
	utils/tickctl/events.c \
	utils/tickctl/launch.c \
	utils/tickctl/main.c \
	utils/tickctl/mark.c \
	utils/tickctl/select_events.c \
	utils/tickctl/sessions.c \
	utils/tickctl/status.c \
	utils/tickctl/stored.c \
	utils/tickctl/stored.h \
	utils/tickctl/summary.c \
	utils/tickctl/verbs.c \
	utils/tickctl/verbs.h

dist_man_MANS += man/tickctl.1

include utils/tickctl/record/local.mk
include utils/tickctl/remote/local.mk
include utils/tickctl/stat/local.mk
