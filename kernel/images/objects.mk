# SPDX-License-Identifier: GPL-2.0-or-later
images-y := file.o finder.o held.o images.o layout.o maps.o modules.o \
	registry.o space.o symbol.o vmlinux.o
images-$(CONFIG_FSNOTIFY) += unmount.o

tickprof-y += $(addprefix images/,$(images-y))
