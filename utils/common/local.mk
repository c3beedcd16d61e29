# SPDX-License-Identifier: GPL-2.0-or-later
noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	utils/common/message.c utils/common/message.h \
	utils/common/output_file.c utils/common/output_file.h
