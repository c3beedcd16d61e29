# SPDX-License-Identifier: GPL-2.0-or-later
libboard_a_SOURCES += \
	lib/events/assign.c \
	lib/events/catalog.c \
	lib/events/catalog.h \
	lib/events/choice.h \
	lib/events/conf.c \
	lib/events/load.c \
	lib/events/machine.c \
	lib/events/machine.h \
	lib/events/masks.c \
	lib/events/parser.c \
	lib/events/parser.h \
	lib/events/reasons.c \
	lib/events/reasons.h \
	lib/events/selection.c \
	lib/events/selection.h \
	lib/events/spec.c \
	lib/events/suggest.c \
	lib/events/table.c

nobase_dist_pkgdata_DATA = \
	events/arm/armv6/events \
	events/arm/armv7-ca7/events \
	events/arm/armv7-ca9/events \
	events/arm/armv7-common/events \
	events/arm/armv7-core/events \
	events/arm/armv8-ca53/events \
	events/arm/armv8-pmuv3-common/events \
	events/arm/mpcore/events \
	events/counters.conf \
	events/cpus.conf \
	events/loongarch/la464/events \
	events/mips/24K/events \
	events/mips/74K/events \
	events/mips/common/events \
	events/powerpc/e500/events \
	events/riscv/sbi/events \
	events/riscv/sifive-u74/events \
	events/riscv/sifive-u74/unit_masks \
	events/spans/arm/syscall \
	events/spans/arm64/kvm \
	events/spans/arm64/syscall \
	events/spans/i386/syscall \
	events/spans/loongarch64/kvm \
	events/spans/loongarch64/syscall \
	events/spans/mips32/kvm \
	events/spans/mips32/syscall \
	events/spans/other/softirq \
	events/spans/powerpc32/syscall \
	events/spans/riscv64/kvm \
	events/spans/riscv64/syscall \
	events/spans/x86_64/kvm \
	events/spans/x86_64/syscall \
	events/x86/common/events

dist_man_MANS += man/tickprof-events.5

if HOST_TOOLS
unit_tests += tests/unit/counter_arith tests/unit/events
endif
