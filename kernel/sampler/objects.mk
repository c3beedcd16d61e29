# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-y += $(addprefix sampler/,accounts.o blank.o buffer.o lateness.o \
	process.o sample.o sampler.o settings.o timer.o wall.o)
ifdef CONFIG_IRQ_WORK
tickprof-$(CONFIG_TRACEPOINTS) += sampler/wakers.o
endif
