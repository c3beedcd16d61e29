// SPDX-License-Identifier: GPL-2.0-or-later
/* Has the shape of a kernel or a module, but is never run. */

extern void elsewhere(unsigned int value);

volatile unsigned int anchor;

static inline __attribute__((always_inline)) unsigned int
mix(unsigned int value)
{
	return value * anchor; /* tag: mix */
}

void decoy_before(void)
{
	anchor = 1;
}

void hot_a(unsigned int rounds)
{
	while (rounds--)
		anchor = mix(rounds); /* tag: hot_a */
}

__attribute__((section(".init.text"))) void starting(void)
{
	anchor = 2; /* tag: starting */
}

__attribute__((section(".text.unlikely"))) void hot_b(unsigned int rounds)
{
	while (rounds--)
		elsewhere(rounds); /* tag: hot_b */
}
