# SPDX-License-Identifier: GPL-2.0-or-later
include_HEADERS = include/tickprof.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = libtickprof/tickprof.pc
exampledir = $(docdir)/examples
dist_example_DATA = libtickprof/example.c
dist_man_MANS += man/libtickprof.3

lib_LIBRARIES = libtickprof/libtickprof.a
libtickprof_libtickprof_a_SOURCES = \
	libtickprof/hardware.h \
	libtickprof/regions.c \
	libtickprof/ring.c \
	libtickprof/ring.h \
	libtickprof/tickprof.c
libtickprof_libtickprof_a_CFLAGS = $(TP_CFLAGS) -fPIC

# One small ELF library is not worth what libtool adds to every configure.
if SHARED_LIBRARY
sharedexecdir = $(libdir)
sharedexec_PROGRAMS = libtickprof/libtickprof.so.1
libtickprof_libtickprof_so_1_SOURCES = $(libtickprof_libtickprof_a_SOURCES)
libtickprof_libtickprof_so_1_CFLAGS = $(TP_CFLAGS) -fPIC
libtickprof_libtickprof_so_1_LDFLAGS = -shared -pthread -Wl,-soname,libtickprof.so.1
libtickprof_libtickprof_so_1_LDADD =

install-exec-local:
	$(MKDIR_P) "$(DESTDIR)$(libdir)"
	rm -f "$(DESTDIR)$(libdir)/libtickprof.so"
	$(LN_S) libtickprof.so.1 "$(DESTDIR)$(libdir)/libtickprof.so"

uninstall-local:
	rm -f "$(DESTDIR)$(libdir)/libtickprof.so"
endif
