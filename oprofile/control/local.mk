# SPDX-License-Identifier: GPL-2.0-or-later
tickctl_SOURCES += \
	oprofile/control/actions.c \
	oprofile/control/arguments.c \
	oprofile/control/main.c \
	oprofile/control/opcontrol.c \
	oprofile/control/opcontrol.h \
	oprofile/control/ophelp.c \
	oprofile/control/saved.c
oprofile_links += opcontrol:tickctl ophelp:tickctl
if OPROFILE_NAMES
dist_man_MANS += man/opcontrol.1 man/ophelp.1
endif
