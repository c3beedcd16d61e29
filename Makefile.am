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
EXTRA_DIST = COPYING.LIB kernel man

noinst_LIBRARIES = libboard.a
libboard_a_SOURCES =
if HOST_TOOLS
noinst_LIBRARIES += libhost.a
libhost_a_SOURCES =
endif

board_ldadd = libcommon.a libboard.a
host_ldadd = libcommon.a libhost.a libboard.a $(HOST_LIBS)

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
include lib/samplefile/local.mk
include lib/session/local.mk
include lib/settings/local.mk
include lib/symbols/local.mk
include lib/transfer/local.mk
include lib/unwind/local.mk
include lib/unwind/step.mk
include lib/oprofile/local.mk
include lib/profile/local.mk
include utils/common/local.mk
include utils/tickprof/local.mk
include libtickprof/local.mk
include utils/tickprof/live/local.mk
include utils/tickprof/oprofile/local.mk
include daemon/local.mk
include utils/tickctl/local.mk
include utils/tickctl/oprofile/local.mk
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
