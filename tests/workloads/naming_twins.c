// SPDX-License-Identifier: GPL-2.0-or-later
/* Pairs of functions with the same code, which invite folding, and aliases. */
#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noinline, noclone))
#endif

#define STIR(rounds, factor)                        \
	for (unsigned int i = 0; i < (rounds); i++) \
	sink = sink * (factor) + i

#define STIR_LONG(rounds)         \
	do {                      \
		STIR(rounds, 7);  \
		STIR(rounds, 9);  \
		STIR(rounds, 11); \
		STIR(rounds, 13); \
		STIR(rounds, 15); \
		STIR(rounds, 17); \
	} while (0)

volatile unsigned int sink;

KEPT void crc_rx(unsigned int rounds)
{
	STIR(rounds, 3);
}

KEPT void crc_tx(unsigned int rounds)
{
	STIR(rounds, 3);
}

static KEPT void pack_rx(unsigned int rounds)
{
	STIR(rounds, 5);
}

static KEPT void pack_tx(unsigned int rounds)
{
	STIR(rounds, 5);
}

/* gcc turns one of these into a jump to the other. */
void scan_rx(unsigned int rounds)
{
	STIR_LONG(rounds);
}

void scan_tx(unsigned int rounds)
{
	STIR_LONG(rounds);
}

KEPT void allot(unsigned int rounds)
{
	STIR(rounds, 19);
}

void __lib_allot(unsigned int rounds) __attribute__((alias("allot")));
void reserve(unsigned int rounds) __attribute__((weak, alias("allot")));
#ifdef PLAIN_ALIAS
void set_aside(unsigned int rounds) __attribute__((alias("allot")));
#endif

/* A jump that was written as one. */
KEPT void wrapper(unsigned int rounds)
{
	allot(rounds);
}

int main(int argc, char **argv)
{
	unsigned int rounds = (unsigned int)argc;

	if (!argv[0]) {
		crc_rx(rounds);
		pack_rx(rounds);
		scan_rx(rounds);
	}
	crc_tx(rounds);
	pack_tx(rounds);
	scan_tx(rounds);
	wrapper(rounds);
	return 0;
}
