# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-isa := x86.o
tickprof-stack := $(if $(CONFIG_64BIT),x86/stack.o)
tickprof-unmask := x86/unmask.o
tickprof-counter := x86/counter.o
tickprof-kvm := $(if $(tickprof-cfi),,x86/kvm.o)
