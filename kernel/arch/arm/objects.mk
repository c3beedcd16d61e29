# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-isa := arm.o arm_decode.o arm_thumb.o
tickprof-stack := arm/stack.o
tickprof-unmask := arm/unmask.o
tickprof-counter := arm/counter.o
tickprof-counter += $(if $(CONFIG_CPU_V6)$(CONFIG_CPU_V6K),arm/counter_armv6.o)
