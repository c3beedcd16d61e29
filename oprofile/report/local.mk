# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
tickprof_SOURCES += \
	utils/tickprof/oprofile/assembly_listing.c \
	utils/tickprof/oprofile/command.c \
	utils/tickprof/oprofile/command.h \
	utils/tickprof/oprofile/entries.c \
	utils/tickprof/oprofile/image_table.c \
	utils/tickprof/oprofile/opannotate.c \
	utils/tickprof/oprofile/opannotate.h \
	utils/tickprof/oprofile/oparchive.c \
	utils/tickprof/oprofile/opgprof.c \
	utils/tickprof/oprofile/opimport.c \
	utils/tickprof/oprofile/opreport.c \
	utils/tickprof/oprofile/opreport.h \
	utils/tickprof/oprofile/paths.c \
	utils/tickprof/oprofile/paths.h \
	utils/tickprof/oprofile/session.c \
	utils/tickprof/oprofile/session.h \
	utils/tickprof/oprofile/source_listing.c \
	utils/tickprof/oprofile/symbol_name.c \
	utils/tickprof/oprofile/symbol_table.c \
	utils/tickprof/oprofile/text.c \
	utils/tickprof/oprofile/text.h \
	utils/tickprof/oprofile/xml.c \
	utils/tickprof/oprofile/xml.h \
	utils/tickprof/oprofile/xml_tables.c
oprofile_links += opreport:tickprof opannotate:tickprof oparchive:tickprof \
	opgprof:tickprof opimport:tickprof
if OPROFILE_NAMES
dist_man_MANS += man/opreport.1 man/opannotate.1 man/oparchive.1 \
	man/opgprof.1 man/opimport.1
endif
endif
