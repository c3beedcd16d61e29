/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recording must not cost the application its memory, or its life. */
#ifndef TP_DEVICE_MEMORY_H
#define TP_DEVICE_MEMORY_H

#include <stdint.h>

/*
 * What can still be allocated before the kernel kills for it, on the board and
 * in this process's memory cgroups. UINT64_MAX if the kernel does not say.
 */
uint64_t tp_memory_available(void);

/*
 * Makes this process the first that the kernel kills for memory. Children
 * inherit that, so fork the user's command before this.
 */
void tp_memory_volunteer(void);

#endif
