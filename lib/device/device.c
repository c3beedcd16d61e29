// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/device/device.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/base/io.h"

#define NODE "/dev/" TICKPROF_DEVICE_NAME

static int open_node(const char *path)
{
	int fd = open(path, O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* For a read-only /dev: a node that lasts only until it is open. */
static int open_passing_node(const char *folder, dev_t device)
{
	char path[PATH_MAX];
	int fd = tp_format_path(path, "%s/.tickprof-device-%d", folder,
				(int)getpid());

	if (fd || mknod(path, S_IFCHR | 0600, device))
		return -ENODEV;
	fd = open_node(path);
	unlink(path);
	return fd;
}

static int open_minor(int minor)
{
	dev_t device = makedev(MISC_MAJOR, (unsigned int)minor);
	struct stat node;
	int fd;

	/* Minors vary by boot, so an old node may lead to another device. */
	if (!lstat(NODE, &node) && S_ISCHR(node.st_mode) &&
	    node.st_rdev == device)
		return open_node(NODE);
	unlink(NODE);
	if (!mknod(NODE, S_IFCHR | 0600, device))
		return open_node(NODE);
	fd = open_passing_node("/run", device);
	return fd >= 0 || fd == -EBUSY ? fd : open_passing_node("/tmp", device);
}

static int check_version(int fd, struct tickprof_info *info,
			 struct tp_error *error)
{
	if (ioctl(fd, TICKPROF_IOC_INFO, info))
		return tp_fail_errno(error, -errno, "cannot query " NODE);
	if (info->abi_major != TICKPROF_ABI_MAJOR)
		return tp_fail(
			error, -EPROTONOSUPPORT,
			"the loaded driver has interface %u, and this program needs %u; run `rmmod tickprof` and use the module that came with it",
			info->abi_major, TICKPROF_ABI_MAJOR);
	return 0;
}

int tp_device_open(struct tickprof_info *info, struct tp_error *error)
{
	int minor, err, fd;

	if (geteuid())
		return tp_fail(
			error, -EPERM,
			"only root can use the driver; run this as root");
	minor = tp_module_minor();
	if (minor == -ENODEV || minor == -ENOENT) {
		err = tp_module_load(error);
		if (err)
			return err;
		minor = tp_module_minor();
	}
	if (minor < 0)
		return tp_fail_errno(
			error, minor,
			"cannot find the driver in /proc/misc (is /proc mounted?)");
	fd = open_minor(minor);
	if (fd == -EBUSY)
		return tp_fail(
			error, fd,
			"the driver is busy with another recording; wait for it or interrupt it, or if `tickctl status` says sampling, run `tickctl stop`");
	if (fd < 0)
		return tp_fail_errno(error, fd, "cannot open " NODE);
	err = check_version(fd, info, error);
	if (err)
		close(fd);
	return err ? err : fd;
}

int tp_device_boot_done(unsigned long fate, struct tp_error *error)
{
	struct tickprof_info info;
	int fd = tp_device_open(&info, error), err = 0;

	if (fd < 0)
		return fd;
	if (ioctl(fd, TICKPROF_IOC_BOOT_DONE, fate))
		err = tp_fail_errno(
			error, -errno,
			"the driver cannot free the boot's samples");
	close(fd);
	return err;
}
