# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
bin_PROGRAMS += tickprof
tickprof_LDADD = $(host_ldadd)
dist_man_MANS += man/tickprof.1
tickprof_SOURCES = \
	utils/tickprof/input.c \
	utils/tickprof/input.h \
	utils/tickprof/main.c \
	utils/tickprof/verbs.h

check_PROGRAMS += tests/tools/script_profile
tests_tools_script_profile_LDADD = $(board_ldadd)
endif

include utils/tickprof/export/local.mk
include utils/tickprof/files/local.mk
include utils/tickprof/page/local.mk
include utils/tickprof/verbs/local.mk
include utils/tickprof/views/local.mk
