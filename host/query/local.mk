# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
libhost_a_SOURCES += \
	host/query/diff.c \
	host/query/diff.h \
	host/query/distinct_names.c \
	host/query/filter.c \
	host/query/filter.h \
	host/query/listing.c \
	host/query/listing.h \
	host/query/match.c \
	host/query/missing.c \
	host/query/missing.h \
	host/query/own_lines.c \
	host/query/own_lines.h \
	host/query/passing.c \
	host/query/passing.h \
	host/query/private.h \
	host/query/query.c \
	host/query/range.c \
	host/query/range.h \
	host/query/rank.c \
	host/query/rank.h \
	host/query/reshape.c \
	host/query/sheet.c \
	host/query/sheet.h \
	host/query/short_name.c \
	host/query/short_name.h \
	host/query/table.c \
	host/query/tree.c \
	host/query/tree.h

unit_tests += tests/unit/short_name
endif
