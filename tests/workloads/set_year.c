// SPDX-License-Identifier: GPL-2.0-or-later
/* set_year FILE: dates it in 2040, which BusyBox's 32-bit time cannot. */
#define _FILE_OFFSET_BITS 64
#define _TIME_BITS 64
#include <utime.h>

#define NEW_YEAR_2040 2208988800LL

int main(int argc, char **argv)
{
	const struct utimbuf times = { NEW_YEAR_2040, NEW_YEAR_2040 };

	return argc != 2 || utime(argv[1], &times);
}
