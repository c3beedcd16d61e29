# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
libhost_a_SOURCES += \
	lib/symbols/binary.c lib/symbols/binary.h \
	lib/symbols/bundle.c lib/symbols/bundle.h \
	lib/symbols/code.c \
	lib/symbols/debuginfo.c lib/symbols/debuginfo.h \
	lib/symbols/debuginfod.c \
	lib/symbols/decompress.c lib/symbols/decompress.h \
	lib/symbols/disassemble.c \
	lib/symbols/explain.c \
	lib/symbols/file.c lib/symbols/file.h \
	lib/symbols/finder.c lib/symbols/finder.h \
	lib/symbols/layout.c \
	lib/symbols/libbfd.c lib/symbols/libbfd.h \
	lib/symbols/linetable.c lib/symbols/linetable.h \
	lib/symbols/ranges.c lib/symbols/ranges.h \
	lib/symbols/search.c \
	lib/symbols/source.c lib/symbols/source.h \
	lib/symbols/symbols.h \
	lib/symbols/symtab.c lib/symbols/symtab.h \
	lib/symbols/tar.c lib/symbols/tar.h \
	lib/symbols/tree.c lib/symbols/tree.h
endif

if HAVE_CHECK
check_PROGRAMS += tests/tools/fake_profile tests/tools/symbolize
tests_tools_fake_profile_LDADD = $(board_ldadd)
tests_tools_symbolize_LDADD = $(host_ldadd)
endif
