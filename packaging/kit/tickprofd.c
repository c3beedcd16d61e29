// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kit's tickprofd runs the daemon that its tickctl holds. A link would do that
 * too, but not on FAT, and scp would make a second copy of it.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HOLDER "tickctl"
#define EXIT_NOT_FOUND 127

int main(int argc, char **argv)
{
	char path[PATH_MAX + sizeof(HOLDER)] = "/proc/self/exe";
	char name[] = "tickprofd";
	ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);

	if (argc && length > 0) {
		path[length] = '\0';
		memcpy(strrchr(path, '/') + 1, HOLDER, sizeof(HOLDER));
		argv[0] = name;
		execv(path, argv);
	}
	perror(path);
	return EXIT_NOT_FOUND;
}
