# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
libhost_a_SOURCES += \
	host/symbols/binary.c \
	host/symbols/binary.h \
	host/symbols/carrier.c \
	host/symbols/code.c \
	host/symbols/code.h \
	host/symbols/debuginfod.c \
	host/symbols/disassemble.c \
	host/symbols/explain.c \
	host/symbols/finder.c \
	host/symbols/fold.c \
	host/symbols/locate.c \
	host/symbols/private.h \
	host/symbols/search.c \
	host/symbols/source.c \
	host/symbols/source.h \
	host/symbols/split_files.c \
	host/symbols/symbols.h \
	host/symbols/tree.c \
	host/symbols/file/copy.c \
	host/symbols/file/debuginfo.c \
	host/symbols/file/decompress.c \
	host/symbols/file/dwarf_sections.c \
	host/symbols/file/dwarf_sections.h \
	host/symbols/file/file.c \
	host/symbols/file/file.h \
	host/symbols/file/go.c \
	host/symbols/file/ifunc.c \
	host/symbols/file/layout.c \
	host/symbols/file/libbfd.c \
	host/symbols/file/linetable.c \
	host/symbols/file/mapping.c \
	host/symbols/file/mapping.h \
	host/symbols/file/names.h \
	host/symbols/file/ranges.c \
	host/symbols/file/split.c \
	host/symbols/file/split.h \
	host/symbols/file/symtab.c \
	host/symbols/file/tables.h
endif

if HAVE_CHECK
check_PROGRAMS += tests/tools/fake_profile tests/tools/symbolize
tests_tools_fake_profile_LDADD = $(board_ldadd)
tests_tools_symbolize_LDADD = $(host_ldadd)
endif
