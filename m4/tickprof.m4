# SPDX-License-Identifier: GPL-2.0-or-later

# TP_SWITCH(NAME, DEFAULT, HELP): --enable-NAME, and a conditional of that name.
AC_DEFUN([TP_SWITCH], [
m4_pushdef([variable], [enable_]m4_translit([$1], [-], [_]))
AC_ARG_ENABLE([$1],
	[AS_HELP_STRING([--m4_if([$2], [yes], [disable], [enable])-$1], [$3])],
	[], [variable=$2])
AM_CONDITIONAL(m4_translit([$1], [-a-z], [_A-Z]), [test "$variable" = yes])
m4_popdef([variable])])

AC_DEFUN([TP_MISSING], [AC_MSG_ERROR([the host tools need $1 (Debian: $2).
Install it, or pass --disable-host-tools to build the board's side alone.])])

# TP_HOST_MODULE(PKG-CONFIG-NAME, DEBIAN-PACKAGE)
AC_DEFUN([TP_HOST_MODULE], [
AC_MSG_CHECKING([for $1])
PKG_CHECK_EXISTS([$1], [AC_MSG_RESULT([yes])], [TP_MISSING([$1], [$2])])
HOST_CFLAGS="$HOST_CFLAGS $($PKG_CONFIG --cflags $1)"
HOST_LIBS="$HOST_LIBS $($PKG_CONFIG --libs $1)"])

# TP_HOST_LIBRARY(LIBRARY, FUNCTION, DEBIAN-PACKAGE)
AC_DEFUN([TP_HOST_LIBRARY], [
AC_CHECK_LIB([$1], [$2], [HOST_LIBS="-l$1 $HOST_LIBS"],
	[TP_MISSING([lib$1], [$3])], [$HOST_LIBS])])

# Asks for a 64-bit time_t, without which stat() fails on a file dated after 2038.
# Not for the host's tools, whose libraries may pass a struct stat of the old size.
AC_DEFUN([TP_LARGE_TIME], [
AC_MSG_CHECKING([whether _TIME_BITS=64 widens time_t])
m4_pushdef([is_wide], [[#include <time.h>
_Static_assert(sizeof(time_t) == 8, "");]])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([is_wide])], [widens=no], [
	AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#define _TIME_BITS 64
]is_wide])], [widens=yes], [widens=no])])
m4_popdef([is_wide])
AC_MSG_RESULT([$widens])
AS_IF([test $widens = yes], [AC_DEFINE([_TIME_BITS], [64], [The width of time_t.])])])

# Sets TP_CFLAGS and TP_LDFLAGS. Unused code is dropped at link time, so that
# one library can serve the board's small programs.
AC_DEFUN([TP_COMPILER_FLAGS], [
TP_CFLAGS="-std=gnu11 -ffunction-sections -fdata-sections -Wall -Wextra \
-Wno-unused-parameter -Wshadow -Wundef -Wvla -Wformat=2 -Wno-format-nonliteral \
-Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition \
-Wdeclaration-after-statement -Wwrite-strings -Wpointer-arith -Wconversion"
TP_LDFLAGS="-Wl,--gc-sections -Wl,--as-needed"
AS_IF([test "$enable_werror" = yes], [TP_CFLAGS="$TP_CFLAGS -Werror"])
AS_IF([test "$enable_sanitizers" = yes], [TP_CFLAGS="$TP_CFLAGS \
-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
# Variables in one section share a base address, which makes the code smaller.
AS_IF([test "$enable_host_tools" = no], [TP_CFLAGS="$TP_CFLAGS -fno-data-sections"])
AS_CASE(["$enable_host_tools $CFLAGS "], ["no"*" -O2 "*], [SIZE_CFLAGS=-Os])
AC_SUBST([SIZE_CFLAGS])
AC_SUBST([TP_CFLAGS])
AC_SUBST([TP_LDFLAGS])])
