# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
bin_PROGRAMS += tickprof
tickprof_LDADD = $(host_ldadd)
dist_man_MANS += man/tickprof.1
tickprof_SOURCES = \
	utils/tickprof/annotate.c \
	utils/tickprof/annotate.h \
	utils/tickprof/annotate_assembly.c \
	utils/tickprof/annotate_source.c \
	utils/tickprof/archive.c \
	utils/tickprof/cmdline.c \
	utils/tickprof/cmdline.h \
	utils/tickprof/diff.c \
	utils/tickprof/diff.h \
	utils/tickprof/diff_table.c \
	utils/tickprof/export.c \
	utils/tickprof/export.h \
	utils/tickprof/export_callgrind.c \
	utils/tickprof/export_folded.c \
	utils/tickprof/export_gmon.c \
	utils/tickprof/export_html.c \
	utils/tickprof/export_json.c \
	utils/tickprof/export_pprof.c \
	utils/tickprof/export_speedscope.c \
	utils/tickprof/facts.c \
	utils/tickprof/facts.h \
	utils/tickprof/gmon.c \
	utils/tickprof/gmon.h \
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
	utils/tickprof/page.c \
	utils/tickprof/page.h \
	utils/tickprof/prepare.c \
	utils/tickprof/progress.c \
	utils/tickprof/progress.h \
	utils/tickprof/report.c \
	utils/tickprof/report.h \
	utils/tickprof/report_boot.c \
	utils/tickprof/report_table.c \
	utils/tickprof/report_tree.c \
	utils/tickprof/verbs.h
nodist_tickprof_SOURCES = utils/tickprof/page_files.c

check_PROGRAMS += tests/tools/script_profile
tests_tools_script_profile_LDADD = $(board_ldadd)
endif

page_dir = $(srcdir)/utils/tickprof/page
# In the order in which they run.
page_scripts = $(page_dir)/model.js $(page_dir)/look.js $(page_dir)/flame.js \
	$(page_dir)/strip.js $(page_dir)/table.js $(page_dir)/viewer.js
page_files = $(page_dir)/body.html $(page_dir)/style.css $(page_scripts)
EXTRA_DIST += $(page_files)
CLEANFILES += utils/tickprof/page_files.c

utils/tickprof/page_files.c: $(page_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && embed() { \
		echo "const unsigned char $$1[] = {" && shift && \
		od -An -v -tu1 "$$@" | sed 's/[0-9][0-9]*/&,/g' && echo '0 };'; \
	} && { \
		echo '#include "utils/tickprof/page.h"' && \
		embed page_body $(page_dir)/body.html && \
		embed page_style $(page_dir)/style.css && \
		embed page_script $(page_scripts); \
	} >$@.part && mv $@.part $@
