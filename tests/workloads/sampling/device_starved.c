// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sets up and starts the sampler again and again, with the kernel failing each
 * allocation in turn. Prints how many it failed, and how many refusals came of
 * that. It needs FAULT_INJECTION.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "include/uapi/tickprof.h"

static int start(int device)
{
	struct tickprof_config config = { .flags = TICKPROF_CONFIG_RULES };

	if (ioctl(device, TICKPROF_IOC_CONFIGURE, &config))
		return errno;
	return ioctl(device, TICKPROF_IOC_START) ? errno : 0;
}

int main(void)
{
	int control = open("/proc/self/fail-nth", O_RDWR | O_CLOEXEC);
	unsigned int nth = 0, nr_refused = 0;
	char left = '0';

	while (left == '0') {
		int device =
			open("/dev/" TICKPROF_DEVICE_NAME, O_RDWR | O_CLOEXEC);
		char number[16];
		int size = snprintf(number, sizeof(number), "%u", ++nth);
		int error;

		if (device < 0 || write(control, number, (size_t)size) != size)
			err(1, "before allocation %u", nth);
		error = start(device);
		if (pread(control, &left, 1, 0) != 1 ||
		    write(control, "0", 1) != 1)
			err(1, "fail-nth");
		if (error && (error != ENOMEM || left != '0'))
			errx(1, "allocation %u gave errno %d", nth, error);
		nr_refused += error == ENOMEM;
		close(device);
	}
	printf("%u failed, %u refused\n", nth - 1, nr_refused);
	return 0;
}
