# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-isa := arm64.o $(if $(CONFIG_COMPAT),arm.o arm_decode.o arm_thumb.o)
tickprof-stack := arm64/stack.o
tickprof-unmask := arm64/unmask.o
tickprof-counter := arm/counter.o
tickprof-kvm := arm64/kvm.o
