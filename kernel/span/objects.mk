# SPDX-License-Identifier: GPL-2.0-or-later
# CONFIG_TICKPROF_SPANS=n on make's command line leaves spans out.
CONFIG_TICKPROF_SPANS ?= y

ifeq ($(CONFIG_TICKPROF_SPANS),y)
ccflags-y += -DTP_WANT_SPANS
span-y := file.o hooks.o probes.o sums.o vm_exit.o
tickprof-$(CONFIG_TRACEPOINTS) += $(addprefix span/,$(span-y))
tickprof-$(CONFIG_TRACEPOINTS) += $(tickprof-kvm-objects)
endif
