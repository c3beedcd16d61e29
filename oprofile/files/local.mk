# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
libhost_a_SOURCES += \
	oprofile/files/old_file.c \
	oprofile/files/old_file.h \
	oprofile/files/old_images.c \
	oprofile/files/old_images.h \
	oprofile/files/old_path.c \
	oprofile/files/old_path.h \
	oprofile/files/old_session.c \
	oprofile/files/old_session.h \
	oprofile/files/spec.c \
	oprofile/files/spec.h
endif
libboard_a_SOURCES += oprofile/files/daemonrc.c oprofile/files/daemonrc.h
