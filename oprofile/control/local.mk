# SPDX-License-Identifier: GPL-2.0-or-later
tickctl_SOURCES += \
	utils/tickctl/oprofile/actions.c \
	utils/tickctl/oprofile/arguments.c \
	utils/tickctl/oprofile/opcontrol.c \
	utils/tickctl/oprofile/opcontrol.h \
	utils/tickctl/oprofile/saved.c
oprofile_links += opcontrol:tickctl
if OPROFILE_NAMES
dist_man_MANS += man/opcontrol.1 man/ophelp.1
endif
