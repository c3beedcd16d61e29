# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/control/events.c \
	lib/control/events.h \
	lib/control/message.c \
	lib/control/message.h \
	lib/control/socket.c \
	lib/control/socket.h \
	lib/control/status.c \
	lib/control/status.h

if HOST_TOOLS
unit_tests += tests/unit/control
endif
