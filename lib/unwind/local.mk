# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/unwind/analysis/analysis.c \
	lib/unwind/analysis/analysis.h \
	lib/unwind/analysis/backwards.c \
	lib/unwind/analysis/code.c \
	lib/unwind/analysis/emulator.c \
	lib/unwind/analysis/ends.c \
	lib/unwind/analysis/epilogue.c \
	lib/unwind/analysis/flow.c \
	lib/unwind/analysis/frame.c \
	lib/unwind/analysis/marks.c \
	lib/unwind/analysis/millicode.c \
	lib/unwind/analysis/places.c \
	lib/unwind/analysis/private.h \
	lib/unwind/analysis/prologue.c \
	lib/unwind/analysis/proof.c \
	lib/unwind/analysis/quick.c \
	lib/unwind/analysis/segment.c \
	lib/unwind/analysis/segment.h \
	lib/unwind/analysis/skim.c \
	lib/unwind/go.c \
	lib/unwind/go.h \
	lib/unwind/prepared.c \
	lib/unwind/prepared.h \
	lib/unwind/rules.c \
	lib/unwind/rules.h \
	lib/unwind/tables/cfi.c \
	lib/unwind/tables/cfi_run.c \
	lib/unwind/tables/exidx.c \
	lib/unwind/tables/rule_set.c \
	lib/unwind/tables/rule_set.h \
	lib/unwind/tables/stream.c \
	lib/unwind/tables/tables.h

if HOST_TOOLS
libhost_a_SOURCES += \
	lib/unwind/analysis/function.c lib/unwind/analysis/function.h \
	lib/unwind/prepare.c

unit_tests += tests/unit/unwind
tests_unit_unwind_SOURCES = tests/unit/unwind.c \
	tests/unit/elf_image.c tests/unit/elf_image.h
dist_man_MANS += man/tickprof-prepare.1
endif

if HAVE_CHECK
check_PROGRAMS += tests/tools/compare_rules
tests_tools_compare_rules_LDADD = $(host_ldadd)
check_PROGRAMS += tests/tools/relearn
tests_tools_relearn_LDADD = $(host_ldadd)
check_PROGRAMS += tests/tools/shadow_stack
tests_tools_shadow_stack_SOURCES = tests/tools/shadow_stack.c \
	tests/tools/guest.c tests/tools/guest.h
tests_tools_shadow_stack_LDADD = $(host_ldadd)
endif
