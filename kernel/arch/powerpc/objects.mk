# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-isa := powerpc.o
tickprof-stack := $(if $(CONFIG_PPC32),powerpc/stack.o)
tickprof-unmask := $(if $(CONFIG_PPC32),powerpc/unmask.o)
tickprof-counter := powerpc/counter.o
tickprof-y += stack/portable-back_chain.o
