# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/base/buffer.c lib/base/buffer.h \
	lib/base/bytes.c lib/base/bytes.h \
	lib/base/crc32.c lib/base/crc32.h \
	lib/base/error.c lib/base/error.h \
	lib/base/intern.c lib/base/intern.h \
	lib/base/io.c lib/base/io.h \
	lib/base/macros.h \
	lib/base/parse.c lib/base/parse.h \
	lib/base/proc.c lib/base/proc.h \
	lib/base/text.c lib/base/text.h \
	lib/base/vec.c lib/base/vec.h

if HOST_TOOLS
unit_tests += tests/unit/base
endif
