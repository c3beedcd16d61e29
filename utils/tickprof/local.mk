# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
bin_PROGRAMS += tickprof
tickprof_LDADD = $(host_ldadd)
tickprof_SOURCES = \
	utils/tickprof/annotate.c \
	utils/tickprof/annotate.h \
	utils/tickprof/annotate_assembly.c \
	utils/tickprof/annotate_source.c \
	utils/tickprof/archive.c \
	utils/tickprof/cmdline.c \
	utils/tickprof/cmdline.h \
	utils/tickprof/export.c \
	utils/tickprof/export.h \
	utils/tickprof/export_folded.c \
	utils/tickprof/facts.c \
	utils/tickprof/facts.h \
	utils/tickprof/grid.c \
	utils/tickprof/grid.h \
	utils/tickprof/info.c \
	utils/tickprof/info.h \
	utils/tickprof/info_json.c \
	utils/tickprof/input.c \
	utils/tickprof/input.h \
	utils/tickprof/json.c \
	utils/tickprof/json.h \
	utils/tickprof/labels.c \
	utils/tickprof/labels.h \
	utils/tickprof/main.c \
	utils/tickprof/output.c \
	utils/tickprof/output.h \
	utils/tickprof/progress.c \
	utils/tickprof/progress.h \
	utils/tickprof/report.c \
	utils/tickprof/report.h \
	utils/tickprof/report_table.c \
	utils/tickprof/report_tree.c \
	utils/tickprof/verbs.h
endif
