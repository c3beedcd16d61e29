# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/transfer/armour.h \
	lib/transfer/armour_read.c \
	lib/transfer/armour_write.c \
	lib/transfer/link.c lib/transfer/link.h \
	lib/transfer/terminal_log.c lib/transfer/terminal_log.h

if HAVE_CHECK
unit_tests += tests/unit/armour
endif
