# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each folder's local.mk adds to the lists below. libboard.a needs only libc and
# goes into every program; libhost.a is for the host's tools alone.

ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -include config.h -I$(top_srcdir) $(HOST_CFLAGS) \
	-DTP_DATADIR='"$(pkgdatadir)"'
AM_CFLAGS = $(TP_CFLAGS) $(CHECK_CFLAGS)
AM_LDFLAGS = $(TP_LDFLAGS)
AM_DISTCHECK_CONFIGURE_FLAGS = --enable-oprofile-names

bin_PROGRAMS =
check_PROGRAMS =
dist_man_MANS =
noinst_HEADERS =
BUILT_SOURCES =
CLEANFILES =
# Whole folders, so that a new test, page or driver file needs no line here.
EXTRA_DIST = CHANGELOG.md COPYING.LIB include kernel man portable

noinst_LIBRARIES = libboard.a
libboard_a_SOURCES =
if HOST_TOOLS
noinst_LIBRARIES += libhost.a
libhost_a_SOURCES =
endif

board_ldadd = libcommon.a libboard.a
host_ldadd = libcommon.a libhost.a libboard.a $(HOST_LIBS)

# A board's programs are compiled for size, but for the files that most samples
# or most learning pass through.
hot_files = $(addprefix daemon/source/driver/,rings samples) \
	$(addprefix daemon/unwind/,backlog rulebook walk) \
	$(addprefix lib/base/,crc32 intern) \
	$(addprefix lib/samplefile/,sums writer) \
	$(addprefix lib/unwind/analysis/,code proof skim) \
	libtickprof/%-regions portable/step/step
override CFLAGS += $(if $(filter $(hot_files:=.o),$@),,$(SIZE_CFLAGS))
# Code that neither sums samples nor analyses code may give up more speed for size.
# The kit sets CONTROL_CFLAGS.
control_files = utils/% oprofile/% \
	$(addprefix daemon/,audit/% images/% regions/% source/perf/% \
		source/process.o store/%) \
	$(addprefix daemon/,$(addsuffix .o,agenda board budget command_line pacing \
		profiler requests segment server silence unwind/files unwind/stored \
		$(addprefix source/driver/,boot events names notes source))) \
	$(addprefix lib/base/,buffer.o error.o io.o parse.o proc.o text.o vec.o) \
	lib/unwind/go.o lib/unwind/tables/% portable/step/signal.o \
	$(addprefix lib/samplefile/,account.o decoder.o gaps.o item.o ledger.o \
		packed.o reader.o record.o spool.o types.o) \
	$(addprefix lib/,control/% device/% elf/% events/% jit/% options/% session/% \
		settings/%)
override CFLAGS += $(if $(filter $(control_files),$@),$(CONTROL_CFLAGS))

# LINK:PROGRAM, for --enable-oprofile-names.
oprofile_links =
# tests/unit/NAME is built from tests/unit/NAME.c.
unit_tests =

include kernel/local.mk
include lib/base/local.mk
include lib/control/local.mk
include lib/device/local.mk
include lib/elf/local.mk
include lib/events/local.mk
include lib/jit/local.mk
include lib/options/local.mk
include lib/samplefile/local.mk
include lib/session/local.mk
include lib/settings/local.mk
include host/symbols/local.mk
include lib/transfer/local.mk
include lib/unwind/local.mk
include portable/local.mk
include oprofile/files/local.mk
include host/profile/local.mk
include host/query/local.mk
include host/input/local.mk
include utils/common/local.mk
include utils/tickprof/local.mk
include libtickprof/local.mk
include utils/tickprof/live/local.mk
include oprofile/report/local.mk
include daemon/local.mk
include utils/tickctl/local.mk
include utils/tickcheck/local.mk
include oprofile/control/local.mk
include packaging/local.mk
include scripts/dev/local.mk
include tests/unit/local.mk

if OPROFILE_NAMES
install-exec-hook:
	for link in $(oprofile_links); do \
		rm -f "$(DESTDIR)$(bindir)/$${link%:*}" && \
		$(LN_S) "$${link#*:}" "$(DESTDIR)$(bindir)/$${link%:*}" || exit; \
	done

uninstall-hook:
	for link in $(oprofile_links); do \
		rm -f "$(DESTDIR)$(bindir)/$${link%:*}"; \
	done
endif
