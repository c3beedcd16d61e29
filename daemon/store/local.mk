# SPDX-License-Identifier: GPL-2.0-or-later
tickprofd_SOURCES += \
	daemon/store/compact.c \
	daemon/store/disk.c \
	daemon/store/folder.c \
	daemon/store/merge.c \
	daemon/store/private.h \
	daemon/store/ram.c \
	daemon/store/scribe.c \
	daemon/store/scribe.h \
	daemon/store/storage.c \
	daemon/store/storage.h \
	daemon/store/store.c \
	daemon/store/store.h \
	daemon/store/stream.c
