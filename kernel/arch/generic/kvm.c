// SPDX-License-Identifier: GPL-2.0-or-later
/* Any other architecture: no VM exits. */
#include "kernel/arch/kvm.h"

const struct tp_hook tp_kvm_hooks[] = {
	{ NULL },
};
