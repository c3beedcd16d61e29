# SPDX-License-Identifier: GPL-2.0-or-later
if HAVE_CHECK
check_LIBRARIES = libunit.a
libunit_a_SOURCES = tests/unit/main.c tests/unit/unit.h
check_PROGRAMS += $(unit_tests)
TESTS = $(unit_tests)
# What a program links unless it says otherwise, which only unit tests don't.
LDADD = libunit.a $(host_ldadd) $(CHECK_LIBS)
else
check-local:
	@echo "The unit tests need the host tools and Check (Debian: check)."; false
endif
failing_allocations = -Wl,--wrap=calloc,--wrap=realloc
