# SPDX-License-Identifier: GPL-2.0-or-later
ifeq ($(CONFIG_TICKPROF),y)
tickprof-y += boot/boot.o boot/marks.o
endif
