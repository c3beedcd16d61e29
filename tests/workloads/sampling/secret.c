// SPDX-License-Identifier: GPL-2.0-or-later
/* Spins for 100 ms with "hushhush..." all over its stack frame. */
#include "tests/workloads/sampling/burn.h"

static DISTINCT void keep_secret(void)
{
	volatile char secret[2048];

	for (unsigned int i = 0; i < sizeof(secret); i++)
		secret[i] = "hush"[i % 4];
	burn_until(now_ns() + 100 * NS_PER_MS);
}

int main(void)
{
	keep_secret();
	return 0;
}
