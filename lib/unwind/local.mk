# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/unwind/analysis.c lib/unwind/analysis.h \
	lib/unwind/cfi.c lib/unwind/cfi.h \
	lib/unwind/cfi_run.c \
	lib/unwind/code.c lib/unwind/code.h \
	lib/unwind/decode.h \
	lib/unwind/decode_arm.c \
	lib/unwind/decode_arm64.c \
	lib/unwind/decode_mips.c \
	lib/unwind/decode_riscv.c \
	lib/unwind/decode_thumb.c \
	lib/unwind/ends.c \
	lib/unwind/epilogue.c \
	lib/unwind/exidx.c lib/unwind/exidx.h \
	lib/unwind/flow.c lib/unwind/flow.h \
	lib/unwind/frame.c lib/unwind/frame.h \
	lib/unwind/machine.c lib/unwind/machine.h \
	lib/unwind/marks.c lib/unwind/marks.h \
	lib/unwind/prepared.c lib/unwind/prepared.h \
	lib/unwind/rule_set.c \
	lib/unwind/rules.c lib/unwind/rules.h \
	lib/unwind/stream.c lib/unwind/stream.h

if HOST_TOOLS
libhost_a_SOURCES += \
	lib/unwind/function.c lib/unwind/function.h \
	lib/unwind/prepare.c

unit_tests += tests/unit/unwind tests/unit/rule_cache
tests_unit_unwind_SOURCES = tests/unit/unwind.c \
	tests/unit/elf_image.c tests/unit/elf_image.h
tests_unit_rule_cache_SOURCES = tests/unit/rule_cache.c daemon/unwind_cache.c
dist_man_MANS += man/tickprof-prepare.1
endif

if HAVE_CHECK
check_PROGRAMS += tests/tools/compare_rules
tests_tools_compare_rules_LDADD = $(host_ldadd)
endif
