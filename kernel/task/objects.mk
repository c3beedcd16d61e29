# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-y += task/family.o task/usage.o
