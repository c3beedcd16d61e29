# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-isa := mips.o mips16.o
tickprof-stack := mips/stack.o
tickprof-unmask := $(if $(CONFIG_CPU_MICROMIPS),,mips/unmask.o)
tickprof-counter := mips/counter.o
tickprof-kvm := $(if $(tickprof-cfi),,mips/kvm.o)
