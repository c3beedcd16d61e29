# SPDX-License-Identifier: GPL-2.0-or-later
AC_PREREQ([2.69])
AC_INIT([tickprof], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_SRCDIR([include/uapi/tickprof.h])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_PROG_MKDIR_P
PKG_PROG_PKG_CONFIG

TP_SWITCH([host-tools], [yes], [build only the board's programs, with libc alone])
TP_SWITCH([oprofile-names], [no], [install links named opcontrol, opreport and so on])
TP_SWITCH([werror], [no], [treat compiler warnings as errors])
TP_SWITCH([sanitizers], [no], [build with ASan and UBSan])

TP_COMPILER_FLAGS
AS_IF([test "$enable_host_tools" = no], [TP_LARGE_TIME])

AS_IF([test "$enable_host_tools" = yes], [
	TP_HOST_MODULE([libelf], [libelf-dev])
	TP_HOST_MODULE([libdw], [libdw-dev])
	TP_HOST_MODULE([ncursesw], [libncurses-dev])
	TP_HOST_MODULE([zlib], [zlib1g-dev])
	TP_HOST_MODULE([libarchive], [libarchive-dev])
	TP_HOST_MODULE([libzstd], [libzstd-dev])
	TP_BINUTILS
	HOST_LIBS="$HOST_LIBS -lm"
	PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
])
AC_SUBST([HOST_CFLAGS])
AC_SUBST([HOST_LIBS])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AS_CASE([" $CC $CFLAGS $LDFLAGS "], [*" -static "*|*" -static-pie "*],
	[shared_library=no], [shared_library=yes])
AM_CONDITIONAL([SHARED_LIBRARY], [test "$shared_library" = yes])

AC_CONFIG_FILES([Makefile libtickprof/tickprof.pc])
AC_OUTPUT
