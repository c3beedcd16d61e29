/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The architectures that tickprof knows, and those that this build runs on. */
#ifndef TP_ARCH_LIST_H
#define TP_ARCH_LIST_H

#include "include/uapi/tickprof.h"

/*
 * A row for each enum tickprof_abi. The name is that of its descriptor,
 * tp_arch_NAME, and of its folder in events/spans/.
 */
/* clang-format off */
#define TP_FOR_EACH_ARCH(row)			\
	row(TICKPROF_ABI_OTHER, other)		\
	row(TICKPROF_ABI_ARM, arm)		\
	row(TICKPROF_ABI_ARM64, arm64)		\
	row(TICKPROF_ABI_RISCV64, riscv64)	\
	row(TICKPROF_ABI_MIPS32, mips32)	\
	row(TICKPROF_ABI_X86_64, x86_64)	\
	row(TICKPROF_ABI_I386, i386)		\
	row(TICKPROF_ABI_RISCV32, riscv32)	\
	row(TICKPROF_ABI_POWERPC32, powerpc32)	\
	row(TICKPROF_ABI_LOONGARCH64, loongarch64)

/* The names that events/cpus.conf may test for, beside "other" and "none". */
#define TP_FOR_EACH_FAMILY(row)			\
	row("arm") row("loongarch") row("mips")	\
	row("powerpc") row("riscv") row("x86")

#define TP_FOR_EACH_PMU(row)			\
	row(TICKPROF_PMU_ARMV6, "armv6")	\
	row(TICKPROF_PMU_ARMV7, "armv7")	\
	row(TICKPROF_PMU_ARMV8, "armv8")	\
	row(TICKPROF_PMU_E500, "e500")		\
	row(TICKPROF_PMU_LOONGARCH, "loongarch")\
	row(TICKPROF_PMU_MIPS, "mips")		\
	row(TICKPROF_PMU_RISCV, "riscv")	\
	row(TICKPROF_PMU_X86, "x86")
/* clang-format on */

/* The CPU's name in events/cpus.conf, and the ABIs of its tasks. */
#if defined(__arm__)
#define TP_CPU_FAMILY "arm"
#define TP_CPU_ABI_32 TICKPROF_ABI_ARM
#define TP_CPU_ABI_WIDER TICKPROF_ABI_ARM64
#elif defined(__aarch64__)
#define TP_CPU_FAMILY "arm"
#define TP_CPU_ABI_32 TICKPROF_ABI_ARM
#define TP_CPU_ABI_64 TICKPROF_ABI_ARM64
#elif defined(__loongarch__)
#define TP_CPU_FAMILY "loongarch"
#define TP_CPU_ABI_32 TICKPROF_ABI_OTHER
#define TP_CPU_ABI_64 TICKPROF_ABI_LOONGARCH64
#elif defined(__mips__)
#define TP_CPU_FAMILY "mips"
#define TP_CPU_ABI_32 TICKPROF_ABI_MIPS32
#elif defined(__powerpc__)
#define TP_CPU_FAMILY "powerpc"
#define TP_CPU_ABI_32 TICKPROF_ABI_POWERPC32
#define TP_CPU_HAS_BACK_CHAIN 1
#elif defined(__riscv)
#define TP_CPU_FAMILY "riscv"
#define TP_CPU_ABI_32 TICKPROF_ABI_RISCV32
#define TP_CPU_ABI_64 TICKPROF_ABI_RISCV64
#elif defined(__x86_64__) || defined(__i386__)
#define TP_CPU_FAMILY "x86"
#define TP_CPU_ABI_32 TICKPROF_ABI_I386
#define TP_CPU_ABI_64 TICKPROF_ABI_X86_64
#else
#define TP_CPU_FAMILY "other"
#define TP_CPU_ABI_32 TICKPROF_ABI_OTHER
#endif

#ifndef TP_CPU_ABI_64
#define TP_CPU_ABI_64 TICKPROF_ABI_OTHER
#endif

#ifndef TP_CPU_HAS_BACK_CHAIN
#define TP_CPU_HAS_BACK_CHAIN 0
#endif

/* Only the host and PowerPC's boards carry the code for a back chain. */
#if defined(__KERNEL__) || defined(TP_BOARD_ONLY)
#define TP_BUILDS_BACK_CHAIN TP_CPU_HAS_BACK_CHAIN
#else
#define TP_BUILDS_BACK_CHAIN 1
#endif

/* And only the host and RISC-V's boards that for shared prologues. */
#if defined(__riscv) || !(defined(__KERNEL__) || defined(TP_BOARD_ONLY))
#define TP_BUILDS_MILLICODE 1
#else
#define TP_BUILDS_MILLICODE 0
#endif

/* What a 64-bit kernel may run beside this build's programs. */
#ifndef TP_CPU_ABI_WIDER
#define TP_CPU_ABI_WIDER TP_CPU_ABI_64
#endif

/*
 * The host reads any board's files. The board's programs and the driver hold
 * only what its tasks can run; for the driver, see kernel/arch/objects.mk.
 */
#if defined(TP_BOARD_ONLY)
#define TP_ARCH_IS_BUILT(abi) \
	((abi) == TP_CPU_ABI_32 || (abi) == TP_CPU_ABI_WIDER)
#elif !defined(__KERNEL__)
#define TP_ARCH_IS_BUILT(abi) true
#elif !defined(CONFIG_64BIT)
#define TP_ARCH_IS_BUILT(abi) ((abi) == TP_CPU_ABI_32)
#elif !defined(CONFIG_COMPAT)
#define TP_ARCH_IS_BUILT(abi) ((abi) == TP_CPU_ABI_64)
#else
#define TP_ARCH_IS_BUILT(abi) ((abi) == TP_CPU_ABI_32 || (abi) == TP_CPU_ABI_64)
#endif

#endif
