// SPDX-License-Identifier: GPL-2.0-or-later
/* The stepper that the daemon uses, built here so its objects stay apart. */
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "lib/unwind/step.c"
#include "lib/unwind/step_call.c"
#include "lib/unwind/step_guess.c"
#include "lib/unwind/step_peek_arm.c"
#include "lib/unwind/step_peek_mips.c"
#include "lib/unwind/step_peek_riscv.c"
#include "lib/unwind/step_record.c"
#include "lib/unwind/step_signal.c"
/* NOLINTEND(bugprone-suspicious-include) */
