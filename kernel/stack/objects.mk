# SPDX-License-Identifier: GPL-2.0-or-later

tickprof-y += stack/kernel.o stack/rules.o stack/stepper.o stack/user.o
tickprof-y += stack/trail.o stack/view.o stack/walker.o

# The last line that applies wins.
tickprof-arch-y := generic
tickprof-arch-$(CONFIG_ARM) := arm
tickprof-arch-$(CONFIG_ARM64) := arm64
tickprof-arch-$(CONFIG_X86_64) := x86_64
ifdef CONFIG_64BIT
tickprof-arch-$(CONFIG_RISCV) := riscv64
else
tickprof-arch-$(CONFIG_MIPS) := mips
endif
tickprof-y += arch/$(tickprof-arch-y).o
