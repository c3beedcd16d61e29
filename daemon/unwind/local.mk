# SPDX-License-Identifier: GPL-2.0-or-later
unwinder_sources = \
	daemon/unwind/backlog.c \
	daemon/unwind/backlog.h \
	daemon/unwind/files.c \
	daemon/unwind/files.h \
	daemon/unwind/rulebook.c \
	daemon/unwind/rulebook.h \
	daemon/unwind/unwind.c \
	daemon/unwind/unwind.h \
	daemon/unwind/walk.c \
	daemon/unwind/walk.h
tickprofd_SOURCES += $(unwinder_sources)
# In the library, so that a fuzz target can link it.
libboard_a_SOURCES += daemon/unwind/stored.c daemon/unwind/stored.h

if HOST_TOOLS
unit_tests += tests/unit/unwinder
tests_unit_unwinder_SOURCES = tests/unit/unwinder.c $(unwinder_sources) \
	tests/unit/allocation.c tests/unit/allocation.h \
	tests/unit/elf_image.c tests/unit/elf_image.h \
	daemon/images/images.c daemon/images/kernel.c daemon/images/mappings.c
tests_unit_unwinder_LDFLAGS = $(AM_LDFLAGS) $(failing_allocations) \
	-Wl,--wrap=ioctl,--wrap=pread,--wrap=pread64
unit_tests += tests/unit/agenda
tests_unit_agenda_SOURCES = tests/unit/agenda.c daemon/agenda.c \
	daemon/budget.c daemon/pacing.c
unit_tests += tests/unit/rulebook
tests_unit_rulebook_SOURCES = tests/unit/rulebook.c daemon/unwind/rulebook.c \
	daemon/images/images.c daemon/images/kernel.c
endif
