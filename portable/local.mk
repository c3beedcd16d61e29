# SPDX-License-Identifier: GPL-2.0-or-later
# The driver compiles the same files: see kernel/arch/objects.mk.

libboard_a_SOURCES += \
	portable/arch/arch.c \
	portable/arch/arm.c \
	portable/arch/arm64.c \
	portable/arch/arm_decode.c \
	portable/arch/arm_thumb.c \
	portable/arch/loongarch.c \
	portable/arch/mips.c \
	portable/arch/mips16.c \
	portable/arch/powerpc.c \
	portable/arch/riscv.c \
	portable/arch/x86.c \
	portable/step/back_chain.c \
	portable/step/from_copy.c \
	portable/step/goroutine.c \
	portable/step/guess.c \
	portable/step/places.c \
	portable/step/record.c \
	portable/step/signal.c \
	portable/step/step.c

if HOST_TOOLS
unit_tests += tests/unit/arch tests/unit/step tests/unit/step_code
unit_tests += tests/unit/step_places tests/unit/trail
tests_unit_trail_SOURCES = tests/unit/trail.c portable/step/trail.c
unit_tests += tests/unit/back_chain tests/unit/script_name
noinst_HEADERS += tests/unit/step_fixture.h
else
AM_CPPFLAGS += -DTP_BOARD_ONLY
endif
