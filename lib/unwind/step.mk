# SPDX-License-Identifier: GPL-2.0-or-later
# The stepper. The driver compiles the same files: see kernel/stack/stepper.c.

libboard_a_SOURCES += \
	lib/unwind/step.c \
	lib/unwind/step.h \
	lib/unwind/step_call.c \
	lib/unwind/step_guess.c \
	lib/unwind/step_peek.h \
	lib/unwind/step_peek_arm.c \
	lib/unwind/step_peek_mips.c \
	lib/unwind/step_peek_riscv.c \
	lib/unwind/step_private.h \
	lib/unwind/step_quick.h \
	lib/unwind/step_record.c \
	lib/unwind/step_signal.c

if HOST_TOOLS
unit_tests += tests/unit/step tests/unit/step_code
noinst_HEADERS += tests/unit/step_fixture.h
endif
