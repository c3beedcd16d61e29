// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/device/device.h"
#include "lib/device/trust.h"

#define MODULE_FILE TICKPROF_DEVICE_NAME ".ko"
#define MAX_MODULE_SIZE (32 << 20)
#define VERMAGIC "vermagic="

int tp_path_beside_program(char *path, const char *name)
{
	char self[PATH_MAX];
	ssize_t length = readlink("/proc/self/exe", self, sizeof(self) - 1);

	if (length < 0)
		return -errno;
	self[length] = '\0';
	return tp_format_path(path, "%.*s%s", (int)(tp_basename(self) - self),
			      self, name);
}

int tp_module_minor(void)
{
	struct tp_buffer text = { 0 };
	int result = tp_read_file("/proc/misc", 64 << 10, &text);
	struct tp_lines lines;
	char *line, *name;

	if (!result) {
		result = -ENODEV;
		lines = tp_lines_over((char *)text.data);
		while ((line = tp_lines_next(&lines))) {
			long minor = strtol(line, &name, 10);

			if (!strcmp(name, " " TICKPROF_DEVICE_NAME))
				result = (int)minor;
		}
	}
	tp_buffer_free(&text);
	return result;
}

static bool is_loaded(void)
{
	return tp_module_minor() >= 0;
}

/* Looks beside this program first. `path` has PATH_MAX bytes. */
static int find_module(char *path)
{
	static const char *const folders[] = { "updates/", "updates/dkms/",
					       "extra/", "" };
	struct utsname system;

	if (!tp_path_beside_program(path, MODULE_FILE) && !access(path, F_OK))
		return 0;
	if (uname(&system))
		return -errno;
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (!tp_format_path(path, "/lib/modules/%s/%s" MODULE_FILE,
				    system.release, folders[i]) &&
		    !access(path, F_OK))
			return 0;
	return -ENOENT;
}

/* modprobe knows of compressed modules and of other folders. */
static void run_modprobe(void)
{
	char path[PATH_MAX] = "/sbin/modprobe";
	pid_t pid;
	int null;

	if (tp_check_trusted(path, NULL) &&
	    tp_find_program(path, "modprobe", NULL))
		return;
	pid = fork();
	if (pid) {
		while (pid > 0 && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
			continue;
		return;
	}
	null = open("/dev/null", O_RDWR);
	dup2(null, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);
	execl(path, "modprobe", TICKPROF_DEVICE_NAME, (char *)NULL);
	_exit(127);
}

static int fail_other_kernel(const char *path, int err, struct tp_error *error)
{
	struct tp_buffer module = { 0 };
	const char *built_for = NULL;
	struct utsname system = { 0 };

	uname(&system);
	if (!tp_read_file(path, MAX_MODULE_SIZE, &module))
		built_for = memmem(module.data, module.size, VERMAGIC,
				   strlen(VERMAGIC));
	if (built_for)
		tp_fail(error, err,
			"%s was built for another kernel (%.80s), and this is %s on %s; rebuild it with KDIR set to this kernel's tree",
			path, built_for + strlen(VERMAGIC), system.release,
			system.machine);
	else
		tp_fail(error, err,
			"%s is not a kernel module; copy it to the board again",
			path);
	tp_buffer_free(&module);
	return err;
}

static int explain_refusal(const char *path, int err, struct tp_error *error)
{
	const char *cause;

	switch (-err) {
	case ENOEXEC:
		return fail_other_kernel(path, err, error);
	case ENOENT:
	case EINVAL:
		cause = "its symbols don't match this kernel's (see dmesg); rebuild it with KDIR set to this kernel's tree";
		break;
	case ENOKEY:
	case EKEYREJECTED:
	case EBADMSG:
		cause = "this kernel wants it signed; sign it with the kernel's key";
		break;
	case EPERM:
		cause = "modules are not allowed here (lockdown, or a container); try --source perf";
		break;
	case ENOSYS:
		cause = "this kernel takes no modules; build it with CONFIG_MODULES";
		break;
	default:
		return tp_fail_errno(error, err, "cannot load %s", path);
	}
	return tp_fail(error, err, "cannot load %s: %s", path, cause);
}

int tp_module_load(struct tp_error *error)
{
	char path[PATH_MAX];
	int err, fd;

	if (is_loaded())
		return 0;
	if (geteuid())
		return tp_fail(
			error, -EPERM,
			"only root can load the driver; run this as root");
	if (find_module(path)) {
		run_modprobe();
		if (is_loaded())
			return 0;
		return tp_fail(
			error, -ENOENT,
			"there is no module " MODULE_FILE
			" beside tickctl or in /lib/modules; build one with `make board-kit`");
	}
	err = tp_check_trusted(path, error);
	if (err)
		return err;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return tp_fail_errno(error, -errno, "cannot read %s", path);
	if (syscall(SYS_finit_module, fd, "", 0) && errno != EEXIST)
		err = explain_refusal(path, -errno, error);
	close(fd);
	return err;
}

int tp_module_unload(struct tp_error *error)
{
	if (!is_loaded() ||
	    !syscall(SYS_delete_module, TICKPROF_DEVICE_NAME, O_NONBLOCK) ||
	    errno == ENOENT)
		return 0;
	if (errno == EWOULDBLOCK)
		return tp_fail(error, -EBUSY,
			       "the driver is in use; end the recording first");
	return tp_fail_errno(error, -errno, "cannot unload the driver");
}
