# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/samplefile/decoder.c lib/samplefile/decoder.h \
	lib/samplefile/format.h \
	lib/samplefile/ledger.c lib/samplefile/ledger.h \
	lib/samplefile/read_path.c \
	lib/samplefile/reader.c lib/samplefile/reader.h \
	lib/samplefile/record.c lib/samplefile/record.h \
	lib/samplefile/schema.c lib/samplefile/schema.h \
	lib/samplefile/spool.c lib/samplefile/spool.h \
	lib/samplefile/sums.c lib/samplefile/sums.h \
	lib/samplefile/writer.c lib/samplefile/writer.h
dist_man_MANS += man/tprof.5

if HAVE_CHECK
unit_tests += tests/unit/samplefile
tests_unit_samplefile_SOURCES = tests/unit/samplefile.c \
	tests/unit/allocation.c tests/unit/allocation.h \
	tests/unit/tally.c tests/unit/tally.h
tests_unit_samplefile_LDFLAGS = $(AM_LDFLAGS) $(failing_allocations)
endif
