// SPDX-License-Identifier: GPL-2.0-or-later
/* without_rawio COMMAND...: runs it as root, less CAP_SYS_RAWIO. */
#include <err.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 2 || prctl(PR_CAPBSET_DROP, CAP_SYS_RAWIO, 0, 0, 0))
		errx(99, "cannot drop CAP_SYS_RAWIO");
	execvp(argv[1], argv + 1);
	err(99, "%s", argv[1]);
}
