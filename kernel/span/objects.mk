# SPDX-License-Identifier: GPL-2.0-or-later
# CONFIG_TICKPROF_SPANS=n on make's command line leaves spans out.
CONFIG_TICKPROF_SPANS ?= y

ifeq ($(CONFIG_TICKPROF_SPANS),y)
ccflags-y += -DTP_WANT_SPANS
tickprof-$(CONFIG_TRACEPOINTS) += $(addprefix span/,file.o hooks.o kvm.o probes.o sums.o)
endif
