// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * hoard KIB COMMAND...: takes all but KIB of the available memory, and runs the
 * command. It is then the process that the kernel would kill first.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEP_BYTES (64 << 10)

static long available_kib(void)
{
	static const char key[] = "MemAvailable:";
	char text[256] = "";
	int fd = open("/proc/meminfo", O_RDONLY);

	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
		exit(1);
	close(fd);
	text[sizeof(text) - 1] = '\0';
	return strtol(strstr(text, key) + strlen(key), NULL, 10);
}

int main(int argc, char **argv)
{
	int status;
	pid_t pid;

	if (argc < 3)
		return 1;
	while (available_kib() > strtol(argv[1], NULL, 10)) {
		void *step =
			mmap(NULL, STEP_BYTES, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

		if (step == MAP_FAILED ||
		    madvise(step, STEP_BYTES, MADV_DONTFORK))
			return 1;
	}
	pid = fork();
	if (!pid) {
		execvp(argv[2], argv + 2);
		_exit(127);
	}
	if (pid < 0 || waitpid(pid, &status, 0) != pid)
		return 1;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
