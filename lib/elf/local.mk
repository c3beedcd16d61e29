# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/elf/dynamic.c \
	lib/elf/elf.c lib/elf/elf.h \
	lib/elf/go_table.c lib/elf/go_table.h \
	lib/elf/identity.c \
	lib/elf/private.h \
	lib/elf/read.c

if HOST_TOOLS
unit_tests += tests/unit/elf
tests_unit_elf_SOURCES = tests/unit/elf.c \
	tests/unit/elf_image.c tests/unit/elf_image.h
endif
