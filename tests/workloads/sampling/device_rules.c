// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Holds /dev/tickprof to its header, with no daemon between. Prints each broken
 * promise, and fails if there is one. It needs a board with one CPU.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "include/uapi/tickprof.h"
#include "tests/workloads/sampling/burn.h"

#define DEVICE "/dev/" TICKPROF_DEVICE_NAME
#define EXPECT(condition) expect(condition, #condition)
#define REFUSED(call, error) \
	expect((call) == -1 && errno == (error), #call " gives " #error)
#define CONFIGURE(fd, ...)                \
	ioctl(fd, TICKPROF_IOC_CONFIGURE, \
	      &(struct tickprof_config){ __VA_ARGS__ })

static int broken;
static uint64_t notes[TICKPROF_MAX_NOTE];

static void expect(bool holds, const char *promise)
{
	if (!holds) {
		printf("broken: %s (errno %d)\n", promise, errno);
		broken = 1;
	}
}

static int open_device(void)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		err(1, DEVICE);
	return fd;
}

static int try_map(int fd, size_t size, int flags, off_t offset)
{
	void *ring = mmap(NULL, size, PROT_READ, flags, fd, offset);

	return ring == MAP_FAILED ? -1 : munmap(ring, size);
}

static void check_root_only(void)
{
	struct stat node;
	int status;

	EXPECT(!stat(DEVICE, &node) && (node.st_mode & 0777) == 0600);
	chmod(DEVICE, 0666);
	if (!fork())
		_exit(setuid(1) || open(DEVICE, O_RDWR | O_CLOEXEC) != -1 ||
		      errno != EPERM);
	EXPECT(wait(&status) > 0 && status == 0);
	chmod(DEVICE, 0600);
}

static void check_setup(void)
{
	int fd = open_device(), other = open_device();
	struct tickprof_info info;

	REFUSED(ioctl(fd, TICKPROF_IOC_START), EBADFD);
	REFUSED(read(fd, notes, sizeof(notes)), EBADFD);
	REFUSED(try_map(fd, 4096, MAP_SHARED, 0), EBADFD);
	REFUSED(CONFIGURE(fd, .hz = TICKPROF_MAX_HZ + 1), EINVAL);
	REFUSED(CONFIGURE(fd, .depth = TICKPROF_MAX_DEPTH + 1), EINVAL);
	REFUSED(CONFIGURE(fd, .ring_bytes = 100000), EINVAL);
	REFUSED(CONFIGURE(fd, .ring_bytes = 1U << 31), EINVAL);
	REFUSED(CONFIGURE(fd, .max_overhead_permille = 1001), EINVAL);
	REFUSED(CONFIGURE(fd, .flags = 1U << 31), EINVAL);
	REFUSED(CONFIGURE(fd, .reserved = { 1 }), EINVAL);
	REFUSED(CONFIGURE(fd, .follow_pid = 4000000), ESRCH);
	REFUSED(ioctl(fd, TICKPROF_IOC_CONFIGURE, NULL), EFAULT);

	EXPECT(!CONFIGURE(fd, .hz = 0));
	REFUSED(CONFIGURE(fd, .hz = 0), EALREADY);
	REFUSED(CONFIGURE(other, .max_overhead_permille = 901), EBUSY);
	EXPECT(!ioctl(other, TICKPROF_IOC_INFO, &info) &&
	       info.abi_major == TICKPROF_ABI_MAJOR);
	REFUSED(ioctl(fd, _IO(TICKPROF_IOC_TYPE, 0xff)), ENOTTY);
	REFUSED(ioctl(fd, TICKPROF_IOC_PACE, NULL), EFAULT);
	REFUSED(ioctl(fd, TICKPROF_IOC_PACE,
		      &(struct tickprof_pace){ .reserved = 1 }),
		EINVAL);
	REFUSED(read(fd, notes, 8), EINVAL);
	REFUSED(try_map(fd, 4096, MAP_PRIVATE, 0), EINVAL);
	REFUSED(try_map(fd, 4096, MAP_SHARED, 4096), EINVAL);
	REFUSED(try_map(fd, 1 << 24, MAP_SHARED, 0), EINVAL);
	close(fd);
	EXPECT(!CONFIGURE(other, .hz = 0));
	close(other);
}

static void check_sharing(void)
{
	int fds[TICKPROF_MAX_SAMPLERS], last = open_device();
	uint32_t self = (uint32_t)getpid();

	for (int i = 0; i < TICKPROF_MAX_SAMPLERS; i++)
		fds[i] = open_device();
	EXPECT(!CONFIGURE(fds[0], .follow_pid = self));
	REFUSED(CONFIGURE(last, .follow_pid = self), EEXIST);
	for (int i = 1; i < TICKPROF_MAX_SAMPLERS; i++)
		EXPECT(!CONFIGURE(fds[i], .follow_pid = self,
				  .flags = TICKPROF_CONFIG_CHILDREN_ONLY));
	REFUSED(CONFIGURE(last, .hz = 0), EBUSY);
	close(fds[0]);
	EXPECT(!CONFIGURE(last, .follow_pid = self));
	for (int i = 1; i < TICKPROF_MAX_SAMPLERS; i++)
		close(fds[i]);
	close(last);
}

static void check_usage(void)
{
	struct tickprof_usage usage = { 0 };
	int fd = open_device();

	REFUSED(ioctl(fd, TICKPROF_IOC_USAGE, NULL), EFAULT);
	REFUSED(ioctl(fd, TICKPROF_IOC_USAGE, &usage), ESRCH);
	usage.pid = (uint32_t)getpid();
	EXPECT(!ioctl(fd, TICKPROF_IOC_USAGE, &usage) && usage.cpu_ns &&
	       !usage.ended);
	REFUSED(ioctl(fd, TICKPROF_IOC_USAGE, &usage), EALREADY);
	close(fd);
}

/* Reads all the notes, and returns the last id given to this program. */
static uint32_t read_own_image(int fd)
{
	uint32_t id = 0;
	ssize_t size;

	EXPECT(!ioctl(fd, TICKPROF_IOC_SYNC));
	while ((size = read(fd, notes, sizeof(notes))) > 0) {
		for (ssize_t at = 0; at < size;) {
			const struct tickprof_image *note =
				(const void *)&notes[at / 8];

			if (note->header.type == TICKPROF_RECORD_IMAGE &&
			    strstr(note->name, "/device_rules"))
				id = note->id;
			at += (ssize_t)note->header.size;
		}
	}
	EXPECT(errno == EAGAIN);
	return id;
}

static void sample_for(int fd, int64_t milliseconds)
{
	EXPECT(!ioctl(fd, TICKPROF_IOC_START));
	burn_until(now_ns() + milliseconds * NS_PER_MS);
	EXPECT(!ioctl(fd, TICKPROF_IOC_STOP));
}

static bool opens_self(int fd, uint32_t image)
{
	int file = ioctl(fd, TICKPROF_IOC_OPEN_IMAGE, image);
	struct stat got, wanted;
	bool same = file >= 0 && !fstat(file, &got) &&
		    !stat("/proc/self/exe", &wanted) &&
		    got.st_ino == wanted.st_ino && write(file, "", 1) == -1;

	if (file >= 0)
		close(file);
	return same;
}

static void check_files(void)
{
	int fd = open_device();
	uint32_t first, second;

	EXPECT(!CONFIGURE(fd, .depth = 1));
	sample_for(fd, 50);
	first = read_own_image(fd);
	EXPECT(opens_self(fd, first));
	EXPECT(!ioctl(fd, TICKPROF_IOC_RELEASE_FILES));
	REFUSED(ioctl(fd, TICKPROF_IOC_OPEN_IMAGE, first), ENOENT);

	sample_for(fd, 50);
	EXPECT(read_own_image(fd) == 0);
	EXPECT(!ioctl(fd, TICKPROF_IOC_FORGET_FILES));
	sample_for(fd, 50);
	second = read_own_image(fd);
	EXPECT(second > first && opens_self(fd, second));

	/* A reader that never ends its round keeps no file either. */
	sleep(5);
	REFUSED(ioctl(fd, TICKPROF_IOC_OPEN_IMAGE, second), ENOENT);
	close(fd);
}

static bool is_readable(int fd)
{
	struct pollfd waiting = { .fd = fd, .events = POLLIN };

	return poll(&waiting, 1, 0) == 1;
}

static void take_round_and_rest(int fd)
{
	read_own_image(fd);
	EXPECT(!ioctl(fd, TICKPROF_IOC_RELEASE_FILES));
	usleep(300000);
}

/* As if the copies had come just after the reader took the head. */
static void check_late_copies(void)
{
	struct tickprof_config config = { .flags = TICKPROF_CONFIG_RULES,
					  .ring_bytes = 1U << 20 };
	struct tickprof_ring_page *page;
	int fd = open_device();

	EXPECT(!ioctl(fd, TICKPROF_IOC_CONFIGURE, &config));
	page = mmap(NULL, config.ring_data_offset, PROT_READ | PROT_WRITE,
		    MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		err(1, "mmap");
	sample_for(fd, 30);
	/* After this round no file is held, which would also call the reader. */
	take_round_and_rest(fd);
	take_round_and_rest(fd);
	EXPECT(is_readable(fd));
	page->tail = page->head;
	take_round_and_rest(fd);
	EXPECT(!is_readable(fd));
	munmap(page, config.ring_data_offset);
	close(fd);
}

static void check_ring(void)
{
	struct tickprof_config config = { .depth = 1, .ring_bytes = 4096 };
	struct tickprof_ring_page *page;
	int fd = open_device();
	uint64_t taken;

	EXPECT(!ioctl(fd, TICKPROF_IOC_CONFIGURE, &config));
	page = mmap(NULL, config.ring_data_offset + config.ring_bytes,
		    PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		err(1, "mmap");
	sample_for(fd, 1000);
	read_own_image(fd);
	EXPECT(page->delivered && page->lost[TICKPROF_LOSS_RING_FULL]);
	EXPECT(is_readable(fd));
	page->tail = page->head;
	EXPECT(!is_readable(fd));

	taken = page->taken;
	burn_until(now_ns() + 50 * NS_PER_MS);
	EXPECT(page->taken == taken);
	page->tail = page->head + 8;
	sample_for(fd, 50);
	EXPECT(page->taken > taken &&
	       page->lost[TICKPROF_LOSS_BAD_TAIL] == page->taken - taken);
	EXPECT(page->taken == page->delivered +
				      page->lost[TICKPROF_LOSS_RING_FULL] +
				      page->lost[TICKPROF_LOSS_BAD_TAIL]);
	/* Exiting must stop this, or the module could not be unloaded. */
	EXPECT(!ioctl(fd, TICKPROF_IOC_START));
}

int main(void)
{
	check_root_only();
	check_setup();
	check_sharing();
	check_usage();
	check_files();
	check_late_copies();
	check_ring();
	return broken;
}
