# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/samplefile/account.c \
	lib/samplefile/decoder.c \
	lib/samplefile/format.h \
	lib/samplefile/gaps.c \
	lib/samplefile/gaps.h \
	lib/samplefile/item.c \
	lib/samplefile/ledger.c \
	lib/samplefile/ledger.h \
	lib/samplefile/packed.c \
	lib/samplefile/private.h \
	lib/samplefile/read_path.c \
	lib/samplefile/reader.c \
	lib/samplefile/reader.h \
	lib/samplefile/record.c \
	lib/samplefile/record.h \
	lib/samplefile/spool.c \
	lib/samplefile/sums.c \
	lib/samplefile/types.c \
	lib/samplefile/writer.c \
	lib/samplefile/writer.h
dist_man_MANS += man/tprof.5

if HAVE_CHECK
unit_tests += tests/unit/samplefile
tests_unit_samplefile_SOURCES = tests/unit/samplefile.c \
	tests/unit/allocation.c tests/unit/allocation.h \
	tests/unit/tally.c tests/unit/tally.h
tests_unit_samplefile_LDFLAGS = $(AM_LDFLAGS) $(failing_allocations)
endif
