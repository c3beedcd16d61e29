# SPDX-License-Identifier: GPL-2.0-or-later
counter-y := bank.o calibrate.o counter.o events.o mmio.o set.o share.o tally.o
counter-$(CONFIG_PERF_EVENTS) += perf.o

counter-arch-$(CONFIG_ARM) := arm.o armv6.o
counter-arch-$(CONFIG_ARM64) := arm.o
counter-arch-$(CONFIG_MIPS) := mips.o
counter-arch-$(CONFIG_RISCV) := riscv.o
counter-arch-$(CONFIG_X86) := x86.o

tickprof-y += $(addprefix counter/,$(counter-y) $(or $(counter-arch-y),generic.o))
