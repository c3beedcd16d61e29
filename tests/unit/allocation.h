/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fails one chosen allocation. Link with $(failing_allocations). */
#ifndef TP_TESTS_ALLOCATION_H
#define TP_TESTS_ALLOCATION_H

/* The nth from now will fail; 0 for none. */
void fail_allocation(unsigned int nth);
/* Returns what to pass to fail_allocation() to go on: 0 if it has struck. */
unsigned int suspend_allocation_failure(void);

#endif
