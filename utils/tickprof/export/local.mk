# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
tickprof_SOURCES += \
	utils/tickprof/export/callgrind.c \
	utils/tickprof/export/export.c \
	utils/tickprof/export/export.h \
	utils/tickprof/export/firefox.c \
	utils/tickprof/export/firefox.h \
	utils/tickprof/export/firefox_markers.c \
	utils/tickprof/export/firefox_threads.c \
	utils/tickprof/export/folded.c \
	utils/tickprof/export/gmon.c \
	utils/tickprof/export/gmon_writer.c \
	utils/tickprof/export/gmon_writer.h \
	utils/tickprof/export/html.c \
	utils/tickprof/export/json.c \
	utils/tickprof/export/otlp.c \
	utils/tickprof/export/otlp_dictionary.c \
	utils/tickprof/export/otlp_dictionary.h \
	utils/tickprof/export/pprof.c \
	utils/tickprof/export/protobuf.c \
	utils/tickprof/export/protobuf.h \
	utils/tickprof/export/samples.c \
	utils/tickprof/export/speedscope.c
endif
