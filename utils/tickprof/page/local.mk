# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
tickprof_SOURCES += \
	utils/tickprof/page/cells.c \
	utils/tickprof/page/cells.h \
	utils/tickprof/page/lanes.c \
	utils/tickprof/page/lanes.h \
	utils/tickprof/page/outline.c \
	utils/tickprof/page/outline.h \
	utils/tickprof/page/page.c \
	utils/tickprof/page/page.h \
	utils/tickprof/page/regions.c \
	utils/tickprof/page/regions.h \
	utils/tickprof/page/samples.c \
	utils/tickprof/page/samples.h \
	utils/tickprof/page/sources.c \
	utils/tickprof/page/sources.h \
	utils/tickprof/page/timeline.c \
	utils/tickprof/page/timeline.h
nodist_tickprof_SOURCES = utils/tickprof/page_files.c
endif

page_dir = $(srcdir)/utils/tickprof/page/browser
# In the order in which they run.
page_scripts = \
	$(page_dir)/data.js \
	$(page_dir)/state.js \
	$(page_dir)/selection.js \
	$(page_dir)/tally.js \
	$(page_dir)/boxes.js \
	$(page_dir)/search.js \
	$(page_dir)/comparison.js \
	$(page_dir)/format.js \
	$(page_dir)/colours.js \
	$(page_dir)/elements.js \
	$(page_dir)/header.js \
	$(page_dir)/controls.js \
	$(page_dir)/status.js \
	$(page_dir)/activity.js \
	$(page_dir)/gauges.js \
	$(page_dir)/regions.js \
	$(page_dir)/range.js \
	$(page_dir)/timeline.js \
	$(page_dir)/flame.js \
	$(page_dir)/table.js \
	$(page_dir)/details.js \
	$(page_dir)/viewer.js
page_files = $(page_dir)/body.html $(page_dir)/style.css $(page_scripts)
EXTRA_DIST += $(page_files)
CLEANFILES += utils/tickprof/page_files.c

utils/tickprof/page_files.c: $(page_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && embed() { \
		echo "const unsigned char $$1[] = {" && shift && \
		od -An -v -tu1 "$$@" | sed 's/[0-9][0-9]*/&,/g' && echo '0 };'; \
	} && { \
		echo '#include "utils/tickprof/page/page.h"' && \
		embed page_body $(page_dir)/body.html && \
		embed page_style $(page_dir)/style.css && \
		embed page_script $(page_scripts); \
	} >$@.part && mv $@.part $@
