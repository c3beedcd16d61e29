// SPDX-License-Identifier: GPL-2.0-or-later
/* Usage: clock_loop MILLISECONDS. The coarse clock never leaves the vDSO. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

static int64_t coarse_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

int main(int argc, char **argv)
{
	int64_t end;

	if (argc != 2)
		return 2;
	end = coarse_ms() + strtol(argv[1], NULL, 10);
	while (coarse_ms() < end)
		continue;
	return 0;
}
