/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TP_TESTS_UNIT_H
#define TP_TESTS_UNIT_H

#include <check.h>
#include <stdint.h>

/* Each test program defines this, and adds its tests with tcase_add_test(). */
void add_tests(TCase *tests);

/* A seeded generator (SplitMix64), so that a failure can be repeated. */
uint64_t random_next(uint64_t *state);
uint32_t random_below(uint64_t *state, uint32_t limit);

#endif
