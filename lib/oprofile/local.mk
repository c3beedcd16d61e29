# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
libhost_a_SOURCES += \
	lib/oprofile/cells.c \
	lib/oprofile/cells.h \
	lib/oprofile/old_file.c \
	lib/oprofile/old_file.h \
	lib/oprofile/old_images.c \
	lib/oprofile/old_images.h \
	lib/oprofile/old_path.c \
	lib/oprofile/old_path.h \
	lib/oprofile/old_session.c \
	lib/oprofile/old_session.h \
	lib/oprofile/spec.c \
	lib/oprofile/spec.h \
	lib/oprofile/view.c \
	lib/oprofile/view.h
endif
libboard_a_SOURCES += lib/oprofile/daemonrc.c lib/oprofile/daemonrc.h
