/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands in for a header that Linux has had since 4.11. */
#include <linux/sched.h>
