// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls two indirect functions of its own, each through its stub. */
#define APART __attribute__((noinline, used))

typedef int step(int value);

static APART int add_one(int value)
{
	return value + 1;
}

static APART int add_two(int value)
{
	return value + 2;
}

/* A recent clang calls the function itself if it can tell which is chosen. */
static step *volatile steps[] = { add_one, add_two };

/* Shorter names than their functions', so each would be the chosen alias. */
static APART step *one(void)
{
	return steps[0];
}

static APART step *two(void)
{
	return steps[1];
}

int first(int value) __attribute__((ifunc("one")));
int second(int value) __attribute__((ifunc("two")));

static APART int calls_first(int value)
{
	return first(value) * 3;
}

static APART int calls_second(int value)
{
	return second(value) * 5;
}

int main(int argc, char **argv)
{
	return calls_first(argc) + calls_second(argc);
}
