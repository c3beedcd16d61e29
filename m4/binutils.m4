# SPDX-License-Identifier: GPL-2.0-or-later

# Debian's plain libbfd knows only this machine's architecture, so the
# multiarch build comes first.
AC_DEFUN([TP_BINUTILS], [
AC_CHECK_LIB([bfd-multiarch], [bfd_init],
	[HOST_LIBS="-lopcodes-multiarch -lbfd-multiarch $HOST_LIBS"], [
	TP_HOST_LIBRARY([bfd], [bfd_init], [binutils-multiarch-dev])
	TP_HOST_LIBRARY([opcodes], [disassembler], [binutils-multiarch-dev])
	], [$HOST_LIBS])
AC_CHECK_TYPE([fprintf_styled_ftype],
	[AC_DEFINE([HAVE_STYLED_DISASSEMBLY], [1],
		[libopcodes takes a second print function, as from 2.39.])],
	[], [[#include <dis-asm.h>]])
AC_CHECK_FUNC([dlopen], [], [HOST_LIBS="$HOST_LIBS -ldl"])])
