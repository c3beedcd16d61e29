// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A library for swap.c, built with -DNAME=WORD. It calls its thread NAME, and
 * runs in functions whose names begin with it. Part of that time it holds the
 * mmap lock, so that the driver cannot look at the mappings.
 */
#include <sys/mman.h>
#include <sys/prctl.h>

#include "tests/workloads/sampling/burn.h"

#ifndef NAME
#define NAME first
#endif

#define PASTE(name, suffix) name##suffix
#define NAMED(name, suffix) PASTE(name, suffix)
#define QUOTE(name) #name
#define QUOTED(name) QUOTE(name)

#define MAPPED_BYTES (256 << 10)

static DISTINCT void NAMED(NAME, _spins)(void)
{
	burn_until(now_ns() + NS_PER_MS / 4);
}

static DISTINCT void NAMED(NAME, _maps)(void)
{
	munmap(mmap(NULL, MAPPED_BYTES, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
	       MAPPED_BYTES);
	__asm__ volatile(""); /* not a tail call */
}

static DISTINCT void NAMED(NAME, _loop)(int64_t deadline)
{
	while (now_ns() < deadline) {
		NAMED(NAME, _spins)();
		NAMED(NAME, _maps)();
	}
}

void run(long milliseconds);

void run(long milliseconds)
{
	prctl(PR_SET_NAME, QUOTED(NAME));
	NAMED(NAME, _loop)(now_ns() + milliseconds * NS_PER_MS);
	__asm__ volatile("");
}
