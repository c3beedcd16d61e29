# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
libhost_a_SOURCES += \
	host/input/bundle.c host/input/bundle.h \
	host/input/gzip.c host/input/gzip.h \
	host/input/input.c \
	host/input/leaves.c \
	host/input/load.h \
	host/input/loader.h \
	host/input/read.c
endif
