# SPDX-License-Identifier: GPL-2.0-or-later
if HOST_TOOLS
libhost_a_SOURCES += \
	host/query/clock.c \
	host/query/distinct_names.c \
	host/query/filter.c \
	host/query/filter.h \
	host/query/match.c \
	host/query/missing.c \
	host/query/missing.h \
	host/query/own_lines.c \
	host/query/own_lines.h \
	host/query/private.h \
	host/query/query.c \
	host/query/range.c \
	host/query/range.h \
	host/query/regions.c \
	host/query/regions.h \
	host/query/reshape.c \
	host/query/short_name.c \
	host/query/short_name.h \
	host/query/table.c \
	host/query/tree.c \
	host/query/tree.h \
	host/query/results/diff.c \
	host/query/results/diff.h \
	host/query/results/families.c \
	host/query/results/families.h \
	host/query/results/listing.c \
	host/query/results/listing.h \
	host/query/results/passing.c \
	host/query/results/passing.h \
	host/query/results/rank.c \
	host/query/results/rank.h \
	host/query/results/region_list.c \
	host/query/results/region_list.h \
	host/query/results/sheet.c \
	host/query/results/sheet.h

unit_tests += tests/unit/short_name
endif
