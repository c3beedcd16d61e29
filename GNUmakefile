# SPDX-License-Identifier: GPL-2.0-or-later
# Lets "make board-kit" work before ./configure, and without the host's libraries.

ifneq ($(wildcard Makefile),)
include Makefile
else
.PHONY: all board-kit check install
all check install:
	@echo "Run ./configure first (in a git checkout, autoreconf -i before it)." >&2
	@echo "Only 'make board-kit KDIR=... CROSS_COMPILE=...' works without." >&2
	@false

board-kit:
	@+$(SHELL) packaging/kit/board-kit
endif
