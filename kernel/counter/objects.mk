# SPDX-License-Identifier: GPL-2.0-or-later
counter-y := bank.o calibrate.o counter.o events.o mmio.o pmu.o service.o \
	set.o share.o tally.o
counter-$(CONFIG_PERF_EVENTS) += perf.o

tickprof-y += $(addprefix counter/,$(counter-y))
