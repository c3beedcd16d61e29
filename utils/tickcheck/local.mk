# SPDX-License-Identifier: GPL-2.0-or-later
bin_PROGRAMS += tickcheck
tickcheck_LDADD = $(board_ldadd)
tickcheck_SOURCES = \
	utils/tickcheck/checks.c \
	utils/tickcheck/checks.h \
	utils/tickcheck/findings.c \
	utils/tickcheck/findings.h \
	utils/tickcheck/folder.c \
	utils/tickcheck/folder.h \
	utils/tickcheck/main.c \
	utils/tickcheck/workload.c \
	utils/tickcheck/workload.h

dist_man_MANS += man/tickcheck.1
