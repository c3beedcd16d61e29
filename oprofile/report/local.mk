# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
tickprof_SOURCES += \
	oprofile/report/command.c \
	oprofile/report/command.h \
	oprofile/report/entries.c \
	oprofile/report/image_table.c \
	oprofile/report/layout.c \
	oprofile/report/main.c \
	oprofile/report/opannotate.c \
	oprofile/report/oparchive.c \
	oprofile/report/opgprof.c \
	oprofile/report/opimport.c \
	oprofile/report/opreport.c \
	oprofile/report/opreport.h \
	oprofile/report/paths.c \
	oprofile/report/session.c \
	oprofile/report/symbol_table.c \
	oprofile/report/text.c \
	oprofile/report/xml.c \
	oprofile/report/xml.h \
	oprofile/report/xml_tables.c
oprofile_links += opreport:tickprof opannotate:tickprof oparchive:tickprof \
	opgprof:tickprof opimport:tickprof
if OPROFILE_NAMES
dist_man_MANS += man/opreport.1 man/opannotate.1 man/oparchive.1 \
	man/opgprof.1 man/opimport.1
endif
endif
