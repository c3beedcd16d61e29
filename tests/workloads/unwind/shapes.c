// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Frames of every awkward shape, each on a known chain from main to spin. Runs
 * for as many ms of CPU time as it is told.
 */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define FUNCTION static __attribute__((noinline))
#else
#define FUNCTION static __attribute__((noipa))
#endif

static volatile unsigned int sink;
static void *volatile escaped;

FUNCTION int spin(void)
{
	for (int i = 0; i < 40000; i++)
		sink = sink * 3 + 1;
	return (int)(sink & 1);
}

FUNCTION int with_alloca(unsigned int size)
{
	int sum = 0;

	for (int i = 0; i < 2; i++) {
		escaped = alloca(size);
		sum += spin();
	}
	return sum;
}

/* Its frame pointer must come back intact through with_alloca(). */
FUNCTION int with_vla(unsigned int size)
{
	char array[size];

	escaped = array;
	return with_alloca(size) + spin();
}

FUNCTION int tail_callee(void)
{
	return spin() + 1;
}

FUNCTION int tail_caller(void)
{
	sink += (unsigned int)spin();
	return tail_callee();
}

FUNCTION int variadic(int count, ...)
{
	va_list list;
	int sum = 0;

	va_start(list, count);
	while (count--)
		sum += va_arg(list, int) + spin();
	va_end(list);
	return sum;
}

FUNCTION int large_frame(void)
{
	char array[5000];

	escaped = array;
	return spin() + 1;
}

FUNCTION int with_switch(unsigned int which)
{
	switch (which % 8) {
	case 0:
		return spin() + 3;
	case 1:
		return spin() * 5;
	case 2:
		return spin() - 7;
	case 3:
		return spin() ^ 9;
	case 4:
		return spin() << 2;
	case 5:
		return spin() | 64;
	default:
		return 0;
	}
}

FUNCTION int compare(const void *left, const void *right)
{
	return spin() + (left < right);
}

FUNCTION void sorter(void)
{
	int pair[2] = { 0 };

	qsort(pair, 2, sizeof(*pair), compare);
}

FUNCTION void handler(int number)
{
	sink += (unsigned int)(spin() + number);
}

FUNCTION int raiser(void)
{
	return raise(SIGUSR1) + 1;
}

FUNCTION void *in_thread(void *argument)
{
	for (int i = 0; i < 100; i++)
		spin();
	return argument;
}

FUNCTION __attribute__((noreturn)) void never_returns(long milliseconds)
{
	for (unsigned int i = 0; clock() / 1000 < milliseconds; i++) {
		with_vla(16 + i % 100);
		tail_caller();
		variadic(1, 2);
		large_frame();
		with_switch(i);
		sorter();
		raiser();
	}
	exit(0);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	signal(SIGUSR1, handler);
	if (argc != 2 || pthread_create(&thread, NULL, in_thread, NULL))
		return 1;
	pthread_join(thread, NULL);
	never_returns(strtol(argv[1], NULL, 10));
}
