# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-isa := loongarch.o
tickprof-stack := $(if $(CONFIG_64BIT),loongarch/stack.o)
tickprof-unmask := loongarch/unmask.o
tickprof-counter := $(if $(CONFIG_64BIT),loongarch/counter.o)
tickprof-kvm := $(if $(tickprof-cfi),,loongarch/kvm.o)
