# SPDX-License-Identifier: GPL-2.0-or-later
tickprofd_SOURCES += \
	daemon/audit/audit.c \
	daemon/audit/audit.h \
	daemon/audit/census.c \
	daemon/audit/census.h
