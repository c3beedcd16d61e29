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
AC_SUBST([TP_CFLAGS])
AC_SUBST([TP_LDFLAGS])])
