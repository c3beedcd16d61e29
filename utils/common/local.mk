# SPDX-License-Identifier: GPL-2.0-or-later
noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	utils/common/false_start.c utils/common/false_start.h \
	utils/common/json.c utils/common/json.h \
	utils/common/message.c utils/common/message.h \
	utils/common/output_file.c utils/common/output_file.h \
	utils/common/verb.c utils/common/verb.h
