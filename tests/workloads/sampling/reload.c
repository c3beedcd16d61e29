// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: reload ROUNDS MILLISECONDS LIBRARY...
 *
 * Loads, runs and unloads each library of split.c in turn. Prints where each
 * one lay.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

static void run(const char *path, long milliseconds)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*split)(long);

	if (!library)
		errx(1, "%s", dlerror());
	*(void **)&split = dlsym(library, "split");
	if (!split)
		errx(1, "%s", dlerror());
	split(milliseconds);
	prctl(PR_SET_NAME, "reload");
	printf("%p\n", *(void **)&split);
	dlclose(library);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	for (long round = strtol(argv[1], NULL, 10); round > 0; round--)
		for (int i = 3; i < argc; i++)
			run(argv[i], strtol(argv[2], NULL, 10));
	return 0;
}
