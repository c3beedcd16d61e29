# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
tickprof_SOURCES += \
	utils/tickprof/verbs/annotate.c \
	utils/tickprof/verbs/annotate.h \
	utils/tickprof/verbs/annotate_assembly.c \
	utils/tickprof/verbs/annotate_source.c \
	utils/tickprof/verbs/archive.c \
	utils/tickprof/verbs/archive_sources.c \
	utils/tickprof/verbs/archive_sources.h \
	utils/tickprof/verbs/diff.c \
	utils/tickprof/verbs/diff.h \
	utils/tickprof/verbs/diff_table.c \
	utils/tickprof/verbs/diff_verdict.c \
	utils/tickprof/verbs/info.c \
	utils/tickprof/verbs/prepare.c \
	utils/tickprof/verbs/report.c \
	utils/tickprof/verbs/report.h \
	utils/tickprof/verbs/report_boot.c \
	utils/tickprof/verbs/report_processes.c \
	utils/tickprof/verbs/report_regions.c \
	utils/tickprof/verbs/report_table.c \
	utils/tickprof/verbs/report_tree.c \
	utils/tickprof/verbs/report_waits.c
endif
