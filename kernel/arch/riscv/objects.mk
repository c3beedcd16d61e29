# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-isa := riscv.o
tickprof-stack := $(if $(CONFIG_64BIT),riscv/stack.o)
tickprof-unmask := riscv/unmask.o
tickprof-counter := riscv/counter.o
tickprof-kvm := $(if $(tickprof-cfi),,riscv/kvm.o)
